/*
 * An OpenGL ES program that a script directs, so that hundreds of programs need one compilation:
 *
 *	perform SCRIPT INPUT OUTPUT
 *
 * Each line is a step, with its words. The steps after `loop` are taken for each frame of INPUT.
 */
#ifndef TESTS_CAPTURE_HABITS_PERFORM_H
#define TESTS_CAPTURE_HABITS_PERFORM_H

#include "base/alloc.h"
#include "gles/gles.h"

enum element {
	FLOAT32,
	FLOAT16,
	UINT8,
	INT16,
	INT32
};

/* What a script names: values in the CPU's memory, or a GPU buffer. */
struct tensor {
	const char *name;
	enum element element;
	size_t count, size;
	uint8_t *bytes;
	GLuint buffer;
};

struct step {
	const char *name;
	/* False if the rest of the block that it opens is to be left out. */
	bool (*take)(char **words);
};

/* Each ends with a zeroed one. */
extern const struct step cpu_steps[], gpu_steps[];
extern unsigned frame;
extern struct diag diag;

/* Ends the program with the message in `diag`. */
void require(bool ok);
double number(const char *word);
/* A number, or one of the words `frame`, `clock`, `seconds`, `random` and `urandom`. */
double value_of(const char *word);

struct tensor *tensor_add(const char *name, const char *element, size_t count);
struct tensor *tensor_find(const char *name);
double tensor_get(const struct tensor *tensor, size_t index);
void tensor_set(struct tensor *tensor, size_t index, double value);

#endif
