/*
 * The shapes that shaders are made of, as templates of GLSL text:
 *
 *   $u   an expression of type u, as wide as the one being made     $3u  one of width 3
 *   #u   the name of that type at this width (uint, uvec2 ...)      @5   a number of 5 random bits
 *   @(a b c)  one of these words                                    @x   a 32-bit constant
 *   $S   statements      $L   statements in a loop, counted by @n   $=   an assignment
 *
 * A type is a set of values, and each rule keeps to its type's set. That is why results are exact
 * whether or not a compiler fuses, reorders or narrows the arithmetic:
 *
 *   u, i  any highp uint or int; they wrap         b  bool
 *   f  float, a multiple of 1/8 up to 64           w  float, a multiple of 1/64 up to 2^15
 *   h  mediump float, a multiple of 1/2 up to 8    g  mediump float, a multiple of 1/4 up to 256
 *   s  mediump int, -128 to 127                    m  mediump uint, up to 255
 *   r  float with any significand, 2^-7 to 2 in size; only moved, compared or scaled by 2^n
 *
 * An operation takes its operands' precision, so hi() and lo() stand wherever precision changes.
 * The sign of a zero never reaches an output.
 */
#ifndef TESTS_MODEL_CONFORMANCE_GRAMMAR_H
#define TESTS_MODEL_CONFORMANCE_GRAMMAR_H

#include <stddef.h>

#include "tests/model/conformance/interface.h"

/* What must hold where a rule is used. */
enum condition {
	WIDTH_1 = 1 << 0,
	WIDTH_2 = 1 << 1,
	WIDTH_3 = 1 << 2,
	WIDTH_4 = 1 << 3,
	VECTOR = 1 << 4,
	MAY_NEST = 1 << 5,
	IN_LOOP = 1 << 6,
	IN_HELPER = 1 << 7,
	CONVERGED = 1 << 8,  /* every invocation gets here, so a barrier is legal */
	MAY_RETURN = 1 << 9, /* in main, after the last barrier */
	/* Each shader has only some features, which keeps it small and makes shaders differ. */
	WITH_ARRAYS = 1 << 10,
	WITH_ATOMICS = 1 << 11,
	WITH_SHARED = 1 << 12,
	WITH_IMAGES = 1 << 13,
	WITH_HELPER = 1 << 14
};

struct rule {
	unsigned conditions;
	const char *text; /* NULL ends a list */
};

struct type {
	char letter;
	const char *precision, *scalar, *vector;
	const char *from_bits; /* the simplest expression that needs no variable of the type */
	const char *to_bits;   /* a printf format; NULL if there are no variables of the type */
	const struct rule *rules;
};

struct approximation {
	const char *text;
	struct tolerance tolerance;
};

extern const struct type types[];
extern const size_t type_count;
/* Where values of type u come from, other than variables. */
extern const struct rule sources[];
extern const struct rule statements[];
extern const struct approximation approximations[];
extern const size_t approximation_count;

#endif
