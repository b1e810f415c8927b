#include "capture/lower/lower.h"

#include "base/bytes.h"
#include "capture/lower/carry.h"
#include "capture/lower/leaks.h"
#include "capture/lower/outputs.h"
#include "capture/lower/sequence.h"

/* These are the values of the phases that do not depend on which inputs are staged. */
struct groundwork {
	struct runs runs;
	sighting_array sightings;
	struct partition partition;
};

/* The caller frees the groundwork, even after a failure. */
static bool groundwork_find(const struct capture *capture, struct groundwork *ground,
			    struct refusal *refusal)
{
	*ground = (struct groundwork){ .runs = runs_choose(capture) };
	return sequence_check(&ground->runs, refusal) &&
	       sightings_find(&ground->runs, &ground->sightings, refusal) &&
	       partition_jobs(&ground->runs, &ground->sightings, &ground->partition, refusal);
}

static void groundwork_free(struct groundwork *ground)
{
	sightings_free(&ground->sightings);
	partition_free(&ground->partition);
}

static bool make_recording(const struct groundwork *ground, const struct buffer_map *map,
			   struct updates *updates, struct action_draft *outputs,
			   struct lowered *lowered, struct refusal *refusal)
{
	const struct runs *runs = &ground->runs;
	struct assembly assembly = assemble(runs, &ground->partition, map, updates, outputs);
	bool ok = recording_check(&assembly.recording, refusal->diag) &&
		  carry_settle(runs, &ground->partition, updates, outputs->copy_count, &assembly,
			       lowered, refusal) &&
		  check_sample_is_absent(runs, &ground->sightings, &lowered->recording, refusal);

	assembly_free(&assembly);
	if (!ok)
		lowered_free(lowered);
	return ok;
}

enum outcome {
	OUTCOME_LOWERED,
	OUTCOME_REFUSED,
	OUTCOME_UNEXPLAINED /* It is refused, and more staging may explain what the CPU wrote. */
};

static enum outcome lower_with_staging(const struct groundwork *ground,
				       const struct buffer_map *map, unsigned staged_roles,
				       struct lowered *lowered, struct refusal *refusal)
{
	const struct runs *runs = &ground->runs;
	const struct partition *partition = &ground->partition;
	placement_array placements;
	struct updates updates = { 0 };
	struct action_draft outputs = { 0 };
	enum outcome outcome = OUTCOME_LOWERED;

	if (!inputs_place(runs, &ground->sightings, partition, staged_roles, &placements, refusal))
		outcome = OUTCOME_REFUSED;
	else if (!updates_find(runs, partition, map, &placements, &updates, refusal))
		outcome = OUTCOME_UNEXPLAINED;
	else if (!outputs_place(runs, partition, &placements, &updates.draft, &outputs, refusal) ||
		 !make_recording(ground, map, &updates, &outputs, lowered, refusal))
		outcome = updates.unknowns.count ? OUTCOME_UNEXPLAINED : OUTCOME_REFUSED;
	action_draft_free(&outputs);
	updates_free(&updates);
	placements_free(&placements);
	return outcome;
}

/*
 * An input that is whole in one buffer may also be wanted in another, as among the uniforms. Only
 * the footprints of a whole recording show that, so each staging is tried in turn, the cheapest
 * first. If none serves, the first refusal stands, since it is about the program as it is.
 */
static bool lower_with_least_staging(const struct groundwork *ground, const struct buffer_map *map,
				     struct lowered *lowered, struct refusal *refusal)
{
	static const unsigned stagings[] = { ROLE_BIT(GR_ROLE_INPUT), ROLE_BIT(GR_ROLE_WEIGHT),
					     ROLE_BIT(GR_ROLE_INPUT) | ROLE_BIT(GR_ROLE_WEIGHT) };
	enum outcome unstaged = lower_with_staging(ground, map, 0, lowered, refusal);
	struct diag later_diag;
	struct refusal later = { LOWER_REFUSED, &later_diag };

	for (size_t i = 0; unstaged == OUTCOME_UNEXPLAINED && i < COUNT_OF(stagings); i++)
		if (!(stagings[i] & ~capture_roles(ground->runs.capture)) &&
		    lower_with_staging(ground, map, stagings[i], lowered, &later) ==
			    OUTCOME_LOWERED)
			return true;
	return unstaged == OUTCOME_LOWERED;
}

enum lower_result lower_capture(const struct capture *capture, struct lowered *lowered,
				struct diag *diag)
{
	struct refusal refusal = { LOWER_REFUSED, diag };
	struct groundwork ground;
	struct buffer_map map = { 0 };

	*lowered = (struct lowered){ 0 };
	bool ok = groundwork_find(capture, &ground, &refusal) &&
		  buffers_map(&ground.runs, &ground.partition, &map, &refusal) &&
		  lower_with_least_staging(&ground, &map, lowered, &refusal);

	buffer_map_free(&map);
	groundwork_free(&ground);
	return ok ? LOWER_OK : refusal.result;
}

enum lower_result lower_first_live_job(const struct capture *capture, size_t *job,
				       struct diag *diag)
{
	struct refusal refusal = { LOWER_REFUSED, diag };
	struct groundwork ground;
	bool ok = groundwork_find(capture, &ground, &refusal);

	*job = ground.partition.first_job;
	ARRAY_FOR_EACH(sighting, ground.sightings) {
		const match_array *arrivals = &sighting->input.matches;

		if (!capture->warm_up && sighting->tensor->port.role == GR_ROLE_WEIGHT)
			*job = arrivals->count ? MIN(*job, arrivals->items[0].job) : 0;
	}
	groundwork_free(&ground);
	return ok ? LOWER_OK : refusal.result;
}
