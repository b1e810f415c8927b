/* Allocation that does not return when memory runs out, and growable arrays. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/*
 * Calls the program's handler, which must not return. If there is none, it ends this thread's
 * innermost catch_out_of_memory(), and outside one it aborts.
 */
void out_of_memory(void) __attribute__((noreturn));
void out_of_memory_set_handler(void (*handler)(void));
/* Is false if memory ran out. The work is then left half done, and what it holds is not freed. */
bool catch_out_of_memory(void (*work)(void *context), void *context);

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* Zeroed. It is for memory that will all be used, which huge pages then make quicker. */
void *xcalloc_dense(size_t size) __attribute__((returns_nonnull));
/* Zeroed. `size` is a multiple of `alignment`. */
void *xcalloc_aligned(size_t alignment, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *xvasprintf(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0), returns_nonnull));

/* A zeroed one is empty. Growing it moves the items. */
#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));

#define ARRAY_PUSH(array, ...)                                                                     \
	do {                                                                                       \
		(array).items = array_reserve((array).items, &(array).capacity, (array).count + 1, \
					      sizeof(__typeof__(*(array).items)));                 \
		(array).items[(array).count] = (__VA_ARGS__);                                      \
		(array).count++;                                                                   \
	} while (0)

#define ARRAY_FOR_EACH(item, array)                                                                \
	for (__typeof__(*(array).items) *(item) = (array).items;                                   \
	     (item) && (item) < (array).items + (array).count; (item)++)

#define ARRAY_SORT(array, compare)                                                                 \
	((array).count ? qsort((array).items, (array).count, sizeof(*(array).items), compare)      \
		       : (void)0)

#define ARRAY_FREE(array)                                                                          \
	(free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

/* For qsort callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef ARRAY(uint8_t) byte_array;

void bytes_append(byte_array *bytes, const void *data, size_t size);
/* Appends zeros and returns them. */
uint8_t *bytes_extend(byte_array *bytes, size_t size);

#endif
