/* Answers the calls of grrec.h: takes the user's values, and hands out the magic ones. */
#include <inttypes.h>
#include <string.h>

#include "cli/bytes.h"
#include "src/grrec-capture/grrec.h"
#include "src/grrec-capture/live/live.h"
#include "src/grrec-capture/tensors.h"

static size_t calls_in(const struct trace *trace, const struct annotation *annotation)
{
	size_t calls = 0;

	ARRAY_FOR_EACH(mark, trace->marks)
		calls += mark->kind == annotation->kind && !strcmp(mark->name, annotation->name);
	return calls;
}

static bool take_value(const struct annotation *annotation, byte_array *value, struct diag *diag)
{
	if (!annotation->size || annotation->size > GR_MAX_PORT_SIZE)
		return diag_fail(diag, "a tensor can't have %" PRIu64 " bytes", annotation->size);
	value->count = 0;
	return annotation->caller->read(annotation->caller->context, annotation->address,
					bytes_extend(value, annotation->size), annotation->size) ||
	       diag_fail(diag, "its memory can't be read");
}

static bool give_value(const struct annotation *annotation, const byte_array *value,
		       struct diag *diag)
{
	if (annotation->size != value->count)
		return diag_fail(diag, "it has %" PRIu64 " bytes, but had %zu in the first run",
				 annotation->size, value->count);
	return annotation->caller->write(annotation->caller->context, annotation->address,
					 value->items, value->count) ||
	       diag_fail(diag, "its memory can't be written");
}

static bool take_tensor(struct annotator *annotator, const struct annotation *annotation,
			struct diag *diag)
{
	struct capture *capture = annotator->live->capture;
	bool in = annotation->kind == GRREC_INPUT, first_run = annotator->trace->kind == TRACE_USER;
	struct tensor *tensor = first_run ? tensors_name(capture, annotator->live->manifest,
							 annotation->name, in, diag)
					  : capture_find_tensor(capture, annotation->name);

	if (!tensor)
		return !first_run && diag_fail(diag, "the first run made no such call");
	if (in ? tensor->in_path : tensor->out_path)
		return true;
	struct tensor_value *value =
		&annotator->trace->values.items[tensor - capture->tensors.items];
	size_t earlier = calls_in(annotator->trace, annotation);

	ARRAY_PUSH(annotator->trace->marks, (struct mark){ (uint32_t)annotation->kind,
							   (uint32_t)annotator->trace->jobs.count,
							   xstrdup(annotation->name) });
	/* The call after the warm-up counts, or the last if there are not so many. */
	if (earlier > capture->warm_up)
		return true;
	if (first_run || !in)
		return take_value(annotation, in ? &value->in : &value->out, diag);
	return earlier + 1 < MIN(capture->warm_up + 1, calls_in(&capture->traces[0], annotation)) ||
	       give_value(annotation, &value->in, diag);
}

/* Each inference starts with the input that the first one started with. */
static bool is_skipped(struct annotator *annotator, const struct annotation *annotation)
{
	if (annotator->skipping && annotation->kind == GRREC_INPUT) {
		if (!annotator->first_input)
			annotator->first_input = xstrdup(annotation->name);
		annotator->inferences += !strcmp(annotator->first_input, annotation->name);
		annotator->skipping = annotator->inferences <= annotator->live->options->skip;
	}
	return annotator->skipping;
}

void annotator_take(void *context, const struct annotation *annotation)
{
	struct annotator *annotator = context;
	struct trace *trace = annotator->trace;

	if (is_skipped(annotator, annotation))
		return;
	if (annotation->kind == GRREC_ENTRY) {
		ARRAY_PUSH(trace->marks, (struct mark){ GRREC_ENTRY, (uint32_t)trace->jobs.count,
							xstrdup(annotation->name) });
	} else if ((annotation->kind == GRREC_INPUT || annotation->kind == GRREC_OUTPUT) &&
		   !annotator->failed && !take_tensor(annotator, annotation, &annotator->failure)) {
		annotator->failed = true;
		diag_prepend(&annotator->failure, "grrec_%s(\"%s\"): ",
			     annotation->kind == GRREC_INPUT ? "input" : "output",
			     annotation->name);
	}
}
