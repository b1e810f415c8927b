#include "capture/lower/buffers.h"

#include <inttypes.h>

#include "base/round.h"
#include "capture/trace/jobs.h"
#include "recording/regions.h"

static int compare_addresses(const void *a, const void *b, void *runs)
{
	return COMPARE(runs_buffer(runs, *(const uint32_t *)a)->address,
		       runs_buffer(runs, *(const uint32_t *)b)->address);
}

static bool has_shader_of_job(const struct runs *runs, const struct trace_buffer *buffer,
			      size_t job)
{
	struct gpu_chain chain = runs_chain(runs, job);
	bool has_shader = has_shader_in(&chain, buffer);

	gpu_chain_free(&chain);
	return has_shader;
}

/* A program need not say that a buffer is only data, so what the GPU does with it decides. */
static bool choose_access(const struct runs *runs, uint32_t id, uint64_t *access,
			  struct refusal *refusal)
{
	const struct trace_buffer *buffer = runs_buffer(runs, id);

	*access = GR_ACCESS_WRITE;
	if (buffer->flags & DRM_BUFFER_ALIAS)
		return diag_fail(refusal->diag,
				 "%s: it uses the memory at 0x%" PRIx64
				 ", which is at another address too; map each buffer once",
				 runs_job_name(runs, buffer->listings.items->job).text,
				 buffer->address);
	if (!(buffer->flags & DRM_BUFFER_EXECUTABLE))
		return true;
	for (size_t i = 0; *access == GR_ACCESS_WRITE && i < buffer->listings.count; i++)
		if (has_shader_of_job(runs, buffer, buffer->listings.items[i].job))
			*access = GR_ACCESS_EXECUTE;
	for (size_t run = 0; run < runs->real_count; run++)
		ARRAY_FOR_EACH(when, runs->items[run]->buffers.items[id].changes)
			if (!MOMENT_IS_CPUS(*when) && *access == GR_ACCESS_EXECUTE)
				return diag_fail(refusal->diag,
						 "%s: it writes to the buffer at 0x%" PRIx64
						 ", which holds shaders; a replay maps those "
						 "read-only, so keep them apart",
						 runs_job_name(runs, JOB_OF_MOMENT(*when)).text,
						 buffer->address);
	return true;
}

/* Pointers are found by how they change, so one to a buffer that stayed put would be missed. */
static void check_moved(const struct runs *runs, uint32_t id, struct relocatability *relocatability)
{
	uint64_t address = runs_buffer(runs, id)->address;

	if (!runs->moved || runs->moved->buffers.items[id].address != address)
		return;
	relocatability->holds = false;
	diag_set(&relocatability->why_not,
		 "the driver put the buffer at 0x%" PRIx64 " there in every run, so pointers to it "
		 "can't be found; record again while no other program uses the GPU",
		 address);
}

static void find_overlaid(const struct runs *runs, struct buffer_map *map)
{
	uint64_t end = 0;

	for (size_t i = 0; i < map->ids.count; i++) {
		const struct trace_buffer *buffer = runs_buffer(runs, map->ids.items[i]);

		if (buffer->address < end ||
		    (i + 1 < map->ids.count &&
		     buffers_overlap(buffer, runs_buffer(runs, map->ids.items[i + 1]))))
			ARRAY_PUSH(map->overlaid, map->ids.items[i]);
		end = MAX(end, buffer->address + buffer->size);
	}
}

static bool check_code_is_unwritten(const struct runs *runs, const struct trace *run,
				    struct ranges *code, struct refusal *refusal)
{
	for (size_t job = 0; job < run->jobs.count; job++) {
		ARRAY_FOR_EACH(change, run->jobs.items[job].by_gpu) {
			uint64_t address = run->buffers.items[change->buffer].address +
					   (uint64_t)change->index * GPU_PAGE_SIZE;

			if (ranges_touch(code, address, GPU_PAGE_SIZE))
				return diag_fail(
					refusal->diag,
					"%s: it writes at 0x%" PRIx64
					", where the driver puts a shader at another time; a "
					"replay "
					"maps those read-only, so compile every shader before the "
					"first job",
					runs_job_name(runs, job).text, address);
		}
	}
	return true;
}

/* The parts of a buffer that is split around code could be moved apart. */
static void check_unsplit(const region_array *data, struct ranges *code,
			  struct relocatability *relocatability)
{
	ARRAY_FOR_EACH(region, *data) {
		if (!relocatability->holds || !ranges_touch(code, region->address, region->size))
			continue;
		relocatability->holds = false;
		diag_set(&relocatability->why_not,
			 "the driver puts both data and shaders in the buffer at 0x%" PRIx64
			 ", at different times; compile every shader before the first job",
			 region->address);
	}
}

/* A recording has each address once. Buffers of data that overlap are joined, around any code. */
static bool join_overlaid(const struct runs *runs, struct buffer_map *map, struct refusal *refusal)
{
	region_array data = { 0 }, joined = { 0 };
	struct ranges code = { 0 };
	bool ok = true;

	ARRAY_FOR_EACH(region, map->regions) {
		if (region->access == GR_ACCESS_EXECUTE) {
			ranges_add(&code, region->address, region->size);
			ARRAY_PUSH(joined, *region);
		} else {
			ARRAY_PUSH(data, *region);
		}
	}
	regions_join_overlapping(&joined);
	regions_join_overlapping(&data);
	check_unsplit(&data, &code, &map->relocatability);
	ARRAY_FOR_EACH(region, data)
		RANGES_FOR_EACH(part, ranges_first_outside, &code, region->address,
				region->address + region->size)
			ARRAY_PUSH(joined, (struct region){ part.start, part.end - part.start,
							    GR_ACCESS_WRITE });
	regions_sort(&joined);
	for (size_t run = 0; ok && run < runs->real_count; run++)
		ok = check_code_is_unwritten(runs, runs->items[run], &code, refusal);
	ARRAY_FREE(map->regions);
	map->regions = joined;
	ARRAY_FREE(data);
	ranges_free(&code);
	return ok;
}

bool buffers_map(const struct runs *runs, const struct partition *partition, struct buffer_map *map,
		 struct refusal *refusal)
{
	*map = (struct buffer_map){ .relocatability.holds = runs->moved != NULL };
	for (uint32_t id = 0; id < runs->user->buffers.count; id++)
		if (trace_find_listing(runs_buffer(runs, id), partition->end_job))
			ARRAY_PUSH(map->ids, id);
	qsort_r(map->ids.items, map->ids.count, sizeof(*map->ids.items), compare_addresses,
		(void *)runs);
	ARRAY_FOR_EACH(id, map->ids) {
		struct region region = { runs_buffer(runs, *id)->address,
					 runs_buffer(runs, *id)->size, 0 };

		if (!choose_access(runs, *id, &region.access, refusal))
			return false;
		check_moved(runs, *id, &map->relocatability);
		ARRAY_PUSH(map->regions, region);
		map->end = MAX(map->end, region.address + region.size);
	}
	/* Staging memory that crossed into the next 4 GiB could not move as a whole. */
	if (runs->moved && runs->capture->gpu->decoder->splits_pointers)
		map->end = round_up(map->end, UINT64_C(1) << 32) + GPU_PAGE_SIZE;
	find_overlaid(runs, map);
	return !map->overlaid.count || join_overlaid(runs, map, refusal);
}

void buffer_map_free(struct buffer_map *map)
{
	ARRAY_FREE(map->ids);
	ARRAY_FREE(map->overlaid);
	ARRAY_FREE(map->regions);
}

static bool moved_by(const struct runs *runs, const struct buffer_map *map, uint32_t id,
		     uint64_t target, uint64_t distance, struct relocation *relocation)
{
	const struct trace_buffer *buffer = runs_buffer(runs, id);

	if (target - buffer->address > buffer->size ||
	    runs->moved->buffers.items[id].address - buffer->address != distance)
		return false;
	const struct region *region = regions_find(&map->regions, buffer->address);

	relocation->buffer = (size_t)(region - map->regions.items);
	relocation->addend = target - region->address;
	return true;
}

bool buffers_relocate(const struct runs *runs, const struct buffer_map *map, uint64_t target,
		      uint64_t distance, struct relocation *relocation)
{
	size_t low = 0, high = map->ids.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (runs_buffer(runs, map->ids.items[middle])->address <= target)
			low = middle + 1;
		else
			high = middle;
	}
	/* It may point at the end of one buffer, which is also the start of the next. */
	for (size_t back = 1; back <= MIN(low, 2); back++)
		if (moved_by(runs, map, map->ids.items[low - back], target, distance, relocation))
			return true;
	ARRAY_FOR_EACH(id, map->overlaid)
		if (moved_by(runs, map, *id, target, distance, relocation))
			return true;
	return false;
}
