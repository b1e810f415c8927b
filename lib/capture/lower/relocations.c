/*
 * Finds the pointers in recorded bytes, by comparing two runs on the same input at different
 * addresses. A word is a pointer if it differs by just as much as the buffer that it points into.
 */
#include <inttypes.h>

#include "base/bytes.h"
#include "capture/lower/plan.h"

static size_t word_size(const struct plan *plan)
{
	return plan->capture->gpu->interface->pointer_size;
}

static bool moved_by(const struct plan *plan, size_t index, uint64_t target, uint64_t distance,
		     struct relocation *relocation)
{
	uint32_t id = plan->mapped.items[index];
	const struct trace_buffer *buffer = plan_buffer(plan, id);

	relocation->buffer = index;
	relocation->addend = target - buffer->address;
	return relocation->addend <= buffer->size &&
	       plan->moved->buffers.items[id].address - buffer->address == distance;
}

bool relocate(const struct plan *plan, uint64_t target, uint64_t distance,
	      struct relocation *relocation)
{
	size_t low = 0, high = plan->mapped.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (plan_buffer(plan, plan->mapped.items[middle])->address <= target)
			low = middle + 1;
		else
			high = middle;
	}
	/* It may point at the end of one buffer, which is also the start of the next. */
	return (low > 0 && moved_by(plan, low - 1, target, distance, relocation)) ||
	       (low > 1 && moved_by(plan, low - 2, target, distance, relocation));
}

/* The decoder knows which low bits of a descriptor's word are not part of the pointer. */
static uint64_t target_of(const struct plan *plan, const struct update *update,
			  const struct relocation *relocation, uint64_t word)
{
	ARRAY_FOR_EACH(pointer, update->chain->pointers)
		if (pointer->place == relocation->place && pointer->shift == relocation->shift)
			return pointer->target;
	return word >> relocation->shift &
	       ((UINT64_C(1) << plan->capture->gpu->interface->address_bits) - 1);
}

static uint64_t read_word(const struct plan *plan, const struct trace *trace,
			  const struct update *update, uint64_t offset)
{
	uint8_t bytes[sizeof(uint64_t)];

	trace_read(trace, update->buffer, BEFORE_JOB(update->job), offset, bytes, word_size(plan));
	return load_le(bytes, word_size(plan));
}

static bool is_pointer(const struct plan *plan, const struct update *update, uint64_t offset,
		       struct relocation *relocation)
{
	const struct trace_buffer *buffer = plan_buffer(plan, update->buffer);

	if (!range_within(offset, word_size(plan), buffer->size))
		return false;
	for (size_t i = 0; i < word_size(plan); i++)
		if (update->facts[offset + i] & (BYTE_VARIES | BYTE_COVERED))
			return false;
	uint64_t word = read_word(plan, plan->unmoved, update, offset);
	uint64_t difference = read_word(plan, plan->moved, update, offset) - word;

	relocation->place = buffer->address + offset;
	for (relocation->shift = 0; relocation->shift <= POINTER_LARGEST_SHIFT;
	     relocation->shift++) {
		int64_t unit = INT64_C(1) << relocation->shift;

		if ((int64_t)difference % unit == 0 &&
		    relocate(plan, target_of(plan, update, relocation, word),
			     (uint64_t)((int64_t)difference / unit), relocation))
			return true;
	}
	return false;
}

/* Such as that of a shader that was compiled and never run. Replay has nothing there to follow. */
static bool points_at_unmapped(const struct plan *plan, const struct update *update,
			       uint64_t offset)
{
	if (!range_within(offset, word_size(plan), plan_buffer(plan, update->buffer)->size))
		return false;
	uint64_t word = read_word(plan, plan->unmoved, update, offset);
	uint64_t distance = read_word(plan, plan->moved, update, offset) - word;

	for (uint32_t id = 0; id < MIN(plan->user->buffers.count, plan->moved->buffers.count);
	     id++) {
		const struct trace_buffer *buffer = plan_buffer(plan, id);

		if (word - buffer->address < buffer->size &&
		    plan->moved->buffers.items[id].address - buffer->address == distance)
			return !trace_find_listing(buffer, plan->end_job);
	}
	return false;
}

static void give_up(struct plan *plan, const struct update *update, uint64_t offset)
{
	plan->recording->relocatable = false;
	diag_set(&plan->lowered->why_fixed,
		 "%s: the bytes at 0x%" PRIx64
		 " differ in a run at other addresses, but not as a pointer does",
		 plan_job_name(plan, update->job).text,
		 plan_buffer(plan, update->buffer)->address + offset);
}

void find_relocations(struct plan *plan, struct update *update, enum byte_fact fact,
		      relocation_array *relocations)
{
	moment now = BEFORE_JOB(update->job);
	uint64_t at = 0;

	for (size_t i = 0; plan->recording->relocatable && i < update->pages.count; i++) {
		size_t page = update->pages.items[i];
		const uint8_t *one = pages_get(
			plan->user->pages, trace_page(plan->unmoved, update->buffer, page, now));
		const uint8_t *other = pages_get(
			plan->user->pages, trace_page(plan->moved, update->buffer, page, now));

		for (at = MAX(at, page * GPU_PAGE_SIZE);
		     one != other && at < (page + 1) * GPU_PAGE_SIZE; at++) {
			if (one[at % GPU_PAGE_SIZE] == other[at % GPU_PAGE_SIZE] ||
			    !(update->facts[at] & fact))
				continue;
			struct relocation relocation;
			uint64_t offset = at - at % POINTER_ALIGNMENT;

			if (!is_pointer(plan, update, offset, &relocation) &&
			    !is_pointer(plan, update, offset -= word_size(plan) - POINTER_ALIGNMENT,
					&relocation)) {
				if (points_at_unmapped(plan, update, at & ~(word_size(plan) - 1)))
					continue;
				give_up(plan, update, at);
				return;
			}
			ARRAY_PUSH(*relocations, relocation);
			for (size_t byte = 0; byte < word_size(plan); byte++)
				update->facts[offset + byte] |= (uint8_t)fact;
			at = offset + word_size(plan) - 1;
		}
	}
}
