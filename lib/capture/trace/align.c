#include "capture/trace/align.h"

#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"

/* Command streams that the emulator merges lie below this. */
enum {
	BOTTOM_MARGIN = 64 << 20
};

struct ranked {
	uint64_t size;
	uint32_t flags, birth, id;
	size_t position;
};

static int compare_ranked(const void *a, const void *b)
{
	const struct ranked *one = a, *other = b;

	if (one->size != other->size)
		return COMPARE(one->size, other->size);
	return one->flags != other->flags ? COMPARE(one->flags, other->flags)
					  : COMPARE(one->birth, other->birth);
}

static struct ranked *rank_buffers(const struct trace *trace, size_t job)
{
	const struct trace_job *listed = &trace->jobs.items[job];
	struct ranked *ranked = xcalloc(listed->buffers.count, sizeof(*ranked));

	for (size_t i = 0; i < listed->buffers.count; i++) {
		const struct trace_buffer *buffer = &trace->buffers.items[listed->buffers.items[i]];

		ranked[i] = (struct ranked){
			buffer->size, buffer->flags,
			buffer->listings.items[trace_find_listing(buffer, job)].birth,
			listed->buffers.items[i], i
		};
	}
	qsort(ranked, listed->buffers.count, sizeof(*ranked), compare_ranked);
	return ranked;
}

bool trace_pair_buffers(const struct trace *reference, const struct trace *trace, size_t job,
			uint32_t *ours)
{
	size_t count = reference->jobs.items[job].buffers.count;
	struct ranked *theirs = rank_buffers(reference, job), *ranked = rank_buffers(trace, job);
	bool ok = count == trace->jobs.items[job].buffers.count;

	for (size_t i = 0; ok && i < count; i++) {
		ok = theirs[i].size == ranked[i].size && theirs[i].flags == ranked[i].flags;
		ours[theirs[i].position] = ranked[i].id;
	}
	free(theirs);
	free(ranked);
	return ok;
}

/* One of the reference's buffers was this far away in the other run, at some time. */
struct move {
	uint32_t buffer;
	uint64_t distance;
};

struct aligner {
	const struct trace *reference, *old;
	struct trace new;
	ARRAY(uint32_t) pairs;    /* for each job's buffers in turn */
	ARRAY(struct move) moves; /* each once */
	uint64_t address_mask;
	size_t pointer_size;
	bool splits_pointers;
	size_t job; /* This one is being aligned. */
};

static int compare_moves(const void *a, const void *b)
{
	const struct move *one = a, *other = b;

	return one->distance != other->distance ? COMPARE(one->distance, other->distance)
						: COMPARE(one->buffer, other->buffer);
}

static void drop_repeated_moves(struct aligner *aligner)
{
	size_t kept = 0;

	ARRAY_SORT(aligner->moves, compare_moves);
	ARRAY_FOR_EACH(move, aligner->moves)
		if (!kept || compare_moves(move, &aligner->moves.items[kept - 1]))
			aligner->moves.items[kept++] = *move;
	aligner->moves.count = kept;
}

/* True if the runs pair up, but not as they are. */
static bool pair_all(struct aligner *aligner)
{
	const struct trace *reference = aligner->reference, *old = aligner->old;
	bool differs = false;

	for (size_t job = 0; job < reference->jobs.count; job++) {
		const struct trace_job *listed = &reference->jobs.items[job];
		size_t first = aligner->pairs.count;

		ARRAY_FOR_EACH(id, listed->buffers)
			ARRAY_PUSH(aligner->pairs, *id);
		if (!aligner->pairs.items ||
		    !trace_pair_buffers(reference, old, job, aligner->pairs.items + first))
			return false;
		for (size_t i = 0; i < listed->buffers.count; i++) {
			uint32_t id = listed->buffers.items[i],
				 ours = aligner->pairs.items[first + i];
			struct move move = { id, old->buffers.items[ours].address -
							 reference->buffers.items[id].address };

			differs |= ours != id || (move.distance && old->kind != TRACE_MOVED);
			ARRAY_PUSH(aligner->moves, move);
		}
	}
	drop_repeated_moves(aligner);
	return differs;
}

static bool points_into(const struct aligner *aligner, uint64_t target,
			const struct trace_buffer *buffer)
{
	uint64_t offset = target - buffer->address;

	return (aligner->splits_pointers && target <= UINT32_MAX ? (uint32_t)offset : offset) <=
	       buffer->size;
}

/* Where the program chooses addresses, several buffers may have had the target's in turn. */
static const struct move *find_move(const struct aligner *aligner, uint64_t target,
				    uint64_t distance)
{
	const struct move *found = NULL;

	ARRAY_FOR_EACH(move, aligner->moves) {
		if (move->distance != distance ||
		    !points_into(aligner, target, &aligner->reference->buffers.items[move->buffer]))
			continue;
		ARRAY_FOR_EACH(id, aligner->reference->jobs.items[aligner->job].buffers)
			if (*id == move->buffer)
				return move;
		found = found ? found : move;
	}
	return found;
}

static bool has_unlisted_twin(const struct trace *trace, const struct trace_buffer *buffer,
			      uint64_t address)
{
	ARRAY_FOR_EACH(twin, trace->buffers)
		if (twin->address == address && twin->size == buffer->size &&
		    twin->flags == buffer->flags && !twin->listings.count)
			return true;
	return false;
}

/* No job pairs such buffers. rusticl leaves pointers to them, for the kernels that it never runs.
 */
static uint64_t align_to_unlisted(const struct aligner *aligner, uint64_t theirs, uint64_t ours)
{
	for (size_t id = 0; id < aligner->reference->buffers.count; id++) {
		const struct trace_buffer *buffer = &aligner->reference->buffers.items[id];
		uint64_t offset = theirs - buffer->address;

		if (offset < buffer->size && !buffer->listings.count &&
		    has_unlisted_twin(aligner->old, buffer, ours - offset))
			return aligner->new.buffers.items[id].address + offset;
	}
	return ours;
}

/* Where a word differs from the reference's as a pointer would, it is made to point anew. */
static uint64_t align_word(const struct aligner *aligner, uint64_t theirs, uint64_t ours)
{
	for (unsigned shift = 0; shift <= POINTER_LARGEST_SHIFT; shift++) {
		int64_t unit = INT64_C(1) << shift, difference = (int64_t)(ours - theirs);
		uint64_t target = theirs >> shift & aligner->address_mask;

		if (difference % unit || target < GPU_PAGE_SIZE)
			break;
		const struct move *move = find_move(aligner, target, (uint64_t)(difference / unit));

		if (move)
			return theirs + ((aligner->new.buffers.items[move->buffer].address -
					  aligner->reference->buffers.items[move->buffer].address)
					 << shift);
	}
	return align_to_unlisted(aligner, theirs, ours);
}

static page_id align_page(const struct aligner *aligner, page_id theirs, page_id ours)
{
	const uint8_t *reference = pages_get(aligner->new.pages, theirs);
	size_t size = aligner->pointer_size;
	uint8_t bytes[GPU_PAGE_SIZE];

	if (theirs == ours)
		return ours;
	memcpy(bytes, pages_get(aligner->new.pages, ours), sizeof(bytes));
	for (size_t at = 0; at + size <= sizeof(bytes); at += POINTER_ALIGNMENT) {
		uint64_t word = load_le(bytes + at, size), other = load_le(reference + at, size);
		uint64_t aligned = word == other ? word : align_word(aligner, other, word);

		store_le(bytes + at, size, aligned);
		at += aligned != word ? size - POINTER_ALIGNMENT : 0;
	}
	return pages_add(aligner->new.pages, bytes);
}

/* `sources` has, for each of the new trace's pages, the old one that it was made from. */
static void align_buffer(struct aligner *aligner, uint32_t id, uint32_t ours, moment when,
			 page_id *sources)
{
	for (uint32_t index = 0; index < buffer_pages(&aligner->new.buffers.items[id]); index++) {
		page_id source = trace_page(aligner->old, ours, index, when);
		page_id theirs = trace_page(aligner->reference, id, index, when);

		if (source == sources[index] &&
		    theirs == trace_page(aligner->reference, id, index, when - 1))
			continue;
		sources[index] = source;
		page_id page = align_page(aligner, theirs, source);

		if (page != trace_page(&aligner->new, id, index, LAST_MOMENT))
			trace_change_page(&aligner->new, !MOMENT_IS_CPUS(when),
					  (struct page_change){ id, index, page });
	}
}

static void align_job(struct aligner *aligner, size_t job, const uint32_t *ours, page_id **sources)
{
	const struct trace_job *theirs = &aligner->reference->jobs.items[job];
	struct drm_job words = aligner->old->jobs.items[job].job;

	aligner->job = job;
	for (size_t i = 0; i < GPU_JOB_WORDS; i++)
		words.words[i] = align_word(aligner, theirs->job.words[i], words.words[i]);
	ARRAY_FOR_EACH(event, theirs->events)
		trace_note_event(&aligner->new, *event);
	trace_add_job(&aligner->new, &words);
	aligner->new.jobs.items[job].duration_ns = aligner->old->jobs.items[job].duration_ns;
	ARRAY_FOR_EACH(id, theirs->buffers)
		trace_list_buffer(&aligner->new, *id);
	for (moment when = BEFORE_JOB(job); when <= AFTER_JOB(job); when++)
		for (size_t i = 0; i < theirs->buffers.count; i++)
			align_buffer(aligner, theirs->buffers.items[i], ours[i], when,
				     sources[theirs->buffers.items[i]]);
}

static bool always_moves(const struct aligner *aligner, size_t buffer)
{
	const struct move none = { (uint32_t)buffer, 0 };

	return aligner->old->kind == TRACE_MOVED &&
	       !bsearch(&none, aligner->moves.items, aligner->moves.count, sizeof(none),
			compare_moves);
}

/* Gives room for all of the reference's buffers, with a page after each. */
static uint64_t unused_addresses(const struct aligner *aligner)
{
	uint64_t highest = trace_highest_address(aligner->reference);

	/* Mesa takes addresses from the top down, and so leaves the bottom of its 4 GiB. */
	return aligner->splits_pointers ? ((highest - 1) & ~(uint64_t)UINT32_MAX) + BOTTOM_MARGIN
					: highest;
}

static void rebuild(struct aligner *aligner)
{
	const struct trace *reference = aligner->reference;
	page_id **sources = xcalloc(reference->buffers.count, sizeof(*sources));
	const uint32_t *ours = aligner->pairs.items;
	uint64_t elsewhere = unused_addresses(aligner);

	ARRAY_FOR_EACH(buffer, reference->buffers) {
		sources[aligner->new.buffers.count] =
			xcalloc(buffer_pages(buffer), sizeof(page_id));
		trace_add_buffer(&aligner->new,
				 always_moves(aligner, aligner->new.buffers.count)
					 ? elsewhere
					 : buffer->address,
				 buffer->size, buffer->flags);
		elsewhere += buffer->size + GPU_PAGE_SIZE;
	}
	for (size_t job = 0; job < reference->jobs.count; job++) {
		progress_show("aligning runs, job", job + 1, reference->jobs.count);
		align_job(aligner, job, ours, sources);
		ours += reference->jobs.items[job].buffers.count;
	}
	for (size_t i = 0; i < reference->buffers.count; i++)
		free(sources[i]);
	free(sources);
}

void trace_align(struct trace *trace, const struct trace *reference, const struct gpu_sku *gpu)
{
	struct aligner aligner = { reference,
				   trace,
				   .new = { .kind = trace->kind, .pages = trace->pages },
				   .address_mask =
					   (UINT64_C(1) << gpu->interface->address_bits) - 1,
				   .pointer_size = gpu->interface->pointer_size,
				   .splits_pointers = gpu->decoder->splits_pointers };

	if (trace->jobs.count == reference->jobs.count && pair_all(&aligner)) {
		rebuild(&aligner);
		trace_drop_jobs(trace);
		trace->buffers = aligner.new.buffers;
		trace->jobs = aligner.new.jobs;
		trace->events = aligner.new.events;
		trace->births = aligner.new.births;
	}
	ARRAY_FREE(aligner.pairs);
	ARRAY_FREE(aligner.moves);
}
