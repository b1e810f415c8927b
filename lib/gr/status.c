/* Failures: their details, their names and their explanations. */
#include "gr/internal.h"

void gr_clear_fault(struct gr *gr)
{
	gr_zero(&gr->fault, sizeof(gr->fault));
	gr->fault.entry = gr->fault.action = gr->fault.port = gr->fault.reg = GR_NONE;
}

gr_result gr_fail_value(struct gr *gr, gr_result failure, uint64_t expected, uint64_t actual)
{
	gr->fault.expected = expected;
	gr->fault.actual = actual;
	return failure;
}

gr_result gr_expect(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected, uint32_t actual)
{
	if (!((expected ^ actual) & mask))
		return GR_OK;
	gr->fault.reg = reg;
	gr->fault.mask = mask;
	return gr_fail_value(gr, GR_E_DIVERGED, expected, actual);
}

enum gr_status gr_report(struct gr *gr, gr_result result)
{
	enum gr_status status = gr_status_of(result);

	gr->fault.reason = result == status ? GR_REASON_NONE : (enum gr_reason)result;
	return gr->fault.status = status;
}

/* The texts lie one after another, since a table of pointers would need relocating. */
static const char *find_text(const uint16_t *keys, size_t count, const char *texts, unsigned key)
{
	for (size_t i = 0; i < count; i++) {
		if (keys[i] == key)
			return texts;
		while (*texts++)
			;
	}
	return "unknown";
}

#define STATUSES(X) GR_RULE_STATUSES(X) GR_CALL_STATUSES(X)
#define KEY(constant, second, third, explanation) constant,
#define NAME(constant, number, name, explanation) name "\0"
#define EXPLANATION(constant, second, third, explanation) explanation "\0"

static const uint16_t statuses[] = { STATUSES(KEY) };

const char *gr_status_name(enum gr_status status)
{
	static const char names[] = STATUSES(NAME);

	return find_text(statuses, GR_COUNT_OF(statuses), names, status);
}

const char *gr_status_text(enum gr_status status)
{
	static const char explanations[] = STATUSES(EXPLANATION);

	return find_text(statuses, GR_COUNT_OF(statuses), explanations, status);
}

const char *gr_reason_text(enum gr_reason reason)
{
	static const uint16_t reasons[] = { GR_REASONS(KEY) };
	static const char explanations[] = GR_REASONS(EXPLANATION);

	return find_text(reasons, GR_COUNT_OF(reasons), explanations, reason);
}
