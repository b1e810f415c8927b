#include <math.h>
#include <string.h>

#include "base/file.h"
#include "cli/tool.h"
#include "tests/model/conformance/results.h"

enum {
	RECORD_WORDS = sizeof(struct record) / sizeof(uint32_t),
	FIRST_APPROXIMATION = offsetof(struct record, approximations) / sizeof(uint32_t),
	FLOAT_DIGITS = 24
};

struct reader {
	const char *path;
	byte_array bytes;
	size_t offset;
	struct result result;
};

#define FIELD(name)                                                                                \
	{                                                                                          \
#name, offsetof(struct record, name) / sizeof(uint32_t)                            \
	}
static const struct {
	const char *name;
	size_t first_word;
} fields[] = { FIELD(quads), FIELD(triple), FIELD(single),         FIELD(pairs),
	       FIELD(words), FIELD(texel),  FIELD(approximations), FIELD(variables) };

static bool reader_open(struct reader *reader, struct diag *diag)
{
	reader->offset = strlen(RESULTS_MAGIC);
	return file_read(reader->path, INT32_MAX, &reader->bytes, diag) &&
	       (!strncmp((char *)reader->bytes.items, RESULTS_MAGIC, reader->offset) ||
		diag_fail(diag, "%s: not a results file of this shaderrun", reader->path));
}

static bool take(struct reader *reader, void *data, size_t size, struct diag *diag)
{
	if (size > reader->bytes.count - reader->offset)
		return diag_fail(diag, "%s: ends early; run the same seeds on both sides",
				 reader->path);
	memcpy(data, reader->bytes.items + reader->offset, size);
	reader->offset += size;
	return true;
}

static bool reader_next(struct reader *reader, struct diag *diag)
{
	struct result *result = &reader->result;

	if (!take(reader, result, offsetof(struct result, outputs), diag))
		return false;
	if (result->invocations > MAX_INVOCATIONS)
		return diag_fail(diag, "%s: damaged before byte %zu", reader->path, reader->offset);
	return take(reader, &result->outputs, outputs_size(result->invocations), diag);
}

static uint32_t word_at(const struct result *result, size_t word)
{
	uint32_t value;

	memcpy(&value, (const char *)&result->outputs + word * sizeof(value), sizeof(value));
	return value;
}

static double as_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* NULL for a word that must match exactly. */
static const struct tolerance *tolerance_of(const struct result *result, size_t word)
{
	size_t index = (word - COUNTER_WORDS) % RECORD_WORDS - FIRST_APPROXIMATION;

	if (word < COUNTER_WORDS || index >= APPROXIMATIONS)
		return NULL;
	const struct tolerance *tolerance = &result->tolerances[index];

	return tolerance->ulps > 0 || tolerance->absolute > 0 ? tolerance : NULL;
}

static bool is_close(double a, double b, const struct tolerance *tolerance)
{
	int exponent;

	frexp(fmax(fabs(a), fabs(b)), &exponent);
	return isfinite(a) && isfinite(b) &&
	       fabs(a - b) <= ldexp(tolerance->ulps, exponent - FLOAT_DIGITS) + tolerance->absolute;
}

static void print_difference(const struct result *a, const struct result *b, size_t word)
{
	const struct tolerance *tolerance = tolerance_of(a, word);

	printf("seed %u: word %zu (", a->seed, word);
	if (word < COUNTER_WORDS) {
		printf("a counter");
	} else {
		size_t within = (word - COUNTER_WORDS) % RECORD_WORDS, field = COUNT_OF(fields) - 1;

		while (fields[field].first_word > within)
			field--;
		printf("records[%zu].%s, word %zu", (word - COUNTER_WORDS) / RECORD_WORDS,
		       fields[field].name, within - fields[field].first_word);
	}
	printf("): 0x%08x and 0x%08x", word_at(a, word), word_at(b, word));
	if (tolerance)
		printf(" (%.9g and %.9g, not within %g ULP + %g)", as_float(word_at(a, word)),
		       as_float(word_at(b, word)), tolerance->ulps, tolerance->absolute);
}

/* Prints the first difference and their number. */
static bool results_agree(const struct result *a, const struct result *b)
{
	size_t differences = 0;

	for (size_t word = 0; word < outputs_size(a->invocations) / sizeof(uint32_t); word++) {
		const struct tolerance *tolerance = tolerance_of(a, word);
		uint32_t first = word_at(a, word), second = word_at(b, word);

		if (first == second ||
		    (tolerance && is_close(as_float(first), as_float(second), tolerance)))
			continue;
		if (!differences++)
			print_difference(a, b, word);
	}
	if (differences)
		printf("; %zu in all\n", differences);
	return !differences;
}

static bool compare(struct reader *a, struct reader *b, struct diag *diag)
{
	size_t shaders = 0, failures = 0;

	do {
		if (!reader_next(a, diag) || !reader_next(b, diag))
			return false;
		if (a->result.seed != b->result.seed ||
		    a->result.invocations != b->result.invocations)
			return diag_fail(diag,
					 "%s and %s hold different shaders (seeds %u and %u); run "
					 "the same seeds on both sides",
					 a->path, b->path, a->result.seed, b->result.seed);
		shaders++;
		failures += !results_agree(&a->result, &b->result);
	} while (a->offset < a->bytes.count || b->offset < b->bytes.count);
	printf("%zu of %zu shaders agree\n", shaders - failures, shaders);
	return !failures || diag_fail(diag, "results differ; `shadergen SEED` prints a shader");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct reader *readers = state->input;

	if (key == ARGP_KEY_END && state->arg_num != 2)
		tool_usage_error(state, "takes two results files");
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	if (state->arg_num < 2)
		readers[state->arg_num].path = argument;
	return 0;
}

static const struct argp argp = { .parser = parse_option,
				  .args_doc = "EXPECTED ACTUAL",
				  .doc = "Compare two results files of shaderrun." };

int main(int argc, char **argv)
{
	static struct reader readers[2];
	struct diag diag;

	tool_start("shadercmp", &argp, argc, argv, readers);
	bool ok = reader_open(&readers[0], &diag) && reader_open(&readers[1], &diag) &&
		  compare(&readers[0], &readers[1], &diag);

	ARRAY_FREE(readers[0].bytes);
	ARRAY_FREE(readers[1].bytes);
	return tool_finish(ok, &diag);
}
