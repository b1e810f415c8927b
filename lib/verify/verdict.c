#include "verify/verdict.h"

const char *const level_names[] = {
	[LEVEL_OFF] = "off", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error", NULL
};

void verdict_add(struct verdict *verdict, const struct diag *diag)
{
	bool has_listed_rule = diag->rule && diag->rule->kind != RULE_OF_REPLAY;

	ARRAY_PUSH(
		verdict->findings,
		(struct finding){ .rule = has_listed_rule ? diag->rule : &rule_unreadable,
				  .level = diag->level == DIAG_ERROR ? LEVEL_ERROR : LEVEL_WARNING,
				  .message = xstrdup(diag_message(diag).text),
				  .line = diag->line });
}

const struct finding *verdict_failure(const struct verdict *verdict)
{
	ARRAY_FOR_EACH(finding, verdict->findings)
		if (finding->level == LEVEL_ERROR)
			return finding;
	return NULL;
}

void verdict_free(struct verdict *verdict)
{
	ARRAY_FOR_EACH(finding, verdict->findings)
		free(finding->message);
	ARRAY_FREE(verdict->findings);
	ARRAY_FOR_EACH(job, verdict->bounded_jobs)
		free(job->name);
	ARRAY_FREE(verdict->bounded_jobs);
}
