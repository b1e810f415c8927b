#include "replay/dry_run.h"

#include "base/bytes.h"
#include "base/limits.h"

bool dry_run_open(struct player *player, const struct recording *recording, bool separate_jobs)
{
	const struct player_options options = { .runtime.job_timeout_us = LIMIT_TIMED_JOB_US,
						.runtime.separate_jobs = separate_jobs,
						.progress = "timing on the software GPU, job" };
	struct diag ignored;

	return player_open_recording(player, "", recording, &options, &ignored);
}

bool dry_run(struct player *player, const struct recording *recording)
{
	size_t largest_port = 0;
	struct diag ignored;
	bool ok = true;

	ARRAY_FOR_EACH(port, recording->ports)
		largest_port = MAX(largest_port, port_size(port));
	uint8_t *zeros = xcalloc(largest_port, 1);

	for (uint32_t i = 0; i < recording->ports.count; i++)
		if (recording->ports.items[i].binding == GR_BY_ADDRESS)
			gr_bind_input(player->gr, i, zeros, port_size(&recording->ports.items[i]));
	for (uint32_t i = 0; ok && i < recording->entries.count; i++)
		ok = player_replay(player, i, &ignored);
	free(zeros);
	return ok;
}

bool dry_run_profile(struct player *player, const struct recording *recording)
{
	if (!dry_run_open(player, recording, false))
		return false;
	player_start_profile(player, recording);
	return dry_run(player, recording);
}
