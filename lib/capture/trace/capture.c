#include "capture/trace/capture.h"

#include <string.h>

struct trace *capture_add_trace(struct capture *capture, enum trace_kind kind)
{
	struct trace *trace = &capture->traces[capture->trace_count++];

	*trace = (struct trace){ .kind = kind, .pages = &capture->pages };
	for (size_t i = 0; i < capture->tensors.count; i++)
		ARRAY_PUSH(trace->values, (struct tensor_value){ 0 });
	return trace;
}

void capture_remove_last_trace(struct capture *capture)
{
	trace_free(&capture->traces[--capture->trace_count]);
}

bool capture_is_check(const struct capture *capture, const struct trace *trace)
{
	ARRAY_FOR_EACH(check, capture->checks)
		if (*check == trace)
			return true;
	return false;
}

bool capture_is_evidence(const struct capture *capture, const struct trace *trace)
{
	return trace_is_real(trace) && !capture_is_check(capture, trace);
}

const struct trace *capture_find_trace(const struct capture *capture, enum trace_kind kind)
{
	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture->traces[i].kind == kind)
			return &capture->traces[i];
	return NULL;
}

struct tensor *capture_add_tensor(struct capture *capture, const char *name, enum gr_role role)
{
	struct port port = { .name = xstrdup(name),
			     .role = role,
			     .binding = role == GR_ROLE_STATE ? GR_BY_EITHER : GR_BY_ADDRESS,
			     .type = GR_TYPE_FLOAT32 };

	ARRAY_PUSH(capture->tensors, (struct tensor){ .port = port });
	for (size_t i = 0; i < capture->trace_count; i++)
		ARRAY_PUSH(capture->traces[i].values, (struct tensor_value){ 0 });
	return &capture->tensors.items[capture->tensors.count - 1];
}

struct tensor *capture_find_tensor(const struct capture *capture, const char *name)
{
	ARRAY_FOR_EACH(tensor, capture->tensors)
		if (!strcmp(tensor->port.name, name))
			return tensor;
	return NULL;
}

const struct mark *capture_find_mark(const struct capture *capture, const struct tensor *tensor,
				     uint32_t kind, size_t earlier, size_t *calls)
{
	const struct mark *found = NULL;
	size_t count = 0;

	ARRAY_FOR_EACH(mark, capture->traces[0].marks)
		if (mark->kind == kind && !strcmp(mark->name, tensor->port.name) &&
		    count++ <= earlier)
			found = mark;
	if (calls)
		*calls = count;
	return found;
}

unsigned capture_roles(const struct capture *capture)
{
	unsigned roles = 0;

	ARRAY_FOR_EACH(tensor, capture->tensors)
		roles |= ROLE_BIT(tensor->port.role);
	return roles;
}

void capture_drop_jobs(struct capture *capture)
{
	for (size_t i = 0; i < capture->trace_count; i++)
		trace_drop_jobs(&capture->traces[i]);
	pages_free(&capture->pages);
}

void capture_free(struct capture *capture)
{
	for (size_t i = 0; i < capture->trace_count; i++)
		trace_free(&capture->traces[i]);
	ARRAY_FOR_EACH(tensor, capture->tensors) {
		free(tensor->port.name);
		ARRAY_FREE(tensor->npy_bytes);
	}
	ARRAY_FREE(capture->tensors);
	ARRAY_FREE(capture->checks);
	pages_free(&capture->pages);
	free(capture->entry_name);
	*capture = (struct capture){ 0 };
}
