#include "capture/trace/spot.h"

#include <string.h>

#include "base/bytes.h"

struct spot spot_at(const struct trace *trace, size_t job, uint64_t address)
{
	uint32_t buffer = trace_buffer_at(trace, job, address);

	return (struct spot){ job, buffer,
			      buffer == NO_BUFFER
				      ? 0
				      : address - trace->buffers.items[buffer].address };
}

uint64_t spot_address(const struct trace *trace, struct spot spot)
{
	return trace->buffers.items[spot.buffer].address + spot.offset;
}

uint64_t spot_room(const struct trace *trace, struct spot spot)
{
	return spot.buffer == NO_BUFFER ? 0 : trace->buffers.items[spot.buffer].size - spot.offset;
}

uint64_t spot_read(const struct trace *trace, struct spot spot, size_t size)
{
	uint8_t bytes[sizeof(uint64_t)] = { 0 };

	if (range_within(spot.offset, size, trace->buffers.items[spot.buffer].size))
		trace_read(trace, spot.buffer, BEFORE_JOB(spot.job), spot.offset, bytes, size);
	return load_le(bytes, size);
}

static bool version_changes(const struct trace *trace, const page_history *versions, size_t index,
			    uint64_t offset, size_t size)
{
	page_id before = index ? versions->items[index - 1].page : PAGE_OF_ZEROS;

	return memcmp(pages_get(trace->pages, before) + offset % GPU_PAGE_SIZE,
		      pages_get(trace->pages, versions->items[index].page) + offset % GPU_PAGE_SIZE,
		      size) != 0;
}

static const page_history *versions_at(const struct trace *trace, struct spot spot)
{
	static const page_history none;
	const page_history *pages = trace->buffers.items[spot.buffer].pages;

	return pages ? &pages[spot.offset / GPU_PAGE_SIZE] : &none;
}

bool spot_is_from_gpu(const struct trace *trace, struct spot word)
{
	const page_history *versions = versions_at(trace, word);

	for (size_t i = versions->count; i--;)
		if (versions->items[i].when <= BEFORE_JOB(word.job) &&
		    version_changes(trace, versions, i, word.offset, WORD))
			return !MOMENT_IS_CPUS(versions->items[i].when);
	return false;
}

bool spot_cpu_wrote_since(const struct trace *trace, moment since, struct spot spot, size_t size)
{
	const page_history *versions = versions_at(trace, spot);

	for (size_t i = versions->count; i-- && versions->items[i].when > since;)
		if (versions->items[i].when <= BEFORE_JOB(spot.job) &&
		    MOMENT_IS_CPUS(versions->items[i].when) &&
		    version_changes(trace, versions, i, spot.offset, size))
			return true;
	return false;
}
