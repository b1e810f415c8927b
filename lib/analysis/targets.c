#include "analysis/targets.h"

#include <endian.h>
#include <limits.h>

#include "base/limits.h"

enum {
	UNIFORM_BYTES_PER_STEP = 32,
	PACKED_SHIFT = 8 /* how far a pointer is shifted, in the descriptors that pack them */
};

void targets_start(struct targets *targets, const struct gpu_interface *interface,
		   region_array buffers)
{
	gpu_words *highs = &targets->high_halves;

	regions_join_overlapping(&buffers);
	*targets = (struct targets){ .interface = interface,
				     .buffers = buffers,
				     .last_searches = xcalloc(buffers.count, sizeof(uint64_t)) };
	ARRAY_FOR_EACH(buffer, buffers) {
		uint64_t end = add_saturating(buffer->address, buffer->size);
		uint64_t last = MIN(end, UINT64_C(1) << interface->address_bits) - 1;

		for (uint64_t high = buffer->address >> 32; high <= last >> 32; high++)
			if (!highs->count || highs->items[highs->count - 1] != high)
				ARRAY_PUSH(*highs, high);
		targets->lowest = buffers.items->address;
		targets->end = end;
	}
}

void targets_start_recorded(struct targets *targets, const struct recording *recording)
{
	region_array all = { 0 }, mappings = regions_ever_mapped(recording);
	struct ranges known = { 0 };

	ARRAY_FOR_EACH(buffer, recording->buffers) {
		ARRAY_PUSH(all, *buffer);
		ranges_add(&known, buffer->address, buffer->size);
	}
	regions_join_overlapping(&mappings);
	ARRAY_FOR_EACH(mapping, mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, &known, mapping->address,
				mapping->address + mapping->size)
			ARRAY_PUSH(all, (struct region){ part.start, part.end - part.start,
							 mapping->access });
	ARRAY_FREE(mappings);
	ranges_free(&known);
	targets_start(targets, recording->sku->interface, all);
}

void targets_free(struct targets *targets)
{
	ARRAY_FREE(targets->buffers);
	ARRAY_FREE(targets->high_halves);
	free(targets->last_searches);
}

size_t target_after(const struct targets *targets, uint64_t address)
{
	size_t low = 0, high = targets->buffers.count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct region *buffer = &targets->buffers.items[middle];

		if (address >= buffer->address && address - buffer->address >= buffer->size)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t target_at(const struct targets *targets, uint64_t address)
{
	const struct region *buffers = targets->buffers.items;
	size_t index = target_after(targets, address);

	if (index < targets->buffers.count && buffers[index].address <= address)
		return index;
	return !targets->excludes_ends && index &&
			       buffers[index - 1].address + buffers[index - 1].size == address
		       ? index - 1
		       : NO_TARGET;
}

bool targets_are_spent(const struct targets *targets)
{
	return targets->steps > LIMIT_LINK_STEPS;
}

static inline void add_target(struct targets *targets, uint64_t address, target_array *found)
{
	/* Null is no address, even for a buffer that starts there. */
	if (!address || address < targets->lowest || address > targets->end)
		return;
	const struct region *latest =
		found->count ? &targets->buffers.items[found->items[found->count - 1]] : NULL;

	/* On a 32-bit GPU, many of a large network's weights look like addresses of their own
	 * buffer. */
	if (latest && address - latest->address < latest->size)
		return;
	size_t index = target_at(targets, address);

	targets->steps++;
	if (index == NO_TARGET || targets->last_searches[index] == targets->search)
		return;
	targets->last_searches[index] = targets->search;
	ARRAY_PUSH(*found, index);
}

static void add_low_half(struct targets *targets, uint32_t low, target_array *found)
{
	ARRAY_FOR_EACH(high, targets->high_halves)
		add_target(targets, *high << 32 | low, found);
}

void targets_of_constants(struct targets *targets, const gpu_words *constants, target_array *found)
{
	targets->search++;
	for (size_t i = 0; i < constants->count && !targets_are_spent(targets); i++)
		add_low_half(targets, (uint32_t)constants->items[i], found);
}

static uint32_t load_word(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

void targets_of_uniforms(struct targets *targets, const struct gpu_memory *memory, uint64_t address,
			 uint64_t size, target_array *found)
{
	uint8_t page[GPU_PAGE_SIZE];

	targets->search++;
	/* Descriptors state the most uniforms that a shader may read, so some may not be there. */
	for (uint64_t done = 0, part; done < size && !targets_are_spent(targets); done += part) {
		part = MIN(size - done, GPU_PAGE_SIZE - (address + done) % GPU_PAGE_SIZE);
		targets->steps += part / UNIFORM_BYTES_PER_STEP;
		if (!memory->read(memory->context, address + done, page, part))
			continue;
		for (size_t at = 0; at + sizeof(uint32_t) <= part; at += sizeof(uint32_t))
			add_low_half(targets, load_word(page + at), found);
	}
}

void targets_of_data(struct targets *targets, const struct extent *data, target_array *found)
{
	size_t size = targets->interface->pointer_size;
	bool may_be_packed = size * CHAR_BIT - targets->interface->address_bits >= PACKED_SHIFT;

	targets->search++;
	for (uint64_t at = -data->address % sizeof(uint32_t); at + size <= data->size;
	     at += sizeof(uint32_t)) {
		uint64_t word = load_word(data->bytes + at);

		if (size > sizeof(uint32_t))
			word |= (uint64_t)load_word(data->bytes + at + sizeof(uint32_t)) << 32;
		add_target(targets, word, found);
		if (may_be_packed)
			add_target(targets, word >> PACKED_SHIFT, found);
	}
}

static int compare_indices(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void targets_drop_repeats(target_array *found)
{
	size_t kept = 0;

	ARRAY_SORT(*found, compare_indices);
	ARRAY_FOR_EACH(index, *found)
		if (!kept || found->items[kept - 1] != *index)
			found->items[kept++] = *index;
	found->count = kept;
}
