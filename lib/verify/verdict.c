#include "verify/verdict.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

const char *const level_names[] = { "off", "warning", "error", NULL };

static const struct diag_rule *rule_of(const char *message)
{
	const char *bracket = text_ends_with(message, "]") ? strrchr(message, '[') : NULL;
	char *name = bracket ? xasprintf("%.*s", (int)strlen(bracket) - 2, bracket + 1) : NULL;
	const struct diag_rule *rule = name ? rule_named(name) : NULL;

	free(name);
	return rule ? rule : rule_named("unreadable");
}

static unsigned line_of(const char *message, const char *name)
{
	size_t length = strlen(name);

	if (strncmp(message, name, length) != 0 || message[length] != ':' ||
	    message[length + 1] == ' ')
		return 0;
	return (unsigned)strtoul(message + length + 1, NULL, 10);
}

void verdict_add(struct verdict *verdict, enum level level, const char *message)
{
	struct finding finding = { rule_of(message), level, xstrdup(message),
				   line_of(message, file_display_name(verdict->path)) };

	ARRAY_PUSH(verdict->findings, finding);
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
