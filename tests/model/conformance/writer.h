/* Expands the templates of grammar.h into indented GLSL. */
#ifndef TESTS_MODEL_CONFORMANCE_WRITER_H
#define TESTS_MODEL_CONFORMANCE_WRITER_H

#include <stdbool.h>

#include "base/alloc.h"
#include "tests/model/conformance/grammar.h"

/* Variable n is called vn. */
struct variable {
	const struct type *type;
	unsigned width;
};

struct writer {
	uint64_t random;
	byte_array text;
	unsigned indent;
	struct variable variables[MAX_VARIABLES];
	unsigned variable_count;
};

/* Where a template is being expanded. */
struct place {
	unsigned conditions; /* those that do not follow from the other members */
	unsigned width;
	unsigned depth;         /* operators that an expression may still nest */
	unsigned blocks, loops; /* that enclose the place */
};

/* From 0 to limit - 1. */
unsigned writer_pick(struct writer *writer, size_t limit);
/* A random word; one in four is a value at which arithmetic tends to go wrong. */
uint32_t interesting_word(uint64_t *random);

/* Appends text as it is. */
void write_text(struct writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void write_template(struct writer *writer, struct place place, const char *text);
void write_type(struct writer *writer, const struct type *type, unsigned width);
void write_statements(struct writer *writer, struct place place, unsigned count);

#endif
