/* What each layer of a recording costs, by the model's estimate. */
#ifndef REPLAY_PROFILE_H
#define REPLAY_PROFILE_H

#include "base/json.h"
#include "base/number.h"
#include "model/model.h"
#include "recording/describe.h"

/* A layer is a run of jobs with one label, or a job that has none. */
struct layer {
	size_t entry, first_job, job_count;
	const char *label;
	bool has_run;
	uint64_t ns; /* This runs from its first job's start to the next layer's, or the entry's
			end. */
	struct job_cost cost;
};

struct profiled_job {
	uint64_t head;
	size_t action, layer;
};

/* A layer keeps the figures of its last run. */
struct profile {
	const struct recording *recording;
	const struct gpu_sku *sku;
	struct model *model;
	bool is_measured; /* The layers' `ns` are from a real device. */
	ARRAY(struct layer) layers;
	ARRAY(struct profiled_job) jobs;
	size_t next_job, end_job;
	struct layer *running;
	uint64_t since_ns;
};

/* The profile must not move, and the model must not run once the profile is freed. */
void profile_open(struct profile *profile, const struct recording *recording,
		  const struct gpu_sku *sku, struct model *model);
void profile_free(struct profile *profile);
/* These go around a replay that has no retry. */
void profile_begin_entry(struct profile *profile, size_t entry);
void profile_end_entry(struct profile *profile);

/* Adds up an entry's layers. The sum has not run if none of them has. */
struct layer profile_total(const struct profile *profile, size_t entry);

/* Gives its label, or else the number of its job. */
struct job_name layer_name(const struct layer *layer);

enum {
	PROFILE_COLUMNS = 9
};

/* The cells of a row, but for its name. */
struct profile_row {
	struct number_text cells[PROFILE_COLUMNS];
};

extern const char *const profile_headings[PROFILE_COLUMNS];
struct profile_row profile_row(const struct layer *layer, const struct layer *total);

void profile_print(const struct profile *profile, FILE *stream);
void profile_write(const struct profile *profile, struct json *json);

#endif
