#include "tests/capture/scenario.h"

#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/print.h"

enum {
	INPUT_LIMIT = 1 << 24
};

const char *input_path;
static const char *output_path;
static struct diag diag;

static void check(bool ok)
{
	if (ok)
		return;
	diag_report(&diag);
	exit(EXIT_FAILURE);
}

GLuint upload(const void *data, size_t size)
{
	GLuint buffer = gles_buffer(size);

	check(!data || gles_write(buffer, data, size, &diag));
	return buffer;
}

void *map(GLuint buffer, size_t size)
{
	void *mapping = gles_map(buffer, size, GL_MAP_READ_BIT | GL_MAP_WRITE_BIT, &diag);

	check(mapping);
	return mapping;
}

void fetch(GLuint buffer, void *data, size_t size)
{
	check(gles_read(buffer, data, size, &diag));
}

GLuint use_shader(const char *body, GLuint a, GLuint b)
{
	static struct {
		const char *body;
		GLuint program;
	} compiled[COUNT];
	size_t index = 0;

	while (compiled[index].body && strcmp(compiled[index].body, body) != 0)
		index++;
	if (!compiled[index].body) {
		char *source = xasprintf(
			"#version 310 es\n"
			"layout(local_size_x = 1) in;\n"
			"layout(std430, binding = 0) buffer A { float a[]; };\n"
			"layout(std430, binding = 1) buffer B { float b[]; };\n"
			"layout(std430, binding = 2) buffer AW { uint aw[]; };\n"
			"layout(std430, binding = 3) buffer BW { uint bw[]; };\n"
			"layout(rgba32f, binding = 0) readonly uniform highp image2D image;\n"
			"layout(location = 0) uniform vec4 u;\n"
			"layout(binding = 0) uniform V { vec4 v[16]; };\n"
			"void main() { uint i = gl_GlobalInvocationID.x; %s }\n",
			body);

		check(gles_compile(source, &compiled[index].program, &diag));
		compiled[index].body = body;
		free(source);
	}
	glUseProgram(compiled[index].program);
	for (GLuint binding = 0; binding < 4; binding++)
		glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, binding % 2 ? b : a);
	return compiled[index].program;
}

void dispatch(const char *body, unsigned threads, GLuint a, GLuint b)
{
	use_shader(body, a, b);
	glDispatchCompute(threads, 1, 1);
	glMemoryBarrier(GL_ALL_BARRIER_BITS);
	check(gles_check(&diag));
}

GLuint layer(const char *body, GLuint a)
{
	GLuint b = upload(NULL, SIZE);

	dispatch(body, COUNT, a, b);
	return b;
}

void save(const void *data, size_t size)
{
	check(file_write(output_path, data, size, &diag));
}

void save_buffer(GLuint buffer, size_t size)
{
	void *data = xcalloc(size, 1);

	fetch(buffer, data, size);
	save(data, size);
	free(data);
}

static const struct scenario *find_scenario(const char *name)
{
	const struct scenario *const tables[] = { layout_scenarios,  cpu_scenarios,
						  program_scenarios, declared_scenarios,
						  loop_scenarios,    guard_scenarios };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct scenario *scenario = tables[i]; scenario->name; scenario++)
			if (!strcmp(scenario->name, name))
				return scenario;
	return NULL;
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = argc == 4 ? find_scenario(argv[1]) : NULL;
	byte_array input;

	if (!scenario) {
		diag_print("usage: scenario NAME INPUT OUTPUT");
		return EXIT_FAILURE;
	}
	input_path = argv[2];
	output_path = argv[3];
	check(file_read(input_path, INPUT_LIMIT, &input, &diag) && gles_start(&diag));
	scenario->run((void *)input.items);
	ARRAY_FREE(input);
	return EXIT_SUCCESS;
}
