#include "diagnose/report.h"

#include <inttypes.h>

#include "base/json.h"
#include "config.h"

#define NS_PER_MILLISECOND 1e6

enum {
	FACTS = 8,
	HZ_PER_MHZ = 1000000
};

static const char *const outcome_names[] = {
	[TRIAL_EXACT] = "exact", [TRIAL_CLOSE] = "close", [TRIAL_FAILED] = "failed"
};

struct facts {
	struct {
		const char *key, *value;
	} all[FACTS];
};

static struct facts list_facts(const struct survey *survey, const struct trials *trials)
{
	return (struct facts){ { { "version", PACKAGE_VERSION },
				 { "board", survey->board },
				 { "kernel", survey->kernel },
				 { "compatible", survey->compatible },
				 { "driver", survey->driver },
				 { "governor", survey->governor },
				 { "device", trials->device },
				 { "gpu", trials->gpu } } };
}

void report_as_text(const struct survey *survey, const struct trials *trials, FILE *stream)
{
	struct facts facts = list_facts(survey, trials);

	for (size_t i = 0; i < FACTS; i++)
		if (facts.all[i].value)
			fprintf(stream, "%-12s%s\n", facts.all[i].key, facts.all[i].value);
	if (survey->top_hz)
		fprintf(stream, "%-12sup to %" PRIu64 " MHz\n", "clock",
			survey->allowed_hz / HZ_PER_MHZ);
	if (trials->all.count)
		fprintf(stream, "\n%-16s%-8s%10s%10s\n", "instructions", "result", "load, ms",
			"run, ms");
	ARRAY_FOR_EACH(trial, trials->all) {
		fprintf(stream, "%-16s%s", trial->family, outcome_names[trial->outcome]);
		if (trial->outcome != TRIAL_FAILED)
			fprintf(stream, "%13.3f%10.3f", (double)trial->load_ns / NS_PER_MILLISECOND,
				(double)trial->run_ns / NS_PER_MILLISECOND);
		if (trial->outcome == TRIAL_CLOSE)
			fprintf(stream, "  %s", trial->difference);
		fputc('\n', stream);
	}
	fputc('\n', stream);
	ARRAY_FOR_EACH(problem, survey->problems) {
		char *text = text_printable(problem->text);

		fprintf(stream, "problem: %s [%s]\n", text, problem->cause);
		free(text);
	}
	if (!survey->problems.count)
		fputs("Every check passed.\n", stream);
}

static void write_trial(const struct trial *trial, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "family", trial->family);
	json_string(json, "result", outcome_names[trial->outcome]);
	if (trial->difference)
		json_string(json, "difference", trial->difference);
	if (trial->outcome != TRIAL_FAILED) {
		json_number(json, "load_ns", trial->load_ns);
		json_number(json, "run_ns", trial->run_ns);
	}
	json_end_object(json);
}

void report_as_json(const struct survey *survey, const struct trials *trials, FILE *stream)
{
	struct facts facts = list_facts(survey, trials);
	struct json json = { .stream = stream };

	json_begin_object(&json, NULL);
	for (size_t i = 0; i < FACTS; i++)
		if (facts.all[i].value)
			json_string(&json, facts.all[i].key, facts.all[i].value);
	if (survey->top_hz)
		json_number(&json, "clock_hz", survey->allowed_hz);
	json_begin_array(&json, "checks");
	ARRAY_FOR_EACH(trial, trials->all)
		write_trial(trial, &json);
	json_end_array(&json);
	json_begin_array(&json, "problems");
	ARRAY_FOR_EACH(problem, survey->problems) {
		json_begin_object(&json, NULL);
		json_string(&json, "cause", problem->cause);
		json_string(&json, "message", problem->text);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}
