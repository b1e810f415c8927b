/* Decides, for each byte of each buffer that a job lists, what a replay must do before that job. */
#include "base/progress.h"
#include "capture/lower/visit.h"

static struct visit start_visit(const struct plan *plan, size_t job, uint32_t id)
{
	const struct trace_buffer *buffer = plan_buffer(plan, id);
	size_t listing = trace_find_listing(buffer, job);
	bool after_init = job >= plan->first_job;
	size_t first = after_init ? trace_find_listing(buffer, plan->first_job) : 0;
	struct visit visit = {
		.update = { .job = job, .buffer = id, .runs = plan->real_runs },
		.buffer = buffer,
		.fresh = listing && buffer->listings.items[listing].fresh,
		.is_head = id == trace_head_buffer(plan->user, plan->capture->gpu, job),
		.first_in_entry =
			after_init && listing == trace_find_listing(buffer, entry_start(plan, job)),
		.first_after_init = after_init && listing == first,
		.in_warm_up = plan->capture->warm_up && !after_init,
	};

	/* With no input, the CPU's work is the same every time, whatever a probe makes of it. */
	if (visit.in_warm_up ? capture_has_weights(plan->capture)
			     : capture_has_inputs(plan->capture))
		visit.update.runs = plan->run_count;
	return visit;
}

static bool needs_update(const struct plan *plan, const struct visit *visit)
{
	moment now = BEFORE_JOB(visit->update.job);

	ARRAY_FOR_EACH(placement, plan->placements)
		if (port_arrives(placement, &visit->update))
			return true;
	return visit->fresh || visit->first_in_entry ||
	       next_change(plan, visit->update.runs, visit->update.buffer, now) == now;
}

static bool update_buffer(struct plan *plan, size_t job, uint32_t buffer,
			  const struct gpu_chain *chain)
{
	struct visit visit = start_visit(plan, job, buffer);

	if (!needs_update(plan, &visit))
		return true;
	visit.update.chain = chain;
	visit.update.facts = xcalloc(visit.buffer->size, 1);
	gather_facts(plan, &visit);
	bool ok = copy_ports_in(plan, &visit);

	if (ok) {
		explain_variation(plan, &visit);
		choose_writes(plan, &visit);
		add_uploads(plan, &visit.update, BYTE_WRITE, &plan->steps[job].writes);
		if (visit.first_after_init)
			add_uploads(plan, &visit.update, BYTE_HOIST, &plan->last_of_init);
	}
	free(visit.update.facts);
	ARRAY_FREE(visit.update.pages);
	return ok;
}

bool plan_updates(struct plan *plan)
{
	bool ok = true;

	for (size_t job = 0; ok && job < plan->end_job; job++) {
		struct gpu_chain chain;

		progress_show("adding job", job + 1, plan->end_job);
		ok = read_chain(plan->user, plan->capture->gpu, job, &chain, plan->diag);
		ARRAY_FOR_EACH(buffer, plan->user->jobs.items[job].buffers)
			ok = ok && update_buffer(plan, job, *buffer, &chain);
		gpu_chain_free(&chain);
	}
	return ok && check_staged_inputs(plan, plan->end_job);
}
