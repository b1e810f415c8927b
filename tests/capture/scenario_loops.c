/* Annotated loops over frames. The input and the output have COUNT floats for each frame. */
#include "grrec.h"
#include "tests/capture/scenario.h"

enum {
	FRAMES = 5
};

struct loop {
	GLuint input, output, kept, other;
	int frame;
	float *result, previous[COUNT];
};

static void put(GLuint buffer, const float *values)
{
	glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
	glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, SIZE, values);
}

static void run_frames(float *frames, float start, void (*step)(struct loop *loop))
{
	float first[COUNT];

	for (size_t i = 0; i < COUNT; i++)
		first[i] = start;
	struct loop loop = { upload(NULL, SIZE), upload(NULL, SIZE), .kept = upload(first, SIZE),
			     .other = upload(NULL, SIZE) };

	for (; loop.frame < FRAMES; loop.frame++) {
		loop.result = frames + (size_t)loop.frame * COUNT;
		grrec_input("x", loop.result, SIZE);
		put(loop.input, loop.result);
		step(&loop);
		grrec_output("y", loop.result, SIZE);
	}
	save(frames, FRAMES * SIZE);
}

static void report(struct loop *loop, GLuint buffer)
{
	dispatch("b[i] = a[i] * 2.0;", COUNT, buffer, loop->output);
	fetch(loop->output, loop->result, SIZE);
}

static void filter(struct loop *loop)
{
	dispatch("b[i] = b[i] * 0.5 + a[i];", COUNT, loop->input, loop->kept);
	report(loop, loop->kept);
}

static void count_on_gpu(struct loop *loop)
{
	dispatch("b[i] += 1.0;", COUNT, loop->kept, loop->kept);
	dispatch("b[i] += a[i];", COUNT, loop->kept, loop->input);
	report(loop, loop->input);
}

static void swap(struct loop *loop)
{
	GLuint old = loop->kept;

	dispatch("b[i] = a[(i + 1u) % 64u] * 0.5;", COUNT, old, loop->other);
	dispatch("b[i] += a[i];", COUNT, loop->input, loop->other);
	report(loop, loop->other);
	loop->kept = loop->other;
	loop->other = old;
}

static void renew(struct loop *loop)
{
	GLuint next = layer("b[i] = a[(i + 1u) % 64u] * 0.5;", loop->kept);

	dispatch("b[i] += a[i];", COUNT, loop->input, next);
	report(loop, next);
	glDeleteBuffers(1, &loop->kept);
	loop->kept = next;
}

static void restart_on_overflow(struct loop *loop)
{
	filter(loop);
	if (loop->result[0] > 1e6F)
		put(loop->kept, loop->previous);
}

/* No run of a capture has a value that is large enough. */
static void mute_spikes(struct loop *loop)
{
	dispatch("if (a[i] > 3.0) b[i] = 0.0;", COUNT, loop->input, loop->kept);
	dispatch("b[i] *= a[i];", COUNT, loop->kept, loop->input);
	report(loop, loop->input);
}

static void reset_gains(struct loop *loop)
{
	for (size_t i = 0; i < COUNT; i++)
		loop->previous[i] = 1;
	put(loop->kept, loop->previous);
}

static void mute_for_a_frame(struct loop *loop)
{
	reset_gains(loop);
	mute_spikes(loop);
}

static void mute_for_three_frames(struct loop *loop)
{
	if (loop->frame % 3 == 0)
		reset_gains(loop);
	mute_spikes(loop);
}

/* Nothing comes of the counter until long after the program has ended. */
static void count_on_cpu(struct loop *loop)
{
	const char *body = "b[i] = u.x < 100.0 ? a[i] : 0.0;";

	glProgramUniform4f(use_shader(body, loop->input, loop->kept), 0, (float)loop->frame, 0, 0,
			   0);
	dispatch(body, COUNT, loop->input, loop->kept);
	report(loop, loop->kept);
}

static void smooth_on_cpu(struct loop *loop)
{
	report(loop, loop->input);
	for (size_t i = 0; i < COUNT; i++)
		loop->previous[i] = loop->result[i] += loop->previous[i] / 2;
}

static void prepare_late(struct loop *loop)
{
	dispatch(FIRST_LAYER, COUNT, loop->input, loop->other);
	if (!loop->frame)
		dispatch("b[i] = b[i] * float(i);", COUNT, loop->kept, loop->kept);
	dispatch("b[i] *= a[i];", COUNT, loop->kept, loop->other);
	report(loop, loop->other);
}

static void calibrate(struct loop *loop)
{
	if (!loop->frame)
		dispatch("b[i] = a[i] * 0.25;", COUNT, loop->input, loop->kept);
	dispatch("b[i] -= a[i];", COUNT, loop->kept, loop->input);
	report(loop, loop->input);
}

/* The input is given once, and only the outputs are marked. */
static void step_on_one_input(float *input)
{
	struct loop loop = { upload(input, SIZE), upload(NULL, SIZE), .kept = upload(NULL, SIZE),
			     .result = input };

	for (; loop.frame < FRAMES; loop.frame++) {
		filter(&loop);
		grrec_output("y", input, SIZE);
	}
	save(input, SIZE);
}

/* The sample is used once before it is marked. */
static void use_early(float *input, const char *body)
{
	GLuint early = layer(FIRST_LAYER, upload(input, SIZE));

	glFinish();
	grrec_input("x", input, SIZE);
	GLuint values = upload(input, SIZE);

	dispatch(body, COUNT, early, values);
	save_buffer(values, SIZE);
}

static void warm_up_unmarked(float *input)
{
	use_early(input, "b[i] *= 2.0;");
}

static void subtract_first(float *input)
{
	use_early(input, "b[i] -= a[i];");
}

#define LOOP(step, start)                                                                          \
	static void step##_loop(float *frames)                                                     \
	{                                                                                          \
		run_frames(frames, start, step);                                                   \
	}

LOOP(filter, 0)
LOOP(count_on_gpu, 7)
LOOP(swap, 1)
LOOP(renew, 1)
LOOP(restart_on_overflow, 0)
LOOP(mute_spikes, 1)
LOOP(mute_for_a_frame, 1)
LOOP(mute_for_three_frames, 1)
LOOP(count_on_cpu, 0)
LOOP(smooth_on_cpu, 0)
LOOP(prepare_late, 3)
LOOP(calibrate, 0)

const struct scenario loop_scenarios[] = {
	{ "filter", filter_loop },
	{ "count-on-gpu", count_on_gpu_loop },
	{ "swap", swap_loop },
	{ "renew", renew_loop },
	{ "restart-on-overflow", restart_on_overflow_loop },
	{ "mute-for-ever", mute_spikes_loop },
	{ "mute-for-a-frame", mute_for_a_frame_loop },
	{ "mute-for-three-frames", mute_for_three_frames_loop },
	{ "count-on-cpu", count_on_cpu_loop },
	{ "smooth-on-cpu", smooth_on_cpu_loop },
	{ "prepare-late", prepare_late_loop },
	{ "calibrate", calibrate_loop },
	{ "step-on-one-input", step_on_one_input },
	{ "warm-up-unmarked", warm_up_unmarked },
	{ "subtract-first", subtract_first },
	{ 0 },
};
