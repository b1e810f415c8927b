/* The layout of objects and containers, which gr-format(5) describes. These numbers are fixed. */
#ifndef GR_FORMAT_H
#define GR_FORMAT_H

#include <stdbool.h>

#include "gr.h"

#define GR_FORMAT_VERSION 4
/* In a file that needs this reader, ports have domains, and entries name those that they need. */
#define GR_CONDITIONS_VERSION 3
#define GR_MAGIC 0x50524721U /* "!GRP" */

/* The sections that libgr reads. They come first, in this order, after ELF's null section. */
enum gr_section {
	GR_SECTION_HEADER,
	GR_SECTION_MAPPINGS,
	GR_SECTION_PORTS,
	GR_SECTION_ENTRIES,
	GR_SECTION_ACTIONS,
	GR_SECTION_DATA,
	GR_SECTION_COUNT,
};

/* These are found by name. A reader that passes over them gives the same results, more slowly. */
#define GR_CHAINS_NAME ".gr.chains"
#define GR_DIRECT_PORTS_NAME ".gr.direct-ports"

enum gr_directness {
	GR_PORT_COPIED,
	GR_PORT_MAPPABLE,  /* The caller may use the port's own pages. */
	GR_PORT_ALONE,     /* Nothing else in its buffer is ever used. */
	GR_PORT_SWAPPABLE, /* That buffer is a whole mapping, and may be moved after `init`. */
};

/* A reader that passes over this one keeps to the recorded cores. */
#define GR_PER_CORE_NAME ".gr.per-core"

enum {
	GR_MAX_CORES = 32
};

/* Scratch memory has room for every core up to the highest recorded, or for `most_cores`. */
static inline uint32_t gr_usable_cores(uint32_t recorded, uint64_t most_cores)
{
	uint32_t usable = most_cores < GR_MAX_CORES ? (1U << most_cores) - 1 : UINT32_MAX;

	while (usable < recorded)
		usable = usable << 1 | 1;
	return usable;
}

/* Replay through a kernel's driver reads these as well. */
#define GR_BUFFERS_NAME ".gr.buffers"
#define GR_RELOCATIONS_NAME ".gr.relocations"
#define GR_OVERWRITTEN_NAME ".gr.overwritten"
#define GR_JOB_WRITES_NAME ".gr.job-writes"
#define GR_FIRST_WRITES_NAME ".gr.first-writes"

/* The header is these 32-bit words. */
enum gr_header_word {
	GR_HEADER_MAGIC,
	GR_HEADER_VERSION,
	GR_HEADER_OLDEST_READER,
	GR_HEADER_CHECKSUM, /* CRC-32 of the whole file, with this word as zero */
	GR_HEADER_KIND,
	GR_HEADER_FLAGS,
	GR_HEADER_INTERFACE,
	GR_HEADER_PRODUCT,
	GR_HEADER_CORES,
	GR_HEADER_PORT_COUNT,
	GR_HEADER_ENTRY_COUNT,
	GR_HEADER_WORDS,
};

enum gr_file_kind {
	GR_KIND_OBJECT = 1,
	GR_KIND_CONTAINER
};
enum gr_file_flag {
	GR_FILE_RELOCATABLE = 1,
	GR_FILE_STRIPPED = 2,
	GR_FILE_HAS_INIT = 4
};

/*
 * A signed file ends with a tag, the Ed25519 signature of all that comes before it, and a word
 * that brings the file's CRC-32 back to the header's.
 */
#define GR_SIGNATURE_TAG "GR-Ed25519\n"
enum {
	GR_SIGNATURE_SIZE = 64,
	GR_UNSIGNED_TAIL_SIZE = GR_SIGNATURE_SIZE + 4
};

/* A mapping is two 64-bit words: its address, with enum gr_access in the low bits, and its size. */
enum {
	GR_PAGE_SHIFT = 12,
	GR_PAGE_SIZE = 1 << GR_PAGE_SHIFT,
	GR_MAPPING_SIZE = 16
};

/* An extent of an upload: 64 bits of address, then 32 of where it ends in the upload's bytes. */
enum {
	GR_EXTENT_SIZE = 12
};

/*
 * An action is an opcode, a delay if GR_OP_DELAYED is set, and its operands, all as ULEB128. Each
 * opcode is listed as X(constant, number, count of operands, whether it acts on memory alone).
 */
/* clang-format off */
#define GR_OPCODES(X) \
	X(GR_OP_READ, 0, 4, 0)           /* register, value, mask, flags */ \
	X(GR_OP_WAIT, 1, 4, 0)           /* register, value, mask, timeout */ \
	X(GR_OP_WRITE, 2, 4, 0)          /* register, value, mask, flags */ \
	X(GR_OP_WAIT_INTERRUPT, 3, 2, 0) /* line, timeout */ \
	X(GR_OP_END_INTERRUPT, 4, 0, 0) \
	X(GR_OP_BEGIN_JOB, 5, 0, 0) \
	X(GR_OP_END_JOB, 6, 0, 0) \
	X(GR_OP_RUN_JOB, 7, 5, 0)        /* four numbers that hold the job's words, timeout */ \
	X(GR_OP_RESET, 8, 0, 0) \
	X(GR_OP_SET_PAGE_TABLE, 9, 2, 0) /* format, configuration */ \
	X(GR_OP_FLUSH, 10, 1, 0)         /* scope */ \
	X(GR_OP_MAP, 11, 3, 1)           /* address, size, access; objects only */ \
	X(GR_OP_UNMAP, 12, 2, 1)         /* address, size; objects only */ \
	X(GR_OP_UPLOAD, 13, 4, 1)        /* packing, extent count, offset and size of the data */ \
	X(GR_OP_FILL, 14, 2, 1)          /* address, size */ \
	X(GR_OP_COPY, 15, 3, 1)          /* target, source, size */ \
	X(GR_OP_COPY_IN, 16, 1, 1)       /* port */ \
	X(GR_OP_COPY_OUT, 17, 1, 1)      /* port */

#define GR_OPCODE_CONSTANT(constant, number, operands, on_memory) constant = (number),
enum gr_opcode {
	GR_OPCODES(GR_OPCODE_CONSTANT)
	GR_OP_COUNT
};
/* clang-format on */

#define GR_OPERAND_COUNT(constant, number, operands, on_memory) [constant] = (operands),
#define GR_OPERAND_COUNTS GR_OPCODES(GR_OPERAND_COUNT)
#define GR_MEMORY_BIT(constant, number, operands, on_memory) | (on_memory) << (number)

enum {
	GR_MEMORY_OPCODES = 0 GR_OPCODES(GR_MEMORY_BIT), /* This has a bit for each. */
	GR_OP_DELAYED = 0x40,
	GR_MAX_OPERANDS = 5,
	GR_JOB_OPERANDS = 4
};

#define GR_TYPE_SIZES                                                                              \
	[GR_TYPE_BYTES] = 1, [GR_TYPE_FLOAT32] = 4, [GR_TYPE_FLOAT16] = 2, [GR_TYPE_INT8] = 1,     \
	[GR_TYPE_UINT8] = 1, [GR_TYPE_INT16] = 2, [GR_TYPE_UINT16] = 2, [GR_TYPE_INT32] = 4,       \
	[GR_TYPE_UINT32] = 4, [GR_TYPE_INT64] = 8, [GR_TYPE_UINT64] = 8, [GR_TYPE_BOOL] = 1

static inline bool gr_is_float(enum gr_type type)
{
	return type == GR_TYPE_FLOAT32 || type == GR_TYPE_FLOAT16;
}

static inline bool gr_takes_input(enum gr_role role, enum gr_binding binding)
{
	return role != GR_ROLE_OUTPUT && binding != GR_BY_VALUE;
}

static inline bool gr_gives_output(enum gr_role role)
{
	return role == GR_ROLE_OUTPUT || role == GR_ROLE_STATE;
}

static inline bool gr_is_signed(enum gr_type type)
{
	return type == GR_TYPE_INT8 || type == GR_TYPE_INT16 || type == GR_TYPE_INT32 ||
	       type == GR_TYPE_INT64;
}

enum gr_access_flag {
	GR_SAVED = 1,         /* A read keeps its value, and a write uses the value last kept. */
	GR_CHANGES_STATE = 2, /* A read showed something that the one before it did not. */
};

enum gr_flush_scope {
	GR_FLUSH_TRANSLATIONS,
	GR_FLUSH_MEMORY,
	GR_FLUSH_CACHES,
	GR_FLUSH_SCOPES
};

/* The last two differ only in how hard the writer searches for a short stream. */
enum gr_packing {
	GR_PACKING_NONE,
	GR_PACKING_ZLIB,
	GR_PACKING_BEST_ZLIB,
	GR_PACKINGS
};

/* What GPU memory has of an entry's results. */
enum gr_results {
	GR_RESULTS_NONE, /* It has not run to its end, or an entry that it needs has run since. */
	GR_RESULTS_OVERWRITTEN,
	GR_RESULTS_READY
};

#define GR_CHECKPOINT_VERSION 1
/* This version ends with a note of its writer's, whose last word is the note's size. */
#define GR_CHECKPOINT_NOTED_VERSION 2
#define GR_CHECKPOINT_MAGIC 0x43524721U /* "!GRC" */

/* A stored checkpoint starts with these 32-bit words. */
enum gr_checkpoint_word {
	GR_CHECKPOINT_MAGIC_WORD,
	GR_CHECKPOINT_VERSION_WORD,
	GR_CHECKPOINT_CHECKSUM_WORD,
	GR_CHECKPOINT_CONTAINER_WORD,
	GR_CHECKPOINT_FIXED_MEMORY_WORD,
	GR_CHECKPOINT_ENTRY_WORD,
	GR_CHECKPOINT_JOBS_WORD,
	GR_CHECKPOINT_ACTIONS_WORD,
	GR_CHECKPOINT_FLAGS_WORD,
	GR_CHECKPOINT_WORDS
};

enum gr_checkpoint_flag {
	GR_CHECKPOINT_FROM_ZEROS = 1,
	GR_CHECKPOINT_DELIVERED = 2 /* libgr ignores the higher bits. */
};

#define GR_REGISTER_ID(group, offset) ((group) << 24 | (offset))
#define GR_REGISTER_GROUP(id) ((id) >> 24)
#define GR_REGISTER_OFFSET(id) ((id)&0xffffffU)

enum {
	GR_LONGEST_CHAIN = 1 << 12, /* libgr links no more jobs than this. */
	GR_MAX_NAME = 255,
	GR_MAX_PORTS = 1 << 14,
	GR_MAX_ENTRIES = 1 << 14,
	GR_MAX_MAPPINGS = 1 << 20,
	/* This limits all of a file's ranges together, and so the time that verifying takes. */
	GR_MAX_MAPPINGS_CROSSED = 1 << 22,
	GR_MAX_TIMEOUT_US = 600 * 1000 * 1000,
};

#define GR_MAX_DELAY_NS (3600ULL * 1000 * 1000 * 1000)
#define GR_MAX_PORT_SIZE 0xffffffffULL

#endif
