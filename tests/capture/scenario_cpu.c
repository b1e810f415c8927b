/* What the CPU may do between jobs. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "grrec.h"
#include "tests/capture/scenario.h"

/* Mesa leaves a buffer mapped, so the pointer stays good with no further call. */
static void one_byte(float *input)
{
	GLuint source = upload(input, SIZE), output = upload(NULL, SIZE);
	uint8_t *factor = map(output, SIZE);

	gles_unmap();
	factor[0] = 3;
	dispatch("if (i > 0u) b[i] = a[i] * float(bw[0]);", COUNT, source, output);
	glFinish();
	factor[0] = 5;
	dispatch("if (i > 0u) b[i] += float(bw[0]);", COUNT, source, output);
	save_buffer(layer("b[i] = a[max(i, 1u)];", output), SIZE);
}

static void copy_buffer(GLuint from, GLuint to, GLintptr offset, GLsizeiptr size)
{
	glBindBuffer(GL_COPY_READ_BUFFER, from);
	glBindBuffer(GL_COPY_WRITE_BUFFER, to);
	glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, offset, size);
}

/* Half of what is copied is zero in every real run. */
static void copy(float *input)
{
	GLuint source = upload(input, SIZE), joined = upload(NULL, SIZE);

	copy_buffer(layer(FIRST_LAYER, source), joined, 0, SIZE / 2);
	copy_buffer(layer(DEAD_LAYER, source), joined, SIZE / 2, SIZE / 2);
	save_buffer(layer(SECOND_LAYER, joined), SIZE);
}

/* The source is overwritten before any job lists the copy. */
static void late_copy(float *input)
{
	GLuint source = upload(input, SIZE), first = layer(FIRST_LAYER, source),
	       kept = upload(NULL, SIZE);

	copy_buffer(first, kept, 0, SIZE);
	dispatch(SECOND_LAYER, COUNT, source, first);
	dispatch("b[i] += a[i];", COUNT, kept, first);
	save_buffer(first, SIZE);
}

static void shift(float *input)
{
	GLuint first = layer(FIRST_LAYER, upload(input, SIZE));
	float *values = map(first, SIZE);

	memmove(values + 1, values, SIZE - sizeof(float));
	gles_unmap();
	save_buffer(layer(SECOND_LAYER, first), SIZE);
}

/* In real runs the CPU writes zeros over zeros. */
static void clear(float *input)
{
	GLuint source = upload(input, SIZE), sums = layer(DEAD_LAYER, source);

	memset(map(sums, SIZE), 0, SIZE / 2);
	gles_unmap();
	dispatch("b[i] += a[i];", COUNT, source, sums);
	save_buffer(sums, SIZE);
}

static void indirect(float *input)
{
	static const GLuint ones[] = { 1, 1, 1 };
	GLuint source = upload(input, SIZE), groups = upload(ones, sizeof(ones)),
	       output = upload(NULL, SIZE);

	dispatch("bw[0] = 33u + uint(clamp(a[0], -4.0, 4.0) * 7.0 + 28.0) / 2u;", 1, source,
		 groups);
	use_shader(FIRST_LAYER, source, output);
	glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, groups);
	glDispatchComputeIndirect(0);
	save_buffer(output, SIZE);
}

/* No shader of the program's uses the buffer with the sizes. */
static void fixed_indirect(float *input)
{
	static const GLuint sizes[] = { COUNT, 1, 1 };
	GLuint source = upload(input, SIZE), output = upload(NULL, SIZE);

	glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, upload(sizes, sizeof(sizes)));
	use_shader(FIRST_LAYER, source, output);
	glDispatchComputeIndirect(0);
	save_buffer(output, SIZE);
}

static void run_around(float *input, const char *first_layer)
{
	fetch(layer(first_layer, upload(input, SIZE)), input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		input[i] = tanhf(input[i]);
	save_buffer(layer(SECOND_LAYER, upload(input, SIZE)), SIZE);
}

static void cpu_layer(float *input)
{
	run_around(input, FIRST_LAYER);
}

static void hidden_cpu_layer(float *input)
{
	run_around(input, DEAD_LAYER);
}

static void cpu_uniform(float *input)
{
	const char *body = "b[i] = a[i] * u.x;";
	GLuint first = layer(FIRST_LAYER, upload(input, SIZE));

	fetch(first, input, SIZE);
	glProgramUniform4f(use_shader(body, first, first), 0, input[0] + input[1], 0, 0, 0);
	save_buffer(layer(body, first), SIZE);
}

static void split(float *input)
{
	grrec_entry("front");
	fetch(layer(FIRST_LAYER, upload(input, SIZE)), input, SIZE);
	grrec_output("before", input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		input[i] = tanhf(input[i]);
	grrec_entry("back");
	grrec_input("after", input, SIZE);
	save_buffer(layer(SECOND_LAYER, upload(input, SIZE)), SIZE);
}

static void branch(float *input)
{
	save_buffer(layer(input[0] > 0 ? FIRST_LAYER : SECOND_LAYER, upload(input, SIZE)), SIZE);
}

static void hidden_branch(float *input)
{
	GLuint source = upload(input, SIZE), first = layer(DEAD_LAYER, source);

	fetch(first, input, SIZE);
	if (input[0] != 0)
		source = layer(FIRST_LAYER, source);
	save_buffer(layer(SECOND_LAYER, source), SIZE);
}

static void both_branches(float *input)
{
	GLuint source = upload(input, SIZE);

	grrec_entry("left");
	fetch(layer(FIRST_LAYER, source), input, SIZE);
	grrec_output("left", input, SIZE);
	grrec_entry("right");
	fetch(layer(SECOND_LAYER, source), input, SIZE);
	grrec_output("right", input, SIZE);
}

/* The second entry works in place on what the first made. */
static void split_in_place(float *input)
{
	grrec_entry("front");
	GLuint first = layer(FIRST_LAYER, upload(input, SIZE));

	glFinish();
	grrec_entry("back");
	dispatch("b[i] = b[i] * 2.0 + 1.0;", COUNT, first, first);
	save_buffer(first, SIZE);
}

static void only_second(float *input)
{
	save_buffer(layer(SECOND_LAYER, upload(input, SIZE)), SIZE);
}

static void scaled_input(float *input)
{
	for (size_t i = 0; i < COUNT; i++)
		input[i] = input[i] * 3 + 1;
	only_second(input);
}

/* The limit makes no difference to any real run. */
static void clamped_output(float *input)
{
	fetch(layer(FIRST_LAYER, upload(input, SIZE)), input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		input[i] = fminf(input[i], 6);
	save(input, SIZE);
}

static void unrepeatable(float *input)
{
	const float noise[COUNT] = { (float)getpid() };
	GLuint output = upload(noise, SIZE);

	dispatch("b[i] += a[i];", COUNT, upload(input, SIZE), output);
	save_buffer(output, SIZE);
}

const struct scenario cpu_scenarios[] = {
	{ "one-byte", one_byte },
	{ "copy", copy },
	{ "late-copy", late_copy },
	{ "shift", shift },
	{ "clear", clear },
	{ "indirect", indirect },
	{ "fixed-indirect", fixed_indirect },
	{ "cpu-layer", cpu_layer },
	{ "hidden-cpu-layer", hidden_cpu_layer },
	{ "cpu-uniform", cpu_uniform },
	{ "split", split },
	{ "split-in-place", split_in_place },
	{ "branch", branch },
	{ "hidden-branch", hidden_branch },
	{ "both-branches", both_branches },
	{ "only-second", only_second },
	{ "scaled-input", scaled_input },
	{ "clamped-output", clamped_output },
	{ "unrepeatable", unrepeatable },
	{ 0 },
};
