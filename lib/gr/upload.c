/*
 * An upload's bytes go straight to its extents, which also serve as the window of libgr's own
 * inflater. The platform's inflater gets memory of its own, since the GPU's may be slow to read.
 */
#include "gr/upload.h"

#include "gr/internal.h"

enum {
	/*
	 * A stretch stays in the CPU's cache from its checksum to its copy. The platform hears of
	 * each, so a kernel can run other work.
	 */
	LONGEST_STRETCH = 1 << 16
};

/* Finds where a byte of the upload belongs. It returns how many follow it there, or 0 for nowhere.
 */
static uint64_t locate(const struct gr_sink *sink, uint64_t position, uint8_t **cpu)
{
	uint64_t low = 0, high = sink->upload->upload.extents, start = 0, end = 0, address = 0;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2, middle_address;
		uint64_t middle_end =
			gr_read_extent(sink->gr, sink->upload, middle, &middle_address);

		if (middle_end <= position) {
			start = middle_end;
			low = middle + 1;
		} else {
			end = middle_end;
			address = middle_address;
			high = middle;
		}
	}
	return end ? gr_min(gr_locate(sink->gr, address + position - start, cpu), end - position)
		   : 0;
}

static void finish_stretch(struct gr_sink *sink)
{
	size_t size = (size_t)(sink->next - sink->start);

	if (size)
		gr_sync(sink->gr, sink->start, size, GR_SYNC_FOR_GPU);
	sink->written += size;
	sink->start = sink->end = sink->next;
}

bool gr_sink_refill(struct gr_sink *sink)
{
	uint8_t *cpu;

	finish_stretch(sink);
	size_t room = (size_t)gr_min(locate(sink, sink->written, &cpu), LONGEST_STRETCH);

	if (!room)
		return false;
	gr_sync(sink->gr, cpu, room, GR_SYNC_FOR_CPU);
	sink->start = sink->next = cpu;
	sink->end = cpu + room;
	return true;
}

bool gr_sink_write(struct gr_sink *sink, const uint8_t *bytes, uint64_t size)
{
	while (size) {
		if (sink->next == sink->end && !gr_sink_refill(sink))
			return false;
		size_t part = (size_t)gr_min(size, (uint64_t)(sink->end - sink->next));

		if (sink->is_stored)
			gr_sum_to(&sink->gr->platform, &sink->gr->sum,
				  (size_t)(bytes - sink->gr->file) + part);
		gr_copy_quickly(sink->gr, sink->next, bytes, part);
		sink->next += part;
		bytes += part;
		size -= part;
	}
	return true;
}

bool gr_sink_repeat(struct gr_sink *sink, uint64_t distance, uint64_t length)
{
	while (length) {
		if (sink->next == sink->end && !gr_sink_refill(sink))
			return false;
		uint64_t in_stretch = (uint64_t)(sink->next - sink->start);
		uint64_t part = gr_min(length, (uint64_t)(sink->end - sink->next));
		uint8_t *from, *to = sink->next;

		if (distance <= in_stretch)
			from = to - distance;
		else if (distance - in_stretch <= sink->written)
			part = gr_min(part,
				      locate(sink, sink->written + in_stretch - distance, &from));
		else
			return false;
		if (!part)
			return false;
		length -= part;
		sink->next += part;
		/* This goes byte by byte, since a short distance repeats what was just written. */
		while (part--)
			*to++ = *from++;
	}
	return true;
}

/* If this fails for any reason, libgr's own inflater has the last word. */
static bool inflate_aside(struct gr *gr, const struct gr_reader *input, uint64_t size,
			  struct gr_memory *aside)
{
	return gr->platform.inflate && size &&
	       gr_fits(gr->summary.total_bytes, size, gr_min(gr_memory_cap(gr), SIZE_MAX)) &&
	       !gr_allocate_uncleared(gr, aside, size) &&
	       !gr->platform.inflate(gr->platform.context, aside->cpu, (size_t)size, input->next,
				     (size_t)(input->end - input->next));
}

/* Gives the upload's bytes in `plain`, or NULL if only GPU memory has them. */
static bool unpack(struct gr_sink *sink, struct gr_reader *input, struct gr_memory *aside,
		   const uint8_t **plain)
{
	*plain = NULL;
	sink->is_stored = sink->upload->upload.packing == GR_PACKING_NONE;
	if (sink->is_stored) {
		*plain = input->next;
		return gr_sink_write(sink, *plain, (uint64_t)(input->end - input->next));
	}
	if (!inflate_aside(sink->gr, input, sink->size, aside))
		return gr_inflate(input, sink);
	*plain = aside->cpu;
	return gr_sink_write(sink, *plain, sink->size);
}

gr_result gr_upload(struct gr *gr, const struct gr_walk *walk)
{
	const struct gr_action *upload = &walk->action;
	uint64_t extents = upload->upload.extents, unused;
	struct gr_memory aside;
	struct gr_reader input;
	struct gr_sink sink;
	const uint8_t *plain;

	gr_zero(&sink, sizeof(sink));
	sink.gr = gr;
	sink.upload = upload;
	sink.size = extents ? gr_read_extent(gr, upload, extents - 1, &unused) : 0;
	gr_section_reader(gr, GR_SECTION_DATA, upload->upload.offset, &input);
	input.end = input.next + upload->upload.size;
	input.next += extents * GR_EXTENT_SIZE;
	aside.cpu = NULL;
	bool ok = unpack(&sink, &input, &aside, &plain);

	finish_stretch(&sink);
	gr->statistics.uploaded_bytes += sink.written;
	gr->statistics.moved_bytes += sink.written;
	gr_result result = ok && sink.written == sink.size ? GR_OK : GR_REASON_UPLOAD_STREAM;

	if (!result && gr->backend.executor.relocate)
		result = gr->backend.executor.relocate(gr, walk, plain, sink.size);
	gr_release(gr, &aside);
	return result;
}
