/*
 * Looks up textures of many shapes on the OpenGL ES driver that the environment picks, and prints a
 * checksum for each case. Every result is exact, so two drivers should print the same lines.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "base/random.h"
#include "cli/print.h"
#include "gles/gles.h"

enum {
	INVOCATIONS = 4096
};

struct format {
	GLenum internal, layout, type;
	const char *prefix;
};

struct test {
	const char *name;
	struct format format;
	GLenum target;
	GLsizei size[3], levels;
	/* `at` is a random texel of `level`; `near` is a quarter of one, up to a size away. */
	const char *lookup;
	GLint filter, wrap;
	const char *change; /* of level 1, as `image`, beforehand */
};

#define UNSIGNED(name, layout, type)                                                               \
	{                                                                                          \
		GL_##name, GL_##layout##_INTEGER, GL_UNSIGNED_##type, "u"                          \
	}
#define SIGNED(name, layout, type)                                                                 \
	{                                                                                          \
		GL_##name, GL_##layout##_INTEGER, GL_##type, "i"                                   \
	}
#define REAL(name, layout, type)                                                                   \
	{                                                                                          \
		GL_##name, GL_##layout, GL_##type, ""                                              \
	}
#define WORDS UNSIGNED(R32UI, RED, INT)
#define HALVES REAL(RGBA16F, RGBA, HALF_FLOAT)
#define FLAT(width, height, levels) GL_TEXTURE_2D, { width, height, 1 }, levels
#define FETCH .lookup = "texelFetch(source, at.xy, level)"
#define FETCH_DEEP .lookup = "texelFetch(source, at, level)"
#define SCALED(by) .lookup = "round(max(texelFetch(source, at.xy, level), -1.0) * " by ")"
#define FILTERED(call) .lookup = "ivec4(" call " * 128.0)"

static const struct test tests[] = {
	{ "every tiling", WORDS, FLAT(300, 256, 9), FETCH },
	{ "padded columns", WORDS, FLAT(70, 537, 10), FETCH },
	{ "columns padded to a bank", WORDS, FLAT(139, 470, 4), FETCH },
	{ "one row", WORDS, FLAT(100, 3, 7), FETCH },
	{ "bytes", UNSIGNED(R8UI, RED, BYTE), FLAT(261, 77, 9), FETCH },
	{ "pairs of bytes", SIGNED(RG8I, RG, BYTE), FLAT(90, 260, 9), FETCH },
	{ "eight bytes", SIGNED(RGBA16I, RGBA, SHORT), FLAT(66, 130, 8), FETCH },
	{ "sixteen bytes", UNSIGNED(RGBA32UI, RGBA, INT), FLAT(45, 255, 8), FETCH },
	{ "packed integers", UNSIGNED(RGB10_A2UI, RGBA, INT_2_10_10_10_REV), FLAT(9, 9, 4), FETCH },
	{ "layers", WORDS, GL_TEXTURE_2D_ARRAY, { 37, 21, 5 }, 6, FETCH_DEEP },
	{ "volume", WORDS, GL_TEXTURE_3D, { 35, 18, 11 }, 6, FETCH_DEEP },
	{ "unorm", REAL(RGBA8, RGBA, UNSIGNED_BYTE), FLAT(20, 20, 1), SCALED("255.0") },
	{ "snorm", REAL(RG8_SNORM, RG, BYTE), FLAT(20, 20, 1), SCALED("127.0") },
	{ "small floats", REAL(R11F_G11F_B10F, RGB, FLOAT), FLAT(20, 20, 1), SCALED("1.0") },
	{ "floats", REAL(RG32F, RG, FLOAT), FLAT(20, 20, 1), SCALED("1.0") },
	{ "nearest", WORDS, FLAT(32, 16, 4), "textureLod(source, near.xy, float(level))",
	  .wrap = GL_MIRRORED_REPEAT },
	{ "offsets", WORDS, FLAT(32, 16, 1), "textureLodOffset(source, near.xy, 0.0, ivec2(-8, 7))",
	  .wrap = GL_REPEAT },
	{ "gather", UNSIGNED(RG32UI, RG, INT), FLAT(32, 16, 1), "textureGather(source, near.xy, 1)",
	  .wrap = GL_REPEAT },
	{ "linear", HALVES, FLAT(32, 16, 1), FILTERED("texture(source, near.xy)"), GL_LINEAR },
	{ "between levels", HALVES, FLAT(32, 16, 2), FILTERED("textureLod(source, near.xy, 0.5)"),
	  GL_NEAREST_MIPMAP_LINEAR, GL_REPEAT },
	{ "linear in layers",
	  HALVES,
	  GL_TEXTURE_2D_ARRAY,
	  { 8, 8, 4 },
	  1,
	  FILTERED("texture(source, vec3(near.xy, near.z * 4.0))"),
	  GL_LINEAR,
	  GL_MIRRORED_REPEAT },
	{ "linear in a volume",
	  HALVES,
	  GL_TEXTURE_3D,
	  { 8, 8, 4 },
	  1,
	  FILTERED("texture(source, near)"),
	  GL_LINEAR,
	  GL_REPEAT },
	{ "stores", WORDS, FLAT(200, 530, 3), FETCH,
	  .change = "imageStore(image, ivec2(id % 100u, id / 100u * 6u), uvec4(id))" },
	{ "atomics", WORDS, FLAT(40, 24, 2), FETCH,
	  .change = "imageAtomicAdd(image, ivec2(id % 20u, id % 11u), id);"
		    "imageAtomicAdd(image, ivec2(id % 7u, 11), 1u)" },
};

static const char prologue[] = "#version 310 es\n"
			       "#extension GL_OES_shader_image_atomic : enable\n"
			       "layout(local_size_x = 64) in;\n"
			       "#define id gl_GlobalInvocationID.x\n";

static const char looking[] =
	"%suniform highp %ssampler%s source;\n"
	"layout(std430, binding = 0) buffer Results { uvec4 results[]; };\n"
	"void main() {\n"
	"uvec3 seed = (id + 1u) * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u) >> 12;\n"
	"int level = int(id) %% %d;\n"
	"uvec3 size = uvec3(max(ivec3(%d, %d, %d) >> ivec3(level, level, %s), 1));\n"
	"ivec3 at = ivec3(seed %% size);\n"
	"vec3 near = (vec3(seed %% (6u * size)) + 0.5) / vec3(2u * size) - 1.0;\n"
	"results[id] = uvec4(ivec4(%s));\n}\n";

static void fill_level(const struct test *test, GLint level, uint64_t *random)
{
	const struct format *format = &test->format;
	GLsizei width = MAX(test->size[0] >> level, 1), height = MAX(test->size[1] >> level, 1);
	GLsizei depth = MAX(test->size[2] >> (test->target == GL_TEXTURE_3D ? level : 0), 1);
	size_t count = 4 * (size_t)width * (size_t)height * (size_t)depth;
	union word {
		uint32_t bits;
		float real;
	} *words = xcalloc(count, sizeof(*words));

	for (size_t i = 0; i < count; i++) {
		words[i].bits = (uint32_t)random_next(random);
		if (format->type == GL_FLOAT)
			words[i].real = (float)(words[i].bits % 16);
		else if (format->type == GL_HALF_FLOAT) /* both are whole, from 8 to 15 */
			words[i].bits = (words[i].bits & 0x03800380) | 0x48004800;
	}
	if (test->target == GL_TEXTURE_2D)
		glTexSubImage2D(test->target, level, 0, 0, width, height, format->layout,
				format->type, words);
	else
		glTexSubImage3D(test->target, level, 0, 0, 0, width, height, depth, format->layout,
				format->type, words);
	free(words);
}

static GLuint make_texture(const struct test *test)
{
	static const GLenum axes[] = { GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R };
	const GLsizei *size = test->size;
	uint64_t random = 1;
	GLuint texture;

	glGenTextures(1, &texture);
	glBindTexture(test->target, texture);
	if (test->target == GL_TEXTURE_2D)
		glTexStorage2D(test->target, test->levels, test->format.internal, size[0], size[1]);
	else
		glTexStorage3D(test->target, test->levels, test->format.internal, size[0], size[1],
			       size[2]);
	glTexParameteri(test->target, GL_TEXTURE_MIN_FILTER,
			test->filter ? test->filter : GL_NEAREST_MIPMAP_NEAREST);
	glTexParameteri(test->target, GL_TEXTURE_MAG_FILTER,
			test->filter == GL_LINEAR ? GL_LINEAR : GL_NEAREST);
	for (size_t i = 0; i < COUNT_OF(axes); i++)
		glTexParameteri(test->target, axes[i], test->wrap ? test->wrap : GL_CLAMP_TO_EDGE);
	for (GLint level = 0; level < test->levels; level++)
		fill_level(test, level, &random);
	return texture;
}

/* Takes over the source. */
static bool dispatch(char *source, struct diag *diag)
{
	GLuint program;
	bool ok = gles_compile(source, &program, diag);

	free(source);
	if (!ok)
		return false;
	glUseProgram(program);
	glDispatchCompute(INVOCATIONS / 64, 1, 1);
	glMemoryBarrier(GL_ALL_BARRIER_BITS);
	glDeleteProgram(program);
	return gles_check(diag);
}

static bool change(const struct test *test, GLuint texture, struct diag *diag)
{
	glBindImageTexture(0, texture, 1, GL_FALSE, 0, GL_READ_WRITE, test->format.internal);
	return dispatch(xasprintf("%slayout(r32ui) uniform highp uimage2D image;\n"
				  "void main() { %s; }\n",
				  prologue, test->change),
			diag);
}

static bool run(const struct test *test, GLuint buffer, struct diag *diag)
{
	static uint32_t results[4 * INVOCATIONS];
	bool volume = test->target == GL_TEXTURE_3D;
	const char *shape = volume ? "3D" : test->target == GL_TEXTURE_2D ? "2D" : "2DArray";
	GLuint texture = make_texture(test);
	uint64_t sum = 0;
	bool ok = (!test->change || change(test, texture, diag)) &&
		  dispatch(xasprintf(looking, prologue, test->format.prefix, shape, test->levels,
				     test->size[0], test->size[1], test->size[2],
				     volume ? "level" : "0", test->lookup),
			   diag) &&
		  gles_read(buffer, results, sizeof(results), diag);

	glDeleteTextures(1, &texture);
	if (!ok)
		return diag_wrap(diag, "%s: ", test->name);
	for (size_t i = 0; i < COUNT_OF(results); i++) {
		sum ^= results[i];
		sum = random_next(&sum);
	}
	printf("%016" PRIx64 " %s\n", sum, test->name);
	return true;
}

int main(void)
{
	struct diag diag;
	bool ok = gles_start(&diag);
	GLuint buffer = ok ? gles_buffer(4 * sizeof(uint32_t) * INVOCATIONS) : 0;

	if (ok)
		glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	for (size_t i = 0; ok && i < COUNT_OF(tests); i++)
		ok = run(&tests[i], buffer, &diag);
	if (!ok)
		diag_report(&diag);
	return !ok;
}
