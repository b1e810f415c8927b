/* An action as the actions section stores it: an opcode, perhaps a delay, and then numbers. */
#ifndef RECORDING_ELF_ACTION_RECORD_H
#define RECORDING_ELF_ACTION_RECORD_H

#include "recording/elf/cursor.h"

struct action_record {
	enum gr_opcode opcode;
	uint64_t delay_ns;
	uint64_t numbers[GR_MAX_OPERANDS];
};

enum upload_number {
	UPLOAD_PACKING,
	UPLOAD_EXTENT_COUNT,
	UPLOAD_DATA_OFFSET, /* Its extents and then its packed bytes lie here in the data section.
			     */
	UPLOAD_DATA_SIZE
};

/* Fails if there is no opcode to read. A record that is cut short only leaves the cursor bad. */
static inline bool take_action(struct cursor *cursor, struct action_record *record)
{
	static const uint8_t number_counts[GR_OP_COUNT] = { GR_OPERAND_COUNTS };
	uint64_t first = take_number(cursor), opcode = first & ~(uint64_t)GR_OP_DELAYED;

	cursor->bad = cursor->bad || opcode >= GR_OP_COUNT;
	if (cursor->bad)
		return false;
	*record = (struct action_record){ .opcode = (enum gr_opcode)opcode };
	if (first & GR_OP_DELAYED)
		record->delay_ns = take_number(cursor);
	for (size_t i = 0; i < number_counts[opcode]; i++)
		record->numbers[i] = take_number(cursor);
	return true;
}

/* Each extent ends with the total size so far, so the last gives the upload's size unpacked. */
static inline uint64_t extents_total_size(const uint8_t *extents, uint64_t count)
{
	return count ? load_le(extents + count * GR_EXTENT_SIZE - sizeof(uint32_t),
			       sizeof(uint32_t))
		     : 0;
}

#endif
