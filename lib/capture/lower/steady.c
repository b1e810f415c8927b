#include "capture/lower/steady.h"

#include <inttypes.h>

#include "analysis/byteset.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "capture/trace/jobs.h"
#include "capture/trace/spot.h"

/* The recorded job is given `from` where the later one is given `to`. */
struct anchor {
	uint64_t from, to;
};

struct comparison {
	const struct runs *runs;
	const struct partition *partition;
	const footprint_array *footprints;
	struct entry_flow *whole;
	move_array *moves;
	struct refusal *refusal;

	struct byteset produced; /* Ports, copies and the jobs compared so far write these. */
	struct ranges state;
	struct byteset moved;

	size_t inference, job, other_job;
	ARRAY(struct anchor) anchors; /* They are in ascending order. */
	struct ranges descriptors;
};

static uint64_t read_pointer(const struct runs *runs, struct spot spot)
{
	return spot_read(runs->user, spot, runs->capture->gpu->interface->pointer_size);
}

static bool is_pointer(const struct runs *runs, struct spot spot)
{
	uint64_t target = read_pointer(runs, spot);

	if (trace_buffer_at(runs->user, spot.job, target) != NO_BUFFER)
		return true;
	ARRAY_FOR_EACH(buffer, runs->user->buffers)
		if (target - buffer->address <= buffer->size)
			return true;
	return false;
}

static bool are_pointers(const struct runs *runs, struct spot ours, struct spot theirs)
{
	for (uint64_t back = 0; back < runs->capture->gpu->interface->pointer_size; back += WORD)
		if (is_pointer(runs, spot_plus(ours, -back)) &&
		    is_pointer(runs, spot_plus(theirs, -back)))
			return true;
	return false;
}

/* The bytes lie within one page. */
static bool cpu_wrote_since(const struct runs *runs, moment since, struct spot spot, size_t size)
{
	for (size_t run = 0; run < runs->count; run++)
		if (spot_cpu_wrote_since(runs->items[run], since, spot, size))
			return true;
	return false;
}

static bool constant_differs(const struct comparison *comparison, struct spot ours,
			     struct spot theirs)
{
	const struct runs *runs = comparison->runs;
	uint64_t word = spot_read(runs->user, ours, WORD);
	bool differs = false;

	for (size_t run = 1; run < runs->real_count; run++)
		if (spot_read(runs->items[run], ours, WORD) != word)
			return false;
	for (size_t run = 0; run < runs->real_count; run++)
		differs = differs || (spot_read(runs->items[run], theirs, WORD) != word &&
				      !spot_is_from_gpu(runs->items[run], theirs));
	return differs && !spot_is_from_gpu(runs->user, ours) &&
	       !ranges_touch(&comparison->whole->by_copies, spot_address(runs->user, ours), WORD) &&
	       !are_pointers(runs, ours, theirs);
}

static bool refuse_bytes(const struct comparison *comparison, struct spot ours)
{
	const struct runs *runs = comparison->runs;

	comparison->refusal->result = result_of_changing_bytes(comparison->partition);
	return diag_fail(comparison->refusal->diag,
			 "%s: the bytes that the CPU gives it at 0x%" PRIx64
			 " change from one inference to the next, as a counter or the clock does: "
			 "%s gets others. Mark them with grrec_input(), or keep them on the GPU",
			 runs_job_name(runs, ours.job).text, spot_address(runs->user, ours),
			 runs_job_name(runs, comparison->other_job).text);
}

static bool is_same_in_all_runs(const struct runs *runs, struct spot ours, struct spot theirs,
				size_t size)
{
	uint8_t bytes[GPU_PAGE_SIZE];

	trace_read(runs->user, ours.buffer, BEFORE_JOB(ours.job), ours.offset, bytes, size);
	for (size_t run = 0; run < runs->real_count; run++)
		if (!trace_holds(runs->items[run], theirs.buffer, BEFORE_JOB(theirs.job),
				 theirs.offset, bytes, size))
			return false;
	return true;
}

static void add_move(struct comparison *comparison, struct range target, uint64_t source)
{
	move_array *moves = comparison->moves;

	RANGES_FOR_EACH(part, byteset_first_outside, &comparison->moved, target.start, target.end) {
		struct move move = { part, source + (part.start - target.start) };
		struct move *last = moves->count ? &moves->items[moves->count - 1] : NULL;

		if (last && last->target.end == part.start &&
		    last->source - last->target.start == move.source - part.start)
			last->target.end = part.end;
		else
			ARRAY_PUSH(*moves, move);
	}
	byteset_add(&comparison->moved, target);
	ranges_add_range(&comparison->state, target);
}

/*
 * A program that swaps two buffers, or makes a new one for each inference, reads its state
 * elsewhere each time. A replay copies it back.
 */
static void follow_state(struct comparison *comparison, struct spot ours, struct spot theirs,
			 size_t size)
{
	const struct runs *runs = comparison->runs;
	struct entry_flow *whole = comparison->whole;
	uint64_t start = spot_address(runs->user, ours);

	RANGES_FOR_EACH(part, byteset_first_outside, &comparison->produced, start, start + size) {
		struct spot from = spot_plus(theirs, part.start - start);
		uint64_t length = part.end - part.start, source = spot_address(runs->user, from);

		if (!cpu_wrote_since(runs, AFTER_JOB(comparison->partition->end_job - 1), from,
				     length) &&
		    (ranges_touch(&whole->by_jobs, source, length) ||
		     (ranges_touch(&whole->inherited, part.start, length) &&
		      ranges_touch(&whole->inherited, source, length))))
			add_move(comparison, part, source);
	}
}

/* A driver may answer a write to a busy buffer with a new one, so a reset can show elsewhere. */
static bool check_state_is_left(struct comparison *comparison, struct spot ours, struct spot theirs,
				size_t size)
{
	const struct runs *runs = comparison->runs;
	moment since =
		AFTER_JOB(comparison->partition->inferences.later.items[comparison->inference] - 1);
	uint64_t start = spot_address(runs->user, ours);

	RANGES_FOR_EACH(part, ranges_first_inside, &comparison->state, start, start + size)
		if (cpu_wrote_since(runs, since, spot_plus(theirs, part.start - start),
				    part.end - part.start))
			return refuse_bytes(comparison, spot_plus(ours, part.start - start));
	return true;
}

/* The bytes lie within one page at each place. */
static bool compare_part(struct comparison *comparison, struct spot ours, struct spot theirs,
			 size_t size)
{
	const struct runs *runs = comparison->runs;
	bool in_place = ours.buffer == theirs.buffer && ours.offset == theirs.offset;
	bool is_later = theirs.job > ours.job;

	if (in_place && !cpu_wrote_since(runs, BEFORE_JOB(MIN(ours.job, theirs.job)),
					 is_later ? theirs : ours, size))
		return true;
	if (!in_place && is_later &&
	    ours.buffer != trace_head_buffer(runs->user, runs->capture->gpu, ours.job)) {
		if (!check_state_is_left(comparison, ours, theirs, size))
			return false;
		if (!comparison->inference)
			follow_state(comparison, ours, theirs, size);
	}
	if (ours.offset % WORD != theirs.offset % WORD ||
	    is_same_in_all_runs(runs, ours, theirs, size))
		return true;
	for (uint64_t at = 0, back = ours.offset % WORD; at < size + back; at += WORD)
		if (constant_differs(comparison, spot_plus(ours, at - back),
				     spot_plus(theirs, at - back)))
			return refuse_bytes(comparison, spot_plus(ours, at - back));
	return true;
}

/*
 * Finds, by the nearest anchor below a spot, where the later job has what the recorded one has
 * there; or else gives 0. Shortens `size` to end at the next anchor.
 */
static uint64_t find_counterpart(const struct comparison *comparison, struct spot ours,
				 uint64_t *size)
{
	uint64_t address = spot_address(comparison->runs->user, ours), counterpart = address;
	bool has_anchor_below = false;

	ARRAY_FOR_EACH(anchor, comparison->anchors) {
		if (anchor->from < address - ours.offset ||
		    anchor->from >= address + spot_room(comparison->runs->user, ours))
			continue;
		if (anchor->from > address) {
			*size = MIN(*size, anchor->from - address);
			return has_anchor_below || anchor->from == anchor->to ? counterpart : 0;
		}
		counterpart = anchor->to + (address - anchor->from);
		has_anchor_below = true;
	}
	return counterpart;
}

static bool compare_range(struct comparison *comparison, struct range range, bool is_bound)
{
	const struct runs *runs = comparison->runs;
	uint32_t head = trace_head_buffer(runs->user, runs->capture->gpu, comparison->job);

	for (uint64_t at = range.start, size; at < range.end; at += size) {
		struct spot ours = spot_at(runs->user, comparison->job, at);

		size = MIN(range.end - at, GPU_PAGE_SIZE - at % GPU_PAGE_SIZE);
		if (ours.buffer == NO_BUFFER || (is_bound && ours.buffer == head))
			continue;
		struct spot theirs = spot_at(runs->user, comparison->other_job,
					     find_counterpart(comparison, ours, &size));

		if (theirs.buffer == NO_BUFFER)
			continue;
		size = MIN(size, GPU_PAGE_SIZE - theirs.offset % GPU_PAGE_SIZE);
		if (!compare_part(comparison, ours, theirs, size))
			return false;
	}
	return true;
}

static bool compare_ranges(struct comparison *comparison, struct ranges *ranges, bool is_bound)
{
	ranges_merge(ranges);
	ARRAY_FOR_EACH(range, ranges->list)
		RANGES_FOR_EACH(part, ranges_first_outside, &comparison->descriptors, range->start,
				range->end)
			if (!compare_range(comparison, part, is_bound))
				return false;
	return true;
}

static void anchor_uniforms(struct comparison *comparison, struct anchor uniforms, uint64_t size)
{
	const struct runs *runs = comparison->runs;
	struct spot ours = spot_at(runs->user, comparison->job, uniforms.from);
	struct spot theirs = spot_at(runs->user, comparison->other_job, uniforms.to);

	size = MIN(size, MIN(spot_room(runs->user, ours), spot_room(runs->user, theirs)));
	for (uint64_t at = 0; at < size; at += WORD) {
		struct anchor anchor = { read_pointer(runs, spot_plus(ours, at)),
					 read_pointer(runs, spot_plus(theirs, at)) };

		if (spot_at(runs->user, ours.job, anchor.from).buffer != NO_BUFFER &&
		    spot_at(runs->user, theirs.job, anchor.to).buffer != NO_BUFFER)
			ARRAY_PUSH(comparison->anchors, anchor);
	}
}

static int compare_anchors(const void *a, const void *b)
{
	return COMPARE(((const struct anchor *)a)->from, ((const struct anchor *)b)->from);
}

static bool find_anchors(struct comparison *comparison, const struct gpu_chain *ours,
			 const struct gpu_chain *theirs, struct ranges *control)
{
	if (!same_chain(ours, theirs, true) || ours->pointers.count != theirs->pointers.count)
		return false;
	for (size_t i = 0; i < ours->pointers.count; i++) {
		const struct gpu_pointer *pointer = &ours->pointers.items[i];
		struct anchor anchor = { pointer->target, theirs->pointers.items[i].target };

		ARRAY_PUSH(comparison->anchors, anchor);
		if (pointer->kind == GPU_TARGET_JOB || pointer->kind == GPU_TARGET_DESCRIPTOR)
			ranges_add(&comparison->descriptors, pointer->target, pointer->size);
		if (pointer->kind == GPU_TARGET_UNIFORMS)
			anchor_uniforms(comparison, anchor, pointer->size);
	}
	for (size_t i = 0; i < ours->jobs.count; i++) {
		struct anchor stream = { ours->jobs.items[i].stream, theirs->jobs.items[i].stream };

		if (stream.from)
			anchor_uniforms(comparison, stream,
					ranges_first_inside(control, stream.from, UINT64_MAX).end -
						stream.from);
	}
	ARRAY_SORT(comparison->anchors, compare_anchors);
	return true;
}

static bool refuse_jobs(const struct comparison *comparison, size_t job)
{
	comparison->refusal->result = LOWER_FIRST_DIFFERS;
	return diag_fail(comparison->refusal->diag,
			 "%s: the CPU's choice of jobs changes from one inference to the next: the "
			 "recorded one, from job %zu, has no such job here. Record each kind of "
			 "inference as an entry, or pass the early ones with --warm-up",
			 runs_job_name(comparison->runs, job).text,
			 comparison->partition->first_job);
}

static bool compare_job(struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	struct footprint *footprint = &comparison->footprints->items[comparison->job];
	struct gpu_chain ours = runs_chain(runs, comparison->job);
	struct gpu_chain theirs = runs_chain(runs, comparison->other_job);
	/* A warm-up may load constants late, and a bound takes in those of other jobs. */
	bool skips_reads = !footprint->reads.is_exact && comparison->other_job < comparison->job;
	bool ok = find_anchors(comparison, &ours, &theirs, &footprint->control)
			  ? compare_ranges(comparison, &footprint->control, false) &&
				    (skips_reads ||
				     compare_ranges(comparison, touched_at_most(&footprint->reads),
						    !footprint->reads.is_exact))
			  : refuse_jobs(comparison, comparison->other_job);

	if (!ok && runs_shader(runs, comparison->job) != runs_shader(runs, comparison->other_job))
		refuse_jobs(comparison, comparison->other_job);
	gpu_chain_free(&ours);
	gpu_chain_free(&theirs);
	ARRAY_FREE(comparison->anchors);
	ranges_free(&comparison->descriptors);
	return ok;
}

/* The last inference may lack jobs that lead up to the next input, and other work may follow it. */
static bool compare_inference(struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	size_t start = comparison->partition->inferences.later.items[comparison->inference];
	size_t end = inferences_end(&comparison->partition->inferences, runs->user,
				    comparison->inference);
	size_t length = comparison->partition->end_job - comparison->partition->loop_job;

	progress_show("comparing inference", comparison->inference + 1,
		      comparison->partition->inferences.later.count);
	if (end < runs->user->jobs.count && end - start != length)
		return refuse_jobs(comparison, MIN(end, start + length));
	for (size_t i = 0; i < MIN(length, end - start); i++) {
		comparison->job = comparison->partition->loop_job + i;
		comparison->other_job = start + i;
		if (!compare_job(comparison))
			return false;
		struct footprint *footprint = &comparison->footprints->items[comparison->job];

		if (!comparison->inference && footprint->writes.is_exact)
			byteset_add_all(&comparison->produced, touched_exactly(&footprint->writes));
	}
	return true;
}

static bool repeats_job(const struct runs *runs, size_t job, size_t earlier)
{
	struct gpu_chain ours = runs_chain(runs, job), theirs = runs_chain(runs, earlier);
	bool repeats = same_chain(&ours, &theirs, true) &&
		       runs_shader(runs, job) == runs_shader(runs, earlier);

	gpu_chain_free(&ours);
	gpu_chain_free(&theirs);
	return repeats;
}

/* With no later inference, the last of the warm-up stands in, if it has the same jobs. */
static bool compare_previous(struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	size_t length = comparison->partition->end_job - comparison->partition->first_job;

	if (!runs->capture->warm_up || runs->capture->found_warm_up ||
	    length > comparison->partition->first_job)
		return true;
	for (size_t job = comparison->partition->first_job; job < comparison->partition->end_job;
	     job++)
		if (!repeats_job(runs, job, job - length))
			return true;
	for (comparison->job = comparison->partition->first_job;
	     comparison->job < comparison->partition->end_job; comparison->job++) {
		comparison->other_job = comparison->job - length;
		if (!compare_job(comparison))
			return false;
	}
	return true;
}

bool compare_inferences(const struct runs *runs, const struct partition *partition,
			const footprint_array *footprints, struct entry_flow *whole,
			move_array *moves, struct refusal *refusal)
{
	struct comparison comparison = { runs,  partition, footprints,
					 whole, moves,     .refusal = refusal };

	*moves = (move_array){ 0 };
	bool ok = partition->inferences.later.count || compare_previous(&comparison);

	ranges_add_common(&comparison.state, &whole->inherited, &whole->by_jobs);
	byteset_add_all(&comparison.produced, &whole->by_copies);
	for (; ok && comparison.inference < partition->inferences.later.count;
	     comparison.inference++)
		ok = compare_inference(&comparison);
	ranges_free(&comparison.state);
	byteset_free(&comparison.moved);
	byteset_free(&comparison.produced);
	return ok;
}
