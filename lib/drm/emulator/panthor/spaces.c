/* panthor's address spaces, their bindings and their tiler heaps. */
#include <errno.h>

#include "base/bytes.h"
#include "drm/emulator/panthor/panthor.h"
#include "gpu/memory.h"

enum {
	MOST_HEAPS = 32,
	HEAP_SPACE_SHIFT = 16, /* A heap's handle has its space's above its own number. */
	HEAP_CONTEXT_SIZE = 64
};

struct panthor_space *panthor_find_space(const struct drm_file *file, uint32_t handle)
{
	const struct panthor_file *state = file->state;

	return handle && handle <= state->spaces.count ? state->spaces.items[handle - 1] : NULL;
}

void panthor_drop_space(struct drm_device *device, struct panthor_space *space)
{
	if (!space || --space->users)
		return;
	drm_unbind(device, space, 0, space->size);
	free(space);
}

int panthor_create_space(struct drm_call *call)
{
	struct panthor_space_create *argument = call->argument;
	struct panthor_file *state = call->file->state;

	if (argument->flags)
		return EINVAL;
	argument->size = argument->size ? MIN(argument->size, CSF_KERNEL_BASE)
					: UINT64_C(1) << (CSF_ADDRESS_BITS - 1);
	ARRAY_PUSH(state->spaces,
		   xmemdup(&(struct panthor_space){ .size = argument->size, .users = 1 },
			   sizeof(struct panthor_space)));
	argument->space = (uint32_t)state->spaces.count;
	return 0;
}

int panthor_destroy_space(struct drm_call *call)
{
	const struct panthor_handle *argument = call->argument;
	struct panthor_space *space = panthor_find_space(call->file, argument->handle);
	struct panthor_file *state = call->file->state;

	if (!space || argument->state)
		return EINVAL;
	state->spaces.items[argument->handle - 1] = NULL;
	panthor_drop_space(call->file->device, space);
	return 0;
}

int panthor_get_space_state(struct drm_call *call)
{
	struct panthor_handle *argument = call->argument;

	argument->state = 0;
	return panthor_find_space(call->file, argument->handle) ? 0 : EINVAL;
}

static int map(struct drm_file *file, const struct panthor_space *space,
	       const struct panthor_binding *binding)
{
	struct drm_object *memory = drm_buffer_find(file, binding->buffer);
	uint32_t flags = (binding->flags & PANTHOR_BIND_READ_ONLY ? DRM_BUFFER_GPU_READS_ONLY : 0) |
			 (binding->flags & PANTHOR_BIND_NO_EXECUTE ? 0 : DRM_BUFFER_EXECUTABLE);

	if (!memory || !binding->size || binding->offset % GPU_PAGE_SIZE ||
	    !range_within(binding->offset, binding->size, memory->buffer.size) ||
	    binding->offset >= memory->buffer.size - memory->padding ||
	    binding->flags & ~(uint32_t)(PANTHOR_BIND_READ_ONLY | PANTHOR_BIND_NO_EXECUTE |
					 PANTHOR_BIND_UNCACHED))
		return EINVAL;
	uint64_t size = MIN(binding->size, memory->buffer.size - memory->padding - binding->offset);

	return drm_bind(file->device, (struct drm_binding){ .buffer = { .flags = flags,
									.address = binding->address,
									.size = size },
							    .space = space,
							    .memory = memory,
							    .offset = binding->offset });
}

static int change_binding(struct drm_file *file, const struct panthor_space *space,
			  const struct panthor_binding *binding)
{
	if ((binding->address | binding->size) % GPU_PAGE_SIZE ||
	    !range_within(binding->address, binding->size, space->size))
		return EINVAL;
	if (binding->flags != PANTHOR_BIND_UNMAP && binding->flags != PANTHOR_BIND_SYNC_ONLY)
		return map(file, space, binding);
	if (binding->buffer || binding->offset)
		return EINVAL;
	if (binding->flags == PANTHOR_BIND_UNMAP)
		return drm_unbind(file->device, space, binding->address, binding->size);
	return binding->address || binding->size || !binding->syncs.count ? EINVAL : 0;
}

int panthor_bind(struct drm_call *call)
{
	const struct panthor_bind *argument = call->argument;
	const struct panthor_space *space = panthor_find_space(call->file, argument->space);
	void *items;

	if (!space || argument->flags & ~(uint32_t)PANTHOR_BIND_IS_ASYNC)
		return EINVAL;
	int error = panthor_read_array(call, &argument->bindings, sizeof(struct panthor_binding),
				       &items);
	const struct panthor_binding *bindings = items;

	for (uint32_t i = 0; !error && i < argument->bindings.count; i++) {
		error = bindings[i].syncs.count && !argument->flags
				? EINVAL
				: change_binding(call->file, space, &bindings[i]);
		if (!error)
			error = panthor_pass_syncs(call, &bindings[i].syncs, NULL);
	}
	free(items);
	return error;
}

/* Mesa makes a heap even for compute. Only a tiler would touch it, so it gets only addresses. */
int panthor_create_heap(struct drm_call *call)
{
	struct panthor_heap_create *argument = call->argument;
	struct panthor_space *space = panthor_find_space(call->file, argument->space);
	uint32_t number = 0;

	if (!space || !argument->first_chunks || argument->first_chunks > argument->most_chunks ||
	    !argument->chunk_size || argument->chunk_size % GPU_PAGE_SIZE)
		return EINVAL;
	while (number < MOST_HEAPS && space->heaps >> number & 1)
		number++;
	if (number == MOST_HEAPS)
		return EBUSY;
	space->heaps |= 1U << number;
	argument->heap = argument->space << HEAP_SPACE_SHIFT | number;
	argument->context_address = space->size + (uint64_t)number * HEAP_CONTEXT_SIZE;
	argument->first_chunk_address = space->size + GPU_PAGE_SIZE;
	return 0;
}

int panthor_destroy_heap(struct drm_call *call)
{
	const struct panthor_handle *argument = call->argument;
	struct panthor_space *space =
		panthor_find_space(call->file, argument->handle >> HEAP_SPACE_SHIFT);
	uint32_t number = argument->handle % (1U << HEAP_SPACE_SHIFT);

	if (!space || argument->state || number >= MOST_HEAPS || !(space->heaps >> number & 1))
		return EINVAL;
	space->heaps &= ~(1U << number);
	return 0;
}
