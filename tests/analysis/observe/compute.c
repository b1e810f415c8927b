/*
 * compute IN OUT SEED: runs a generated shader on the words of IN.
 * compute IN OUT SHADER...: runs each shader on 256 threads. Buffers 0 and 1 hold IN and OUT.
 * Buffer 2 is a table of two pages that counts down from 255 again and again, and buffer 3 starts
 * as zeros.
 */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "gles/gles.h"
#include "tests/model/conformance/execute.h"
#include "tests/model/conformance/results.h"

enum {
	THREADS = 256,
	GROUPS = 4,
	TABLE_WORDS = 2040,
	FILE_LIMIT = 1 << 20
};

static bool run_generated(uint64_t seed, const byte_array *in, byte_array *out, struct diag *diag)
{
	static struct outputs outputs;
	struct shader shader = shader_generate(seed);
	bool ok = (in->count == INPUT_WORDS * sizeof(uint32_t) ||
		   diag_fail(diag, "the input needs %d words", INPUT_WORDS)) &&
		  shader_execute(&shader, seed, in->items, &outputs, diag);

	bytes_append(out, &outputs, outputs_size(shader.invocations));
	free(shader.source);
	return ok;
}

static bool bind(GLuint binding, const void *data, size_t size, GLuint *buffer, struct diag *diag)
{
	*buffer = gles_buffer(size);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, *buffer);
	return gles_write(*buffer, data, size, diag);
}

static bool dispatch(const char *path, struct diag *diag)
{
	byte_array source = { 0 };
	GLuint program;
	bool ok = file_read(path, FILE_LIMIT, &source, diag) &&
		  gles_compile((char *)source.items, &program, diag);

	if (ok) {
		glUseProgram(program);
		glDispatchCompute(GROUPS, 1, 1);
		glMemoryBarrier(GL_ALL_BARRIER_BITS);
	}
	ARRAY_FREE(source);
	return ok;
}

static bool run_files(char **paths, const byte_array *in, byte_array *out, struct diag *diag)
{
	uint8_t *zeros = bytes_extend(out, THREADS * sizeof(uint32_t));
	uint32_t table[TABLE_WORDS];
	GLuint result, other;

	for (uint32_t i = 0; i < TABLE_WORDS; i++)
		table[i] = THREADS - 1 - i % THREADS;
	bool ok = bind(0, in->items, in->count, &other, diag) &&
		  bind(2, table, sizeof(table), &other, diag) &&
		  bind(1, zeros, out->count, &result, diag) &&
		  bind(3, zeros, out->count, &other, diag);

	while (ok && *paths)
		ok = dispatch(*paths++, diag);
	return ok && gles_read(result, out->items, out->count, diag) && gles_check(diag);
}

int main(int argc, char **argv)
{
	byte_array in = { 0 }, out = { 0 };
	struct diag diag;

	if (argc < 4)
		return 2;
	bool ok = file_read(argv[1], FILE_LIMIT, &in, &diag) && gles_start(&diag) &&
		  (isdigit(*argv[3]) ? run_generated(strtoull(argv[3], NULL, 0), &in, &out, &diag)
				     : run_files(argv + 3, &in, &out, &diag)) &&
		  file_write(argv[2], out.items, out.count, &diag);

	if (!ok)
		fprintf(stderr, "compute: %s\n", diag_message(&diag).text);
	ARRAY_FREE(in);
	ARRAY_FREE(out);
	return !ok;
}
