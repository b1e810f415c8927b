#include "tests/model/conformance/execute.h"

#include "gles/gles.h"
#include "tests/model/conformance/results.h"
#include "tests/model/conformance/writer.h"

/* OpenGL ignores the deletion of names that are still zero. */
struct objects {
	GLuint program, readback, inputs, block, outputs, source, target;
};

static void fill(uint32_t *words, size_t count, uint64_t *random)
{
	for (size_t i = 0; i < count; i++)
		words[i] = interesting_word(random);
}

static bool bind_seeded_buffer(GLenum target, GLuint binding, size_t size, uint64_t *random,
			       GLuint *buffer, struct diag *diag)
{
	*buffer = gles_buffer(size);
	uint32_t *words = gles_map(*buffer, size, GL_MAP_WRITE_BIT, diag);

	if (!words)
		return false;
	fill(words, size / sizeof(*words), random);
	gles_unmap();
	glBindBufferBase(target, binding, *buffer);
	return true;
}

static GLuint seeded_image(const struct image_format *format, uint64_t *random)
{
	/* These keep an exponent off both its ends, in a float or in two halves. */
	static const uint32_t exponent_clear = 0x44004400, exponent_set = 0x10001000;
	uint32_t words[IMAGE_SIDE * IMAGE_SIDE * 4];
	GLuint texture;

	fill(words, COUNT_OF(words), random);
	if (format->type == GL_FLOAT || format->type == GL_HALF_FLOAT)
		for (size_t i = 0; i < COUNT_OF(words); i++)
			words[i] = (words[i] & ~exponent_clear) | exponent_set;
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, format->internal, IMAGE_SIDE, IMAGE_SIDE);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, IMAGE_SIDE, IMAGE_SIDE, format->layout,
			format->type, words);
	return texture;
}

static void bind_image(GLuint unit, GLuint texture, const struct image_format *format)
{
	glBindImageTexture(unit, texture, 0, GL_FALSE, 0,
			   unit == UNIT_SOURCE ? GL_READ_ONLY : GL_WRITE_ONLY, format->internal);
}

static bool prepare(const struct shader *shader, uint64_t random, struct objects *objects,
		    struct diag *diag)
{
	uint32_t constants[UNIFORM_VECTORS * 4];

	if (!gles_compile(shader->source, &objects->program, diag))
		return false;
	glUseProgram(objects->program);
	fill(constants, COUNT_OF(constants), &random);
	glUniform4uiv(glGetUniformLocation(objects->program, "constants"), UNIFORM_VECTORS,
		      constants);
	if (shader->source_format) {
		objects->source = seeded_image(shader->source_format, &random);
		objects->target = seeded_image(shader->target_format, &random);
		bind_image(UNIT_SOURCE, objects->source, shader->source_format);
		bind_image(UNIT_TARGET, objects->target, shader->target_format);
	}
	return bind_seeded_buffer(GL_SHADER_STORAGE_BUFFER, BINDING_INPUTS,
				  INPUT_WORDS * sizeof(uint32_t), &random, &objects->inputs,
				  diag) &&
	       bind_seeded_buffer(GL_UNIFORM_BUFFER, 0, BLOCK_WORDS * sizeof(uint32_t), &random,
				  &objects->block, diag) &&
	       bind_seeded_buffer(GL_SHADER_STORAGE_BUFFER, BINDING_OUTPUTS,
				  outputs_size(shader->invocations), &random, &objects->outputs,
				  diag);
}

/* glReadPixels could draw, and only compute jobs are wanted. */
static bool read_image_back(const struct shader *shader, struct objects *objects, struct diag *diag)
{
	char *source = shader_for_readback(shader->target_format);
	bool ok = gles_compile(source, &objects->readback, diag);

	free(source);
	if (!ok)
		return false;
	glUseProgram(objects->readback);
	bind_image(UNIT_SOURCE, objects->target, shader->target_format);
	glDispatchCompute(shader->invocations, 1, 1);
	glMemoryBarrier(GL_ALL_BARRIER_BITS);
	return true;
}

bool shader_execute(const struct shader *shader, uint64_t seed, const void *inputs,
		    struct outputs *outputs, struct diag *diag)
{
	struct objects objects = { 0 };
	bool ok = prepare(shader, ~seed, &objects, diag) &&
		  (!inputs ||
		   gles_write(objects.inputs, inputs, INPUT_WORDS * sizeof(uint32_t), diag));

	if (ok) {
		glDispatchCompute(shader->groups[0], shader->groups[1], shader->groups[2]);
		glMemoryBarrier(GL_ALL_BARRIER_BITS);
		ok = (!shader->target_format || read_image_back(shader, &objects, diag)) &&
		     gles_read(objects.outputs, outputs, outputs_size(shader->invocations), diag) &&
		     gles_check(diag);
	}
	glDeleteProgram(objects.program);
	glDeleteProgram(objects.readback);
	glDeleteBuffers(3, (GLuint[]){ objects.inputs, objects.block, objects.outputs });
	glDeleteTextures(2, (GLuint[]){ objects.source, objects.target });
	return ok;
}
