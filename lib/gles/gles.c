#include "gles/gles.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <string.h>

enum {
	LOG_SIZE = 1 << 14
};

bool gles_start(struct diag *diag)
{
	static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
					  1, EGL_NONE };
	EGLDisplay display =
		eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);

	if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_ES_API))
		return diag_fail(diag,
				 "no surfaceless EGL display (error 0x%x); install Mesa's drivers",
				 (unsigned)eglGetError());
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);

	if (context == EGL_NO_CONTEXT ||
	    !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
		return diag_fail(diag, "the driver offers no OpenGL ES 3.1 (EGL error 0x%x)",
				 (unsigned)eglGetError());
	return true;
}

const char *gles_renderer(void)
{
	return (const char *)glGetString(GL_RENDERER);
}

bool gles_check(struct diag *diag)
{
	GLenum error = glGetError();

	return error == GL_NO_ERROR ||
	       diag_fail(diag, "%s reports OpenGL error 0x%x", gles_renderer(), error);
}

/* Warnings may come before it in the log. */
static const char *first_error(char *log)
{
	char *rest;

	for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		if (strcasestr(line, "error"))
			return line;
	return log;
}

bool gles_compile(const char *source, GLuint *program, struct diag *diag)
{
	char log[LOG_SIZE] = "";
	GLint linked = GL_FALSE;

	*program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
	glGetProgramiv(*program, GL_LINK_STATUS, &linked);
	if (linked)
		return true;
	glGetProgramInfoLog(*program, sizeof(log), NULL, log);
	return diag_fail(diag, "%s cannot compile a shader: %s", gles_renderer(), first_error(log));
}

GLuint gles_buffer(size_t size)
{
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
	glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
	return buffer;
}

void *gles_map(GLuint buffer, size_t size, GLbitfield access, struct diag *diag)
{
	glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
	void *mapping = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, (GLsizeiptr)size, access);

	if (!mapping)
		diag_set(diag, "%s cannot map %zu bytes (OpenGL error 0x%x)", gles_renderer(), size,
			 glGetError());
	return mapping;
}

void gles_unmap(void)
{
	glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
}

bool gles_write(GLuint buffer, const void *data, size_t size, struct diag *diag)
{
	void *mapping = gles_map(buffer, size, GL_MAP_WRITE_BIT, diag);

	if (!mapping)
		return false;
	memcpy(mapping, data, size);
	gles_unmap();
	return true;
}

bool gles_read(GLuint buffer, void *data, size_t size, struct diag *diag)
{
	const void *mapping = gles_map(buffer, size, GL_MAP_READ_BIT, diag);

	if (!mapping)
		return false;
	memcpy(data, mapping, size);
	gles_unmap();
	return true;
}
