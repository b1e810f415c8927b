#include "capture/live/annotations.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "capture/live/magic.h"
#include "capture/tensors.h"
#include "grrec.h"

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

enum {
	/* The check replays as many of a loop's inferences as this holds the values of. */
	MAX_KEPT_BYTES = 256 << 20
};

#define UNKNOWN_INFERENCE SIZE_MAX

static void keep_call(struct annotator *annotator, const struct annotation *annotation,
		      size_t inference)
{
	struct trace *trace = annotator->trace;
	struct call call = { .is_input = annotation->kind == GRREC_INPUT,
			     .inference = inference,
			     .jobs_before = trace->jobs.count };
	struct diag unused;

	if (!trace->keeps_calls)
		return;
	annotator->kept_bytes = add_saturating(annotator->kept_bytes, annotation->size);
	/* One with no bytes marks where the values end. */
	if (inference != UNKNOWN_INFERENCE || annotator->kept_bytes <= MAX_KEPT_BYTES)
		take_value(annotation, &call.bytes, &unused);
	call.name = xstrdup(annotation->name);
	ARRAY_PUSH(trace->calls, call);
}

/*
 * The input of every inference is magic, so that all that comes of any sample is seen to vary.
 * `inference` is unknown for a call after the one that counts.
 */
static bool take_other_call(struct annotator *annotator, const struct annotation *annotation,
			    size_t inference, struct diag *diag)
{
	const struct capture *capture = annotator->session->capture;
	const struct tensor *tensor = capture_find_tensor(capture, annotation->name);
	const struct trace *trace = annotator->trace;
	bool is_later = inference == UNKNOWN_INFERENCE, ok = true;

	if (trace != capture->traces && annotation->kind == GRREC_INPUT && tensor &&
	    !tensor->in_path && tensor->port.role != GR_ROLE_STATE) {
		size_t index = (size_t)(tensor - capture->tensors.items);
		const byte_array *recorded = &trace->values.items[index].in;
		bool repeats = tensor->port.role == GR_ROLE_WEIGHT ||
			       (is_later && (trace->other_calls == CALLS_REPEAT ||
					     trace->jobs.count < annotator->loop.end_job));
		byte_array magic = { 0 };

		if (repeats && annotation->size == recorded->count) {
			ok = give_value(annotation, recorded, diag);
		} else if (trace->other_calls == CALLS_MAGIC &&
			   annotation->size <= GR_MAX_PORT_SIZE) {
			bytes_extend(&magic, annotation->size);
			magic_fill_call(annotator->session, trace, index, annotator->other_calls++,
					&magic);
			ok = give_value(annotation, &magic, diag);
		}
		ARRAY_FREE(magic);
	}
	keep_call(annotator, annotation, inference);
	return ok;
}

static bool take_tensor(struct annotator *annotator, const struct annotation *annotation,
			struct diag *diag)
{
	struct capture *capture = annotator->session->capture;
	bool in = annotation->kind == GRREC_INPUT, first_run = annotator->trace == capture->traces;
	struct tensor *tensor =
		first_run ? tensors_name(capture, annotator->session->settings->common.manifest,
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
		return take_other_call(annotator, annotation, UNKNOWN_INFERENCE, diag);
	bool counts = earlier == capture->warm_up ||
		      (!first_run && earlier + 1 >= calls_in(capture->traces, annotation));

	if (!counts && !take_other_call(annotator, annotation, capture->skip + earlier, diag))
		return false;
	if (first_run || !in)
		return take_value(annotation, in ? &value->in : &value->out, diag);
	return !counts || give_value(annotation, &value->in, diag);
}

/* Each inference starts with the input that the first one started with. */
static bool is_skipped(struct annotator *annotator, const struct annotation *annotation)
{
	if (annotator->skipping && annotation->kind == GRREC_INPUT) {
		if (!annotator->first_input)
			annotator->first_input = xstrdup(annotation->name);
		annotator->inferences += !strcmp(annotator->first_input, annotation->name);
		annotator->skipping = annotator->inferences <= annotator->session->capture->skip;
	}
	/* A label lasts beyond the inference in which it was given. */
	return annotator->skipping && annotation->kind != GRREC_LABEL;
}

static bool skip(struct annotator *annotator, const struct annotation *annotation,
		 struct diag *diag)
{
	return (annotation->kind != GRREC_INPUT && annotation->kind != GRREC_OUTPUT) ||
	       !annotator->inferences ||
	       take_other_call(annotator, annotation, annotator->inferences - 1, diag);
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

	if (annotator->failed || (is_skipped(annotator, annotation) ? skip : take)(
					 annotator, annotation, &annotator->failure))
		return;
	annotator->failed = true;
	diag_prepend(&annotator->failure, "grrec_%s%s(\"%s\"): ", calls[annotation->kind],
		     annotation->is_declared ? "_at" : "", annotation->name);
}

/* A port has one value in an inference, however often the program marks it. */
static void check_repeat(struct annotator *annotator, const struct call *call)
{
	const struct capture *capture = annotator->session->capture;
	const struct tensor *tensor = capture_find_tensor(capture, call->name);
	const byte_array *first =
		&annotator->trace->values.items[tensor - capture->tensors.items].in;

	if (annotator->failed || tensor->port.role == GR_ROLE_STATE || !call->bytes.count ||
	    (call->bytes.count == first->count &&
	     !memcmp(call->bytes.items, first->items, first->count)))
		return;
	annotator->failed = true;
	diag_set(&annotator->failure,
		 "grrec_input(\"%s\"): it is called again with other values before the inference "
		 "ends. In a loop, mark every output with grrec_output(), or choose the last "
		 "inference with --warm-up",
		 call->name);
}

void annotator_finish(struct annotator *annotator)
{
	const struct capture *capture = annotator->session->capture;
	struct trace *trace = annotator->trace;
	struct inferences *loop = &annotator->loop;

	if (trace == capture->traces)
		*loop = inferences_find(capture);
	trace->later_kept = trace->keeps_calls ? loop->later.count : 0;
	ARRAY_FOR_EACH(call, trace->calls) {
		if (call->inference != UNKNOWN_INFERENCE)
			continue;
		size_t later = inferences_begun(loop, call->jobs_before, call->is_input);

		call->inference = capture_recorded_inference(capture) + later;
		if (later && !call->bytes.count)
			trace->later_kept = MIN(trace->later_kept, later - 1);
		if (call->is_input && call->jobs_before < loop->end_job && trace == capture->traces)
			check_repeat(annotator, call);
	}
}
