/*
 * Small OpenGL ES programs that each do one thing that real ones do:
 *
 *	scenario NAME INPUT OUTPUT
 */
#ifndef TESTS_CAPTURE_SCENARIO_H
#define TESTS_CAPTURE_SCENARIO_H

#include "base/alloc.h"
#include "gles/gles.h"

enum {
	COUNT = 64, /* of the floats in most inputs */
	SIZE = COUNT * sizeof(float)
};

struct scenario {
	const char *name;
	void (*run)(float *input);
};

/* Each ends with a zeroed one. */
extern const struct scenario layout_scenarios[], cpu_scenarios[], program_scenarios[],
	declared_scenarios[], loop_scenarios[], guard_scenarios[];

extern const char *input_path;

/* `data` may be NULL. */
GLuint upload(const void *data, size_t size);
void *map(GLuint buffer, size_t size);
void fetch(GLuint buffer, void *data, size_t size);

/*
 * A shader sees its thread's number as `i`, the two buffers as floats `a` and `b` and as words
 * `aw` and `bw`, a uniform `vec4 u`, a uniform block with `vec4 v[16]`, and an `image`.
 */
GLuint use_shader(const char *body, GLuint a, GLuint b);
void dispatch(const char *body, unsigned threads, GLuint a, GLuint b);
/* Into a new buffer of COUNT floats. */
GLuint layer(const char *body, GLuint a);

#define FIRST_LAYER "b[i] = a[i] * 3.0 + a[(i + 1u) % 64u];"
#define SECOND_LAYER "b[i] = a[i] * a[63u - i] + a[i];"
/* Zero for every input between -2 and 2, as magic values are. */
#define DEAD_LAYER "b[i] = max(a[i] - 2.0, 0.0);"

void save(const void *data, size_t size);
void save_buffer(GLuint buffer, size_t size);

#endif
