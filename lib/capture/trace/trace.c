#include "capture/trace/trace.h"

#include <string.h>

#include "base/bytes.h"
#include "grrec.h"

static void buffer_free(struct trace_buffer *buffer)
{
	for (size_t i = 0; buffer->pages && i < buffer_pages(buffer); i++)
		ARRAY_FREE(buffer->pages[i]);
	free(buffer->pages);
	ARRAY_FREE(buffer->listings);
	ARRAY_FREE(buffer->changes);
}

void trace_drop_jobs(struct trace *trace)
{
	ARRAY_FOR_EACH(buffer, trace->buffers)
		buffer_free(buffer);
	ARRAY_FOR_EACH(job, trace->jobs) {
		ARRAY_FREE(job->events);
		ARRAY_FREE(job->buffers);
		ARRAY_FREE(job->by_cpu);
		ARRAY_FREE(job->by_gpu);
	}
	ARRAY_FOR_EACH(mark, trace->marks)
		free(mark->name);
	ARRAY_FREE(trace->buffers);
	ARRAY_FREE(trace->jobs);
	ARRAY_FREE(trace->events);
	ARRAY_FREE(trace->marks);
}

void trace_drop_results(struct trace *trace)
{
	trace_drop_jobs(trace);
	ARRAY_FOR_EACH(value, trace->values)
		ARRAY_FREE(value->out);
	ARRAY_FOR_EACH(call, trace->calls) {
		free(call->name);
		ARRAY_FREE(call->bytes);
	}
	ARRAY_FREE(trace->calls);
}

void trace_free(struct trace *trace)
{
	trace_drop_results(trace);
	ARRAY_FOR_EACH(value, trace->values)
		if (!value->borrows_in)
			ARRAY_FREE(value->in);
	ARRAY_FREE(trace->values);
}

void trace_add_buffer(struct trace *trace, uint64_t address, uint64_t size, uint32_t flags)
{
	ARRAY_PUSH(trace->buffers,
		   (struct trace_buffer){ .address = address, .size = size, .flags = flags });
}

void trace_note_event(struct trace *trace, struct buffer_event event)
{
	struct trace_buffer *buffer = &trace->buffers.items[event.buffer];

	buffer->in_use = buffer->fresh = event.made;
	if (event.made)
		buffer->birth = trace->births++;
	ARRAY_PUSH(trace->events, event);
}

void trace_add_job(struct trace *trace, const struct drm_job *job)
{
	ARRAY_PUSH(trace->jobs, (struct trace_job){ .events = trace->events, .job = *job });
	trace->events = (buffer_events){ 0 };
}

void trace_list_buffer(struct trace *trace, uint32_t buffer)
{
	struct trace_buffer *listed = &trace->buffers.items[buffer];
	size_t job = trace->jobs.count - 1;

	ARRAY_PUSH(trace->jobs.items[job].buffers, buffer);
	ARRAY_PUSH(listed->listings,
		   (struct listing){ (uint32_t)job, listed->birth, listed->fresh });
	listed->fresh = false;
}

void trace_change_page(struct trace *trace, bool by_gpu, struct page_change change)
{
	struct trace_buffer *buffer = &trace->buffers.items[change.buffer];
	size_t job = trace->jobs.count - 1;
	page_changes *changes =
		by_gpu ? &trace->jobs.items[job].by_gpu : &trace->jobs.items[job].by_cpu;
	moment when = by_gpu ? AFTER_JOB(job) : BEFORE_JOB(job);

	if (!buffer->pages)
		buffer->pages = xcalloc(buffer_pages(buffer), sizeof(*buffer->pages));
	ARRAY_PUSH(buffer->pages[change.index], (struct page_version){ when, change.page });
	if (!buffer->changes.count || buffer->changes.items[buffer->changes.count - 1] != when)
		ARRAY_PUSH(buffer->changes, when);
	ARRAY_PUSH(*changes, change);
}

void trace_amend_page(struct trace *trace, size_t version, struct page_change change)
{
	struct page_version *old =
		&trace->buffers.items[change.buffer].pages[change.index].items[version];
	struct trace_job *job = &trace->jobs.items[JOB_OF_MOMENT(old->when)];
	page_changes *changes = MOMENT_IS_CPUS(old->when) ? &job->by_cpu : &job->by_gpu;

	old->page = change.page;
	ARRAY_FOR_EACH(other, *changes)
		if (other->buffer == change.buffer && other->index == change.index)
			*other = change;
}

/* How many items are below `key`. Each starts with a uint32_t, and they are in order of it. */
static size_t count_below(const void *items, size_t count, size_t item_size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;
		uint32_t value;

		memcpy(&value, (const uint8_t *)items + middle * item_size, sizeof(value));
		if (value < key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

#define COUNT_BELOW(array, key)                                                                    \
	count_below((array).items, (array).count, sizeof(*(array).items), key)

page_id trace_page(const struct trace *trace, uint32_t buffer, size_t index, moment when)
{
	const page_history *pages = trace->buffers.items[buffer].pages;
	size_t versions = pages ? COUNT_BELOW(pages[index], (uint64_t)when + 1) : 0;

	return versions ? pages[index].items[versions - 1].page : PAGE_OF_ZEROS;
}

const uint8_t *trace_bytes(const struct trace *trace, uint32_t buffer, moment when, uint64_t offset)
{
	return pages_get(trace->pages, trace_page(trace, buffer, offset / GPU_PAGE_SIZE, when)) +
	       offset % GPU_PAGE_SIZE;
}

void trace_read(const struct trace *trace, uint32_t buffer, moment when, uint64_t offset,
		void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, GPU_PAGE_SIZE - (offset + done) % GPU_PAGE_SIZE);
		memcpy((uint8_t *)bytes + done, trace_bytes(trace, buffer, when, offset + done),
		       part);
	}
}

/* The pages of weights mostly lie in order, and the upload then shares them. */
void trace_to_upload(const struct trace *trace, uint32_t buffer, moment when, struct range offsets,
		     struct action *upload)
{
	struct extent run = { 0 };

	for (uint64_t at = offsets.start; at < offsets.end;) {
		page_id page = trace_page(trace, buffer, at / GPU_PAGE_SIZE, when);
		struct extent piece = { trace->buffers.items[buffer].address + at,
					MIN(offsets.end - at, GPU_PAGE_SIZE - at % GPU_PAGE_SIZE),
					pages_get(trace->pages, page) + at % GPU_PAGE_SIZE,
					pages_store(trace->pages, page) };

		if (run.store && piece.store == run.store && piece.bytes == run.bytes + run.size) {
			run.size += piece.size;
		} else {
			extents_append(&upload->extents, run);
			run = piece;
		}
		at += piece.size;
	}
	extents_append(&upload->extents, run);
}

bool trace_holds(const struct trace *trace, uint32_t buffer, moment when, uint64_t offset,
		 const uint8_t *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, GPU_PAGE_SIZE - (offset + done) % GPU_PAGE_SIZE);
		if (memcmp(trace_bytes(trace, buffer, when, offset + done), bytes + done, part) !=
		    0)
			return false;
	}
	return true;
}

bool trace_is_zero(const struct trace *trace, uint32_t buffer, moment when)
{
	for (size_t page = 0; page < buffer_pages(&trace->buffers.items[buffer]); page++)
		if (trace_page(trace, buffer, page, when) != PAGE_OF_ZEROS)
			return false;
	return true;
}

bool trace_gpu_changes(const struct trace *trace, uint32_t buffer, size_t first_job, size_t end_job)
{
	ARRAY_FOR_EACH(when, trace->buffers.items[buffer].changes)
		if (!MOMENT_IS_CPUS(*when) && JOB_OF_MOMENT(*when) >= first_job &&
		    JOB_OF_MOMENT(*when) < end_job)
			return true;
	return false;
}

moment trace_next_change(const struct trace *trace, uint32_t buffer, moment from)
{
	const struct trace_buffer *changed = &trace->buffers.items[buffer];
	size_t earlier = COUNT_BELOW(changed->changes, from);

	return earlier < changed->changes.count ? changed->changes.items[earlier] : LAST_MOMENT;
}

size_t trace_find_listing(const struct trace_buffer *buffer, size_t job)
{
	return COUNT_BELOW(buffer->listings, job);
}

uint32_t trace_buffer_at(const struct trace *trace, size_t job, uint64_t address)
{
	ARRAY_FOR_EACH(id, trace->jobs.items[job].buffers)
		if (address - trace->buffers.items[*id].address < trace->buffers.items[*id].size)
			return *id;
	return NO_BUFFER;
}

uint64_t trace_head(const struct trace *trace, const struct gpu_sku *gpu, size_t job)
{
	const uint64_t *words = trace->jobs.items[job].job.words;
	uint64_t last = words[gpu->interface->address_words - 1];

	return last ? last : words[0];
}

uint32_t trace_head_buffer(const struct trace *trace, const struct gpu_sku *gpu, size_t job)
{
	return trace_buffer_at(trace, job, trace_head(trace, gpu, job));
}

const char *trace_label(const struct trace *trace, size_t job)
{
	for (size_t i = COUNT_BELOW(trace->marks, (uint64_t)job + 1); i--;)
		if (trace->marks.items[i].kind == GRREC_LABEL)
			return *trace->marks.items[i].name ? trace->marks.items[i].name : NULL;
	return NULL;
}

struct job_name trace_job_name(const struct trace *trace, size_t job)
{
	return job_name(job, trace_label(trace, job));
}

uint64_t trace_highest_address(const struct trace *trace)
{
	uint64_t highest = 0;

	ARRAY_FOR_EACH(buffer, trace->buffers)
		if (buffer->listings.count)
			highest = MAX(highest, buffer->address + buffer->size);
	return highest;
}
