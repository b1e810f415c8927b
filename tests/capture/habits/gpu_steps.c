/* What programs ask of the GPU. */
#include <string.h>

#include "grrec.h"
#include "tests/capture/habits/perform.h"

enum {
	BINDINGS = 4,
	THREADS = 64,
	GROUP_SIZE = 16,
	STRAY_SIZE = 1024
};

/* What the program's memory held before. check.py looks for it in the container. */
static const char secret[] = "correct horse battery staple;";

static const char shader_head[] = "#version 310 es\n"
				  "precision highp float; precision highp int;\n"
				  "layout(local_size_x = 16) in;\n"
				  "layout(std430, binding = 0) buffer A { %s a[]; };\n"
				  "layout(std430, binding = 1) buffer B { %s b[]; };\n"
				  "layout(std430, binding = 2) buffer C { float c[]; };\n"
				  "layout(std430, binding = 3) buffer D { float d[]; };\n"
				  "layout(location = 0) uniform float u;\n"
				  "void main() { uint i = gl_GlobalInvocationID.x; %s }\n";

static ARRAY(struct shader {
	char *source;
	GLuint program;
}) shaders;
static float uniform;

/* buffer NAME TYPE COUNT, which starts as zeros */
static bool make(char **words)
{
	struct tensor *tensor = tensor_add(words[0], words[1], (size_t)number(words[2]));

	tensor->buffer = gles_buffer(tensor->size);
	require(gles_write(tensor->buffer, tensor->bytes, tensor->size, &diag));
	return true;
}

static void *map(const struct tensor *buffer, size_t size, GLbitfield access)
{
	void *mapping = gles_map(buffer->buffer, size, access, &diag);

	require(mapping);
	return mapping;
}

/* put BUFFER TENSOR map|declare|sub-data|orphan */
static bool put(char **words)
{
	const struct tensor *buffer = tensor_find(words[0]), *from = tensor_find(words[1]);

	glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer->buffer);
	if (!strcmp(words[2], "sub-data")) {
		glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, (GLsizeiptr)from->size, from->bytes);
	} else if (!strcmp(words[2], "orphan")) {
		glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)from->size, from->bytes,
			     GL_STREAM_DRAW);
	} else {
		void *mapping =
			memcpy(map(buffer, from->size, GL_MAP_WRITE_BIT), from->bytes, from->size);

		if (!strcmp(words[2], "declare"))
			grrec_input_at(from->name, mapping, from->size);
		gles_unmap();
	}
	return true;
}

/* put-loosely BUFFER TENSOR STRIDE heap|stack: the rest of each record, and the end, is never set
 */
static bool put_loosely(char **words)
{
	const struct tensor *buffer = tensor_find(words[0]), *from = tensor_find(words[1]);
	size_t stride = (size_t)number(words[2]), size = from->size / from->count;
	uint8_t on_stack[STRAY_SIZE], *on_heap = xcalloc(STRAY_SIZE, 1);
	uint8_t *bytes = strcmp(words[3], "heap") ? on_stack : on_heap;

	require((buffer->size <= STRAY_SIZE && from->count * stride <= buffer->size) ||
		diag_fail(&diag, "'%s' is too large", buffer->name));
	for (size_t i = 0; i < STRAY_SIZE; i++)
		bytes[i] = (uint8_t)secret[i % strlen(secret)];
	for (size_t i = 0; i < from->count; i++)
		memcpy(bytes + i * stride, from->bytes + i * size, size);
	require(gles_write(buffer->buffer, bytes, buffer->size, &diag));
	free(on_heap);
	return true;
}

/* get TENSOR BUFFER map|declare */
static bool get(char **words)
{
	struct tensor *to = tensor_find(words[0]);
	const void *mapping = map(tensor_find(words[1]), to->size, GL_MAP_READ_BIT);

	if (!strcmp(words[2], "declare"))
		grrec_output_at(to->name, mapping, to->size);
	memcpy(to->bytes, mapping, to->size);
	gles_unmap();
	return true;
}

/* swap BUFFER BUFFER */
static bool swap(char **words)
{
	struct tensor *one = tensor_find(words[0]), *other = tensor_find(words[1]);
	GLuint buffer = one->buffer;

	one->buffer = other->buffer;
	other->buffer = buffer;
	return true;
}

/* uniform VALUE, for later jobs */
static bool set_uniform(char **words)
{
	uniform = (float)value_of(words[0]);
	return true;
}

static const char *word_type(const char *buffer)
{
	return tensor_find(buffer)->element == FLOAT32 ? "float" : "uint";
}

static GLuint compile(char *source)
{
	struct shader shader = { source, 0 };

	ARRAY_FOR_EACH(known, shaders) {
		if (!strcmp(known->source, source)) {
			free(source);
			return known->program;
		}
	}
	require(gles_compile(source, &shader.program, &diag));
	ARRAY_PUSH(shaders, shader);
	return shader.program;
}

/* run A B [C [D]] :BODY. The first two are arrays of words unless they hold float32. */
static bool run(char **words)
{
	GLuint binding = 0;

	for (; binding < BINDINGS && words[binding + 1]; binding++)
		glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding,
				 tensor_find(words[binding])->buffer);
	GLuint program = compile(
		xasprintf(shader_head, word_type(words[0]), word_type(words[1]), words[binding]));

	glUseProgram(program);
	if (glGetUniformLocation(program, "u") >= 0)
		glUniform1f(0, uniform);
	glDispatchCompute(THREADS / GROUP_SIZE, 1, 1);
	glMemoryBarrier(GL_ALL_BARRIER_BITS);
	return true;
}

const struct step gpu_steps[] = { { "buffer", make },
				  { "put", put },
				  { "put-loosely", put_loosely },
				  { "get", get },
				  { "swap", swap },
				  { "uniform", set_uniform },
				  { "run", run },
				  { 0 } };
