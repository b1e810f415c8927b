/* Answers panthor's calls about the device and its buffers, and passes the others on. */
#include <errno.h>
#include <string.h>

#include "base/bytes.h"
#include "drm/emulator/panthor/panthor.h"
#include "gpu/memory.h"

enum {
	MOST_ITEMS = 1 << 16,
	LONGEST_STRIDE = 256,
	FIRST_PADDING = (64 << 20) + GPU_PAGE_SIZE
};

/* An item may be longer than ours, from a later version of the call, if the rest is zeros. */
int panthor_read_array(struct drm_call *call, const struct panthor_array *array, size_t item_size,
		       void **items)
{
	*items = NULL;
	if (!array->count)
		return 0;
	if (array->stride < item_size || array->stride > LONGEST_STRIDE ||
	    array->count > MOST_ITEMS)
		return EINVAL;
	uint8_t *bytes = *items = xcalloc(array->count, array->stride);

	if (!drm_read_program(call, array->address, bytes, (size_t)array->count * array->stride))
		return EFAULT;
	for (size_t i = 0; i < array->count; i++) {
		if (!all_zero(bytes + i * array->stride + item_size, array->stride - item_size))
			return E2BIG;
		memmove(bytes + i * item_size, bytes + i * array->stride, item_size);
	}
	return 0;
}

/* The program cannot see a signal before its call returns, and by then the work is done. */
int panthor_pass_syncs(struct drm_call *call, const struct panthor_array *syncs, bool *waits)
{
	void *items;
	int error = panthor_read_array(call, syncs, sizeof(struct panthor_sync), &items);
	const struct panthor_sync *list = items;

	for (uint32_t i = 0; !error && i < syncs->count; i++) {
		if (list[i].flags & ~(PANTHOR_SYNC_SIGNALS | PANTHOR_SYNC_IS_TIMELINE) ||
		    (list[i].point && !(list[i].flags & PANTHOR_SYNC_IS_TIMELINE)))
			error = EINVAL;
		else if (!(list[i].flags & PANTHOR_SYNC_SIGNALS))
			error = drm_sync_check(call->file, list[i].handle, list[i].point);
		if (waits && !(list[i].flags & PANTHOR_SYNC_SIGNALS))
			*waits = true;
	}
	for (uint32_t i = 0; !error && i < syncs->count; i++)
		if (list[i].flags & PANTHOR_SYNC_SIGNALS)
			error = drm_sync_signal(call->file, list[i].handle, list[i].point);
	free(items);
	return error;
}

static int query(struct drm_call *call)
{
	static const uint32_t lengths[] = { [PANTHOR_QUERY_GPU] = PANTHOR_GPU_WORDS,
					    [PANTHOR_QUERY_STREAMS] = PANTHOR_STREAMS_WORDS,
					    [PANTHOR_QUERY_CLOCK] = PANTHOR_CLOCK_WORDS };
	struct panthor_query *argument = call->argument;
	uint32_t words[2 * PANTHOR_MOST_WORDS] = { 0 };

	if (argument->type >= COUNT_OF(lengths))
		return EINVAL;
	uint32_t size = lengths[argument->type] * (uint32_t)sizeof(*words);

	if (!argument->answer) {
		argument->size = size;
		return 0;
	}
	if (argument->size < size || argument->size > sizeof(words))
		return EINVAL;
	for (uint32_t i = 0; i < lengths[argument->type]; i++) {
		__u64 value;
		int error =
			drm_answer_parameter(call, PANTHOR_PARAMETER(argument->type, i), &value);

		/* A kernel before 6.13 has no clock to offer, which Mesa takes zeros to mean. */
		if (error && argument->type != PANTHOR_QUERY_CLOCK)
			return error;
		words[i] = (uint32_t)value;
	}
	if (argument->type == PANTHOR_QUERY_GPU)
		words[PANTHOR_GPU_LARGEST_WORKGROUP] =
			MIN(words[PANTHOR_GPU_LARGEST_WORKGROUP], MESA_LARGEST_MALI_WORKGROUP);
	return call->caller->write(call->caller->context, argument->answer, words, argument->size)
		       ? 0
		       : EFAULT;
}

/*
 * The kernel may round a buffer's size up, and Mesa sets aside addresses for the size that it is
 * told. So padding moves each buffer further than its neighbour, and the first's moves them all.
 */
static uint64_t choose_padding(const struct drm_file *file)
{
	if (!file->device->options.scatter_above)
		return 0;
	return file->buffers.count ? GPU_PAGE_SIZE : FIRST_PADDING;
}

static int create_buffer(struct drm_call *call)
{
	struct panthor_buffer_create *argument = call->argument;

	if (argument->pad || argument->flags & ~(uint32_t)PANTHOR_BUFFER_NO_MMAP ||
	    (argument->only_space && !panthor_find_space(call->file, argument->only_space)))
		return EINVAL;
	uint64_t padding = argument->size ? choose_padding(call->file) : 0;

	if (argument->size > UINT32_MAX - padding)
		return ENOMEM;
	int error = drm_buffer_create(call->file, (uint32_t)(argument->size + padding), 0,
				      &argument->handle, &(__u64){ 0 });

	if (error)
		return error;
	struct drm_object *object = drm_buffer_find(call->file, argument->handle);

	object->padding = padding;
	argument->size = object->buffer.size;
	return 0;
}

static int get_mmap_offset(struct drm_call *call)
{
	struct panthor_mmap_offset *argument = call->argument;

	return drm_answer_mmap_offset(call, argument->handle, argument->pad, &argument->offset);
}

/* Each job flushes the caches whatever id it is given, so the id may stay 0. */
static bool has_blank_page(uint64_t offset)
{
	return offset == PANTHOR_FLUSH_PAGE_32 || offset == PANTHOR_FLUSH_PAGE_64;
}

static void close_file(struct drm_file *file)
{
	struct panthor_file *state = file->state;

	ARRAY_FOR_EACH(group, state->groups)
		panthor_free_group(file->device, *group);
	ARRAY_FOR_EACH(space, state->spaces)
		panthor_drop_space(file->device, *space);
	ARRAY_FREE(state->groups);
	ARRAY_FREE(state->spaces);
}

static const struct drm_handler handlers[] = {
	{ PANTHOR_QUERY, query },
	{ PANTHOR_SPACE_CREATE, panthor_create_space },
	{ PANTHOR_SPACE_DESTROY, panthor_destroy_space },
	{ PANTHOR_BIND, panthor_bind },
	{ PANTHOR_SPACE_STATE, panthor_get_space_state },
	{ PANTHOR_BUFFER_CREATE, create_buffer },
	{ PANTHOR_MMAP_OFFSET, get_mmap_offset },
	{ PANTHOR_GROUP_CREATE, panthor_create_group },
	{ PANTHOR_GROUP_DESTROY, panthor_destroy_group },
	{ PANTHOR_SUBMIT, panthor_submit },
	{ PANTHOR_GROUP_STATE, panthor_get_group_state },
	{ PANTHOR_HEAP_CREATE, panthor_create_heap },
	{ PANTHOR_HEAP_DESTROY, panthor_destroy_heap },
	{ 0 },
};

/* This version has Linux 6.12's calls, and the query of the clock. */
const struct drm_emulator panthor_emulator = {
	.name = "panthor",
	.mesa_name = "panfrost",
	.major = 1,
	.minor = 1,
	.handlers = handlers,
	.has_timelines = true,
	.has_blank_page = has_blank_page,
	.file_state_size = sizeof(struct panthor_file),
	.close_file = close_file,
	.open_model = panthor_open_model,
};
