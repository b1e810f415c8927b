/* Ways of putting a tensor in GPU memory, and of taking one out. */
#include <math.h>
#include <string.h>

#include "tests/capture/scenario.h"

enum {
	SIDE = 40,
	CHANNELS = 3,
	PACKED_CHANNELS = 6,
	PACKED_PIXELS = 25,
	IMAGE_SIDE = 32,
	HALF_DIGITS = 11,
	HALF_BIAS = 15,
	HALF_SIGN = 1 << 15
};

static void plain(float *input)
{
	save_buffer(layer(SECOND_LAYER, layer(FIRST_LAYER, upload(input, SIZE))), SIZE);
}

/* 40x40x3 in 42x42x3, whose border is 7 and is read. The result has rows of 48. */
static void padded(float *input)
{
	static float stored[SIDE + 2][SIDE + 2][CHANNELS], rows[SIDE][SIDE + 8], result[SIDE][SIDE];

	for (size_t i = 0; i < sizeof(stored) / sizeof(float); i++)
		((float *)stored)[i] = 7;
	for (size_t y = 0; y < SIDE; y++)
		memcpy(stored[y + 1][1], input + y * SIDE * CHANNELS,
		       sizeof(float[SIDE][CHANNELS]));
	GLuint output = upload(NULL, sizeof(rows));

	dispatch("uint at = (i / 40u * 42u + i % 40u) * 3u; b[i / 40u * 48u + i % 40u] = "
		 "a[at] + a[at + 129u] * a[at + 130u] + a[at + 131u] + a[at + 260u];",
		 SIDE * SIDE, upload(stored, sizeof(stored)), output);
	fetch(output, rows, sizeof(rows));
	for (size_t y = 0; y < SIDE; y++)
		memcpy(result[y], rows[y], sizeof(result[y]));
	save(result, sizeof(result));
}

/* These two do not use libgr's conversions, which they test. */
static uint16_t to_half(float value, float (*round_off)(float))
{
	int exponent = (int)fmaxf(logbf(value), 1 - HALF_BIAS);
	int digits = (int)round_off(ldexpf(fabsf(value), HALF_DIGITS - 1 - exponent));

	return (uint16_t)((signbit(value) ? HALF_SIGN : 0) +
			  ((exponent + HALF_BIAS - 1) << (HALF_DIGITS - 1)) + digits);
}

static float from_half(uint16_t half)
{
	int unit = 1 << (HALF_DIGITS - 1), field = half % HALF_SIGN / unit;
	float value = ldexpf((float)(half % unit + (field ? unit : 0)),
			     (field ? field : 1) - HALF_BIAS - HALF_DIGITS + 1);

	return half & HALF_SIGN ? -value : value;
}

static void run_in_halves(float *input, float (*round_off)(float))
{
	uint16_t halves[COUNT];
	GLuint output = upload(NULL, sizeof(halves));

	for (size_t i = 0; i < COUNT; i++)
		halves[i] = to_half(input[i], round_off);
	dispatch("bw[i] = packHalf2x16(unpackHalf2x16(aw[i]).yx * 3.0 + 1.0);", COUNT / 2,
		 upload(halves, sizeof(halves)), output);
	fetch(output, halves, sizeof(halves));
	for (size_t i = 0; i < COUNT; i++)
		input[i] = from_half(halves[i]);
	save(input, SIZE);
}

static void half(float *input)
{
	run_in_halves(input, rintf);
}

static void truncated_half(float *input)
{
	run_in_halves(input, truncf);
}

/* Six planes, stored four at a time, so the last group is not full. */
static void packed(float *input)
{
	static float stored[2][PACKED_PIXELS][4];
	GLuint output = upload(NULL, sizeof(stored));

	for (size_t channel = 0; channel < PACKED_CHANNELS; channel++)
		for (size_t pixel = 0; pixel < PACKED_PIXELS; pixel++)
			stored[channel / 4][pixel][channel % 4] =
				input[channel * PACKED_PIXELS + pixel];
	dispatch("b[i] = a[i] * 2.0 + a[i ^ 3u];", sizeof(stored) / sizeof(float),
		 upload(stored, sizeof(stored)), output);
	fetch(output, stored, sizeof(stored));
	for (size_t channel = 0; channel < PACKED_CHANNELS; channel++)
		for (size_t pixel = 0; pixel < PACKED_PIXELS; pixel++)
			input[channel * PACKED_PIXELS + pixel] =
				stored[channel / 4][pixel][channel % 4];
	save(input, sizeof(float[PACKED_CHANNELS][PACKED_PIXELS]));
}

/* Mesa tiles an image, in an order that has too many loops for a port. */
static void image(float *input)
{
	GLuint texture, output = upload(NULL, sizeof(float[IMAGE_SIDE][IMAGE_SIDE]));

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA32F, IMAGE_SIDE, IMAGE_SIDE);
	glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, IMAGE_SIDE, IMAGE_SIDE, GL_RGBA, GL_FLOAT, input);
	glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA32F);
	dispatch("b[i] = dot(imageLoad(image, ivec2(i % 32u, i / 32u)), vec4(1, 2, 3, 4));",
		 IMAGE_SIDE * IMAGE_SIDE, output, output);
	save_buffer(output, sizeof(float[IMAGE_SIDE][IMAGE_SIDE]));
}

static void uniforms(float *input)
{
	const char *body = "b[i] = b[i] * u.x + u[i % 4u] * float(i);";
	GLuint output = upload(NULL, SIZE);

	for (int pass = 0; pass < 2; pass++) {
		glProgramUniform4fv(use_shader(body, output, output), 0, 1, input);
		dispatch(body, COUNT, output, output);
	}
	save_buffer(output, SIZE);
}

/* Mesa copies parts of a uniform block to each job's descriptors, even if a job wrote them. */
static void uniform_block(float *input)
{
	GLuint spare = upload(NULL, SIZE);

	glBindBufferBase(GL_UNIFORM_BUFFER, 0, upload(input, SIZE));
	glBindBufferBase(GL_UNIFORM_BUFFER, 0,
			 layer("b[i] = v[i / 4u].x + v[2].y * v[7].w;", spare));
	save_buffer(layer("b[i] = v[i / 4u].z * v[1].x + v[9].y;", spare), SIZE);
}

static void reversed(float *input)
{
	float other[COUNT];

	for (size_t i = 0; i < COUNT; i++)
		other[i] = input[COUNT - 1 - i];
	fetch(layer(FIRST_LAYER, upload(other, SIZE)), other, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		input[i] = other[COUNT - 1 - i];
	save(input, SIZE);
}

static void in_place(float *input)
{
	GLuint buffer = upload(input, SIZE);

	dispatch("a[i] = a[i] * 2.0 + 1.0;", COUNT, buffer, buffer);
	/* This changes nothing for magic values, but the output must still be taken after it. */
	dispatch("a[i] = min(a[i], 4.0);", COUNT, buffer, buffer);
	save_buffer(buffer, SIZE);
}

static void bytes(float *input)
{
	save_buffer(layer("bw[i] = aw[i] * 3u + (aw[63u - i] >> 8);", upload(input, SIZE)), SIZE);
}

/* One word, which is 0 for every magic value. */
static void count_large(float *input)
{
	save_buffer(layer("if (a[i] > 2.0) atomicAdd(bw[0], 1u);", upload(input, SIZE)),
		    sizeof(uint32_t));
}

static void one_value(float *input)
{
	save_buffer(layer("b[i] = float(aw[0]) * 0.5 + float(i);", upload(input, sizeof(uint32_t))),
		    SIZE);
}

static void twice(float *input)
{
	GLuint first = upload(input, SIZE), second = upload(input, SIZE);

	dispatch("b[i] = b[i] * a[63u - i];", COUNT, first, second);
	save_buffer(second, SIZE);
}

/* Magic values reach only the middle of the table. */
static void lookup(float *input)
{
	static float table[16384];

	for (size_t i = 0; i < COUNT_OF(table); i++)
		table[i] = 100 + (float)i;
	GLuint values = upload(input, SIZE), output = upload(NULL, SIZE);

	dispatch("b[i] = a[i] * 2000.0 + 8192.0;", COUNT, values, output);
	dispatch("b[i] = a[uint(b[i])] + fract(b[i]);", COUNT, upload(table, sizeof(table)),
		 output);
	save_buffer(output, SIZE);
}

const struct scenario layout_scenarios[] = {
	{ "lookup", lookup },
	{ "plain", plain },
	{ "padded", padded },
	{ "half", half },
	{ "truncated-half", truncated_half },
	{ "packed", packed },
	{ "image", image },
	{ "uniforms", uniforms },
	{ "uniform-block", uniform_block },
	{ "reversed", reversed },
	{ "in-place", in_place },
	{ "bytes", bytes },
	{ "count-large", count_large },
	{ "one-value", one_value },
	{ "twice", twice },
	{ 0 },
};
