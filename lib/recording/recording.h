/* A recording in memory. gr-format(5) says what each part means. */
#ifndef RECORDING_RECORDING_H
#define RECORDING_RECORDING_H

#include "base/alloc.h"
#include "base/diag.h"
#include "gpu/chain.h"
#include "gpu/gpu.h"
#include "gr.h"
#include "gr/format.h"
#include "recording/extent.h"
#include "recording/image_settings.h"

#define INIT_ENTRY "init"
#define LAST_TYPE GR_TYPE_BOOL

/* Adding `n << shift` to the pointer at `place` moves its target by n bytes. */
struct relocation {
	uint64_t place;  /* a GPU address in the upload; on a job, the index of a word */
	uint64_t buffer; /* an index into the recording's buffers */
	uint64_t addend; /* from the start of that buffer */
	uint64_t shift;
};

/* What is known of a job beyond how to start it. Zeros say nothing. */
struct job_facts {
	struct gpu_span
		overwrites; /* It always writes these bytes, and does not read them first. */
	struct gpu_span
		writes_first; /* Likewise, in pages that no earlier job of its entry touches. */
	uint64_t time_us;     /* It took at most this long when it was recorded. */
	bool is_chained;      /* It may be linked to the job of the next action. */
};

/* Every operand is 64 bits wide, so that one table (operands.h) can read and write them all. */
struct action {
	enum gr_opcode opcode;
	uint64_t delay_ns; /* the least time to let pass before it */
	uint64_t origin;   /* a line, or the number of a submission, in the source; or 0 */
	unsigned xml_line; /* for messages, if it was read from XML; never stored */

	uint64_t reg, value, mask; /* read, wait, write: only the bits of `mask` count */
	uint64_t flags;            /* read, write: enum gr_access_flag */
	uint64_t timeout_us;       /* wait, wait for interrupt, run job */
	uint64_t line;             /* wait for interrupt */
	union {
		uint64_t address; /* map, unmap, fill, copy (its target); run job (its head) */
		uint64_t words[GPU_JOB_WORDS]; /* run job: see struct gpu_interface */
	};
	uint64_t size;                        /* map, unmap, fill, copy */
	uint64_t source;                      /* copy */
	uint64_t access;                      /* map: enum gr_access */
	uint64_t format, config;              /* set page table */
	uint64_t scope;                       /* flush: enum gr_flush_scope */
	uint64_t port;                        /* copy in, copy out */
	uint64_t packing;                     /* upload: enum gr_packing */
	extent_array extents;                 /* upload: ascending, and not overlapping */
	ARRAY(struct relocation) relocations; /* upload, begin job, run job */
	char *label;            /* begin job, run job: what the program called it; or NULL */
	struct job_facts facts; /* begin job, run job */
};

typedef ARRAY(struct action) action_array;

/* Indices of entries, other than `init`. */
typedef ARRAY(uint64_t) entry_list;

struct entry {
	char *name;
	action_array actions;
	entry_list needs;  /* the earlier entries whose results it reads */
	entry_list spoils; /* those whose results it overwrites, and which must then run again */
};

/* A mapping, or a buffer as the driver made it. */
struct region {
	uint64_t address, size;
	uint64_t access; /* enum gr_access */
};

typedef ARRAY(struct region) region_array;

struct port_loop {
	uint64_t count, stride;
};

/*
 * The values for which the recording is known to do what the program does. A zeroed one allows
 * all. The ends belong to it, and may be infinite. ELF rounds them inward to the port's type.
 */
struct domain {
	bool is_limited;
	bool allows_nan;
	double low, high;
};

struct port {
	char *name;
	enum gr_role role;
	enum gr_binding binding;
	enum gr_type type;        /* as the caller sees it */
	enum gr_type stored_type; /* the same, or the other one of float32 and float16 */
	size_t rank;
	uint64_t shape[GR_MAX_RANK];
	uint64_t address;
	/*
	 * Where the caller's elements go, in their order: nested loops, the outermost first. The
	 * counts may multiply to more than there are elements. With no loops they are dense.
	 */
	size_t loop_count;
	struct port_loop loops[GR_MAX_LOOPS];
	struct image_settings image;
	struct domain domain;
	/*
	 * Of an output: on every input, the jobs of each entry that copies it out write all of it,
	 * and nothing reads it from the first of those jobs until then.
	 */
	bool is_overwritten;
	enum gr_directness directness;
};

struct vector_value {
	uint64_t port;
	bool expected; /* an output; else an input */
	size_t size;
	uint8_t *bytes;
	/* The floats of a large output may be rounded. The exact ones then have this CRC-32. */
	bool is_rounded;
	uint32_t checksum;
};

/* Inputs, and the outputs that running every entry in order must give. */
struct vector {
	uint64_t seed; /* for the inputs that must be supplied and have no bytes here */
	ARRAY(struct vector_value) values;
};

/* A mapping that libgr makes as large as the GPU's cores need. Addresses after it are left free. */
struct per_core_memory {
	uint64_t address, bytes;
};

struct recording {
	enum gr_file_kind kind;
	const struct gpu_sku *sku;
	uint32_t product, cores; /* of the GPU that it was recorded on */
	bool relocatable; /* else fixed-address: the relocations are not known to be complete */
	bool stripped;
	char *source;          /* what origins count in, such as a trace file's name; or NULL */
	region_array mappings; /* a container's. An object has map actions instead */
	region_array buffers;
	/* The buffers at these addresses hold nothing from one entry to the next. */
	gpu_words scratch;
	/*
	 * Unless this is 0, jobs may run on any cores whose numbers are below it, and `per_core`
	 * lists all the memory that they index by core.
	 */
	uint64_t most_cores;
	ARRAY(struct per_core_memory) per_core;
	ARRAY(struct port) ports;
	ARRAY(struct entry) entries; /* if there is an `init`, it is the first */
	ARRAY(struct vector) vectors;
};

/* Starts an empty object for a GPU. */
void recording_start(struct recording *recording, const struct gpu_sku *sku);
void recording_free(struct recording *recording);
void recording_copy(struct recording *copy, const struct recording *recording);
/* A copy with only the lists that recording_make_container() changes; the rest stays the
 * original's. */
void recording_borrow(struct recording *copy, const struct recording *recording);
void recording_free_borrowed(struct recording *copy);
/* Marks it fixed-address, and drops its relocations. */
void recording_fix_addresses(struct recording *recording);
/* Forgets which jobs may be chained and which ports swapped, which new jobs or pointers may undo.
 */
void recording_forget_links(struct recording *recording);
/* Keeps it to the cores that its scratch memory already has room for. */
void recording_fix_cores(struct recording *recording);
/* Gives a bit for each core that it can use, if the GPU has it. */
uint32_t recording_usable_cores(const struct recording *recording);
/* Gives the variant of the GPU that it was recorded on. */
const struct gpu_sku *recording_gpu(const struct recording *recording);
void recording_drop_labels(struct recording *recording);
/* Takes over `lists`, one for each entry, which hold all that the old actions owned. */
void recording_replace_actions(struct recording *recording, action_array *lists);

/* The result is valid until the next entry is added. */
struct entry *recording_add_entry(struct recording *recording, const char *name);
/* Each returns NULL if there is none. */
struct entry *recording_find_entry(const struct recording *recording, const char *name);
struct port *recording_find_port(const struct recording *recording, const char *name);
size_t recording_action_count(const struct recording *recording);
/* Counting through all entries, as libgr does. */
const struct action *recording_action_at(const struct recording *recording, uint64_t index);
/*
 * A new array with a flag for each port: whether an action with this opcode copies it, in one of
 * the entries that `chosen` has a flag for. NULL chooses all.
 */
bool *recording_ports_moved(const struct recording *recording, const bool *chosen,
			    enum gr_opcode opcode);
bool recording_has_init(const struct recording *recording);
/* Whether a port has a domain, or an entry needs or spoils another. */
bool recording_has_conditions(const struct recording *recording);
/* The oldest version of the format that can replay the recording, and that has all of it. */
uint32_t recording_oldest_reader(const struct recording *recording);
uint32_t recording_version(const struct recording *recording);
bool entry_is_init(const struct entry *entry);
bool entry_list_has(const entry_list *list, uint64_t index);
void entry_free(struct entry *entry);

/* Of the job that the action is, or whose bracket it is in; or NULL. */
const char *entry_label_at(const struct entry *entry, const struct action *action);

/* Takes over what the action owns. The result is valid until the next action is added. */
struct action *entry_add(struct entry *entry, struct action action);
/* Adds an upload with no extents yet. */
struct action *entry_add_upload(struct entry *entry, uint64_t origin);
/* Copies bytes to the end of an upload. They must lie above those that it has. */
void upload_append(struct action *upload, uint64_t address, const void *bytes, size_t size);
uint64_t upload_size(const struct action *upload);
uint64_t recording_upload_size(const struct recording *recording);
struct action action_copy(const struct action *action);
void action_free(struct action *action);

size_t type_size(enum gr_type type);
/* These three give UINT64_MAX if the result does not fit. */
uint64_t port_elements(const struct port *port);
/* In the caller's memory. */
uint64_t port_size(const struct port *port);
/* In GPU memory, from the first byte to the last, with the gaps. */
uint64_t port_span(const struct port *port);
/* How far an element is from the first, in GPU memory. */
uint64_t port_element_offset(const struct port *port, uint64_t element);

/* Names, limits and references, which libgr's verifier takes for granted or does not see. */
bool recording_check(const struct recording *recording, struct diag *diag);
bool name_check(const char *what, const char *name, struct diag *diag);
bool label_check(const char *label, struct diag *diag);
bool port_check(const struct port *port, struct diag *diag);
bool action_check(const struct recording *recording, const struct action *action,
		  struct diag *diag);

#endif
