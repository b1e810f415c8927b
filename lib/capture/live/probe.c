#include "capture/live/probe.h"

#include <string.h>

#include "base/bytes.h"
#include "base/random.h"
#include "capture/trace/align.h"
#include "capture/trace/inferences.h"

/* With these high bytes, any 16 or 32 aligned bits are a float of modest size. */
enum {
	LOWEST_HIGH_BYTE = 0x30,
	HIGH_BYTES = 0x18,
	SIGN_BIT = 0x80
};

struct probed_buffer {
	bool is_result;
	bool is_written; /* by some job after `init`, on some input */
	/* In the warm-up too, if no later inference shows what the CPU does between two. */
	bool is_filled_early;
	bool *filled; /* by page */
};

struct probe {
	const struct gpu_sku *gpu;
	const struct trace *user; /* or the run that an echo repeats */
	ARRAY(const struct trace *) runs;
	struct probed_buffer *buffers; /* NULL in an echo */
	size_t first_job;
	uint64_t random;
	probe_forger *forge;
	void *context;
	bool strayed;
};

static bool gpu_changes_from(const struct probe *probe, uint32_t id, size_t job)
{
	ARRAY_FOR_EACH(run, probe->runs)
		if (trace_gpu_changes(*run, id, job, SIZE_MAX))
			return true;
	return false;
}

struct probe *probe_new(const struct capture *capture, size_t first_job, struct ranges *written,
			unsigned seed)
{
	struct inferences loop = inferences_find(capture);
	struct probe probe = { .gpu = capture->gpu,
			       .user = &capture->traces[0],
			       .first_job = first_job,
			       .random = ~(uint64_t)seed };

	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture_is_evidence(capture, &capture->traces[i]))
			ARRAY_PUSH(probe.runs, &capture->traces[i]);
	probe.buffers = xcalloc(probe.user->buffers.count, sizeof(*probe.buffers));
	for (uint32_t id = 0; id < probe.user->buffers.count; id++) {
		const struct trace_buffer *buffer = &probe.user->buffers.items[id];
		struct probed_buffer *probed = &probe.buffers[id];

		probed->is_written = ranges_touch(written, buffer->address, buffer->size);
		probed->is_filled_early =
			capture->warm_up && !loop.later.count && buffer->listings.count &&
			(probed->is_written || gpu_changes_from(&probe, id, first_job));
	}
	ARRAY_FREE(loop.later);
	return xmemdup(&probe, sizeof(probe));
}

struct probe *probe_new_echo(const struct capture *capture, const struct trace *original)
{
	return xmemdup(&(struct probe){ .gpu = capture->gpu, .user = original },
		       sizeof(struct probe));
}

void probe_forge(struct probe *probe, probe_forger *forge, void *context)
{
	probe->forge = forge;
	probe->context = context;
}

void probe_free(struct probe *probe)
{
	for (size_t i = 0; probe->buffers && i < probe->user->buffers.count; i++)
		free(probe->buffers[i].filled);
	free(probe->buffers);
	ARRAY_FREE(probe->runs);
	free(probe);
}

bool probe_strayed(const struct probe *probe)
{
	return probe->strayed;
}

/* Lists the job's buffers in the order, and under the ids, that they had in the user's run. */
static bool pair_with_user(const struct probe *probe, const struct trace *trace,
			   const struct drm_submission *submission, struct drm_buffer *paired)
{
	size_t job = trace->jobs.count - 1, count = submission->buffer_count;
	uint32_t *ours = xcalloc(count, sizeof(*ours));
	bool ok =
		job < probe->user->jobs.count && trace_pair_buffers(probe->user, trace, job, ours);

	for (size_t i = 0; ok && i < count; i++) {
		for (size_t j = 0; j < count; j++)
			if (submission->buffers[j]->id == ours[i])
				paired[i] = *submission->buffers[j];
		paired[i].id = probe->user->jobs.items[job].buffers.items[i];
	}
	free(ours);
	return ok;
}

/* A buffer that starts as zeros may be for results, even if no run changed it. */
static bool is_blank(const struct probe *probe, uint32_t id, size_t listing)
{
	moment start = BEFORE_JOB(probe->user->buffers.items[id].listings.items[listing].job);

	ARRAY_FOR_EACH(run, probe->runs)
		if (!trace_is_zero(*run, id, start))
			return false;
	return true;
}

static void start_life(struct probe *probe, uint32_t id, size_t listing)
{
	struct probed_buffer *buffer = &probe->buffers[id];

	free(buffer->filled);
	buffer->filled = xcalloc(buffer_pages(&probe->user->buffers.items[id]), sizeof(bool));
	buffer->is_result = buffer->is_written || is_blank(probe, id, listing);
}

static const uint8_t *user_page(const struct probe *probe, uint32_t id, size_t page, moment when)
{
	return pages_get(probe->user->pages, trace_page(probe->user, id, page, when));
}

static void repeat_user_changes(const struct probe *probe, size_t job,
				const struct drm_buffer *buffer)
{
	ARRAY_FOR_EACH(change, probe->user->jobs.items[job].by_gpu) {
		if (change->buffer != buffer->id)
			continue;
		const uint8_t *before =
			user_page(probe, buffer->id, change->index, BEFORE_JOB(job));
		const uint8_t *after = pages_get(probe->user->pages, change->page);
		uint8_t *bytes = buffer->bytes + (size_t)change->index * GPU_PAGE_SIZE;

		for (size_t i = 0; i < GPU_PAGE_SIZE; i++)
			bytes[i] = before[i] != after[i] ? after[i] : bytes[i];
	}
}

/* No byte is what the user's run had, so any write by the CPU shows in one or the other. */
static void fill_page(struct probe *probe, uint8_t *bytes, const uint8_t *real)
{
	for (size_t i = 0; i < GPU_PAGE_SIZE; i += sizeof(uint64_t))
		store_le(bytes + i, sizeof(uint64_t), random_next(&probe->random));
	for (size_t i = 0; i < GPU_PAGE_SIZE; i++) {
		if (i % 2)
			bytes[i] = (uint8_t)((bytes[i] & SIGN_BIT) |
					     (LOWEST_HIGH_BYTE + bytes[i] % HIGH_BYTES));
		bytes[i] ^= bytes[i] == real[i];
	}
}

static void fill_buffer(struct probe *probe, size_t job, const struct drm_buffer *buffer)
{
	bool *filled = probe->buffers[buffer->id].filled;

	for (size_t page = 0; page < buffer->size / GPU_PAGE_SIZE; page++) {
		if (!filled[page])
			fill_page(probe, buffer->bytes + page * GPU_PAGE_SIZE,
				  user_page(probe, buffer->id, page, AFTER_JOB(job)));
		filled[page] = true;
	}
}

/* A page is filled anew whenever the CPU, or the job in some real run, has changed it. */
static void note_changes(struct probe *probe, const struct trace *trace,
			 const struct drm_buffer *buffer)
{
	size_t job = trace->jobs.count - 1;
	const struct trace_buffer *users = &probe->user->buffers.items[buffer->id];
	size_t listing = trace_find_listing(users, job);
	struct probed_buffer *probed = &probe->buffers[buffer->id];

	if (!listing || users->listings.items[listing].fresh)
		start_life(probe, buffer->id, listing);
	ARRAY_FOR_EACH(change, trace->jobs.items[job].by_cpu)
		if (trace->buffers.items[change->buffer].address == buffer->address)
			probed->filled[change->index] = false;
	ARRAY_FOR_EACH(run, probe->runs) {
		ARRAY_FOR_EACH(change, (*run)->jobs.items[job].by_gpu) {
			if (change->buffer == buffer->id) {
				probed->is_result = true;
				probed->filled[change->index] = false;
			}
		}
	}
}

bool probe_run(struct probe *probe, const struct trace *trace,
	       const struct drm_submission *submission)
{
	size_t job = trace->jobs.count - 1;
	struct drm_buffer *buffers = xcalloc(submission->buffer_count, sizeof(*buffers));

	probe->strayed = probe->strayed || !pair_with_user(probe, trace, submission, buffers);
	for (size_t i = 0; !probe->strayed && i < submission->buffer_count; i++) {
		if (probe->buffers)
			note_changes(probe, trace, &buffers[i]);
		if (probe->buffers &&
		    (job >= probe->first_job || probe->buffers[buffers[i].id].is_filled_early) &&
		    probe->buffers[buffers[i].id].is_result &&
		    buffers[i].id != trace_head_buffer(probe->user, probe->gpu, job))
			fill_buffer(probe, job, &buffers[i]);
		else
			repeat_user_changes(probe, job, &buffers[i]);
		if (probe->forge && buffers[i].bytes)
			probe->forge(probe->context, job,
				     &probe->user->buffers.items[buffers[i].id], buffers[i].bytes);
	}
	free(buffers);
	return !probe->strayed;
}
