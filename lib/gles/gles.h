/* OpenGL ES 3.1 compute without a window, on the driver that the environment picks. */
#ifndef GLES_GLES_H
#define GLES_GLES_H

#include <GLES3/gl31.h>
#include <stddef.h>

#include "base/diag.h"

bool gles_start(struct diag *diag);
const char *gles_renderer(void);
/* Fails if any call since the last check did. */
bool gles_check(struct diag *diag);
bool gles_compile(const char *source, GLuint *program, struct diag *diag);

GLuint gles_buffer(size_t size);
/*
 * Access is GL_MAP_READ_BIT or GL_MAP_WRITE_BIT. A mapping keeps the buffer at its GPU address,
 * whereas glBufferSubData lets the driver move it. Returns NULL on failure.
 */
void *gles_map(GLuint buffer, size_t size, GLbitfield access, struct diag *diag);
void gles_unmap(void);
bool gles_write(GLuint buffer, const void *data, size_t size, struct diag *diag);
bool gles_read(GLuint buffer, void *data, size_t size, struct diag *diag);

#endif
