/* A recording as the contents of its ELF sections. */
#ifndef RECORDING_ELF_SECTIONS_H
#define RECORDING_ELF_SECTIONS_H

#include "base/bytes.h"
#include "recording/recording.h"

/* These follow libgr's, and are left out when they are empty. */
enum {
	SECTION_BUFFERS = GR_SECTION_COUNT,
	SECTION_RELOCATIONS,
	SECTION_VECTORS,
	SECTION_ORIGINS,
	SECTION_IMAGES,
	SECTION_LABELS,
	SECTION_OVERWRITTEN,
	SECTION_JOB_WRITES,
	SECTION_FIRST_WRITES,
	SECTION_JOB_TIMES,
	SECTION_CHAINS,
	SECTION_DIRECT_PORTS,
	SECTION_SCRATCH,
	SECTION_PER_CORE,
	SECTION_COUNT,
};

enum {
	CHECKSUM_OFFSET = GR_HEADER_CHECKSUM * sizeof(uint32_t) /* in the header section */
};

extern const char *const section_names[SECTION_COUNT];

struct sections {
	byte_array contents[SECTION_COUNT];
	/* The data section's contents lack these, whose addresses are offsets in the whole of it.
	 */
	extent_array gaps;
	uint64_t gaps_size;
	ARRAY(uint64_t) entry_ends; /* in the actions section */
};

struct section_view {
	const uint8_t *bytes;
	size_t size;
	uint64_t file_offset;
};

/* The header section must be whole. */
static inline uint32_t header_word(const struct section_view views[SECTION_COUNT],
				   enum gr_header_word word)
{
	return (uint32_t)load_le(views[GR_SECTION_HEADER].bytes + word * sizeof(uint32_t),
				 sizeof(uint32_t));
}

static inline bool sections_have_header(const struct section_view views[SECTION_COUNT])
{
	return views[GR_SECTION_HEADER].size >= GR_HEADER_WORDS * sizeof(uint32_t) &&
	       header_word(views, GR_HEADER_MAGIC) == GR_MAGIC;
}

/* With `quick`, uploads are stored unpacked, whatever they ask for. */
void sections_encode(const struct recording *recording, bool quick, struct sections *sections);
void sections_free(struct sections *sections);

static inline uint64_t sections_data_size(const struct sections *sections)
{
	return sections->contents[GR_SECTION_DATA].count + sections->gaps_size;
}

uint32_t elf_continue_checksum(uint32_t crc, const uint8_t *bytes, size_t size);

/* Reads the header section: the kind, flags and GPU. Failures start with a place. */
bool sections_decode_header(const struct section_view views[SECTION_COUNT],
			    struct recording *recording, struct diag *diag);
/* Fails if they are past a limit. */
bool sections_survey(const struct section_view views[SECTION_COUNT], struct diag *diag);
/* Reads the rest. An outline's uploads are left empty. */
bool sections_decode(const struct section_view views[SECTION_COUNT], bool outline,
		     struct recording *recording, struct diag *diag);

/* How far each section could be read. */
struct section_ends {
	size_t offsets[SECTION_COUNT];
	bool bad[SECTION_COUNT];
	size_t whole_actions;
	size_t with_data; /* actions before the first upload whose bytes were lost */
};

/* As far as it can, and with no check of what it has read. */
void sections_decode_part(const struct section_view views[SECTION_COUNT], bool outline,
			  struct recording *recording, struct section_ends *ends);
/* By the file's section table, which is all that this checks. `views` must start zeroed. */
bool elf_find_sections(const byte_array *bytes, struct section_view views[SECTION_COUNT],
		       struct diag *diag);

/* What a value of .gr.vectors is. */
enum vector_value_kind {
	VECTOR_INPUT,
	VECTOR_OUTPUT,
	VECTOR_ROUNDED_OUTPUT
};

/* Both advance the progress by the bytes that they take. The first always compresses. */
void pack_append(byte_array *out, const uint8_t *bytes, size_t size, enum gr_packing packing);
/* NULL unless they give exactly `size` bytes. Those may be in `room`, which the caller frees. */
const uint8_t *unpack(const uint8_t *packed, size_t packed_size, enum gr_packing packing,
		      uint64_t size, byte_array *room);

#endif
