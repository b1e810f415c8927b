/* Work that no ordinary sample brings out, and bytes that a program did not mean to pass on. */
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "grrec.h"
#include "tests/capture/scenario.h"

#define SECRET "not for the container"

enum {
	GATHER_COUNT = 2048 /* fills two pages */
};

typedef float guard(float value);

static void run_guarded(float *values, guard *before, guard *between, guard *after)
{
	guard *const guards[] = { before, between, after };

	for (size_t stage = 0; stage < COUNT_OF(guards); stage++) {
		for (size_t i = 0; guards[stage] && i < COUNT; i++)
			values[i] = guards[stage](values[i]);
		if (stage + 1 < COUNT_OF(guards))
			fetch(layer("b[i] = a[i] * 2.0 + 1.0;", upload(values, SIZE)), values,
			      SIZE);
	}
	save(values, SIZE);
}

static float clamp(float value)
{
	return value > 2.5F ? 2.5F : value < -100 ? -100 : value;
}

static float scrub(float value)
{
	return isfinite(value) ? value : 0;
}

static float mask(float value)
{
	return value == -9999 ? 0 : value;
}

static float dead_band(float value)
{
	return fabsf(value) < 1e-20F ? 0 : value;
}

#define GUARDED(name, ...)                                                                         \
	static void name(float *input)                                                             \
	{                                                                                          \
		run_guarded(input, __VA_ARGS__);                                                   \
	}

GUARDED(unguarded, NULL, NULL, NULL)
GUARDED(clamp_input, clamp, NULL, NULL)
GUARDED(mask_input, mask, NULL, NULL)
GUARDED(dead_band_input, dead_band, NULL, NULL)
GUARDED(scrub_between, NULL, scrub, NULL)
GUARDED(scrub_output, NULL, NULL, scrub)

static void clamp_one_element(float *input)
{
	input[COUNT - 1] = clamp(input[COUNT - 1]);
	unguarded(input);
}

static void hold_last(float *input)
{
	for (size_t i = 1; i < COUNT; i++)
		input[i] = isnan(input[i]) ? input[i - 1] : input[i];
	unguarded(input);
}

static void drop_outliers(float *input)
{
	float reference[COUNT] = { 0 };

	grrec_input("reference", reference, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		input[i] = fabsf(input[i] - reference[i]) > 10 ? reference[i] : input[i];
	GLuint values = upload(input, SIZE);

	dispatch("b[i] += a[i];", COUNT, upload(reference, SIZE), values);
	save_buffer(values, SIZE);
}

static void skip_silence(float *input)
{
	static const uint8_t silence[SIZE];

	if (memcmp((const uint8_t *)input, silence, SIZE) != 0)
		unguarded(input);
	else
		save(input, SIZE);
}

/* The results of a self-test can't be made up. */
static void self_test(float *input)
{
	float output[COUNT];

	fetch(layer("b[i] = clamp(a[i], -8.0, 8.0);", upload(input, SIZE)), output, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		if (output[i] != fminf(fmaxf(input[i], -8), 8))
			abort();
	save(output, SIZE);
}

static void gather(float *input)
{
	static float table[GATHER_COUNT];

	for (size_t i = 0; i < GATHER_COUNT; i++)
		table[i] = (float)i;
	GLuint indices = upload(input, SIZE);

	dispatch("b[i] = a[bw[i]];", COUNT, upload(table, sizeof(table)), indices);
	save_buffer(indices, SIZE);
}

static void add_number(float *input, float number)
{
	const char *body = "b[i] = a[i] + u.x;";
	GLuint source = upload(input, SIZE);

	glProgramUniform4f(use_shader(body, source, source), 0, number, 0, 0, 0);
	save_buffer(layer(body, source), SIZE);
}

static void add_the_day(float *input)
{
	add_number(input, (float)(time(NULL) / 86400 % 1000));
}

static bool has_run_before(void)
{
	struct diag diag;
	bool has = !access("ran", F_OK);

	if (!file_write("ran", "", 1, &diag))
		abort();
	return has;
}

static void tune(float *input)
{
	if (!has_run_before())
		layer(SECOND_LAYER, upload(input, SIZE));
	unguarded(input);
}

static void count_runs(float *input)
{
	add_number(input, has_run_before());
}

/* Only the first float of each half is set. One half is from the heap and one from the stack. */
static void stray_bytes(float *input)
{
	char *heap = xreallocarray(NULL, SIZE, 1), stack[SIZE] = { 0 };
	const float scale = 3;

	memcpy(stack + SIZE / 8, SECRET, sizeof(SECRET));
	memcpy(heap + SIZE / 2, stack, SIZE / 2);
	memcpy(heap, &scale, sizeof(scale));
	memcpy(heap + SIZE / 2, &scale, sizeof(scale));
	GLuint values = upload(input, SIZE);

	dispatch("b[i] = b[i] * a[0] + a[32];", COUNT, upload(heap, SIZE), values);
	save_buffer(values, SIZE);
	free(heap);
}

const struct scenario guard_scenarios[] = {
	{ "unguarded", unguarded },
	{ "clamp-input", clamp_input },
	{ "clamp-one-element", clamp_one_element },
	{ "hold-last", hold_last },
	{ "drop-outliers", drop_outliers },
	{ "mask-input", mask_input },
	{ "dead-band-input", dead_band_input },
	{ "scrub-between", scrub_between },
	{ "scrub-output", scrub_output },
	{ "skip-silence", skip_silence },
	{ "self-test", self_test },
	{ "gather", gather },
	{ "add-the-day", add_the_day },
	{ "tune", tune },
	{ "count-runs", count_runs },
	{ "stray-bytes", stray_bytes },
	{ 0 },
};
