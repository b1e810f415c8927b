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

static bool find_place(const struct annotator *annotator, const struct annotation *annotation,
		       struct mark *mark, struct diag *diag)
{
	const struct drm_buffer *buffer =
		recorder_find_buffer(annotator->recorder, annotation->our_address);

	if (!buffer)
		return diag_fail(
			diag,
			"the pointer is not in a mapping of a GPU buffer. If the tensor is "
			"in the program's own memory, or the driver maps a copy, use "
			"grrec_%s()",
			annotation->kind == GRREC_INPUT ? "input" : "output");
	mark->is_declared = true;
	mark->buffer = buffer->id;
	mark->offset = annotation->our_address - (uintptr_t)buffer->bytes;
	return range_within(mark->offset, annotation->size, buffer->size) ||
	       diag_fail(diag, "its %" PRIu64 " bytes run past the end of the GPU buffer",
			 annotation->size);
}

static struct mark *add_mark(struct trace *trace, const struct annotation *annotation)
{
	ARRAY_PUSH(trace->marks, (struct mark){ .kind = (uint32_t)annotation->kind,
						.jobs_before = (uint32_t)trace->jobs.count,
						.name = xstrdup(annotation->name) });
	return &trace->marks.items[trace->marks.count - 1];
}

static bool take_tensor(struct annotator *annotator, const struct annotation *annotation,
			struct diag *diag)
{
	struct capture *capture = annotator->live->capture;
	bool in = annotation->kind == GRREC_INPUT, first_run = annotator->trace == capture->traces;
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
	struct mark *mark = add_mark(annotator->trace, annotation);

	if (annotation->is_declared && !find_place(annotator, annotation, mark, diag))
		return false;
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
	/* A label lasts beyond the inference in which it was given. */
	return annotator->skipping && annotation->kind != GRREC_LABEL;
}

static bool take(struct annotator *annotator, const struct annotation *annotation,
		 struct diag *diag)
{
	if (annotation->kind == GRREC_INPUT || annotation->kind == GRREC_OUTPUT)
		return take_tensor(annotator, annotation, diag);
	if (annotation->kind == GRREC_LABEL) {
		add_mark(annotator->trace, annotation);
		return !*annotation->name || label_check(annotation->name, diag);
	}
	if (annotation->kind != GRREC_ENTRY)
		return true;
	add_mark(annotator->trace, annotation);
	return name_check("entry", annotation->name, diag);
}

void annotator_take(void *context, const struct annotation *annotation)
{
	static const char *const calls[] = { [GRREC_INPUT] = "input",
					     [GRREC_OUTPUT] = "output",
					     [GRREC_ENTRY] = "entry",
					     [GRREC_LABEL] = "label" };
	struct annotator *annotator = context;

	if (is_skipped(annotator, annotation) || annotator->failed ||
	    take(annotator, annotation, &annotator->failure))
		return;
	annotator->failed = true;
	diag_prepend(&annotator->failure, "grrec_%s%s(\"%s\"): ", calls[annotation->kind],
		     annotation->is_declared ? "_at" : "", annotation->name);
}
