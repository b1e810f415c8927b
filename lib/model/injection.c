#include "model/injection.h"

#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/number.h"

/* Longer than any timeout that the importers record. */
#define DEFAULT_TIME_NS UINT64_C(60000000000)
#define LONGEST_TIME_NS (60 * DEFAULT_TIME_NS)

static const char *const names[MODEL_FAULT_KINDS] = {
	[MODEL_CORES_OFFLINE] = "cores-offline",
	[MODEL_PAGE_INVALID] = "page-invalid",
	[MODEL_INTERRUPT_LOST] = "interrupt-lost",
	[MODEL_INTERRUPT_LATE] = "interrupt-late",
	[MODEL_HANG] = "hang",
	[MODEL_CLOCK_JUMP] = "clock-jump",
	[MODEL_OUT_OF_PAGES] = "out-of-pages",
};

const char *model_fault_name(enum model_fault_kind kind)
{
	return names[kind];
}

static bool parse_kind(const char *name, struct model_injection *injection, struct diag *diag)
{
	for (unsigned kind = 0; kind < MODEL_FAULT_KINDS; kind++) {
		if (!strcasecmp(name, names[kind])) {
			injection->kind = kind;
			return true;
		}
	}
	diag_set(diag, "there is no fault '%s'; choose from %s", name, names[0]);
	for (unsigned kind = 1; kind < MODEL_FAULT_KINDS; kind++)
		diag_set(diag, "%s, %s", diag->text, names[kind]);
	return false;
}

static bool parse_setting(char *setting, struct model_injection *injection, struct diag *diag)
{
	const char *key = strsep(&setting, "="), *value = setting ? setting : "";
	bool timed = injection->kind == MODEL_INTERRUPT_LATE || injection->kind == MODEL_CLOCK_JUMP;

	if (!strcasecmp(key, "at"))
		return (number_parse(value, &injection->at) && injection->at) ||
		       diag_fail(diag, "at=%s: give a number from 1", value);
	if (!strcasecmp(key, "count")) {
		injection->count = MODEL_ALWAYS;
		return !strcasecmp(value, "always") ||
		       (number_parse(value, &injection->count) && injection->count) ||
		       diag_fail(diag, "count=%s: give a number from 1, or 'always'", value);
	}
	if (!strcasecmp(key, "time") && timed)
		return (number_parse_time(value, &injection->time_ns) && injection->time_ns &&
			injection->time_ns <= LONGEST_TIME_NS) ||
		       diag_fail(diag, "time=%s: give a time of up to an hour, such as 700ms",
				 value);
	return diag_fail(diag, "%s has no setting '%s'; it takes at=N%s", names[injection->kind],
			 key, timed ? ", count=N and time=TIME" : " and count=N");
}

bool model_injection_parse(const char *text, struct model_injection *injection, struct diag *diag)
{
	char *copy = xstrdup(text), *rest = copy;

	*injection = (struct model_injection){ .at = 1, .count = 1, .time_ns = DEFAULT_TIME_NS };
	bool ok = parse_kind(strsep(&rest, ":"), injection, diag);

	while (ok && rest)
		ok = parse_setting(strsep(&rest, ":"), injection, diag);
	free(copy);
	return ok;
}

bool model_injection_advance(struct model_injection *injection)
{
	if (injection->at > 1) {
		injection->at--;
		return false;
	}
	if (!injection->count)
		return false;
	injection->count -= injection->count != MODEL_ALWAYS;
	return true;
}
