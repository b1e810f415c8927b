/* Bounded reading of a section's contents. */
#ifndef RECORDING_ELF_CURSOR_H
#define RECORDING_ELF_CURSOR_H

#include "base/bytes.h"
#include "base/uleb128.h"
#include "recording/elf/sections.h"

/* After the first bad read, `bad` stays set and every read gives zero. */
struct cursor {
	const struct section_view *view;
	size_t offset;
	bool bad;
};

static inline const uint8_t *take_bytes(struct cursor *cursor, uint64_t size)
{
	cursor->bad = cursor->bad || !range_within(cursor->offset, size, cursor->view->size);
	if (cursor->bad || !size)
		return NULL;
	cursor->offset += size;
	return cursor->view->bytes + cursor->offset - size;
}

static inline uint64_t take_fixed(struct cursor *cursor, size_t size)
{
	const uint8_t *bytes = take_bytes(cursor, size);

	return bytes ? load_le(bytes, size) : 0;
}

static inline uint8_t take_byte(void *cursor)
{
	return (uint8_t)take_fixed(cursor, 1);
}

static inline uint64_t take_number(struct cursor *cursor)
{
	uint64_t value;

	if (!uleb128_decode(take_byte, cursor, &value))
		cursor->bad = true;
	return cursor->bad ? 0 : value;
}

static inline uint64_t take_up_to(struct cursor *cursor, uint64_t highest)
{
	uint64_t value = take_number(cursor);

	cursor->bad = cursor->bad || value > highest;
	return cursor->bad ? 0 : value;
}

static inline bool has_more(const struct cursor *cursor)
{
	return !cursor->bad && cursor->offset < cursor->view->size;
}

#endif
