#include "model/shader/valhall/resources.h"

#include <inttypes.h>

#include "model/engine/simt/watch.h"
#include "model/shader/valhall/valhall.h"

/* Returns the bytes, in `spare` unless they can be read in place, or NULL on a fault. */
static inline const uint8_t *read_descriptor(struct guest_memory *memory, uint64_t address,
					     uint8_t *spare, size_t size)
{
	const uint8_t *bytes =
		memory->observer ? NULL : guest_cached(memory, address, size, GUEST_READ);

	if (bytes)
		return bytes;
	return guest_read_descriptor(memory, address, spare, size) ? spare : NULL;
}

/* The address is 0 if the tables end before the handle. */
static inline bool find_descriptor(struct batch *batch, uint32_t handle, uint64_t *address)
{
	const struct resource_tables *tables = batch->bindings->tables;
	uint64_t number = handle >> VALHALL_HANDLE_TABLE_SHIFT;
	uint64_t offset =
		(handle - (number << VALHALL_HANDLE_TABLE_SHIFT)) * VALHALL_DESCRIPTOR_SIZE;
	uint8_t spare[VALHALL_TABLE_SIZE];

	*address = 0;
	if (number >= tables->count)
		return true;
	const uint8_t *table = read_descriptor(
		&batch->memory, tables->address + number * sizeof(spare), spare, sizeof(spare));

	if (!table || offset + VALHALL_DESCRIPTOR_SIZE > gpu_field_get(table, VALHALL_TABLE_BYTES))
		return table;
	*address = gpu_field_get(table, VALHALL_TABLE_POINTER) + offset;
	return gpu_field_get(table, VALHALL_TABLE_HAS_DESCRIPTORS) ||
	       guest_fault(&batch->memory, FAULT_BAD_DATA,
			   "the software GPU lacks resource tables that hold plain data");
}

static bool refuse_handle(struct batch *batch, uint32_t handle, const char *kind)
{
	return guest_fault(&batch->memory, FAULT_BAD_DATA, "handle 0x%08" PRIx32 " names no %s",
			   handle, kind);
}

bool resource_find(struct batch *batch, uint32_t handle, unsigned type, uint64_t *address)
{
	uint8_t descriptor[VALHALL_DESCRIPTOR_SIZE] = { 0 };

	if (!find_descriptor(batch, handle, address) ||
	    (*address &&
	     !guest_read_descriptor(&batch->memory, *address, descriptor, sizeof(descriptor))))
		return false;
	return gpu_field_get(descriptor, VALHALL_DESCRIPTOR_TYPE) == type ||
	       refuse_handle(batch, handle, type == VALHALL_TYPE_SAMPLER ? "sampler" : "texture");
}

bool resource_find_buffer(struct batch *batch, uint32_t handle, struct resource_buffer *buffer)
{
	uint8_t spare[VALHALL_BUFFER_SIZE];
	uint64_t address;

	*buffer = (struct resource_buffer){ 0 };
	if (!find_descriptor(batch, handle, &address))
		return false;
	if (!address)
		return true;
	const uint8_t *descriptor = read_descriptor(&batch->memory, address, spare, sizeof(spare));

	if (!descriptor || gpu_field_get(descriptor, VALHALL_DESCRIPTOR_TYPE) == VALHALL_TYPE_NONE)
		return descriptor;
	*buffer = (struct resource_buffer){ gpu_field_get(descriptor, VALHALL_BUFFER_POINTER),
					    (uint32_t)gpu_field_get(descriptor,
								    VALHALL_BUFFER_BYTES) };
	return (gpu_field_get(descriptor, VALHALL_DESCRIPTOR_TYPE) == VALHALL_TYPE_BUFFER &&
		gpu_field_get(descriptor, VALHALL_BUFFER_KIND) == VALHALL_BUFFER_KIND_PLAIN) ||
	       refuse_handle(batch, handle, "plain buffer");
}

enum rows_state {
	ROWS_FAULTED,
	ROWS_MIXED,
	ROWS_LOCATED
};

/* Returns a word that is not zero if an active lane has another handle, or passes `last`. */
static uint32_t add_offsets(const struct row *restrict offsets, const struct row *restrict handles,
			    const struct row *restrict active, uint32_t handle, uint32_t last,
			    uint32_t base, struct row *restrict low)
{
	uint32_t strays = 0;

	for (unsigned lane = 0; lane < BATCH_LANES; lane++) {
		strays |= ((handles->lanes[lane] ^ handle) | (offsets->lanes[lane] > last)) &
			  (active->lanes[lane]);
		low->lanes[lane] = base + offsets->lanes[lane];
	}
	return strays;
}

/* Leaves the address of each active lane's `size` bytes in the two rows for that. */
static enum rows_state locate_rows(struct batch *batch, const struct step *step, uint32_t size)
{
	struct row *rows = batch->rows;
	uint32_t handle = rows[step->rows.in[1]].lanes[__builtin_ctzll(batch->active)];
	struct resource_buffer buffer;

	if (!resource_find_buffer(batch, handle, &buffer))
		return ROWS_FAULTED;
	if (buffer.size < size || (uint32_t)buffer.address > UINT32_MAX - (buffer.size - 1) ||
	    add_offsets(&rows[step->rows.in[0]], &rows[step->rows.in[1]], &rows[ROW_ACTIVE], handle,
			buffer.size - size, (uint32_t)buffer.address, &rows[ROW_ADDRESS_LOW]))
		return ROWS_MIXED;
	row_fill(&rows[ROW_ADDRESS_HIGH], (uint32_t)(buffer.address >> 32));
	return ROWS_LOCATED;
}

static struct step plain_load(const struct step *step)
{
	struct step load = { valhall_operation_of(step)->load_kernel, step->rows, step->immediate,
			     NULL };

	load.rows.in[0] = ROW_ADDRESS_LOW;
	load.rows.in[1] = ROW_ADDRESS_HIGH;
	return load;
}

bool resource_load_rows(struct batch *batch, const struct step *step)
{
	/* An observer comes here only a lane at a time, for which ROW_ACTIVE is not kept. */
	enum rows_state state =
		batch->memory.observer
			? ROWS_MIXED
			: locate_rows(batch, step, step->immediate * sizeof(uint32_t));
	struct step load = plain_load(step);

	if (state == ROWS_LOCATED)
		return load.run(batch, &load);
	return state == ROWS_MIXED && valhall_run_operation(batch, step);
}

bool resource_watch_load(struct watch *watch, const struct step *step)
{
	if (watch_inputs(watch, step, 0, 2) & watch->batch->active)
		return valhall_watch_operation(watch, step);
	enum rows_state state = locate_rows(watch->batch, step, step->immediate * sizeof(uint32_t));
	struct step load = plain_load(step);

	if (state == ROWS_LOCATED)
		return watch_step(watch, &load);
	return state == ROWS_MIXED && valhall_watch_operation(watch, step);
}

bool resource_locate_rows(struct batch *batch, const struct step *step)
{
	enum rows_state state = locate_rows(batch, step, 1);

	if (state != ROWS_LOCATED)
		return state == ROWS_MIXED && valhall_run_operation(batch, step);
	batch->rows[step->rows.out[0]] = batch->rows[ROW_ADDRESS_LOW];
	batch->rows[step->rows.out[1]] = batch->rows[ROW_ADDRESS_HIGH];
	return true;
}
