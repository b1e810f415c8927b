/* libgr's own types and calls. None of this is exported. */
#ifndef GR_INTERNAL_H
#define GR_INTERNAL_H

#include <stdbool.h>

#include "gr.h"
#include "gr/format.h"

#pragma GCC visibility push(hidden)

#define GR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define GR_TRY(call)                                                                               \
	do {                                                                                       \
		enum gr_status tried = (call);                                                     \
		if (tried)                                                                         \
			return tried;                                                              \
	} while (0)

enum {
	GR_NS_PER_US = 1000
};

/* Bytes of the container. Reading past their end sets `overrun` and gives zeros. */
struct gr_reader {
	const uint8_t *next, *end;
	bool overrun;
};

struct gr_mapping {
	uint64_t address, size;
	uint8_t *cpu;
	unsigned access;
	bool changes; /* after init, so that checkpoints hold it */
	uint64_t bus; /* of the first page */
};

struct gr_port {
	struct gr_port_info info;
	enum gr_type stored_type;
	unsigned size, stored_size; /* of an element */
	uint64_t address, elements, span;
	unsigned loop_count;
	struct {
		uint64_t count, stride;
	} loops[GR_MAX_LOOPS];
	uint64_t low, high; /* the bits of its domain's ends */
};

struct gr_entry {
	const char *name;
	uint32_t first_action, action_count;
	uint64_t offset;
	struct gr_reader lists; /* the rest of its record */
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
			uint64_t head, slot, cores, flags, timeout_us;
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

/* What the verifier knows part-way through an entry. A replay keeps it too. */
struct gr_progress {
	bool table_set, job_running, in_handler, in_bracket, has_saved;
	uint64_t time_ns, data_end;
	uint64_t timeout_ns; /* of the last wait */
	/* The backend's record of a job that register actions are putting together. */
	uint64_t head;
	unsigned head_slot;
	unsigned words_written; /* a bit for each register that the job needs */
};

/* Reads an entry's actions in order, and checks each. */
struct gr_walk {
	struct gr_progress progress;
	struct gr_reader reader;
	struct gr_entry entry;
	struct gr_action action;
};

typedef enum gr_status gr_step_function(struct gr *gr, const struct gr_walk *walk);

struct gr_backend {
	uint32_t family;
	unsigned address_bits, bus_address_bits;
	unsigned table_flags; /* for the page tables' allocation */
	unsigned line_count, job_line, fault_lines;

	/* These three touch no hardware. */
	enum gr_status (*check_target)(struct gr *gr);
	enum gr_status (*check_action)(struct gr *gr, struct gr_progress *progress,
				       const struct gr_action *action);
	uint64_t (*table_bytes)(struct gr *gr);

	enum gr_status (*identify)(struct gr *gr);
	/* Whether the GPU still has our page tables; if not, someone else has reset it. */
	bool (*is_ours)(struct gr *gr);
	enum gr_status (*stop)(struct gr *gr); /* ends whatever job is running */
	enum gr_status (*reset)(struct gr *gr);
	enum gr_status (*set_page_table)(struct gr *gr, const struct gr_action *action);
	enum gr_status (*flush)(struct gr *gr, enum gr_flush_scope scope);
	enum gr_status (*run_job)(struct gr *gr, const struct gr_action *action,
				  uint64_t timeout_ns);
	enum gr_status (*check_idle)(struct gr *gr);
	unsigned (*raised_lines)(struct gr *gr);
	/* Returns the fault that the GPU reports, if any; else `symptom`. */
	enum gr_status (*diagnose)(struct gr *gr, enum gr_status symptom);
};

struct gr_binding_slot {
	const void *input;
	void *output;
	uint32_t size;
	bool surveyed; /* the supervisor has marked the port's mappings as changing */
	bool has_result;
	bool pending; /* a weight was bound since init last ran */
	/* For marks.c: the file lists it, the entry marks it, a mark was left, and bits are
	 * flipped. */
	bool overwritten, marked, survived, flipped;
};

/* A place in an entry: the jobs that have ended, and the actions that have run. */
struct gr_position {
	uint32_t jobs, actions;
};

/* What the supervisor knows of the entry under way. */
struct gr_run {
	uint32_t entry, failures;
	uint64_t jobs_before;
	struct gr_position position, checkpoint;
	bool from_zeros; /* it began on cleared memory */
	bool saved;      /* its start can be restored */
	bool has_checkpoint;
	bool torn;      /* memory matches no position, since a job was cut short */
	bool delivered; /* it has written to the caller's buffers since the place to roll back to */
};

/* All zeros until gr_supervise(). The core calls it through two pointers, so as not to link it. */
struct gr_supervisor {
	enum gr_status (*replay)(struct gr *gr, uint32_t entry);
	/* How long a wait may block before asking again; 0 to give up. */
	uint64_t (*limit_wait)(struct gr *gr, uint64_t left_ns);
	struct gr_mapping store; /* the state ports' bytes, then a checkpoint's */
	uint64_t state_bytes, changing_bytes;
	struct gr_supervision settings;
	struct gr_run run;
	bool paused, asked, handed_over;
	bool lost; /* GPU memory is in no known state, and no copy can mend it */
};

struct gr_marks {
	struct gr_reader ports; /* the list of those that jobs overwrite */
	struct gr_reader jobs;  /* and that of the bytes that each job overwrites */
	const uint8_t *next_job;
	uint64_t seed, job_salt, job_address, job_size;
	uint32_t job_action;                 /* that began the last job */
	uint32_t entry, first_job, last_job; /* the entry that was last surveyed, and two actions */
};

/* All zeros unless gr_init_hosted() made it. The core calls one pointer, so as not to link it. */
struct gr_hosting {
	/* For uploads, and for every action on the GPU. */
	gr_step_function *run_action;
	struct gr_host host;

	enum gr_status (*check_family_target)(struct gr *gr);
	/* Takes note of a `run job` action, or of a write that may be part of a job. */
	void (*read_job)(struct gr *gr, const struct gr_walk *walk);
	uint32_t product_mask;
	unsigned pointer_size, address_words;

	uint64_t words[GR_HOSTED_JOB_WORDS];
	uint64_t started[GR_HOSTED_JOB_WORDS]; /* those as they were when the job began */
	bool in_job, is_compute;

	struct gr_reader buffers, relocations;
	uint64_t buffer_count;
	bool moves_known;
	uint32_t last_upload;
	const uint8_t *next_relocation; /* the first after that upload's */
	struct gr_marks marks;
};

struct gr {
	struct gr_backend backend;
	struct gr_platform platform;
	struct gr_options options;
	struct gr_fault fault;
	struct gr_summary summary;
	struct gr_statistics statistics;

	const uint8_t *file;
	size_t file_size;
	struct {
		const uint8_t *start;
		size_t size;
	} sections[GR_SECTION_COUNT];
	uint32_t header[GR_HEADER_WORDS];

	/* A checked copy, made at load. Until then the container's own table is read. */
	struct gr_mapping *mappings;
	struct gr_binding_slot *bindings;
	uint8_t *results; /* an enum gr_results for each entry, if the file has conditions */
	struct gr_mapping tables;
	uint32_t recent_mapping, mappings_crossed;
	uint32_t saved_value;

	bool loaded;
	bool has_state, has_pending; /* of any port */
	bool init_only_copies; /* there is an init, with no job that might transform weights */
	bool limits_inputs;    /* some port that the caller can supply has a domain */
	bool gpu_touched;      /* since its last reset */
	bool table_set;
	bool unflushed;   /* a job may have left results in the GPU's caches */
	bool memory_used; /* since it was zeroed */
	bool initialised; /* init ran to its end */
	bool set_up;      /* and no failure has reset the GPU since */

	struct gr_supervisor supervisor;
	struct gr_hosting hosting;
};

static inline bool gr_fits(uint64_t start, uint64_t size, uint64_t limit)
{
	return start <= limit && size <= limit - start;
}

static inline uint64_t gr_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline bool gr_has_init(const struct gr *gr)
{
	return gr->header[GR_HEADER_FLAGS] & GR_FILE_HAS_INIT;
}

static inline bool gr_has_conditions(const struct gr *gr)
{
	return gr->header[GR_HEADER_OLDEST_READER] >= GR_CONDITIONS_VERSION;
}

static inline uint32_t gr_results_size(const struct gr *gr)
{
	return gr_has_conditions(gr) ? gr->summary.entries : 0;
}

static inline bool gr_is_float(enum gr_type type)
{
	return type == GR_TYPE_FLOAT32 || type == GR_TYPE_FLOAT16;
}

static inline bool gr_is_signed(enum gr_type type)
{
	return type == GR_TYPE_INT8 || type == GR_TYPE_INT16 || type == GR_TYPE_INT32 ||
	       type == GR_TYPE_INT64;
}

/* Whether the GPU is to blame, so that its registers may say more and another try may succeed. */
static inline bool gr_is_gpu_failure(enum gr_status status)
{
	return (status >= GR_E_DIVERGED && status <= GR_E_MMU_FAULT) || status == GR_E_UNWRITTEN;
}

static inline bool gr_is_hosted(const struct gr *gr)
{
	return gr->hosting.run_action;
}

static inline bool gr_is_memory_action(const struct gr_action *action)
{
	return action->opcode >= GR_OP_MAP;
}

/* Whether the action just read is a job, starts one, or comes while one is running. */
static inline bool gr_is_in_job(const struct gr_walk *walk)
{
	return walk->progress.job_running || walk->action.opcode == GR_OP_RUN_JOB;
}

static inline uint64_t gr_memory_cap(const struct gr *gr)
{
	return gr->options.memory_cap ? gr->options.memory_cap : GR_DEFAULT_MEMORY_CAP;
}

/* bytes.c */
void gr_copy(void *target, const void *source, size_t size);
void gr_zero(void *target, size_t size);
/* Both structs start with a size, which is left alone. Only the part that both have is copied. */
void gr_copy_struct(void *target, const void *source, size_t callers_size, size_t our_size);
uint64_t gr_load_le(const uint8_t *bytes, unsigned size);
void gr_store_le(uint8_t *bytes, unsigned size, uint64_t value);
/* Of `size` bytes, taking the four at `hole` as zeros. */
uint32_t gr_checksum(const uint8_t *bytes, size_t size, size_t hole);

/* status.c */
void gr_clear_fault(struct gr *gr);
enum gr_status gr_fail_value(struct gr *gr, enum gr_status status, uint64_t expected,
			     uint64_t actual);

/* container.c */
enum gr_status gr_open(struct gr *gr, const uint8_t *file, size_t size);
void gr_section_reader(struct gr *gr, enum gr_section section, uint64_t offset,
		       struct gr_reader *reader);
/* Returns a port's or an entry's name, or NULL, and leaves `reader` after it. */
const char *gr_open_record(struct gr *gr, enum gr_section section, uint64_t index,
			   struct gr_reader *reader);
enum gr_status gr_read_port(struct gr *gr, uint64_t index, struct gr_port *port);
enum gr_status gr_read_entry(struct gr *gr, uint32_t index, struct gr_entry *entry);
enum gr_status gr_read_action(struct gr *gr, struct gr_reader *reader, struct gr_action *action);
/* Of an upload that has been checked. Returns where the extent ends in the upload's bytes. */
uint64_t gr_read_extent(const struct gr *gr, const struct gr_action *upload, uint64_t index,
			uint64_t *address);

/* verify.c */
enum gr_status gr_check_container(struct gr *gr, const void *file, size_t size);
/* Checks the container's table, and copies it to `copy` unless that is NULL. */
enum gr_status gr_check_mappings(struct gr *gr, struct gr_mapping *copy);
enum gr_status gr_check_memory_cap(struct gr *gr);
enum gr_status gr_walk_begin(struct gr *gr, struct gr_walk *walk, uint32_t entry, bool table_set);
/* `index` counts from the entry's first action. */
enum gr_status gr_walk_next(struct gr *gr, struct gr_walk *walk, uint32_t index);
enum gr_status gr_check_entry_end(struct gr *gr, const struct gr_progress *progress);
enum gr_status gr_check_mapped(struct gr *gr, uint64_t address, uint64_t size,
			       enum gr_status failure);

/* memory.c */
size_t gr_lists_size(const struct gr *gr);
/* Gets `mapping->size` bytes of zeros. */
enum gr_status gr_allocate(struct gr *gr, struct gr_mapping *mapping, unsigned flags);
enum gr_status gr_allocate_memory(struct gr *gr);
void gr_release_memory(struct gr *gr);
void gr_clear_memory(struct gr *gr);
uint64_t gr_bus_address(struct gr *gr, const struct gr_mapping *mapping, uint64_t offset);
void gr_sync(struct gr *gr, void *cpu, size_t size, enum gr_sync direction);
/* The bytes from `address` to the end of its mapping; 0 if it has none. */
uint64_t gr_locate(struct gr *gr, uint64_t address, uint8_t **cpu);

/* transfer.c */
enum gr_transfer {
	GR_TO_GPU,
	GR_FROM_GPU,
	GR_ZEROS,
	GR_SYNC_TO_GPU,
	GR_SYNC_TO_CPU
};
/* These take a range that has been checked, and stop at a hole if it was not. */
void gr_transfer(struct gr *gr, enum gr_transfer what, uint64_t address, uint8_t *bytes,
		 uint64_t size);
/* A transfer that also keeps the CPU's caches in step. */
void gr_move(struct gr *gr, enum gr_transfer what, uint64_t address, uint8_t *bytes, uint64_t size);
void gr_copy_within(struct gr *gr, uint64_t target, uint64_t source, uint64_t size);
uint64_t gr_element_address(const struct gr_port *port, uint32_t index);
enum gr_status gr_copy_port(struct gr *gr, uint32_t index, bool in);

/* domain.c */
/* Of the caller's elements; or, if `data` is NULL, of those in GPU memory. */
enum gr_status gr_check_domain(struct gr *gr, const struct gr_port *port, const uint8_t *data,
			       enum gr_status failure);
/* Of all that an entry would copy in. */
enum gr_status gr_check_inputs(struct gr *gr, uint32_t entry);
/* Whether GPU memory already has the caller's elements. */
bool gr_port_holds(struct gr *gr, const struct gr_port *port, const uint8_t *data);
void gr_widen(const struct gr_port *port, uint64_t bits, double *value);

/* needs.c */
/* Adds the lengths of the entry's lists to `listed`. */
enum gr_status gr_check_lists(struct gr *gr, uint32_t index, struct gr_entry *entry,
			      uint64_t *listed);
/* Refuses an entry, with nothing changed; or notes that it begins. */
enum gr_status gr_admit(struct gr *gr, uint32_t index);
/* Notes that an entry has run to its end. */
void gr_finish(struct gr *gr, uint32_t index);

/* upload.c and inflate.c */
struct gr_sink {
	struct gr *gr;
	const struct gr_action *upload;
	uint64_t size, written;
	/* The stretch being filled, which is contiguous for the CPU. */
	uint8_t *start, *next, *end;
};

enum gr_status gr_upload(struct gr *gr, const struct gr_action *upload);
/* Each is false if the data would not fit its extents. */
bool gr_sink_refill(struct gr_sink *sink);
bool gr_sink_write(struct gr_sink *sink, const uint8_t *bytes, uint64_t size);
bool gr_sink_repeat(struct gr_sink *sink, uint64_t distance, uint64_t length);
bool gr_inflate(struct gr_reader *input, struct gr_sink *sink);

/* half.c */
uint16_t gr_float_to_half(uint32_t single);
uint32_t gr_half_to_float(uint16_t half);

/* io.c */
uint32_t gr_read_register(struct gr *gr, uint32_t reg);
void gr_write_register(struct gr *gr, uint32_t reg, uint32_t value);
enum gr_status gr_expect(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
			 uint32_t actual);
enum gr_status gr_poll(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
		       uint64_t timeout_ns);
enum gr_status gr_wait_interrupt(struct gr *gr, unsigned line, uint64_t timeout_ns);
void gr_delay(struct gr *gr, uint64_t duration_ns);

/* replay.c */
enum gr_status gr_reset(struct gr *gr);
/*
 * Another struct gr on the same GPU resets it before using it. This notices, and returns false
 * unless the GPU is known to be as we left it.
 */
bool gr_still_has_gpu(struct gr *gr);
/* Ends every entry, so that such a reset loses nothing. */
enum gr_status gr_write_back(struct gr *gr);
enum gr_status gr_look_for_fault(struct gr *gr);
/* Register actions can pass a stale interrupt off as the end of a job, which may fail later. */
enum gr_status gr_check_jobs_done(struct gr *gr);
enum gr_status gr_run_action(struct gr *gr, const struct gr_walk *walk);
/*
 * Readies a GPU that was reset, with init's actions on the GPU up to its first job. Unless it is
 * NULL, `step` runs each of them, with its delay.
 */
enum gr_status gr_set_up(struct gr *gr, gr_step_function *step);

/* Gives the loaded copy if there is one; else reads the container's into `mapping`. */
static inline const struct gr_mapping *gr_read_mapping(const struct gr *gr, uint32_t index,
						       struct gr_mapping *mapping)
{
	if (gr->mappings)
		return &gr->mappings[index];
	const uint8_t *record =
		gr->sections[GR_SECTION_MAPPINGS].start + (size_t)index * GR_MAPPING_SIZE;
	uint64_t first = gr_load_le(record, sizeof(uint64_t));

	mapping->access = (unsigned)(first % GR_PAGE_SIZE);
	mapping->address = first - mapping->access;
	mapping->size = gr_load_le(record + sizeof(uint64_t), sizeof(uint64_t));
	mapping->cpu = NULL;
	return mapping;
}

#pragma GCC visibility pop

#endif
