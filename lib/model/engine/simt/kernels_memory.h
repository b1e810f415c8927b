/* Loads and stores of whole words, on a little-endian host. See kernels_vector.h. */
#ifndef MODEL_ENGINE_SIMT_KERNELS_MEMORY_H
#define MODEL_ENGINE_SIMT_KERNELS_MEMORY_H

#include <string.h>

#include "model/engine/simt/kernels_vector.h"

typedef uint32_t quad __attribute__((vector_size(16), aligned(1), may_alias));

/* Where each lane's bytes are: in one page, or each at a pointer of its own. */
struct places {
	const uint8_t *page;
	struct row offsets;
	const uint8_t *pointers[BATCH_LANES];
	uint32_t straddling[BATCH_LANES][MAX_STAGING]; /* Bytes that span pages are copied here. */
};

/*
 * Returns the bits in which the active lanes' addresses differ from `first`. A lane whose bytes
 * reach another page counts as being there.
 */
HELPER uint32_t spread(const struct batch *batch, const struct step *step, uint64_t first,
		       uint32_t size, struct row *offsets)
{
	const words *low = row_of(batch, step->rows.in[0]), *high = row_of(batch, step->rows.in[1]);
	const words *active = row_of(batch, ROW_ACTIVE);
	words near = { 0 }, far = { 0 }, *offset = (words *)offsets->lanes;

	for (size_t i = 0, count = vector_count(batch); i < count; i++) {
		words end = (low[i] + (size - 1)) ^ (uint32_t)first;

		near |= (low[i] ^ (uint32_t)first) & active[i];
		far |= ((high[i] ^ (uint32_t)(first >> 32)) | end / GPU_PAGE_SIZE) & active[i];
		offset[i] = choose(active[i], low[i], splat((uint32_t)first)) & PAGE_OFFSET_MASK;
	}
	return or_across(near | (words)(far != 0));
}

HELPER const uint8_t *place_of(const struct places *places, bool one_page, size_t lane)
{
	return one_page ? places->page + places->offsets.lanes[lane] : places->pointers[lane];
}

HELPER void transpose(quad *rows)
{
	quad ab = { rows[0][0], rows[1][0], rows[0][1], rows[1][1] };
	quad cd = { rows[2][0], rows[3][0], rows[2][1], rows[3][1] };
	quad upper_ab = { rows[0][2], rows[1][2], rows[0][3], rows[1][3] };
	quad upper_cd = { rows[2][2], rows[3][2], rows[2][3], rows[3][3] };

	rows[0] = (quad){ ab[0], ab[1], cd[0], cd[1] };
	rows[1] = (quad){ ab[2], ab[3], cd[2], cd[3] };
	rows[2] = (quad){ upper_ab[0], upper_ab[1], upper_cd[0], upper_cd[1] };
	rows[3] = (quad){ upper_ab[2], upper_ab[3], upper_cd[2], upper_cd[3] };
}

HELPER void gather_quads(struct batch *batch, const struct step *step, const struct places *places,
			 bool one_page)
{
	uint32_t *out[MAX_STAGING];

#pragma GCC unroll 4
	for (unsigned i = 0; i < MAX_STAGING; i++)
		out[i] = batch->rows[step->rows.out[i]].lanes;
	for (size_t lane = 0, count = batch->lanes_in_use; lane < count; lane += 4) {
		quad rows[4];

#pragma GCC unroll 4
		for (unsigned i = 0; i < 4; i++)
			rows[i] = *(const quad *)place_of(places, one_page, lane + i);
		transpose(rows);
#pragma GCC unroll 4
		for (unsigned i = 0; i < 4; i++)
			*(quad *)(out[i] + lane) = rows[i];
	}
}

HELPER void gather(struct batch *batch, const struct step *step, const struct places *places,
		   bool one_page)
{
	if (step->immediate == MAX_STAGING) {
		gather_quads(batch, step, places, one_page);
		return;
	}
	for (size_t word = 0; word < step->immediate; word++) {
		uint32_t *out = batch->rows[step->rows.out[word]].lanes;

		for (size_t lane = 0, count = batch->lanes_in_use; lane < count; lane += 8) {
#pragma GCC unroll 8
			for (size_t i = lane; i < lane + 8; i++)
				memcpy(&out[i], place_of(places, one_page, i) + 4 * word, 4);
		}
	}
}

HELPER void broadcast(struct batch *batch, const struct step *step, const uint8_t *bytes)
{
	for (size_t word = 0; word < step->immediate; word++) {
		words *out = row_of(batch, step->rows.out[word]);
		uint32_t value;

		memcpy(&value, bytes + 4 * word, 4);
#pragma GCC unroll 16
		for (size_t i = 0; i < BATCH_LANES / VECTOR_LANES; i++)
			out[i] = splat(value);
	}
}

HELPER bool find_places(struct batch *batch, const struct step *step, struct places *places)
{
	static const uint32_t nothing[MAX_STAGING];
	const uint32_t *low = batch->rows[step->rows.in[0]].lanes;
	const uint32_t *high = batch->rows[step->rows.in[1]].lanes;
	size_t size = 4 * (size_t)step->immediate;
	uint64_t page = 0, room = 0; /* A lane often uses the same page as the last. */
	const uint8_t *bytes = NULL;

	FOR_EACH_BIT(lane, ~batch->active & UINT64_MAX >> (BATCH_LANES - batch->lanes_in_use))
		places->pointers[lane] = (const uint8_t *)nothing;
	FOR_EACH_BIT(lane, batch->active) {
		uint64_t address = (uint64_t)high[lane] << 32 | low[lane];
		const uint8_t *place;

		if (address - page < room) {
			places->pointers[lane] = bytes + (address - page);
			continue;
		}
		place = guest_cached(&batch->memory, address, size, GUEST_READ);
		if (place) {
			page = address & ~(uint64_t)PAGE_OFFSET_MASK;
			room = GPU_PAGE_SIZE - size + 1;
			bytes = place - (address - page);
		} else if (batch_load(&batch->memory, address, places->straddling[lane], size)) {
			place = (const uint8_t *)places->straddling[lane];
		} else {
			return false;
		}
		places->pointers[lane] = place;
	}
	return true;
}

HELPER void trace_lanes(struct batch *batch, const struct step *step, enum access_kind kind)
{
	if (!batch->memory.trace || !trace_wants(batch->memory.trace, kind))
		return;
	const words *high = row_of(batch, step->rows.in[1]), *active = row_of(batch, ROW_ACTIVE);
	words any = { 0 };

	for (size_t i = 0, count = vector_count(batch); i < count; i++)
		any |= high[i] & active[i];
	if (!(or_across(any) & ADDRESS_NOWHERE >> 32)) {
		trace_batch(batch->memory.trace, kind, batch->rows[step->rows.in[0]].lanes,
			    batch->rows[step->rows.in[1]].lanes, batch->active,
			    4 * (size_t)step->immediate);
		return;
	}
	FOR_EACH_BIT(lane, batch->active)
		batch_trace(batch, kind, lane,
			    batch_wide_value(batch, step->rows.in[0], step->rows.in[1], lane),
			    4 * (size_t)step->immediate);
}

KERNEL(load)
{
	trace_lanes(batch, step, ACCESS_LOAD);
	uint64_t first = batch_wide_value(batch, step->rows.in[0], step->rows.in[1],
					  (uint64_t)__builtin_ctzll(batch->active));
	struct places places;
	uint32_t differing = spread(batch, step, first, 4 * step->immediate, &places.offsets);
	const uint8_t *bytes = guest_cached(&batch->memory, first, 1, GUEST_READ);

	if (bytes && !differing) {
		broadcast(batch, step, bytes);
	} else if (bytes && differing < GPU_PAGE_SIZE) {
		places.page = bytes - first % GPU_PAGE_SIZE;
		gather(batch, step, &places, true);
	} else if (find_places(batch, step, &places)) {
		gather(batch, step, &places, false);
	} else {
		return false;
	}
	return true;
}

KERNEL(load_once)
{
	uint64_t active = batch->active;
	unsigned lane = (unsigned)__builtin_ctzll(active);
	uint32_t loaded[MAX_STAGING];

	batch->active = UINT64_C(1) << lane;
	bool ok = step->general->run(batch, step);

	batch->active = active;
	for (size_t word = 0; word < step->immediate; word++)
		loaded[word] = batch->rows[step->rows.out[word]].lanes[lane];
	broadcast(batch, step, (const uint8_t *)loaded);
	return ok;
}

/* Lanes store in order, so that the last of two stores to one place wins, as it does elsewhere. */
HELPER bool scatter(struct batch *batch, const struct step *step, size_t count)
{
	const uint32_t *low = batch->rows[step->rows.in[0]].lanes;
	const uint32_t *high = batch->rows[step->rows.in[1]].lanes;
	const uint32_t *in[MAX_STAGING];

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		in[i] = batch->rows[step->rows.in[INPUT_STAGING + i]].lanes;
	FOR_EACH_BIT(lane, batch->active) {
		uint64_t address = (uint64_t)high[lane] << 32 | low[lane];
		uint8_t *place = guest_cached(&batch->memory, address, 4 * count, GUEST_WRITE);
		uint8_t straddling[4 * MAX_STAGING];

#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			memcpy((place ? place : straddling) + 4 * i, &in[i][lane], 4);
		if (!place && !batch_store(&batch->memory, address, straddling, 4 * count))
			return false;
	}
	return true;
}

KERNEL(store)
{
	trace_lanes(batch, step, ACCESS_STORE);
	switch (step->immediate) {
	case 1:
		return scatter(batch, step, 1);
	case 2:
		return scatter(batch, step, 2);
	case 3:
		return scatter(batch, step, 3);
	default:
		return scatter(batch, step, 4);
	}
}

#endif
