/* What the tools replay with: a container in libgr on a model, with its failures in words. */
#ifndef REPLAY_PLAYER_H
#define REPLAY_PLAYER_H

#include "ports/model/platform.h"
#include "recording/elf/sketch.h"
#include "replay/profile.h"
#include "replay/vectors.h"

struct player_options {
	const struct gpu_sku *sku; /* NULL for the container's target */
	struct model_platform_options platform;
	struct gr_options runtime; /* its struct_size need not be set */
	uint32_t load_retries;     /* when the platform has no pages */
	/* If set, a terminal counts jobs under it, and bytes written, until the player closes. */
	const char *progress;
	/* May replace callbacks and inject faults, before libgr starts. May be NULL. */
	void (*adapt)(struct model_platform *platform, void *adapter);
	void *adapter;
};

/* Bind ports through `gr`. The struct must not move while it is open. */
struct player {
	struct gr *gr;
	struct vector_runner runner;
	struct model_platform platform;
	const struct gpu_sku *sku; /* of the model */
	const char *name, *progress;
	struct profile profile; /* This is zeroed unless player_start_profile() was called. */
	/* It has a container or else a sketch, from whose gaps libgr's copies are redirected. */
	byte_array container;
	struct sketch sketch;
	void (*copy)(void *context, void *target, const void *source, size_t size);
	struct gr_platform quiet; /* the callbacks, without the showing of progress */
	struct gr_host quiet_host;
	uint64_t written_bytes; /* of GPU memory, by libgr */
};

/*
 * Close the player even if these fail. The first takes over `container`, as store_close_file()
 * would. `options` may be NULL.
 */
bool player_open(struct player *player, const char *name, byte_array container,
		 const struct player_options *options, struct diag *diag);
/* For an object or a container in memory. Ports and entries keep their indices. */
bool player_open_recording(struct player *player, const char *name,
			   const struct recording *recording, const struct player_options *options,
			   struct diag *diag);
void player_close(struct player *player);

/* Profiles each replay from now on. The recording is the player's own, and must outlast it. */
void player_start_profile(struct player *player, const struct recording *recording);
/* Replays an entry, and leaves the status for player_report(). */
enum gr_status player_run(struct player *player, uint32_t entry);
bool player_replay(struct player *player, uint32_t entry, struct diag *diag);
/* Puts the outcome of libgr's last call in words. `entry` is what ran, or GR_NONE. */
bool player_report(struct player *player, uint32_t entry, enum gr_status status, struct diag *diag);

#endif
