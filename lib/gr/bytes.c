/* The little of a C library that libgr needs. */
#include "gr/base.h"

/* A larger size is more likely to be uninitialised than to come from a later version. */
enum {
	LARGEST_STRUCT = 4096
};

/* The compiler picks the widest access that the target allows at any alignment. */
struct __attribute__((packed, may_alias)) chunk {
	uint64_t words[4];
};

/* Inlined for a small array, its loops draw false warnings of overflow from GCC at -O3. */
__attribute__((__noinline__)) void gr_copy(void *target, const void *source, size_t size)
{
	uint8_t *to = target;
	const uint8_t *from = source;

	for (; size >= sizeof(struct chunk); size -= sizeof(struct chunk)) {
		const struct chunk *in = (const struct chunk *)from;
		struct chunk *out = (struct chunk *)to;
		uint64_t a = in->words[0], b = in->words[1], c = in->words[2], d = in->words[3];

		out->words[0] = a;
		out->words[1] = b;
		out->words[2] = c;
		out->words[3] = d;
		to += sizeof(struct chunk);
		from += sizeof(struct chunk);
	}
	while (size--)
		*to++ = *from++;
}

void gr_zero(void *target, size_t size)
{
	uint8_t *to = target;

	for (; size >= sizeof(struct chunk);
	     size -= sizeof(struct chunk), to += sizeof(struct chunk)) {
		struct chunk *out = (struct chunk *)to;

		out->words[0] = out->words[1] = out->words[2] = out->words[3] = 0;
	}
	while (size--)
		*to++ = 0;
}

/* Copies the part that both structs have, apart from the size. */
static bool copy_struct(void *target, const void *source, size_t callers_size, size_t our_size)
{
	if (callers_size <= sizeof(size_t) || callers_size > LARGEST_STRUCT)
		return false;
	gr_copy((uint8_t *)target + sizeof(size_t), (const uint8_t *)source + sizeof(size_t),
		(size_t)gr_min(callers_size, our_size) - sizeof(size_t));
	return true;
}

bool gr_take_struct(void *ours, size_t our_size, const void *callers)
{
	gr_zero(ours, our_size);
	if (!callers || !copy_struct(ours, callers, *(const size_t *)callers, our_size))
		return false;
	for (size_t i = our_size; i < *(const size_t *)callers; i++)
		if (((const uint8_t *)callers)[i])
			return false;
	return true;
}

bool gr_give_struct(void *callers, const void *ours, size_t our_size)
{
	return callers && copy_struct(callers, ours, *(size_t *)callers, our_size);
}

/* The reads are volatile, so that the compiler cannot fetch a checked field a second time. */
uint64_t gr_load_le(const uint8_t *bytes, unsigned size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | ((const volatile uint8_t *)bytes)[size];
	return value;
}

void gr_store_le(uint8_t *bytes, unsigned size, uint64_t value)
{
	for (; size--; value >>= 8)
		*bytes++ = (uint8_t)value;
}
