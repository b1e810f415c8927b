/* What grverify found in one file. */
#ifndef VERIFY_VERDICT_H
#define VERIFY_VERDICT_H

#include "recording/recording.h"
#include "verify/rules.h"

enum level {
	LEVEL_OFF,
	LEVEL_WARNING,
	LEVEL_ERROR
};

extern const char *const level_names[];

struct finding {
	const struct diag_rule *rule;
	enum level level;
	char *message; /* This is the whole of it, as diag_message() gives it. */
	size_t line;   /* This is 0 unless the file is XML. */
};

/* A job whose footprint is not exact, so that some input might make it fault. */
struct bounded_job {
	size_t number;
	char *name;
};

struct verdict {
	const char *path;
	bool wants_footprints;
	ARRAY(struct finding) findings;
	/* These are known once libgr's verifier has passed the file. */
	const struct gpu_sku *sku;
	struct gr_summary summary;
	bool signature_checked;
	/* These are known only if footprints were wanted. */
	size_t safe_jobs;
	ARRAY(struct bounded_job) bounded_jobs;
};

/* A failure that names no rule counts as `unreadable`. */
void verdict_add(struct verdict *verdict, const struct diag *diag);
/* Gives the first error, or NULL if the file passes. */
const struct finding *verdict_failure(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
