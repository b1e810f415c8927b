#include "capture/lower/pieces.h"

#include <string.h>

#include "base/bytes.h"
#include "capture/lower/facts.h"

enum {
	COMPARE_STEP = 256
};

uint64_t piece_end_size(const struct runs *runs, const struct piece_end *end)
{
	return end->form ? end->form->size : runs_buffer(runs, end->buffer)->size;
}

uint64_t piece_end_address(const struct runs *runs, const struct piece_end *end)
{
	return runs_buffer(runs, end->buffer)->address + end->offset;
}

static void piece_end_read(const struct runs *runs, const struct piece_end *end, size_t run,
			   uint64_t offset, uint8_t *bytes, size_t size)
{
	if (end->form)
		memcpy(bytes, end->form->bytes[run] + offset, size);
	else
		trace_read(runs->items[run], end->buffer, end->when, offset, bytes, size);
}

/* Counts how many of `size` bytes at these offsets are a copy in every run. */
static size_t count_equal(const struct piece *piece, uint64_t from, uint64_t to, size_t size)
{
	uint8_t source[COMPARE_STEP], target[COMPARE_STEP];

	for (size_t run = 0; run < piece->runs->count && size; run++) {
		size_t equal = 0;

		piece_end_read(piece->runs, &piece->from, run, from, source, size);
		piece_end_read(piece->runs, &piece->to, run, to, target, size);
		while (equal < size && source[equal] == target[equal] &&
		       !(piece->facts[to + equal] & BYTE_COVERED))
			equal++;
		size = equal;
	}
	return size;
}

/* Some bytes of a copy may be the same in every run, so a piece takes in all that match. */
static void grow(struct piece *piece)
{
	while (piece->from.offset && piece->to.offset &&
	       count_equal(piece, piece->from.offset - 1, piece->to.offset - 1, 1)) {
		piece->from.offset--;
		piece->to.offset--;
		piece->size++;
	}
	uint64_t longest = MIN(piece_end_size(piece->runs, &piece->from) - piece->from.offset,
			       piece_end_size(piece->runs, &piece->to) - piece->to.offset);

	for (size_t more = COMPARE_STEP; more == COMPARE_STEP; piece->size += more)
		more = count_equal(piece, piece->from.offset + piece->size,
				   piece->to.offset + piece->size,
				   MIN(COMPARE_STEP, longest - piece->size));
}

/* Looks for the piece in bytes that `run` has at `start` in the source. */
static bool find_in(struct piece *piece, size_t run, const uint8_t *bytes, size_t size,
		    uint64_t start)
{
	uint8_t wanted[sizeof(uint32_t)];
	const uint8_t *hit = bytes;

	piece_end_read(piece->runs, &piece->to, run, piece->to.offset, wanted, piece->size);
	for (; (hit = memmem(hit, (size_t)(bytes + size - hit), wanted, piece->size)); hit++) {
		piece->from.offset = start + (uint64_t)(hit - bytes);
		if (count_equal(piece, piece->from.offset, piece->to.offset, piece->size) ==
		    piece->size) {
			grow(piece);
			return true;
		}
	}
	return false;
}

bool piece_find_in_form(struct piece *piece, const struct form *form)
{
	size_t run = piece->runs->real_count - 1;

	piece->from = (struct piece_end){ .form = form };
	return find_in(piece, run, form->bytes[run], form->size, 0);
}

/* Zeros are in no page's history, so the search needs a run in which the piece has other bytes. */
static size_t last_nonzero_run(const struct piece *piece)
{
	uint8_t bytes[sizeof(uint32_t)];
	size_t run = piece->runs->count;

	do
		piece_end_read(piece->runs, &piece->to, --run, piece->to.offset, bytes,
			       piece->size);
	while (run && all_zero(bytes, piece->size));
	return run;
}

/* Finds the last moment, up to `latest`, at which a job left the page as this change made it. */
static moment last_seen(const struct trace *trace, const struct page_change *change, moment when,
			moment latest)
{
	const struct trace_buffer *buffer = &trace->buffers.items[change->buffer];
	const page_history *versions = &buffer->pages[change->index];

	for (size_t i = versions->count; i-- && versions->items[i].when > when;)
		latest = MIN(latest, versions->items[i].when - 1);
	size_t listing = trace_find_listing(buffer, JOB_OF_MOMENT(latest) + 1) - 1;

	return MIN(latest, AFTER_JOB(buffer->listings.items[listing].job));
}

/* The newest bytes are tried first, since a copy is most often of what the last job made. */
bool piece_find_in_history(struct piece *piece, moment latest)
{
	size_t run = last_nonzero_run(piece);
	const struct trace *trace = piece->runs->items[run];
	uint8_t wanted[sizeof(uint32_t)];

	piece_end_read(piece->runs, &piece->to, run, piece->to.offset, wanted, piece->size);
	for (moment when = latest; when; when--) {
		const struct trace_job *job = &trace->jobs.items[JOB_OF_MOMENT(when)];

		ARRAY_FOR_EACH(change, *(MOMENT_IS_CPUS(when) ? &job->by_cpu : &job->by_gpu)) {
			const uint8_t *page = pages_get(trace->pages, change->page);

			if (!memmem(page, GPU_PAGE_SIZE, wanted, piece->size))
				continue;
			piece->from = (struct piece_end){ .buffer = change->buffer,
							  .when = last_seen(trace, change, when,
									    latest) };
			if (find_in(piece, run, page, GPU_PAGE_SIZE,
				    (uint64_t)change->index * GPU_PAGE_SIZE))
				return true;
		}
	}
	return false;
}

void piece_save(const struct piece *piece, uint64_t to, struct action_draft *draft)
{
	size_t job = JOB_OF_MOMENT(piece->from.when);
	struct job_actions *actions = &draft->jobs.items[job];

	action_draft_add_copy(
		draft, MOMENT_IS_CPUS(piece->from.when) ? &actions->before : &actions->after,
		copy_action(job, to, piece_end_address(piece->runs, &piece->from), piece->size));
}
