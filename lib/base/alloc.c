#include "base/alloc.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
	HUGE_PAGE_SIZE = 2 << 20
};

static void (*out_of_memory_handler)(void);
static _Thread_local jmp_buf *innermost_catch;

void out_of_memory_set_handler(void (*handler)(void))
{
	out_of_memory_handler = handler;
}

void out_of_memory(void)
{
	if (out_of_memory_handler)
		out_of_memory_handler();
	if (innermost_catch)
		longjmp(*innermost_catch, 1);
	abort();
}

bool catch_out_of_memory(void (*work)(void *context), void *context)
{
	jmp_buf here, *outer = innermost_catch;

	if (setjmp(here)) {
		innermost_catch = outer;
		return false;
	}
	innermost_catch = &here;
	work(context);
	innermost_catch = outer;
	return true;
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xcalloc_dense(size_t size)
{
	uint8_t *memory = xcalloc(size, 1);
	size_t lead = -(uintptr_t)memory % HUGE_PAGE_SIZE;

	if (size >= lead + HUGE_PAGE_SIZE)
		madvise(memory + lead, (size - lead) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
			MADV_HUGEPAGE);
	return memory;
}

void *xcalloc_aligned(size_t alignment, size_t size)
{
	return memset(checked(aligned_alloc(alignment, size)), 0, size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xcalloc(size, 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
	return xreallocarray(items, *capacity, item_size);
}

uint8_t *bytes_extend(byte_array *bytes, size_t size)
{
	bytes->items = array_reserve(bytes->items, &bytes->capacity, bytes->count + size, 1);
	bytes->count += size;
	return memset(bytes->items + bytes->count - size, 0, size);
}

/* It avoids bytes_extend(), which would first zero what may be gigabytes of weights. */
void bytes_append(byte_array *bytes, const void *data, size_t size)
{
	if (!size)
		return;
	bytes->items = array_reserve(bytes->items, &bytes->capacity, bytes->count + size, 1);
	memcpy(bytes->items + bytes->count, data, size);
	bytes->count += size;
}
