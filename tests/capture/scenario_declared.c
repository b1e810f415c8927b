/* Programs that declare where their tensors live. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/round.h"
#include "grrec.h"
#include "tests/capture/scenario.h"

enum {
	OFFSET = 3, /* of a small tensor in its buffer */
	WEIGHTS = 300,
	LARGE_JOBS = 200
};

static size_t file_size(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		abort();
	return (size_t)status.st_size;
}

static GLuint declare_input(const char *name, const void *data, size_t size)
{
	GLuint buffer = upload(data, size);

	grrec_input_at(name, map(buffer, size), size);
	gles_unmap();
	return buffer;
}

static void declare_output(const char *name, GLuint buffer, size_t size)
{
	grrec_output_at(name, map(buffer, size), size);
	gles_unmap();
}

static void finish(GLuint result)
{
	declare_output("y", result, SIZE);
	save_buffer(result, SIZE);
}

static void plain(float *input)
{
	GLuint source = declare_input("x", input, SIZE);

	finish(layer(SECOND_LAYER, layer(FIRST_LAYER, source)));
}

/* None of these can be told from other bytes by its values. */
static void unsearchable(float *input)
{
	static const uint8_t constant[] = { 7, 8, 9 };
	GLuint source = declare_input("x", input, SIZE),
	       unread = declare_input("unread", input, SIZE);
	GLuint flag = upload(NULL, SIZE), truth = upload(NULL, SIZE);

	grrec_input_at("flag", (uint8_t *)map(flag, SIZE) + OFFSET, 1);
	gles_unmap();
	declare_input("unread_flag", "", 1);
	GLuint zeros = layer("b[i] = 0.0;", flag);

	dispatch("bw[0] = (aw[0] >> 24) ^ 1u;", 1, flag, truth);
	GLuint twins[] = { layer(FIRST_LAYER, source), layer(FIRST_LAYER, source) };

	declare_output("nan", layer("bw[i] = 0x7fc00000u + i;", source), sizeof(float));
	declare_output("not_flag", truth, 1);
	declare_output("zeros", zeros, SIZE);
	declare_output("twin", twins[0], SIZE);
	declare_output("same_twin", twins[0], SIZE);
	declare_output("constant", upload(constant, sizeof(constant)), sizeof(constant));
	declare_output("same_x", source, SIZE);
	declare_output("same_unread", unread, SIZE);
	finish(twins[1]);
}

/* Of as many bytes as the input has. */
static void invert(float *input)
{
	size_t size = file_size(input_path);
	GLuint source = upload(NULL, SIZE), result = upload(NULL, SIZE);

	grrec_input_at("x", memcpy(map(source, size), input, size), size);
	gles_unmap();
	dispatch("bw[i] = ~aw[i];", (unsigned)divide_up(size, sizeof(uint32_t)), source, result);
	declare_output("y", result, size);
}

/* It can't take a probe's results. */
static void checks_result(float *input)
{
	GLuint squares = layer("b[i] = a[i] * a[i];", declare_input("x", input, SIZE));

	fetch(squares, input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		if (input[i] < 0)
			abort();
	finish(squares);
}

static void weights(float *input)
{
	GLuint table = upload(NULL, WEIGHTS * sizeof(float));
	float *values = map(table, WEIGHTS * sizeof(float));

	for (int i = 0; i < WEIGHTS; i++) {
		char *name = xasprintf("w%d", i);

		values[i] = (float)i;
		grrec_input_at(name, &values[i], sizeof(float));
		free(name);
	}
	gles_unmap();
	GLuint source = declare_input("x", input, SIZE);

	dispatch("b[i] = a[i + 236u] + b[i] * a[i];", COUNT, table, source);
	finish(source);
}

static void state(float *input)
{
	GLuint source = declare_input("x", input, SIZE);
	GLuint sums = declare_input("s", (float[COUNT]){ 0 }, SIZE),
	       next = layer("b[i] = a[i];", sums);

	dispatch("b[i] += a[i];", COUNT, source, next);
	declare_output("s", next, SIZE);
	finish(next);
}

/* As with staging buffers, the CPU copies the tensors to and from those that the jobs use. */
static void staged(float *input)
{
	fetch(declare_input("x", input, SIZE), input, SIZE);
	fetch(layer(SECOND_LAYER, layer(FIRST_LAYER, upload(input, SIZE))), input, SIZE);
	finish(upload(input, SIZE));
}

static void loop(float *input)
{
	for (int round = 0; round < 3; round++)
		plain(input);
}

static GLuint upload_constants(void)
{
	FILE *stream = fopen("constants.bin", "rb");
	size_t size = file_size("constants.bin");
	GLuint buffer = upload(NULL, size);

	if (!stream || fread(map(buffer, size), size, 1, stream) != 1 || fclose(stream))
		abort();
	gles_unmap();
	return buffer;
}

/* Every job lists a large buffer. Late on, `disturb` may change it. */
static void run_on_constants(float *input, void (*disturb)(GLuint constants, GLuint sums))
{
	GLuint constants = upload_constants(), sums = declare_input("x", input, SIZE);

	for (int job = 0; job < LARGE_JOBS; job++) {
		if (disturb && job == LARGE_JOBS - 2)
			disturb(constants, sums);
		dispatch("b[i] = b[i] * 0.5 + a[i * 1024u];", COUNT, constants, sums);
		glFlush();
	}
	finish(sums);
}

static void large(float *input)
{
	run_on_constants(input, NULL);
}

static void write_on_cpu(GLuint constants, GLuint sums)
{
	(void)sums;
	*(float *)map(constants, SIZE) = 5;
	gles_unmap();
}

static void write_on_gpu(GLuint constants, GLuint sums)
{
	dispatch("a[0] += b[0];", 1, constants, sums);
}

/* Only made-up results are so large. */
static void write_rarely(GLuint constants, GLuint sums)
{
	float values[COUNT];

	fetch(sums, values, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		if (values[i] > 100)
			write_on_cpu(constants, sums);
}

static void large_rare_write(float *input)
{
	run_on_constants(input, write_rarely);
}

static void large_cpu_write(float *input)
{
	run_on_constants(input, write_on_cpu);
}

static void large_gpu_write(float *input)
{
	run_on_constants(input, write_on_gpu);
}

static void change_on_cpu(GLuint buffer)
{
	float *values = map(buffer, SIZE);

	values[1] = tanhf(values[1]) + 1;
	gles_unmap();
}

static void cpu_before(float *input)
{
	GLuint source = declare_input("x", input, SIZE);

	change_on_cpu(source);
	finish(layer(FIRST_LAYER, source));
}

static void cpu_between(float *input)
{
	GLuint hidden = layer(DEAD_LAYER, declare_input("x", input, SIZE));

	change_on_cpu(hidden);
	grrec_label("second");
	finish(layer(SECOND_LAYER, hidden));
}

static void cpu_after(float *input)
{
	GLuint result = layer(DEAD_LAYER, declare_input("x", input, SIZE));

	change_on_cpu(result);
	finish(result);
}

/* Only an input from the lower half of the range takes the other way. */
static void branch(float *input)
{
	GLuint source = declare_input("x", input, SIZE);
	float largest = -1;

	fetch(source, input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		largest = fmaxf(largest, input[i]);
	finish(layer(largest > 0 ? FIRST_LAYER : SECOND_LAYER, source));
}

static void host_pointer(float *input)
{
	grrec_input_at("x", input, SIZE);
	finish(layer(FIRST_LAYER, upload(input, SIZE)));
}

static void too_long(float *input)
{
	GLuint result = layer(FIRST_LAYER, declare_input("x", input, SIZE));

	grrec_output_at("y", map(result, SIZE), 1 << 24);
}

static void overlap(float *input)
{
	GLuint source = declare_input("x", input, SIZE);

	grrec_input_at("part", map(source, SIZE), sizeof(float));
	gles_unmap();
	finish(layer(FIRST_LAYER, source));
}

const struct scenario declared_scenarios[] = {
	{ "declared", plain },
	{ "declared-unsearchable", unsearchable },
	{ "declared-invert", invert },
	{ "declared-checks-result", checks_result },
	{ "declared-weights", weights },
	{ "declared-state", state },
	{ "declared-staged", staged },
	{ "declared-loop", loop },
	{ "declared-large", large },
	{ "declared-large-cpu-write", large_cpu_write },
	{ "declared-large-gpu-write", large_gpu_write },
	{ "declared-large-rare-write", large_rare_write },
	{ "declared-cpu-before", cpu_before },
	{ "declared-cpu-between", cpu_between },
	{ "declared-cpu-after", cpu_after },
	{ "declared-branch", branch },
	{ "declared-host-pointer", host_pointer },
	{ "declared-too-long", too_long },
	{ "declared-overlap", overlap },
	{ 0 },
};
