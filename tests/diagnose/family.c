/* family SHADER INPUT OUTPUT: runs one of the shaders that grcheck's containers are made from. */
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "gles/gles.h"

enum {
	WIDTH = 16,
	HEIGHT = 8,
	GROUP_THREADS = 32,
	DATA_SIZE = WIDTH * HEIGHT * 4 * sizeof(uint32_t),
	LARGEST_SOURCE = 1 << 16
};

static GLuint make_texture(GLenum format)
{
	GLuint texture;

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, format, WIDTH, HEIGHT);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	return texture;
}

static bool bind_constants(struct diag *diag)
{
	uint8_t pattern[WIDTH * HEIGHT * 4];
	GLuint buffer = gles_buffer(sizeof(pattern));

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = (uint8_t)(i * i / 3);
	glBindImageTexture(0, make_texture(GL_R32F), 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32F);
	make_texture(GL_RGBA8);
	glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pattern);
	glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
	return gles_write(buffer, pattern, sizeof(pattern), diag);
}

static bool run(const char *source, uint8_t *data, struct diag *diag)
{
	GLuint program, input = gles_buffer(DATA_SIZE), output = gles_buffer(DATA_SIZE);

	if (!gles_compile(source, &program, diag) || !bind_constants(diag) ||
	    !gles_write(input, data, DATA_SIZE, diag))
		return false;
	glUseProgram(program);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, input);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, output);
	glDispatchCompute(WIDTH * HEIGHT / GROUP_THREADS, 1, 1);
	glMemoryBarrier(GL_ALL_BARRIER_BITS);
	return gles_read(output, data, DATA_SIZE, diag);
}

int main(int argc, char **argv)
{
	struct diag diag = { .text = "usage: family SHADER INPUT OUTPUT" };
	byte_array source = { 0 }, data = { 0 };
	bool ok = argc == 4 && file_read(argv[1], LARGEST_SOURCE, &source, &diag) &&
		  file_read(argv[2], DATA_SIZE, &data, &diag) && data.count == DATA_SIZE &&
		  gles_start(&diag) && run((const char *)source.items, data.items, &diag) &&
		  file_write(argv[3], data.items, data.count, &diag);

	ARRAY_FREE(source);
	ARRAY_FREE(data);
	return tool_finish(ok, &diag);
}
