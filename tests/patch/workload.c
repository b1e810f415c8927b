/*
 * Programs to record and retarget.
 *
 *	workload add A B SUM                 adds two files of floats
 *	workload lockstep A B SUM            adds eight of them, through workgroup memory
 *	workload generated SEED HEAD OUTPUT  runs a generated shader
 *
 * HEAD and OUTPUT together are what shaderrun would write, and only OUTPUT is the GPU's.
 */
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "cli/tool.h"
#include "gles/gles.h"
#include "tests/model/conformance/execute.h"
#include "tests/model/conformance/results.h"

enum {
	GROUP_FLOATS = 4 * 256,
	INPUT_LIMIT = 1 << 27
};

static const char add_source[] = "#version 310 es\n"
				 "layout(local_size_x = 256) in;\n"
				 "layout(binding = 0) readonly buffer A { vec4 a[]; };\n"
				 "layout(binding = 1) readonly buffer B { vec4 b[]; };\n"
				 "layout(binding = 2) writeonly buffer C { vec4 c[]; };\n"
				 "void main() {\n"
				 "	uint i = gl_GlobalInvocationID.x;\n"
				 "	c[i] = a[i] + b[i];\n"
				 "}\n";

/* With no barrier, it is right only where its eight threads are one warp. */
static const char lockstep_source[] = "#version 310 es\n"
				      "layout(local_size_x = 8) in;\n"
				      "layout(binding = 0) readonly buffer A { vec4 a[]; };\n"
				      "layout(binding = 1) readonly buffer B { vec4 b[]; };\n"
				      "layout(binding = 2) writeonly buffer C { vec4 c[]; };\n"
				      "shared vec4 sums[8];\n"
				      "void main() {\n"
				      "	uint i = gl_LocalInvocationID.x;\n"
				      "	sums[i] = a[i] + b[i];\n"
				      "	c[i] = sums[7u - i];\n"
				      "}\n";

/* Each thread has an array that no registers could hold, and its group has shared memory. */
static const char scratch_source[] =
	"#version 310 es\n"
	"layout(local_size_x = 256) in;\n"
	"layout(binding = 0) readonly buffer A { vec4 a[]; };\n"
	"layout(binding = 1) readonly buffer B { vec4 b[]; };\n"
	"layout(binding = 2) writeonly buffer C { vec4 c[]; };\n"
	"shared vec4 sums[256];\n"
	"void main() {\n"
	"	uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationID.x;\n"
	"	vec4 steps[40];\n"
	"	for (uint k = 0u; k < 40u; k++)\n"
	"		steps[(k + i) % 40u] = a[i] * float(k);\n"
	"	sums[own] = steps[own % 40u] + b[i];\n"
	"	barrier();\n"
	"	c[i] = sums[255u - own];\n"
	"}\n";

static bool add(const char *source, char **paths, struct diag *diag)
{
	byte_array data = { 0 };
	GLuint program = 0, buffer = 0;
	bool ok = gles_compile(source, &program, diag);

	for (GLuint i = 0; ok && i < 3; i++) {
		if (i < 2) {
			ARRAY_FREE(data);
			ok = file_read(paths[i], INPUT_LIMIT, &data, diag);
		}
		buffer = gles_buffer(data.count);
		glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffer);
		ok = ok && (i == 2 || gles_write(buffer, data.items, data.count, diag));
	}
	if (ok) {
		glUseProgram(program);
		glDispatchCompute((GLuint)(data.count / sizeof(float) / GROUP_FLOATS), 1, 1);
		glMemoryBarrier(GL_ALL_BARRIER_BITS);
	}
	ok = ok && gles_read(buffer, data.items, data.count, diag) &&
	     file_write(paths[2], data.items, data.count, diag);
	ARRAY_FREE(data);
	return ok;
}

static bool generated(uint32_t seed, char **paths, struct diag *diag)
{
	struct shader shader = shader_generate(seed);
	struct result result = { .seed = seed, .invocations = shader.invocations };
	byte_array head = { 0 };

	memcpy(result.tolerances, shader.tolerances, sizeof(result.tolerances));
	bytes_append(&head, RESULTS_MAGIC, strlen(RESULTS_MAGIC));
	bytes_append(&head, &result, offsetof(struct result, outputs));
	bool ok = shader_execute(&shader, seed, NULL, &result.outputs, diag) &&
		  file_write(paths[0], head.items, head.count, diag) &&
		  file_write(paths[1], &result.outputs, outputs_size(result.invocations), diag);

	free(shader.source);
	ARRAY_FREE(head);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name, *source;
	} sums[] = { { "add", add_source },
		     { "lockstep", lockstep_source },
		     { "scratch", scratch_source } };
	struct diag diag;
	uint64_t seed;

	for (size_t i = 0; argc == 5 && i < COUNT_OF(sums); i++)
		if (!strcmp(argv[1], sums[i].name))
			return tool_finish(
				gles_start(&diag) && add(sums[i].source, argv + 2, &diag), &diag);
	if (argc == 5 && !strcmp(argv[1], "generated") && number_parse(argv[2], &seed))
		return tool_finish(gles_start(&diag) && generated((uint32_t)seed, argv + 3, &diag),
				   &diag);
	diag_print("usage: workload add|lockstep|scratch A B SUM | generated SEED HEAD OUTPUT");
	return EXIT_USAGE;
}
