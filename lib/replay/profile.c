#include "replay/profile.h"

#include <string.h>

#include "recording/operands.h"

static void add_job(struct profile *profile, size_t entry, size_t number,
		    const struct action *action)
{
	const char *label = action->label;
	uint64_t head = action->opcode == GR_OP_RUN_JOB ? action->address : 0;
	struct layer *last =
		profile->layers.count ? &profile->layers.items[profile->layers.count - 1] : NULL;

	if (last && last->entry == entry && label && last->label && !strcmp(label, last->label))
		last->job_count++;
	else
		ARRAY_PUSH(profile->layers, (struct layer){ .entry = entry,
							    .first_job = profile->jobs.count,
							    .job_count = 1,
							    .label = label });
	ARRAY_PUSH(profile->jobs, (struct profiled_job){ head, number, profile->layers.count - 1 });
}

static void settle(struct profile *profile, uint64_t now_ns)
{
	struct job_cost cost = model_take_cost(profile->model);

	if (!profile->running)
		return;
	cost_add(&profile->running->cost, &cost);
	profile->running->ns += now_ns - profile->since_ns;
	profile->since_ns = now_ns;
}

/* One of the recording's jobs may be a chain, whose later links have other heads. */
static void begin_job(void *context, uint64_t head, uint64_t now_ns)
{
	struct profile *profile = context;

	if (profile->next_job == profile->end_job)
		return;
	const struct profiled_job *job = &profile->jobs.items[profile->next_job];

	if (head && job->head && head != job->head)
		return;
	settle(profile, now_ns);
	profile->running = &profile->layers.items[job->layer];
	profile->running->has_run = true;
	profile->next_job++;
}

void profile_open(struct profile *profile, const struct recording *recording,
		  const struct gpu_sku *sku, struct model *model)
{
	*profile = (struct profile){ .recording = recording, .sku = sku, .model = model };
	for (size_t entry = 0, number = 0; entry < recording->entries.count; entry++) {
		ARRAY_FOR_EACH(action, recording->entries.items[entry].actions) {
			if (action_is_job(action))
				add_job(profile, entry, number, action);
			number++;
		}
	}
	model_listen(model, begin_job, profile);
}

void profile_free(struct profile *profile)
{
	ARRAY_FREE(profile->layers);
	ARRAY_FREE(profile->jobs);
}

void profile_begin_entry(struct profile *profile, size_t entry)
{
	profile->running = NULL;
	profile->since_ns = model_now_ns(profile->model);
	profile->next_job = profile->end_job = 0;
	ARRAY_FOR_EACH(layer, profile->layers) {
		if (layer->entry != entry)
			continue;
		if (!profile->end_job)
			profile->next_job = layer->first_job;
		profile->end_job = layer->first_job + layer->job_count;
		layer->ns = 0;
		layer->cost = (struct job_cost){ 0 };
	}
}

void profile_end_entry(struct profile *profile)
{
	settle(profile, model_now_ns(profile->model));
	profile->running = NULL;
	profile->end_job = profile->next_job;
}

struct layer profile_total(const struct profile *profile, size_t entry)
{
	struct layer total = { .entry = entry };

	ARRAY_FOR_EACH(layer, profile->layers) {
		if (layer->entry != entry || !layer->has_run)
			continue;
		total.has_run = true;
		total.job_count += layer->job_count;
		total.ns += layer->ns;
		cost_add(&total.cost, &layer->cost);
	}
	return total;
}
