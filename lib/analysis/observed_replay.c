#include "analysis/observed_replay.h"

#include "base/limits.h"
#include "model/model.h"
#include "recording/sequence.h"

enum {
	BYTES_PER_STEP = 16,
	JOB_WORK = 1 << 14,
	SMALLEST_READ_IN_PLACE = 256 << 10
};

static void save_pages(struct observed_replay *replay, struct range range)
{
	for (uint64_t page = range.start - range.start % GPU_PAGE_SIZE;
	     replay->has_checkpoint && page < range.end; page += GPU_PAGE_SIZE)
		if (!snapshot_page(&replay->saved, page))
			snapshot_read(&replay->snapshot, page,
				      snapshot_make_page(&replay->saved, page), GPU_PAGE_SIZE);
}

void observed_checkpoint(struct observed_replay *replay)
{
	replay->has_checkpoint = true;
	replay->observer.work = 0;
}

void observed_roll_back(struct observed_replay *replay)
{
	ARRAY_FOR_EACH(page, replay->saved.pages.keys)
		snapshot_write(&replay->snapshot, *page, snapshot_page(&replay->saved, *page),
			       GPU_PAGE_SIZE);
	replay->observer.work = 0;
	replay->observer.is_exhausted = false;
}

static bool expects_write(const struct observed_replay *replay, uint64_t page)
{
	struct footprint *job = replay->expected;

	return job && (ranges_touch(touched_at_most(&job->writes), page, GPU_PAGE_SIZE) ||
		       ranges_touch(&job->status, page, GPU_PAGE_SIZE));
}

static uint8_t *find_page(void *context, uint64_t address, bool writes, bool executes)
{
	struct observed_replay *replay = context;
	const struct region *mapping = regions_find(&replay->mappings, address);

	if (!mapping || (writes && !(mapping->access & GR_ACCESS_WRITE)) ||
	    (executes && !(mapping->access & GR_ACCESS_EXECUTE)))
		return NULL;
	const uint8_t *lent = NULL;

	if (writes) {
		if (snapshot_has_lent(&replay->snapshot, address, replay->jobs_begun))
			replay->was_surprised = replay->observer.is_exhausted = true;
		save_pages(replay, (struct range){ address, address + 1 });
	} else if (!expects_write(replay, address)) {
		lent = snapshot_lend_page(&replay->snapshot, address, replay->jobs_begun);
	}
	return lent ? (uint8_t *)lent : snapshot_make_page(&replay->snapshot, address);
}

void observed_start(struct observed_replay *replay, const struct recording *recording)
{
	uint64_t mapped = 0;

	*replay = (struct observed_replay){
		.recording = recording,
		.ranges_left = LIMIT_OBSERVED_RANGES,
		.mappings = regions_ever_mapped(recording),
		.observer = { .sku = recording->sku,
			      .page = find_page,
			      .context = replay,
			      .most_work = LIMIT_OBSERVED_STEPS },
	};
	snapshot_start(&replay->snapshot, recording);
	regions_unite(&replay->mappings);
	ARRAY_FOR_EACH(mapping, replay->mappings)
		mapped = add_saturating(mapped, mapping->size);
	replay->observer.is_exhausted = mapped > GR_DEFAULT_MEMORY_CAP;
}

void observed_free(struct observed_replay *replay)
{
	shadow_free(&replay->observer.shadow);
	snapshot_free(&replay->snapshot);
	snapshot_free(&replay->saved);
	ARRAY_FREE(replay->mappings);
}

void observed_add_written(const struct recording *recording, const struct action *action,
			  struct ranges *written)
{
	ranges_add_written(written, action);
	if (action->opcode == GR_OP_MAP)
		ranges_add(written, action->address, action->size);
	if (action->opcode == GR_OP_COPY_IN)
		ranges_add_port(written, &recording->ports.items[action->port]);
}

/* The recording need not have been verified, so a range may be any size. */
static bool afford(struct observed_replay *replay, uint64_t address, uint64_t size)
{
	struct observer *observer = &replay->observer;

	observer->is_exhausted |= observer->work > observer->most_work ||
				  !range_within(address, size, UINT64_MAX) ||
				  (size && !ranges_cover(&replay->snapshot.mapped, address, size));
	observer->work += size / BYTES_PER_STEP;
	return !observer->is_exhausted;
}

static void add_spans(struct ranges *ranges, gpu_spans *spans, uint64_t offset)
{
	ARRAY_FOR_EACH(span, *spans)
		ranges_add(ranges, span->address + offset, span->size);
	ARRAY_FREE(*spans);
	ranges_merge(ranges);
}

void observed_mark(struct observed_replay *replay, enum shadow_set set, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		RANGES_FOR_EACH(part, ranges_first_inside, &replay->snapshot.mapped, range->start,
				range->end)
			if (afford(replay, part.start, part.end - part.start))
				shadow_add(&replay->observer.shadow, set, part.start,
					   part.end - part.start);
}

void observed_list(struct observed_replay *replay, enum shadow_set set, enum shadow_set also,
		   struct ranges *ranges)
{
	gpu_spans spans = { 0 };

	if (shadow_list(&replay->observer.shadow, set, also, replay->ranges_left, &spans)) {
		replay->ranges_left -= spans.count;
	} else {
		replay->observer.is_exhausted = true;
		spans.count = 0;
		ranges_add_all(ranges, &replay->snapshot.mapped);
	}
	add_spans(ranges, &spans, 0);
}

void observed_apply(struct observed_replay *replay, const struct action *action, bool is_dependent)
{
	struct observer *observer = &replay->observer;
	struct ranges written = { 0 }, copied = { 0 };
	gpu_spans sources = { 0 };

	observer_begin_job(observer, NULL);
	if (action->opcode == GR_OP_COPY && afford(replay, action->source, action->size)) {
		shadow_add(&observer->shadow, SHADOW_READ, action->source, action->size);
		shadow_list_range(&observer->shadow, SHADOW_DEPENDENT, action->source, action->size,
				  &sources);
		add_spans(&copied, &sources, action->address - action->source);
	}
	observed_add_written(replay->recording, action, &written);
	ARRAY_FOR_EACH(range, written.list) {
		if (!afford(replay, range->start, range->end - range->start))
			break;
		save_pages(replay, *range);
		shadow_remove(&observer->shadow, SHADOW_DEPENDENT, range->start,
			      range->end - range->start);
	}
	observed_mark(replay, SHADOW_DEPENDENT, is_dependent ? &written : &copied);
	replay->snapshot.borrows = upload_size(action) >= SMALLEST_READ_IN_PLACE;
	if (!observer->is_exhausted)
		snapshot_apply(&replay->snapshot, action);
	ranges_free(&written);
	ranges_free(&copied);
}

void observed_run_job(struct observed_replay *replay, const struct entry *entry,
		      const struct action *action, const struct ranges *write_bound)
{
	struct observer *observer = &replay->observer;
	gpu_spans bound = { 0 };
	struct action job;

	ARRAY_FOR_EACH(range, write_bound->list)
		RANGES_FOR_EACH(part, ranges_first_inside, &replay->snapshot.mapped, range->start,
				range->end)
			ARRAY_PUSH(bound, (struct gpu_span){ part.start, part.end - part.start });
	observer_begin_job(observer, &bound);
	replay->jobs_begun++;
	observer->work += JOB_WORK;
	observer->is_exhausted |= !sequence_read_job(replay->recording, entry, action, &job);
	if (afford(replay, 0, 0))
		model_observe(observer, job.words, (uint32_t)job_cores(replay->recording, &job));
	ARRAY_FREE(bound);
}
