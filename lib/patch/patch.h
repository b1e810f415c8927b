/* What the steps of retargeting one recording share. docs/reference/retargeting.md explains the
 * rules. */
#ifndef PATCH_PATCH_H
#define PATCH_PATCH_H

#include <stdio.h>

#include "gpu/retarget.h"
#include "recording/recording.h"

struct change {
	const char *rule;
	char *place, *what, *old_value, *new_value;
};

struct patch {
	const char *name; /* of the input */
	struct recording *recording;
	const struct gpu_retargeter *retargeter;
	struct gpu_retargeting retargeting;
	size_t first_new_buffer;

	ARRAY(struct change) changes;
	text_array refusals;
};

/* report.c */
extern const char *const rule_names[GPU_RULE_COUNT + 1]; /* the last is NULL */
/* Takes over the texts. */
void note_change(struct patch *patch, struct change change);
char *hex_text(uint64_t value);
void refuse(struct patch *patch, const char *format, ...) __attribute__((format(printf, 2, 3)));
void write_changes(const struct patch *patch, FILE *stream);
void write_changes_json(const struct patch *patch, bool ok, FILE *stream);
void patch_free(struct patch *patch);

/* actions.c: the header, and the actions that reach the GPU. Counts actions as the input does. */
void patch_actions(struct patch *patch);
/* jobs.c: descriptors and shaders. It adds actions, so it comes second. */
void patch_jobs(struct patch *patch);

/* For a GPU with `chips`, only the header changes. The second refuses what then lacks memory. */
void patch_header(struct patch *patch);
void check_more_cores(struct patch *patch);

/* adopt.c: for a GPU with the same shaders and another interface. The last follows patch_jobs(). */
bool can_adopt_jobs(const struct gpu_sku *from, const struct gpu_sku *to);
void check_jobs_are_whole(struct patch *patch);
void adopt_jobs(struct patch *patch);

/* areas.c */
void check_addresses(struct patch *patch);
bool place_areas(struct patch *patch);
/* The actions that make the areas ready. */
void add_area_actions(const struct patch *patch, struct entry *entry);
void add_area_mappings(struct patch *patch);

/* check.c: runs the test vectors on the target's model, and brings them up to date. */
bool check_vectors(struct patch *patch, double tolerance, struct diag *diag);

#endif
