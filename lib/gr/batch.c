/*
 * Waiting for each job in turn leaves the GPU idle in between. So a job that the file allows is
 * linked to the next, and a host may queue one behind the other.
 */
#include "gr/internal.h"

static bool is_chained(const struct gr *gr, uint32_t action)
{
	return action / 8 < (size_t)(gr->chains.end - gr->chains.next) &&
	       gr->chains.next[action / 8] >> action % 8 & 1;
}

static bool job_follows(const struct gr_walk *walk)
{
	return gr_walk_has_next(walk) && walk->reader.next < walk->reader.end &&
	       *walk->reader.next == GR_OP_RUN_JOB;
}

/* The header is written even for a job that runs alone, since it may have been linked last time. */
static void link_job(struct gr *gr, uint64_t head)
{
	const struct gr_batch *batch = &gr->engine.batch;
	const struct gr_executor *executor = &gr->backend.executor;

	gr->backend.rules.link_job(gr, head, batch->linked, batch->tail,
				   executor->place_of ? executor->place_of(gr, head) : head);
}

/* A chain is too short to need more time than its longest job, unless the caller chose the time. */
static void add_timeout(struct gr *gr, uint64_t timeout_ns)
{
	struct gr_batch *batch = &gr->engine.batch;

	if (!batch->linked || gr->options.job_timeout_us)
		batch->timeout_ns += timeout_ns;
	else if (timeout_ns > batch->timeout_ns)
		batch->timeout_ns = timeout_ns;
}

void gr_batch_job(struct gr *gr)
{
	struct gr_engine *engine = &gr->engine;
	struct gr_batch *batch = &engine->batch;
	struct gr_walk *walk = &engine->walk;
	uint32_t number = gr_walk_number(walk);
	uint64_t *head = &walk->action.job.packed_words[0];
	bool goes_on = job_follows(walk) && !engine->ends_batch && !gr->options.separate_jobs;

	if (!batch->jobs++) {
		batch->first_action = number;
		batch->rest.next = walk->reader.next;
		batch->rest.end = walk->reader.end;
		batch->rest.failed = false;
	}
	if (is_chained(gr, number) || is_chained(gr, number - 1))
		link_job(gr, *head);
	add_timeout(gr, walk->progress.timeout_ns);
	walk->progress.timeout_ns = batch->timeout_ns;
	batch->tail = *head;
	if (!batch->linked++)
		batch->head = *head;
	*head = batch->head;
	batch->submits = !goes_on || !is_chained(gr, number) || batch->linked == GR_LONGEST_CHAIN;
	batch->is_open = !batch->submits || (goes_on && gr->backend.executor.queues_jobs);
	if (batch->submits) {
		batch->linked = 0;
		batch->submissions++;
	}
}

void gr_blame_job(struct gr *gr, uint64_t head, uint32_t index)
{
	struct gr_batch *batch = &gr->engine.batch;
	struct gr_action action;

	if (batch->jobs < 2)
		return;
	gr->fault.action = batch->first_action;
	for (uint32_t i = 1; i < batch->jobs && !gr_read_action(&batch->rest, &action); i++)
		if (gr->backend.rules.link_job ? action.job.packed_words[0] == head : i == index)
			gr->fault.action = batch->first_action + i;
	batch->jobs = 0;
}
