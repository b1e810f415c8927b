/* What the tools know of each GPU. The tables are generated from the families' YAML files. */
#ifndef GPU_GPU_H
#define GPU_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gpu_read_kind {
	GPU_READ_NONE,
	GPU_READ_CONSTANT,
	GPU_READ_STATE,
	GPU_READ_COUNTER
};

/* Bits: the parts of a GPU that work while the CPU goes on. */
enum gpu_unit {
	GPU_UNIT_NONE,
	GPU_UNIT_POWER = 1,
	GPU_UNIT_JOB = 2,
	GPU_UNIT_CACHE = 4,
	GPU_UNIT_ANY = GPU_UNIT_POWER | GPU_UNIT_JOB | GPU_UNIT_CACHE
};

enum {
	GPU_JOB_WORDS = 8,
	GPU_MAX_OPERATIONS = 32
};

struct gpu_register {
	const char *name;
	uint32_t id;     /* the offset, with the register group above it; see GR_REGISTER_GROUP */
	uint32_t stride; /* to the same register of the next slot or address space, or 0 */
	enum gpu_read_kind read;
	enum gpu_unit unit; /* while it is busy, the value read depends on timing */
	bool driver_only;
	enum gpu_unit cores; /* if its value has a bit for each core, what they are chosen for */
};

struct gpu_interrupt {
	const char *name;
	uint32_t status, clear, last;
};

struct gpu_operation {
	enum gpu_unit unit;
	uint32_t start, status;
	unsigned line; /* past the last, if no interrupt ends it */
	uint32_t bits; /* 0 stands for the bits written to `start` */
	bool until_set;
	uint32_t when;      /* if not 0, a write starts it only by setting one of these bits */
	const char *opaque; /* the kind of job, if the decoder cannot look inside it */
};

enum gpu_step_kind {
	GPU_STEP_READ,
	GPU_STEP_SAVE,
	GPU_STEP_WAIT,
	GPU_STEP_WRITE,
	GPU_STEP_INTERRUPT,
	GPU_STEP_RESET,
	GPU_STEP_SET_PAGE_TABLE,
	GPU_STEP_END_INTERRUPT,
};

enum gpu_argument {
	GPU_ARGUMENT_NONE,
	GPU_ARGUMENT_HEAD_LOW,
	GPU_ARGUMENT_HEAD_HIGH,
	GPU_ARGUMENT_CORES,
	GPU_ARGUMENT_FLAGS,
	GPU_ARGUMENT_SLOT_BIT,
	GPU_ARGUMENT_SAVED,
	GPU_ARGUMENT_WORD,
};

struct gpu_step {
	enum gpu_step_kind kind;
	uint32_t target; /* a register of the first slot, or an interrupt line */
	enum gpu_argument argument;
	uint32_t value; /* if there is no argument; the index of a word */
	uint32_t mask;  /* 0 stands for the value of a wait, and all bits of a read */
};

struct gpu_page_table {
	uint32_t format, config;
};

struct gpu_register_value {
	uint32_t id, value;
};

/* A field of a descriptor that GPUs of a family use differently. */
struct gpu_field_rule {
	const char *name;
	unsigned bit, width;
	uint64_t takes;    /* a bit for each value that this GPU takes */
	uint64_t fallback; /* the one to use in place of another GPU's */
};

#define GPU_TABLE(type)                                                                            \
	struct {                                                                                   \
		const type *items;                                                                 \
		size_t count;                                                                      \
	}

typedef const char *gpu_name;
typedef GPU_TABLE(struct gpu_step) gpu_sequence;

struct gpu_sku {
	const char *name;
	const struct gpu_interface *interface;
	uint32_t product;        /* as the chip reports it */
	uint32_t driver_product; /* as Mesa lists it */
	unsigned architecture;
	unsigned warp_width;
	bool full_lane_permutes; /* Mali: the newer encoding of CLPER */
	unsigned threads_per_core;
	uint32_t cores;                                 /* a bit for each */
	GPU_TABLE(struct gpu_page_table) page_tables;   /* live capture uses the first */
	GPU_TABLE(struct gpu_register_value) constants; /* the others read as 0 */
	GPU_TABLE(struct gpu_register_value) settings;  /* what drivers write when they start it */
	GPU_TABLE(struct gpu_field_rule) state_fields;  /* of a shader's state descriptor */
};

struct gpu_interface {
	const char *name;
	uint32_t number; /* in files */
	unsigned address_bits;
	unsigned pointer_size; /* the bytes that an address takes in GPU memory */
	uint32_t product_mask;
	uint32_t job_slot, job_flags;
	uint32_t flushing_flags; /* a job with all of these leaves nothing in the GPU's caches */
	unsigned slot_count;
	/*
	 * A job is either the address of a descriptor, with a slot, cores and flags, or else these
	 * 32-bit words. Either way the first word is its head, and `address_words` are addresses.
	 */
	GPU_TABLE(gpu_name) job_words;
	unsigned address_words;
	GPU_TABLE(struct gpu_register) registers; /* sorted by id */
	GPU_TABLE(struct gpu_interrupt) interrupts;
	GPU_TABLE(struct gpu_operation) operations;
	GPU_TABLE(gpu_name) page_table_formats;
	gpu_sequence start_sequence, job_sequence;
	GPU_TABLE(struct gpu_sku) skus;
	const struct gpu_decoder *decoder;
};

/* Each returns NULL for an unknown one. Names ignore letter case. */
const struct gpu_interface *gpu_interface_at(size_t index);
const struct gpu_interface *gpu_interface_by_number(uint64_t number);
const struct gpu_sku *gpu_sku_by_name(const char *name);
const struct gpu_sku *gpu_sku_by_product(const struct gpu_interface *interface, uint64_t product);
const struct gpu_register *gpu_register_by_id(const struct gpu_interface *interface, uint64_t id);
const struct gpu_register *gpu_register_by_name(const struct gpu_interface *interface,
						const char *name);

uint32_t gpu_sku_constant(const struct gpu_sku *sku, uint32_t id);

struct gpu_names {
	char text[256];
};

/* Every GPU's name, for messages. */
struct gpu_names gpu_sku_names(void);

#endif
