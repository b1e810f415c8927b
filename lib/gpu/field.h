/* A run of bits in a little-endian descriptor. The generated headers name each one. */
#ifndef GPU_FIELD_H
#define GPU_FIELD_H

#include "base/bytes.h"

/* `bit % 8 + width` is at most 64. */
struct gpu_field {
	unsigned bit, width;
};

static inline size_t gpu_field_bytes(struct gpu_field field)
{
	return (field.bit % 8 + field.width + 7) / 8;
}

static inline uint64_t gpu_field_mask(struct gpu_field field)
{
	return UINT64_MAX >> (64 - field.width);
}

static inline uint64_t gpu_field_get(const uint8_t *descriptor, struct gpu_field field)
{
	return load_le(descriptor + field.bit / 8, gpu_field_bytes(field)) >> field.bit % 8 &
	       gpu_field_mask(field);
}

static inline void gpu_field_set(uint8_t *descriptor, struct gpu_field field, uint64_t value)
{
	uint8_t *place = descriptor + field.bit / 8;
	uint64_t mask = gpu_field_mask(field) << field.bit % 8;
	uint64_t kept = load_le(place, gpu_field_bytes(field)) & ~mask;

	store_le(place, gpu_field_bytes(field), kept | (value << field.bit % 8 & mask));
}

/* A field of a register's value, by its generated name. */
#define GPU_BITS(value, FIELD) (((value) & (FIELD)) >> FIELD##_SHIFT)

#endif
