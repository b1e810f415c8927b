/* The parts of a container, and reading them in place. */
#ifndef GR_CONTAINER_H
#define GR_CONTAINER_H

#include "gr/base.h"

#pragma GCC visibility push(hidden)

/* Offsets in ELF64's file and section headers. */
enum {
	ELF_IDENTITY_SIZE = 7,
	ELF_SECTION_TABLE = 40,
	ELF_SECTION_COUNT = 60,
	ELF_SECTION_NAMES = 62,
	ELF_HEADER_SIZE = 64,
	SECTION_NAME = 0,
	SECTION_OFFSET = 24,
	SECTION_SIZE = 32,
	SECTION_HEADER_SIZE = 64,
};

/* Reads bytes of the container. Running out, or a value out of range, sets `failed` and gives 0. */
struct gr_reader {
	const uint8_t *next, *end;
	bool failed;
};

struct gr_port {
	struct gr_port_info info;
	enum gr_type stored_type;
	unsigned size, stored_size; /* These are the sizes of one element. */
	uint64_t address, elements, span;
	unsigned loop_count;
	struct gr_loop loops[GR_MAX_LOOPS];
	uint64_t low, high; /* These are the bits of the ends of its domain. */
};

struct gr_entry {
	const char *name;
	uint32_t first_action, action_count;
	uint64_t offset;
	struct gr_reader lists; /* This reads the rest of its record. */
};

struct gr_action {
	enum gr_opcode opcode;
	uint64_t delay_ns;
	union {
		uint64_t operands[GR_MAX_OPERANDS];
		struct {
			uint64_t reg, value, mask, flags;
		} access;
		struct {
			uint64_t reg, value, mask, timeout_us;
		} poll;
		struct {
			uint64_t line, timeout_us;
		} interrupt;
		struct {
			uint64_t packed_words[GR_JOB_OPERANDS], timeout_us;
		} job;
		struct {
			uint64_t format, config;
		} table;
		struct {
			uint64_t packing, extents, offset, size;
		} upload;
		struct {
			uint64_t address, size;
		} fill;
		struct {
			uint64_t target, source, size;
		} copy;
		uint64_t scope, port;
	};
};

/* Finds the sections and reads the header. It only begins the file's checksum. */
gr_result gr_open(struct gr *gr, const uint8_t *file, size_t size);
/* Takes the result of reading the file so far. A wrong checksum replaces it, as the deeper cause.
 */
gr_result gr_end_checksum(struct gr *gr, gr_result result);
/* A section that is not there is empty. */
gr_result gr_find_section(struct gr *gr, const char *name, struct gr_reader *found);
void gr_section_reader(const struct gr *gr, enum gr_section section, uint64_t offset,
		       struct gr_reader *reader);
/* Returns a port's or an entry's name, or NULL, and leaves `reader` after it. */
const char *gr_open_record(const struct gr *gr, enum gr_section section, uint64_t index,
			   struct gr_reader *reader);
gr_result gr_read_port(const struct gr *gr, uint64_t index, struct gr_port *port);
gr_result gr_read_entry(const struct gr *gr, uint32_t index, struct gr_entry *entry);
gr_result gr_read_action(struct gr_reader *reader, struct gr_action *action);
/* Takes an upload that has been checked, and returns where the extent ends in its bytes. */
uint64_t gr_read_extent(const struct gr *gr, const struct gr_action *upload, uint64_t index,
			uint64_t *address);

enum {
	GR_LONGEST_NUMBER = 10
};

static inline uint64_t gr_read_up_to(struct gr_reader *reader, unsigned most)
{
	const uint8_t *next = reader->next;
	uint64_t value = 0;

#ifndef __OPTIMIZE_SIZE__
#pragma GCC unroll 10
#endif
	for (unsigned i = 0; i < most; i++) {
		uint64_t byte = *(const volatile uint8_t *)&next[i];

		value |= (byte & 0x7f) << 7 * i;
		if (byte < 0x80) {
			reader->next = next + i + 1;
			return value;
		}
	}
	reader->failed = true;
	return 0;
}

/* Reads a ULEB128. It is inline, because that is a large part of the work for each job. */
static inline uint64_t gr_read_number(struct gr_reader *reader)
{
	ptrdiff_t left = reader->end - reader->next;

	/* With a constant limit, no byte needs a check of its place. */
	return left >= GR_LONGEST_NUMBER ? gr_read_up_to(reader, GR_LONGEST_NUMBER)
					 : gr_read_up_to(reader, left > 0 ? (unsigned)left : 0);
}

/* A job's words are 64 bits wide, or else 32 and packed two to a number. */
static inline uint64_t gr_job_word(const struct gr_action *action, unsigned word_size,
				   unsigned index)
{
	if (word_size == sizeof(uint64_t))
		return action->job.packed_words[index];
	return (uint32_t)(action->job.packed_words[index / 2] >> index % 2 * 32);
}

static inline bool gr_is_memory_action(const struct gr_action *action)
{
	return GR_MEMORY_OPCODES >> action->opcode & 1;
}

static inline bool gr_is_port_action(const struct gr_action *action)
{
	return action->opcode == GR_OP_COPY_IN || action->opcode == GR_OP_COPY_OUT;
}

#pragma GCC visibility pop

#endif
