/*
 * Holds the later inferences of a loop to the recorded one. They must run the same jobs on the same
 * constants, though a driver puts those at other addresses each time.
 */
#include <inttypes.h>

#include "analysis/byteset.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "capture/lower/plan.h"
#include "capture/trace/spot.h"

/* The recorded job is given `from` where the later one is given `to`. */
struct anchor {
	uint64_t from, to;
};

struct comparison {
	struct plan *plan;
	struct entry_flow *whole; /* of all the entries together */
	struct byteset produced;  /* by ports and copies, and by the jobs compared so far */
	struct ranges state;
	struct byteset moved;
	move_array *moves;

	size_t inference, job, other_job;
	ARRAY(struct anchor) anchors; /* ascending */
	struct ranges descriptors;
};

static uint64_t read_pointer(const struct plan *plan, struct spot spot)
{
	return spot_read(plan->user, spot, plan->capture->gpu->interface->pointer_size);
}

static bool is_pointer(const struct plan *plan, struct spot spot)
{
	uint64_t target = read_pointer(plan, spot);

	if (trace_buffer_at(plan->user, spot.job, target) != NO_BUFFER)
		return true;
	ARRAY_FOR_EACH(buffer, plan->user->buffers)
		if (target - buffer->address <= buffer->size)
			return true;
	return false;
}

static bool are_pointers(const struct plan *plan, struct spot ours, struct spot theirs)
{
	for (uint64_t back = 0; back < plan->capture->gpu->interface->pointer_size; back += WORD)
		if (is_pointer(plan, spot_plus(ours, -back)) &&
		    is_pointer(plan, spot_plus(theirs, -back)))
			return true;
	return false;
}

/* The bytes lie within one page. */
static bool cpu_wrote_since(const struct plan *plan, moment since, struct spot spot, size_t size)
{
	for (size_t run = 0; run < plan->run_count; run++)
		if (spot_cpu_wrote_since(plan->runs[run], since, spot, size))
			return true;
	return false;
}

static bool constant_differs(const struct comparison *comparison, struct spot ours,
			     struct spot theirs)
{
	const struct plan *plan = comparison->plan;
	uint64_t word = spot_read(plan->user, ours, WORD);
	bool differs = false;

	for (size_t run = 1; run < plan->real_runs; run++)
		if (spot_read(plan->runs[run], ours, WORD) != word)
			return false;
	for (size_t run = 0; run < plan->real_runs; run++)
		differs = differs || (spot_read(plan->runs[run], theirs, WORD) != word &&
				      !spot_is_from_gpu(plan->runs[run], theirs));
	return differs && !spot_is_from_gpu(plan->user, ours) &&
	       !ranges_touch(&comparison->whole->by_copies, spot_address(plan->user, ours), WORD) &&
	       !are_pointers(plan, ours, theirs);
}

static bool refuse_bytes(const struct comparison *comparison, struct spot ours)
{
	struct plan *plan = comparison->plan;

	note_first_differs(plan, false);
	return diag_fail(plan->diag,
			 "%s: the bytes that the CPU gives it at 0x%" PRIx64
			 " change from one inference to the next, as a counter or the clock does: "
			 "%s gets others. Mark them with grrec_input(), or keep them on the GPU",
			 plan_job_name(plan, ours.job).text, spot_address(plan->user, ours),
			 plan_job_name(plan, comparison->other_job).text);
}

static bool is_same_in_all_runs(const struct plan *plan, struct spot ours, struct spot theirs,
				size_t size)
{
	uint8_t bytes[GPU_PAGE_SIZE];

	trace_read(plan->user, ours.buffer, BEFORE_JOB(ours.job), ours.offset, bytes, size);
	for (size_t run = 0; run < plan->real_runs; run++)
		if (!trace_holds(plan->runs[run], theirs.buffer, BEFORE_JOB(theirs.job),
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
	struct plan *plan = comparison->plan;
	struct entry_flow *whole = comparison->whole;
	uint64_t start = spot_address(plan->user, ours);

	RANGES_FOR_EACH(part, byteset_first_outside, &comparison->produced, start, start + size) {
		struct spot from = spot_plus(theirs, part.start - start);
		uint64_t length = part.end - part.start, source = spot_address(plan->user, from);

		if (!cpu_wrote_since(plan, AFTER_JOB(plan->end_job - 1), from, length) &&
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
	struct plan *plan = comparison->plan;
	moment since = AFTER_JOB(plan->inferences.later.items[comparison->inference] - 1);
	uint64_t start = spot_address(plan->user, ours);

	RANGES_FOR_EACH(part, ranges_first_inside, &comparison->state, start, start + size)
		if (cpu_wrote_since(plan, since, spot_plus(theirs, part.start - start),
				    part.end - part.start))
			return refuse_bytes(comparison, spot_plus(ours, part.start - start));
	return true;
}

/* The bytes lie within one page at each place. */
static bool compare_part(struct comparison *comparison, struct spot ours, struct spot theirs,
			 size_t size)
{
	const struct plan *plan = comparison->plan;
	bool in_place = ours.buffer == theirs.buffer && ours.offset == theirs.offset;
	bool is_later = theirs.job > ours.job;

	if (in_place && !cpu_wrote_since(plan, BEFORE_JOB(MIN(ours.job, theirs.job)),
					 is_later ? theirs : ours, size))
		return true;
	if (!in_place && is_later &&
	    ours.buffer != trace_head_buffer(plan->user, plan->capture->gpu, ours.job)) {
		if (!check_state_is_left(comparison, ours, theirs, size))
			return false;
		if (!comparison->inference)
			follow_state(comparison, ours, theirs, size);
	}
	if (ours.offset % WORD != theirs.offset % WORD ||
	    is_same_in_all_runs(plan, ours, theirs, size))
		return true;
	for (uint64_t at = 0, back = ours.offset % WORD; at < size + back; at += WORD)
		if (constant_differs(comparison, spot_plus(ours, at - back),
				     spot_plus(theirs, at - back)))
			return refuse_bytes(comparison, spot_plus(ours, at - back));
	return true;
}

/*
 * Where the later job has what the recorded one has at a spot, by the nearest anchor below it; or
 * 0. Shortens `size` to end at the next anchor.
 */
static uint64_t find_counterpart(const struct comparison *comparison, struct spot ours,
				 uint64_t *size)
{
	uint64_t address = spot_address(comparison->plan->user, ours), counterpart = address;
	bool has_anchor_below = false;

	ARRAY_FOR_EACH(anchor, comparison->anchors) {
		if (anchor->from < address - ours.offset ||
		    anchor->from >= address + spot_room(comparison->plan->user, ours))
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
	const struct plan *plan = comparison->plan;
	uint32_t head = trace_head_buffer(plan->user, plan->capture->gpu, comparison->job);

	for (uint64_t at = range.start, size; at < range.end; at += size) {
		struct spot ours = spot_at(plan->user, comparison->job, at);

		size = MIN(range.end - at, GPU_PAGE_SIZE - at % GPU_PAGE_SIZE);
		if (ours.buffer == NO_BUFFER || (is_bound && ours.buffer == head))
			continue;
		struct spot theirs = spot_at(plan->user, comparison->other_job,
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
	const struct plan *plan = comparison->plan;
	struct spot ours = spot_at(plan->user, comparison->job, uniforms.from);
	struct spot theirs = spot_at(plan->user, comparison->other_job, uniforms.to);

	size = MIN(size, MIN(spot_room(plan->user, ours), spot_room(plan->user, theirs)));
	for (uint64_t at = 0; at < size; at += WORD) {
		struct anchor anchor = { read_pointer(plan, spot_plus(ours, at)),
					 read_pointer(plan, spot_plus(theirs, at)) };

		if (spot_at(plan->user, ours.job, anchor.from).buffer != NO_BUFFER &&
		    spot_at(plan->user, theirs.job, anchor.to).buffer != NO_BUFFER)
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

static bool refuse_jobs(struct plan *plan, size_t job)
{
	note_first_differs(plan, true);
	return diag_fail(plan->diag,
			 "%s: the CPU's choice of jobs changes from one inference to the next: the "
			 "recorded one, from job %zu, has no such job here. Record each kind of "
			 "inference as an entry, or pass the early ones with --warm-up",
			 plan_job_name(plan, job).text, plan->first_job);
}

static bool compare_job(struct comparison *comparison)
{
	struct plan *plan = comparison->plan;
	struct footprint *footprint = &plan->lowered->footprints.items[comparison->job];
	struct gpu_chain ours, theirs;
	struct diag unused;
	/* A warm-up may load constants late, and a bound takes in those of other jobs. */
	bool skips_reads = !footprint->reads.is_exact && comparison->other_job < comparison->job;

	read_chain(plan->user, plan->capture->gpu, comparison->job, &ours, &unused);
	read_chain(plan->user, plan->capture->gpu, comparison->other_job, &theirs, &unused);
	bool ok = find_anchors(comparison, &ours, &theirs, &footprint->control)
			  ? compare_ranges(comparison, &footprint->control, false) &&
				    (skips_reads ||
				     compare_ranges(comparison, touched_at_most(&footprint->reads),
						    !footprint->reads.is_exact))
			  : refuse_jobs(plan, comparison->other_job);

	if (!ok && shader_of(plan, comparison->job) != shader_of(plan, comparison->other_job))
		refuse_jobs(plan, comparison->other_job);
	gpu_chain_free(&ours);
	gpu_chain_free(&theirs);
	ARRAY_FREE(comparison->anchors);
	ranges_free(&comparison->descriptors);
	return ok;
}

/* The last may lack jobs that lead up to the next input, and other work may follow it. */
static bool compare_inference(struct comparison *comparison)
{
	struct plan *plan = comparison->plan;
	size_t start = plan->inferences.later.items[comparison->inference];
	size_t end = inferences_end(&plan->inferences, plan->user, comparison->inference);
	size_t length = plan->end_job - plan->loop_job;

	progress_show("comparing inference", comparison->inference + 1,
		      plan->inferences.later.count);
	if (end < plan->user->jobs.count && end - start != length)
		return refuse_jobs(plan, MIN(end, start + length));
	for (size_t i = 0; i < MIN(length, end - start); i++) {
		comparison->job = plan->loop_job + i;
		comparison->other_job = start + i;
		if (!compare_job(comparison))
			return false;
		struct footprint *footprint = &plan->lowered->footprints.items[comparison->job];

		if (!comparison->inference && footprint->writes.is_exact)
			byteset_add_all(&comparison->produced, touched_exactly(&footprint->writes));
	}
	return true;
}

static bool repeats_job(const struct plan *plan, size_t job, size_t earlier)
{
	struct gpu_chain ours, theirs;
	struct diag unused;

	read_chain(plan->user, plan->capture->gpu, job, &ours, &unused);
	read_chain(plan->user, plan->capture->gpu, earlier, &theirs, &unused);
	bool repeats = same_chain(&ours, &theirs, true) &&
		       shader_of(plan, job) == shader_of(plan, earlier);

	gpu_chain_free(&ours);
	gpu_chain_free(&theirs);
	return repeats;
}

/* With no later inference, the last of the warm-up stands in, if it has the same jobs. */
static bool compare_previous(struct comparison *comparison)
{
	struct plan *plan = comparison->plan;
	size_t length = plan->end_job - plan->first_job;

	if (!plan->capture->warm_up || plan->capture->found_warm_up || length > plan->first_job)
		return true;
	for (size_t job = plan->first_job; job < plan->end_job; job++)
		if (!repeats_job(plan, job, job - length))
			return true;
	for (comparison->job = plan->first_job; comparison->job < plan->end_job;
	     comparison->job++) {
		comparison->other_job = comparison->job - length;
		if (!compare_job(comparison))
			return false;
	}
	return true;
}

bool compare_inferences(struct plan *plan, struct entry_flow *whole, move_array *moves)
{
	struct comparison comparison = { plan, whole, .moves = moves };
	bool ok = plan->inferences.later.count || compare_previous(&comparison);

	ranges_add_common(&comparison.state, &whole->inherited, &whole->by_jobs);
	byteset_add_all(&comparison.produced, &whole->by_copies);
	for (; ok && comparison.inference < plan->inferences.later.count; comparison.inference++)
		ok = compare_inference(&comparison);
	ranges_free(&comparison.state);
	byteset_free(&comparison.moved);
	byteset_free(&comparison.produced);
	return ok;
}
