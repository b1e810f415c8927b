/*
 * Names a program's tensors for grrec-capture(1), where they don't come from files of their own.
 * Outside a capture these calls do nothing. There is no library to link, except -ldl before
 * glibc 2.34.
 *
 *	grrec_input("image", pixels, sizeof(pixels));
 *	run_network(pixels, scores);
 *	grrec_output("scores", scores, sizeof(scores));
 *
 * Tensors are dense arrays of float32, unless a manifest says otherwise.
 */
#ifndef GRREC_H
#define GRREC_H

#include <dlfcn.h>
#include <stddef.h>

enum grrec_mark {
	GRREC_INPUT = 1,
	GRREC_OUTPUT = 2,
	GRREC_ENTRY = 3,
	GRREC_INPUT_AT = 4,
	GRREC_OUTPUT_AT = 5,
	GRREC_LABEL = 6
};

static inline void grrec_annotate(enum grrec_mark mark, const char *name, const void *data,
				  size_t size)
{
	void *program = dlopen(NULL, RTLD_LAZY);
	union {
		void *symbol;
		void (*call)(int, const char *, const void *, size_t);
	} hook;

	if (!program)
		return;
	hook.symbol = dlsym(program, "grrec_annotate_1");
	if (hook.symbol)
		hook.call((int)mark, name, data, size);
	dlclose(program);
}

/*
 * Call this when `data` holds the input, and before the GPU gets it. A capture overwrites it with
 * magic values. In a loop, the first call counts; under --warm-up N, the one after N others.
 */
static inline void grrec_input(const char *name, void *data, size_t size)
{
	grrec_annotate(GRREC_INPUT, name, data, size);
}

/* Call this when `data` holds the output. */
static inline void grrec_output(const char *name, const void *data, size_t size)
{
	grrec_annotate(GRREC_OUTPUT, name, data, size);
}

/*
 * These two also say where the tensor lives, so a capture need not search for it. `mapped` points
 * into a mapping of a GPU buffer, as from glMapBufferRange, vkMapMemory or clEnqueueMapBuffer.
 *
 * Call this after writing the input there, and before unmapping it.
 */
static inline void grrec_input_at(const char *name, void *mapped, size_t size)
{
	grrec_annotate(GRREC_INPUT_AT, name, mapped, size);
}

/* Call this after the jobs, while the output is mapped for reading. */
static inline void grrec_output_at(const char *name, const void *mapped, size_t size)
{
	grrec_annotate(GRREC_OUTPUT_AT, name, mapped, size);
}

/* The GPU jobs from here to the next such call become an entry with this name. */
static inline void grrec_entry(const char *name)
{
	grrec_annotate(GRREC_ENTRY, name, NULL, 0);
}

/*
 * The GPU jobs submitted from here to the next such call carry this label, which grdump and
 * failures show: up to 255 bytes of UTF-8, without control characters. NULL or "" is none. A
 * driver may hold jobs back, so flush them first.
 */
static inline void grrec_label(const char *text)
{
	grrec_annotate(GRREC_LABEL, text, NULL, 0);
}

#endif
