/*
 * grrec-plan runs a plan of compute kernels on OpenGL ES. It is the program that grrec-onnx
 * records. A plan is a list of commands, which compiler/planfile.py writes. A command is a word,
 * then its operands: little-endian words, and texts that start with their length.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/tool.h"
#include "gles/gles.h"
#include "grrec.h"

enum command {
	COMMAND_END,
	COMMAND_BUFFER,   /* size */
	COMMAND_CONSTANT, /* buffer, size, bytes */
	COMMAND_INPUT,    /* buffer, size, name, bytes */
	COMMAND_SHADER,   /* label, source */
	COMMAND_DISPATCH, /* label, shader, 3 counts of groups, count, (buffer, offset, size)... */
	COMMAND_OUTPUT    /* buffer, size, name */
};

struct runner {
	FILE *plan, *results;
	/* The plan numbers both in the order that it makes them. */
	ARRAY(GLuint) buffers, shaders;
	struct diag diag;
};

static bool read_bytes(struct runner *runner, void *bytes, size_t size)
{
	return fread(bytes, 1, size, runner->plan) == size ||
	       diag_fail(&runner->diag, "the plan is truncated");
}

static bool read_word(struct runner *runner, uint32_t *word)
{
	return read_bytes(runner, word, sizeof(*word));
}

/* The caller frees the text, whether or not this succeeds. */
static bool read_text(struct runner *runner, char **text)
{
	uint32_t length;

	if (!read_word(runner, &length))
		return false;
	*text = xcalloc((size_t)length + 1, 1);
	return read_bytes(runner, *text, length);
}

static bool read_object(struct runner *runner, const GLuint *objects, size_t count, GLuint *object)
{
	uint32_t index;

	if (!read_word(runner, &index))
		return false;
	if (index >= count)
		return diag_fail(&runner->diag, "the plan uses a buffer or shader that it lacks");
	*object = objects[index];
	return true;
}

static bool read_buffer(struct runner *runner, GLuint *buffer)
{
	return read_object(runner, runner->buffers.items, runner->buffers.count, buffer);
}

static bool make_buffer(struct runner *runner)
{
	uint32_t size;

	if (!read_word(runner, &size))
		return false;
	ARRAY_PUSH(runner->buffers, gles_buffer(size));
	return gles_check(&runner->diag);
}

static bool save_result(struct runner *runner, const void *bytes, size_t size)
{
	return !runner->results ||
	       (fwrite(bytes, 1, size, runner->results) == size && !fflush(runner->results)) ||
	       diag_fail(&runner->diag, "cannot write the results: %s", strerror(errno));
}

/* Ports are declared while they are mapped, which tells the capture where they live. */
static bool transfer(struct runner *runner, enum command command)
{
	GLbitfield access = command == COMMAND_OUTPUT ? GL_MAP_READ_BIT : GL_MAP_WRITE_BIT;
	GLuint buffer;
	uint32_t size;
	char *name = NULL;
	bool ok = read_buffer(runner, &buffer) && read_word(runner, &size) &&
		  (command == COMMAND_CONSTANT || read_text(runner, &name));
	void *mapped = ok ? gles_map(buffer, size, access, &runner->diag) : NULL;

	if (mapped && command == COMMAND_OUTPUT) {
		grrec_output_at(name, mapped, size);
		ok = save_result(runner, mapped, size);
	} else if (mapped) {
		ok = read_bytes(runner, mapped, size);
		if (ok && command == COMMAND_INPUT)
			grrec_input_at(name, mapped, size);
	}
	if (mapped)
		gles_unmap();
	free(name);
	return mapped && ok;
}

static bool make_shader(struct runner *runner)
{
	char *label = NULL, *source = NULL;
	GLuint shader;
	bool ok = read_text(runner, &label) && read_text(runner, &source) &&
		  (gles_compile(source, &shader, &runner->diag) ||
		   diag_wrap(&runner->diag, "%s", label));

	if (ok)
		ARRAY_PUSH(runner->shaders, shader);
	free(label);
	free(source);
	return ok;
}

static bool bind_buffers(struct runner *runner)
{
	uint32_t count, offset, size;
	GLuint buffer;

	if (!read_word(runner, &count))
		return false;
	for (uint32_t binding = 0; binding < count; binding++) {
		if (!read_buffer(runner, &buffer) || !read_word(runner, &offset) ||
		    !read_word(runner, &size))
			return false;
		glBindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, buffer, offset, size);
	}
	return true;
}

/* The flush makes each kernel a job of its own, which then carries the label. */
static bool dispatch(struct runner *runner)
{
	char *label = NULL;
	GLuint shader;
	uint32_t groups[3];
	bool ok = read_text(runner, &label) &&
		  read_object(runner, runner->shaders.items, runner->shaders.count, &shader) &&
		  read_bytes(runner, groups, sizeof(groups)) && bind_buffers(runner);

	if (ok) {
		grrec_label(label);
		glUseProgram(shader);
		glDispatchCompute(groups[0], groups[1], groups[2]);
		glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
		glFlush();
		ok = gles_check(&runner->diag) || diag_wrap(&runner->diag, "%s", label);
	}
	free(label);
	return ok;
}

static bool obey(struct runner *runner, uint32_t command)
{
	switch (command) {
	case COMMAND_BUFFER:
		return make_buffer(runner);
	case COMMAND_CONSTANT:
	case COMMAND_INPUT:
	case COMMAND_OUTPUT:
		return transfer(runner, command);
	case COMMAND_SHADER:
		return make_shader(runner);
	case COMMAND_DISPATCH:
		return dispatch(runner);
	default:
		return diag_fail(&runner->diag, "the plan has the unknown command %u", command);
	}
}

static bool run(struct runner *runner)
{
	uint32_t command;

	while (read_word(runner, &command)) {
		if (command == COMMAND_END)
			return true;
		if (!obey(runner, command))
			break;
	}
	return false;
}

static bool open_file(FILE **stream, const char *path, const char *mode, struct diag *diag)
{
	*stream = fopen(path, mode);
	return *stream || diag_fail(diag, "%s: cannot open: %s", path, strerror(errno));
}

static error_t parse_argument(int key, char *argument, struct argp_state *state)
{
	char **paths = state->input;

	if (key == ARGP_KEY_NO_ARGS)
		tool_usage_error(state, "name a plan");
	if (key != ARGP_KEY_ARG || state->arg_num > 1)
		return ARGP_ERR_UNKNOWN;
	paths[state->arg_num] = argument;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.parser = parse_argument,
		.args_doc = "PLAN [RESULTS]",
		.doc = "Run a plan from grrec-onnx, and write its outputs end to end to RESULTS."
	};
	static struct runner runner;
	char *paths[2] = { 0 };

	tool_start("grrec-plan", &argp, argc, argv, paths);
	return tool_finish(
		open_file(&runner.plan, paths[0], "rb", &runner.diag) &&
			(!paths[1] || open_file(&runner.results, paths[1], "wb", &runner.diag)) &&
			gles_start(&runner.diag) && run(&runner),
		&runner.diag);
}
