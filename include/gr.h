/*
 * libgr replays a GPUReplay container. It needs no libc, no heap and no GPU driver.
 *
 *	gr_init(&gr, gr_mali, &platform, NULL);
 *	gr_load(gr, container, size);
 *	gr_bind_input(gr, gr_find_port(gr, "image"), image, sizeof(image));
 *	gr_bind_output(gr, gr_find_port(gr, "scores"), scores, sizeof(scores));
 *	gr_replay(gr, gr_find_entry(gr, "init"));
 *	gr_replay(gr, gr_find_entry(gr, "infer"));
 *	gr_cleanup(gr);
 *
 * A struct that the caller provides starts with its own size, so that it can grow. Declare it with
 * GR_STRUCT(), or set `struct_size` to its sizeof and zero what you do not set. A call refuses a
 * struct with no size, and one that sets a member which this libgr does not know.
 *
 * One struct gr serves one thread at a time, and those that share a GPU must be called one at a
 * time. Each call that takes a struct gr which is not const leaves its details for gr_get_fault().
 */
#ifndef GR_H
#define GR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Declares a struct with its size, and zeros in every member that the rest does not set. */
#define GR_STRUCT(type, name, ...)                                                                 \
	struct type name = { .struct_size = sizeof(struct type), __VA_ARGS__ }

/* Each status is listed once, as X(constant, number, name, explanation). */
/* clang-format off */

/* These are the verifier's rules, which a container can break. */
#define GR_RULE_STATUSES(X) \
	X(GR_E_NOT_CONTAINER, 1, "not-container", "The file is not a GPUReplay container") \
	X(GR_E_TRUNCATED, 2, "truncated", "The file ends too early") \
	X(GR_E_VERSION, 3, "version", "The file needs a later release") \
	X(GR_E_CHECKSUM, 4, "checksum", "Some byte has changed") \
	X(GR_E_MALFORMED, 5, "malformed", "A record or action cannot be decoded") \
	X(GR_E_GPU_UNKNOWN, 6, "gpu-unknown", "The file's GPU is not known") \
	X(GR_E_GPU_MISMATCH, 7, "gpu-mismatch", "The file was made for another GPU") \
	X(GR_E_MAP_RANGE, 8, "map-range", \
	  "A mapping is not whole pages within the GPU's addresses") \
	X(GR_E_MAP_OVERLAP, 9, "map-overlap", "Mappings overlap or are out of order") \
	X(GR_E_MAP_WRITE_EXECUTE, 10, "map-write-execute", \
	  "A page is both writable and executable") \
	X(GR_E_MEMORY_CAP, 11, "memory-cap", "The file needs more memory than the cap") \
	X(GR_E_REGISTER_ILLEGAL, 12, "register-illegal", \
	  "A register is not for recordings to use") \
	X(GR_E_VALUE_ILLEGAL, 13, "value-illegal", "A value is not legal for its register") \
	X(GR_E_PAGE_TABLE_ILLEGAL, 14, "page-table-illegal", \
	  "The GPU lacks this kind of page table") \
	X(GR_E_ORDER, 15, "order", "An action comes out of turn") \
	X(GR_E_DATA_UNMAPPED, 16, "data-unmapped", \
	  "An upload, fill or copy leaves mapped memory") \
	X(GR_E_PORT_UNMAPPED, 17, "port-unmapped", "A port leaves mapped memory") \
	X(GR_E_JOB_UNMAPPED, 18, "job-unmapped", "The head of a job chain is not mapped") \
	X(GR_E_WAIT_UNBOUNDED, 19, "wait-unbounded", "A timeout or delay is out of bounds") \
	X(GR_E_TIME_CAP, 20, "time-cap", "An entry may take longer than the cap") \
	X(GR_E_SIGNATURE, 21, "signature", "No trusted key has signed the file") \
	X(GR_E_FIXED_ADDRESS, 22, "fixed-address", \
	  "The file cannot be moved to other GPU addresses")

/* These come from a call or a replay. */
#define GR_CALL_STATUSES(X) \
	X(GR_OK, 0, "ok", "The call succeeded") \
	X(GR_E_ARGUMENT, 64, "argument", "An argument is wrong, or the call comes out of turn") \
	X(GR_E_NO_MEMORY, 65, "no-memory", "The platform's allocator failed") \
	X(GR_E_UNBOUND, 66, "unbound", "A port that has no recorded value was not bound") \
	X(GR_E_NEEDS_INIT, 67, "needs-init", "The entry 'init' must run first") \
	X(GR_E_DIVERGED, 68, "diverged", "A register did not read as it was recorded") \
	X(GR_E_TIMEOUT, 69, "timeout", "The GPU did not answer in time") \
	X(GR_E_JOB_FAULT, 70, "job-fault", "The GPU reported that a job failed") \
	X(GR_E_MMU_FAULT, 71, "mmu-fault", "The GPU could not access an address") \
	X(GR_E_PREEMPTED, 72, "preempted", "The GPU was handed over, and gr_resume() carries on") \
	X(GR_E_CHECKPOINT, 73, "checkpoint", "A checkpoint cannot be made or used") \
	X(GR_E_INPUT_DOMAIN, 74, "input-domain", "An input holds a value outside its domain") \
	X(GR_E_OUTPUT_DOMAIN, 75, "output-domain", \
	  "The recorded program would have altered this output") \
	X(GR_E_NEEDS_ENTRY, 76, "needs-entry", \
	  "The entry reads results of another that are not there") \
	X(GR_E_UNWRITTEN, 77, "unwritten", "A job ended without writing its results") \
	X(GR_E_BOUND_LATE, 78, "bound-late", \
	  "New weights or state were bound, and only 'init' copies them in") \
	X(GR_E_NO_RESULT, 79, "no-result", "A service has no result for this output yet") \
	X(GR_PENDING, 80, "pending", "The GPU is still at work") \
	X(GR_E_NOT_DIRECT, 81, "not-direct", "The port's data can only be copied") \
	X(GR_E_SYSTEM, 82, "system", "The operating system refused a call")

/*
 * A status that has several causes comes with one of these reasons. Each is listed as
 * X(constant, status, number within the status, explanation).
 */
#define GR_REASONS(X) \
	X(GR_REASON_NOT_ELF, GR_E_NOT_CONTAINER, 1, "it is not a little-endian ELF64 file") \
	X(GR_REASON_NO_HEADER, GR_E_NOT_CONTAINER, 2, "it has no GPUReplay header") \
	X(GR_REASON_OBJECT, GR_E_NOT_CONTAINER, 3, \
	  "it is an object, which grlink must link first") \
	X(GR_REASON_SECTION, GR_E_MALFORMED, 1, "a section lies outside the file") \
	X(GR_REASON_SECTION_NAMES, GR_E_MALFORMED, 2, "the names of its sections cannot be read") \
	X(GR_REASON_MAPPING_TABLE, GR_E_MALFORMED, 3, \
	  "the table of mappings ends in the middle of one") \
	X(GR_REASON_TOO_MANY, GR_E_MALFORMED, 4, "it has too many mappings, ports or entries") \
	X(GR_REASON_MAPPINGS_CROSSED, GR_E_MALFORMED, 5, \
	  "its ranges cross too many borders between mappings") \
	X(GR_REASON_PORT_RECORD, GR_E_MALFORMED, 6, \
	  "a port's record is cut short or out of range") \
	X(GR_REASON_PORT_TYPES, GR_E_MALFORMED, 7, \
	  "a port's stored type cannot be converted to its own") \
	X(GR_REASON_PORT_LAYOUT, GR_E_MALFORMED, 8, \
	  "a port's layout has too little room for its elements") \
	X(GR_REASON_PORT_SIZE, GR_E_MALFORMED, 9, "a port is too large") \
	X(GR_REASON_PORT_CHANGED, GR_E_MALFORMED, 10, \
	  "a port's size has changed since it was bound") \
	X(GR_REASON_ENTRY_RECORD, GR_E_MALFORMED, 11, \
	  "an entry's record is cut short or out of range") \
	X(GR_REASON_ENTRY_LIST, GR_E_MALFORMED, 12, \
	  "an entry names one that it cannot need or spoil") \
	X(GR_REASON_ENTRY_PLACE, GR_E_MALFORMED, 13, \
	  "an entry's actions do not follow those of the one before") \
	X(GR_REASON_NO_INIT, GR_E_MALFORMED, 14, "it claims to have 'init', but has no entries") \
	X(GR_REASON_STRAY_ACTIONS, GR_E_MALFORMED, 15, "some actions belong to no entry") \
	X(GR_REASON_OPCODE, GR_E_MALFORMED, 16, "an action's opcode is unknown") \
	X(GR_REASON_OBJECT_ACTION, GR_E_MALFORMED, 17, "only an object may map or unmap memory") \
	X(GR_REASON_ACTION_CUT, GR_E_MALFORMED, 18, "an action is cut short") \
	X(GR_REASON_OPERAND, GR_E_MALFORMED, 19, "an action's operand is out of range") \
	X(GR_REASON_UPLOAD_DATA, GR_E_MALFORMED, 20, \
	  "an upload's data lies outside its section, or is another's") \
	X(GR_REASON_UPLOAD_EXTENT, GR_E_MALFORMED, 21, "an upload has an empty extent") \
	X(GR_REASON_UPLOAD_STREAM, GR_E_MALFORMED, 22, \
	  "an upload's data does not unpack to fill its extents") \
	X(GR_REASON_COPY_OVERLAP, GR_E_MALFORMED, 23, "a copy's source and target overlap") \
	X(GR_REASON_BUFFER, GR_E_MALFORMED, 24, \
	  "a buffer's record is cut short, or it leaves its mapping") \
	X(GR_REASON_RELOCATION, GR_E_MALFORMED, 25, \
	  "a relocation is cut short, out of range or out of order") \
	X(GR_REASON_JOB_WRITES, GR_E_MALFORMED, 26, \
	  "the list of the bytes that jobs write is cut short") \
	X(GR_REASON_PER_CORE, GR_E_MALFORMED, 27, \
	  "its memory for each core is not a mapping, or has no room to grow") \
	X(GR_REASON_MAP_ACCESS, GR_E_MAP_RANGE, 1, "its access bits are not known") \
	X(GR_REASON_MAP_PAGES, GR_E_MAP_RANGE, 2, \
	  "a mapping must be whole pages within the GPU's addresses") \
	X(GR_REASON_NOT_READABLE, GR_E_REGISTER_ILLEGAL, 1, \
	  "a recording may not read this register") \
	X(GR_REASON_NOT_WRITABLE, GR_E_REGISTER_ILLEGAL, 2, \
	  "a recording may not write this register") \
	X(GR_REASON_PARTIAL_WRITE, GR_E_REGISTER_ILLEGAL, 3, \
	  "a recording may not write part of this register") \
	X(GR_REASON_NOT_COMPUTE, GR_E_REGISTER_ILLEGAL, 4, \
	  "only compute jobs replay through a kernel's driver") \
	X(GR_REASON_VALUE_BITS, GR_E_VALUE_ILLEGAL, 1, "the register does not take this value") \
	X(GR_REASON_VALUE_SAVED, GR_E_VALUE_ILLEGAL, 2, \
	  "this register may not be given a saved value") \
	X(GR_REASON_VALUE_CORES, GR_E_VALUE_ILLEGAL, 3, \
	  "a job needs some of the recorded cores, and no others") \
	X(GR_REASON_JOB_RUNNING, GR_E_ORDER, 1, \
	  "it comes while a job is running; wait for the job first") \
	X(GR_REASON_NO_PAGE_TABLE, GR_E_ORDER, 2, \
	  "it may come only once the page tables are set") \
	X(GR_REASON_JOB_INCOMPLETE, GR_E_ORDER, 3, \
	  "a job may start only once all its registers are written") \
	X(GR_REASON_PAGE_TABLE_TWICE, GR_E_ORDER, 4, \
	  "the page tables may be set only once after each reset") \
	X(GR_REASON_NOTHING_SAVED, GR_E_ORDER, 5, \
	  "it writes a saved value, but no read in this entry has saved one") \
	X(GR_REASON_NO_JOB, GR_E_ORDER, 6, "it waits for a job that was not started") \
	X(GR_REASON_IN_HANDLER, GR_E_ORDER, 7, "it waits inside a handler") \
	X(GR_REASON_NO_HANDLER, GR_E_ORDER, 8, "it ends a handler that did not begin") \
	X(GR_REASON_BRACKET, GR_E_ORDER, 9, \
	  "brackets must alternate, and hold the whole of their job") \
	X(GR_REASON_ENTRY_OPEN, GR_E_ORDER, 10, \
	  "an entry must end with no job, handler or bracket open") \
	X(GR_REASON_ENTRY_PAGE_TABLE, GR_E_ORDER, 11, \
	  "an entry must end with its page tables set as 'init' sets them") \
	X(GR_REASON_TIMEOUT_RANGE, GR_E_WAIT_UNBOUNDED, 1, "a timeout is zero or too long") \
	X(GR_REASON_DELAY_RANGE, GR_E_WAIT_UNBOUNDED, 2, "a delay is too long") \
	X(GR_REASON_STRUCT, GR_E_ARGUMENT, 1, \
	  "a struct has no size, or sets a member that is not known") \
	X(GR_REASON_NOT_LOADED, GR_E_ARGUMENT, 2, "no container is loaded") \
	X(GR_REASON_LOADED, GR_E_ARGUMENT, 3, "a container is loaded already") \
	X(GR_REASON_NO_SUCH_PORT, GR_E_ARGUMENT, 4, "there is no such port") \
	X(GR_REASON_NO_SUCH_ENTRY, GR_E_ARGUMENT, 5, "there is no such entry") \
	X(GR_REASON_PORT_ROLE, GR_E_ARGUMENT, 6, \
	  "the port does not take a buffer in this direction") \
	X(GR_REASON_BUFFER_SIZE, GR_E_ARGUMENT, 7, \
	  "the buffer's size is not the one that is needed") \
	X(GR_REASON_NOT_SUPERVISED, GR_E_ARGUMENT, 8, "gr_supervise() must come first") \
	X(GR_REASON_SUPERVISED, GR_E_ARGUMENT, 9, "gr_supervise() has been called already") \
	X(GR_REASON_SETTING, GR_E_ARGUMENT, 10, "a flag is unknown, or a delay is too long") \
	X(GR_REASON_NOT_PREEMPTED, GR_E_ARGUMENT, 11, "no entry is waiting to be resumed") \
	X(GR_REASON_RUNNING, GR_E_ARGUMENT, 12, "an entry has been started, and has not ended") \
	X(GR_REASON_NOT_RUNNING, GR_E_ARGUMENT, 13, "no entry has been started") \
	X(GR_REASON_PAUSED, GR_E_ARGUMENT, 14, "an entry is waiting to be resumed") \
	X(GR_REASON_NOT_HOSTED, GR_E_ARGUMENT, 15, \
	  "only a kernel's driver can give a port another buffer") \
	X(GR_REASON_IMPORTED, GR_E_ARGUMENT, 16, \
	  "the port has an imported buffer, which must be given back first") \
	X(GR_REASON_GPU_TAKEN, GR_E_DIVERGED, 1, \
	  "the GPU was reset, or lost power, while the entry was running") \
	X(GR_REASON_PAGES_SHARED, GR_E_NOT_DIRECT, 1, \
	  "the file does not say that jobs leave the port's pages to it") \
	X(GR_REASON_BUFFER_SHARED, GR_E_NOT_DIRECT, 2, \
	  "the file does not say that the port has a buffer to itself") \
	X(GR_REASON_INIT_NOT_RUN, GR_E_NEEDS_INIT, 1, \
	  "'init' has not run to its end since the last load or failure") \
	X(GR_REASON_MEMORY_LOST, GR_E_NEEDS_INIT, 2, \
	  "GPU memory was lost, and there is no 'init' to make it again") \
	X(GR_REASON_MORE_CORES, GR_E_GPU_MISMATCH, 1, \
	  "the jobs would run on cores that they have no scratch memory for") \
	X(GR_REASON_NO_NANO_DRIVER, GR_E_GPU_MISMATCH, 2, \
	  "this GPU has no nano driver, and replays only through its kernel's driver") \
	X(GR_REASON_REGISTER_WAIT, GR_E_TIMEOUT, 1, "a register did not reach its value in time") \
	X(GR_REASON_INTERRUPT_WAIT, GR_E_TIMEOUT, 2, "no interrupt came in time") \
	X(GR_REASON_FAULT_LINE, GR_E_TIMEOUT, 3, \
	  "the GPU raised a fault's interrupt, but reports no fault") \
	X(GR_REASON_HOST_TIMEOUT, GR_E_TIMEOUT, 4, \
	  "the kernel's driver did not finish the job in time") \
	X(GR_REASON_RESET_FAILED, GR_E_TIMEOUT, 5, "the platform failed to reset the GPU") \
	X(GR_REASON_CHECKPOINT_DAMAGED, GR_E_CHECKPOINT, 1, \
	  "it is not a checkpoint, or it is damaged") \
	X(GR_REASON_CHECKPOINT_VERSION, GR_E_CHECKPOINT, 2, \
	  "the checkpoint needs a later release") \
	X(GR_REASON_OTHER_CONTAINER, GR_E_CHECKPOINT, 3, \
	  "the checkpoint was made with another container") \
	X(GR_REASON_OTHER_WEIGHTS, GR_E_CHECKPOINT, 4, \
	  "the checkpoint was made with other weights or addresses") \
	X(GR_REASON_INPUT_OVERWRITTEN, GR_E_CHECKPOINT, 5, \
	  "it cannot run again, since an output has overwritten an input") \
	X(GR_REASON_NOTHING_TO_STORE, GR_E_CHECKPOINT, 6, \
	  "GPU memory was lost, so there is nothing to store") \
	X(GR_REASON_ENTRY_NOT_RUN, GR_E_NEEDS_ENTRY, 1, \
	  "an entry whose results it reads must run first") \
	X(GR_REASON_RESULTS_OVERWRITTEN, GR_E_NEEDS_ENTRY, 2, \
	  "the results that it reads have been overwritten") \
	X(GR_REASON_OUTPUT_UNWRITTEN, GR_E_UNWRITTEN, 1, \
	  "the GPU never wrote an element of an output") \
	X(GR_REASON_RESULT_UNWRITTEN, GR_E_UNWRITTEN, 2, \
	  "the job ended without writing its result")

#define GR_STATUS_CONSTANT(constant, number, name, explanation) constant = (number),
enum gr_status {
	GR_RULE_STATUSES(GR_STATUS_CONSTANT)
	GR_CALL_STATUSES(GR_STATUS_CONSTANT)
};

/* A reason's low byte is its status. */
#define GR_REASON_CONSTANT(constant, status, number, explanation) constant = (number) << 8 | (status),
enum gr_reason {
	GR_REASON_NONE, /* The status has only one cause. */
	GR_REASONS(GR_REASON_CONSTANT)
};
/* clang-format on */

#define GR_NONE UINT32_MAX

/*
 * The details of a failure. An index that does not apply is GR_NONE. `expected` and `actual` are:
 *  - for a register, its values; for a limit, the limit and what was asked for;
 *  - for a domain, the element's index and its bits;
 *  - for an unwritten output, `expected` is the element's index;
 *  - for GR_E_NEEDS_ENTRY, `expected` is the entry that must run;
 *  - for a job or MMU fault, `actual` is the GPU's code for it.
 */
struct gr_fault {
	size_t struct_size;
	enum gr_status status;
	uint32_t entry;
	uint32_t action; /* Actions are counted from 0, through all entries. */
	uint32_t port;
	uint32_t reg;
	uint32_t mask;          /* These bits of the register were compared. */
	uint64_t offset;        /* This byte of the container or checkpoint was being read. */
	uint64_t address, size; /* This range of GPU memory was concerned. */
	uint64_t expected, actual;
	enum gr_reason reason;
};

/* What the GPU may do with memory besides reading it. */
enum gr_access {
	GR_ACCESS_READ = 0,
	GR_ACCESS_WRITE = 1,
	GR_ACCESS_EXECUTE = 2
};

enum gr_allocation_flag {
	GR_ALLOCATE_CONTIGUOUS = 1, /* The pages must be contiguous on the bus too. */
	GR_ALLOCATE_CPU_ONLY = 2,   /* The memory is libgr's own, and the GPU never sees it. */
	GR_ALLOCATE_IMPORTED =
		4, /* It is another's, came by gr_swap_port(), and is never cleared. */
};

/* Memory that is contiguous for the CPU. libgr fills in the request, the platform the rest. */
struct gr_allocation {
	size_t size, alignment;
	uint64_t highest_bus_address;
	unsigned flags;

	void *cpu;
	uint64_t bus; /* This is the bus address of the first byte. */
	int zeroed;   /* Set this to spare libgr the work, if the GPU too will see zeros. */

	unsigned access; /* This enum gr_access is part of the request. */
	uint32_t handle; /* The platform may set this, and release_allocation gets it back. */
};

enum gr_sync {
	GR_SYNC_FOR_GPU,
	GR_SYNC_FOR_CPU
};

struct gr_platform {
	size_t struct_size;
	void *context;

	/* A write must not overtake earlier stores to memory, nor a later load overtake a read. */
	uint32_t (*read)(void *context, unsigned group, uint32_t offset);
	void (*write)(void *context, unsigned group, uint32_t offset, uint32_t value);

	/* Returns 0 on success. */
	int (*allocate)(void *context, struct gr_allocation *allocation);
	/* May be NULL if release_allocation is set. */
	void (*release)(void *context, void *cpu, size_t size);
	/* Gives the bus address of a 4 KB page. If it is NULL, libgr asks for contiguous memory. */
	uint64_t (*bus_address)(void *context, void *cpu);
	/* Cleans or invalidates the CPU's caches. May be NULL if memory is coherent or uncached. */
	void (*sync)(void *context, void *cpu, size_t size, enum gr_sync direction);

	/*
	 * Waits for any of the level-triggered lines in a mask, and returns those that are raised.
	 * It may return 0 early. If it is NULL, libgr polls.
	 */
	unsigned (*wait_interrupt)(void *context, unsigned lines, uint64_t timeout_ns);
	uint64_t (*now_ns)(void *context);
	/* May return early. If it is NULL, libgr spins. */
	void (*sleep_ns)(void *context, uint64_t duration);

	/*
	 * Returns 0 if the 64 bytes of `signature` are the Ed25519 signature of `message` by a key
	 * that the platform trusts. If it is set, gr_load() takes signed containers only.
	 */
	int (*check_signature)(void *context, const void *message, size_t size,
			       const uint8_t *signature);
	/* Nonzero while another user wants the GPU. Asked after gr_supervise(). May be NULL. */
	int (*preempt_requested)(void *context);
	/* Pulses a reset line outside the GPU's registers. Returns 0 on success. May be NULL. */
	int (*reset)(void *context);
	/* Makes any writes that the board needs after each reset of the GPU. May be NULL. */
	void (*after_reset)(void *context);
	/* If it is set, it is called in place of `release`, with all but `zeroed` as allocated. */
	void (*release_allocation)(void *context, const struct gr_allocation *allocation);

	/*
	 * These three take the place of libgr's own routines, which are small and slow. Each may be
	 * NULL. `checksum` continues a CRC-32 as zlib's crc32() does, and `copy` is memcpy().
	 */
	uint32_t (*checksum)(void *context, uint32_t crc, const void *bytes, size_t size);
	void (*copy)(void *context, void *target, const void *source, size_t size);
	/*
	 * Returns 0 if a zlib stream has inflated to exactly `size` bytes. The target is memory
	 * that libgr allocates with GR_ALLOCATE_CPU_ONLY, for the length of one upload.
	 */
	int (*inflate)(void *context, void *target, size_t size, const void *stream,
		       size_t stream_size);
	/*
	 * Set this if no job from before gr_load() can still write to what `allocate` gives. libgr
	 * then need not reset the GPU first, and uploads the weights as it checks them, in one
	 * pass.
	 */
	int allocates_idle_memory;
	/*
	 * Set this if the GPU snoops the CPU's caches, as a device tree's `dma-coherent` says.
	 * libgr then has a Mali read its page tables in that way too, and `sync` need do nothing.
	 */
	int is_coherent;
};

#define GR_DEFAULT_MEMORY_CAP (4ULL << 30)

/* Zero selects each default. */
struct gr_options {
	size_t struct_size;
	uint64_t memory_cap;  /* It limits mappings, page tables and libgr's lists together. */
	uint64_t time_cap_ns; /* It limits each entry's delays and timeouts; the default is none. */
	uint64_t job_timeout_us; /* It replaces the recorded timeout of each job. */
	int separate_jobs; /* If this is set, each job is submitted and waited for by itself. */
};

enum gr_role {
	GR_ROLE_INPUT,
	GR_ROLE_OUTPUT,
	GR_ROLE_WEIGHT,
	GR_ROLE_STATE
};

enum gr_binding {
	GR_BY_ADDRESS, /* The caller supplies the data. */
	GR_BY_VALUE,   /* The data is recorded. */
	GR_BY_EITHER,  /* The data is recorded, and the caller may supply other; XML says `both`. */
};

enum gr_type {
	GR_TYPE_BYTES,
	GR_TYPE_FLOAT32,
	GR_TYPE_FLOAT16,
	GR_TYPE_INT8,
	GR_TYPE_UINT8,
	GR_TYPE_INT16,
	GR_TYPE_UINT16,
	GR_TYPE_INT32,
	GR_TYPE_UINT32,
	GR_TYPE_INT64,
	GR_TYPE_UINT64,
	GR_TYPE_BOOL, /* A boolean is one byte, 0 or 1. */
};

#define GR_MAX_RANK 6

enum gr_domain_flag {
	GR_DOMAIN_LIMITED = 1, /* Without this flag, any value will do. */
	GR_DOMAIN_NAN = 2,     /* The domain includes NaN. */
};

/* Callers pass dense arrays in C order, however the GPU stores them. */
struct gr_port_info {
	size_t struct_size;
	const char *name; /* This points into the container. */
	enum gr_role role;
	enum gr_binding binding;
	enum gr_type type;
	uint32_t rank;
	uint64_t shape[GR_MAX_RANK];
	uint64_t size;
	/* The port may hold the values from `low` to `high`, as enum gr_domain_flag says. */
	unsigned domain;
	double low, high;
	int has_result; /* A replay has written the buffer that is now bound for output. */
};

struct gr_summary {
	size_t struct_size;
	uint32_t ports, entries, mappings, actions;
	uint64_t gpu_bytes;        /* The mappings have this size together. */
	uint64_t total_bytes;      /* This counts against the memory cap. */
	uint64_t longest_entry_ns; /* This counts against the time cap. */
	uint64_t init_data_bytes;  /* Only `init` reads so many bytes at the start of the uploads'
				      data. */
};

/* These count from the loading of the container. */
struct gr_statistics {
	size_t struct_size;
	uint64_t jobs;              /* A chain that the recording has counts as one. */
	uint64_t register_accesses; /* A wait counts as one. */
	uint64_t delay_ns;          /* Only the delays that were recorded count. */
	uint64_t uploaded_bytes;
	/* The next four are counted after gr_supervise(). */
	uint64_t finished_jobs; /* A job that had to run again counts once. */
	uint64_t retries, preemptions, checkpoints;
	/* This counts all that libgr fills, uploads or copies in GPU memory, ports aside. */
	uint64_t moved_bytes;
	/* Jobs may be linked into one submission, and a host may queue several before a wait. */
	uint64_t submissions, waits;
};

enum gr_supervision_flag {
	/*
	 * Checkpoint at the start of each entry. Without it, libgr does so only if entries may
	 * depend on each other, and otherwise trusts state ports to hold all that a run carries
	 * over.
	 */
	GR_CHECKPOINT_ENTRIES = 1,
};

#define GR_DEFAULT_RETRY_DELAY_NS 100000
#define GR_DEFAULT_LOOK_NS 250000

/* Zero selects the default for each of the two times. */
struct gr_supervision {
	size_t struct_size;
	uint32_t retries; /* A replay's first retry is at once, and the others add delays. */
	uint32_t checkpoint_jobs; /* A checkpoint follows every so many jobs; 0 takes none. */
	unsigned flags;
	uint64_t retry_delay_ns; /* It precedes each access, and doubles with each retry. */
	uint64_t look_ns;        /* A wait asks preempt_requested at least this often. */

	/*
	 * Called before each action with the status GR_OK, and with each failure that will be
	 * retried. It may make only the calls that take a const struct gr. May be NULL.
	 */
	void (*observe)(void *observer, const struct gr_fault *event);
	void *observer;
};

struct gr;
struct gr_backend;

/* A backend drives one hardware interface. A program links only those that it names. */
typedef void gr_backend_function(struct gr_backend *backend);
/* Mali Bifrost. Registers are group 0; the lines are job (bit 0), mmu (1) and gpu (2). */
gr_backend_function gr_mali;
/* Mali with command streams, such as the G610. It has no nano driver, so use gr_init_hosted(). */
gr_backend_function gr_mali_csf;
/*
 * Broadcom V3D 4.2. The groups are the hub (0), the core (1) and the bridge (2), which is used only
 * if the platform has no `reset`. It has one line, and needs 4 MiB + 4 KiB of contiguous memory.
 */
gr_backend_function gr_v3d;
/*
 * Broadcom V3D 7.1, with the same memory. The groups are the hub (0), the core (1) and the SMS (2).
 * The lines are the core's (bit 0) and the hub's (1). The platform's `reset` follows the SMS's.
 */
gr_backend_function gr_v3d7;

/*
 * Copies both structs; `options` may be NULL. It does not touch the GPU. It returns GR_OK,
 * GR_E_NO_MEMORY, or GR_E_ARGUMENT for a bad struct or a missing callback. A failure sets *gr to
 * NULL.
 */
enum gr_status gr_init(struct gr **gr, gr_backend_function *backend,
		       const struct gr_platform *platform, const struct gr_options *options);

#define GR_HOSTED_JOB_WORDS 7

/* libgr provides this struct, so later versions may add members at its end. */
struct gr_hosted_job {
	/*
	 * Mali: the chain's address, its slot, its cores and its flags.
	 * Mali with command streams: the stream's address, another address, its size and its cores.
	 * V3D: CFG5, CFG6, and then CFG0 to CFG4.
	 */
	uint64_t words[GR_HOSTED_JOB_WORDS];
	uint64_t timeout_ns; /* The host may change this to the timeout that it went by. */

	/* The host may say where the job failed, and give the GPU's code for why. */
	uint64_t fault_address;
	uint32_t fault_code;
	uint32_t fault_index; /* Of the jobs that were queued together, this one failed. */
};

/* A host is a kernel's driver that owns the GPU. Its callbacks take the platform's context. */
struct gr_host {
	size_t struct_size;
	uint32_t product, cores; /* These are as the GPU reports them; `cores` is a mask. */
	/*
	 * Submits a job and, unless wait_job is set, waits for it. It returns GR_OK, GR_E_TIMEOUT
	 * or GR_E_JOB_FAULT.
	 */
	enum gr_status (*run_job)(void *context, struct gr_hosted_job *job);
	/*
	 * Waits for the submitted job, for no longer than `patience_ns`. It returns as run_job
	 * does, or GR_PENDING while the job runs. May be NULL.
	 */
	enum gr_status (*wait_job)(void *context, struct gr_hosted_job *job, uint64_t patience_ns);
	/*
	 * Set this if run_job may be called again before wait_job. The jobs must then run in order,
	 * and wait_job must wait for them all and report the first that failed.
	 */
	int queues_jobs;
	/*
	 * Set this if the driver lets a program choose its GPU addresses. It maps an allocation
	 * there, in place of any other, until that is released, and returns 0 on success. libgr
	 * then relocates nothing, and takes fixed-address containers too.
	 */
	int (*bind)(void *context, uint64_t address, const struct gr_allocation *allocation);
};

/*
 * Takes the place of gr_init(), for replay through a driver that chooses addresses itself, and
 * returns the same. Only the backend's rules are used, and the platform needs no registers. It
 * gives each allocation's GPU address as `bus`, and libgr relocates the recording to suit. Its
 * `reset` must wait until the last job has ended.
 */
enum gr_status gr_init_hosted(struct gr **gr, gr_backend_function *backend,
			      const struct gr_host *host, const struct gr_platform *platform,
			      const struct gr_options *options);

/*
 * Verifies a container, checks that the GPU is the one that it was made for, resets the GPU and
 * maps the container's memory. Its bytes may have any alignment, and must stay valid and unchanged
 * until it is unloaded. It returns GR_OK, one of GR_RULE_STATUSES, GR_E_NO_MEMORY, GR_E_TIMEOUT if
 * the reset fails, or GR_E_ARGUMENT if a container is loaded already.
 */
enum gr_status gr_load(struct gr *gr, const void *container, size_t size);
/*
 * Resets the GPU and frees the container's memory, so that another can be loaded. It returns GR_OK,
 * GR_E_ARGUMENT if none is loaded, or GR_E_TIMEOUT if the reset fails, which leaves it loaded.
 */
enum gr_status gr_unload(struct gr *gr);

/*
 * Each names the caller's buffer for a port; NULL takes it back. Data moves when an entry copies
 * the port, so the buffer must stay valid. A state port takes both calls, and any two buffers may
 * overlap. An output that is not bound is dropped. Each returns GR_OK, or GR_E_ARGUMENT for a wrong
 * port, direction or size.
 */
enum gr_status gr_bind_input(struct gr *gr, uint32_t port, const void *data, size_t size);
enum gr_status gr_bind_output(struct gr *gr, uint32_t port, void *data, size_t size);

/*
 * Copies a state port out between entries. Large state, such as a decoder's cache, can so stay
 * unbound, and move only when it is wanted. It returns GR_OK, GR_E_ARGUMENT, GR_E_NEEDS_INIT or
 * GR_E_OUTPUT_DOMAIN.
 */
enum gr_status gr_read_state(struct gr *gr, uint32_t port, void *data, size_t size);

#define GR_MAX_LOOPS 6

/*
 * Where a port's elements lie in GPU memory. Nested loops, the outermost first, visit them in C
 * order; the counts may multiply to more than there are elements. Strides are in bytes.
 */
struct gr_port_map {
	size_t struct_size;
	void *data; /* This is the first element. The memory may be slow to read. */
	enum gr_type stored_type;
	uint32_t loop_count;
	struct gr_loop {
		uint64_t count, stride;
	} loops[GR_MAX_LOOPS];
	uint64_t span; /* So many bytes lie from the first element to the end of the last. */

	/* The port starts at `offset` in an allocation, which has this size and handle. */
	uint64_t offset, buffer_size;
	uint32_t handle;
	int has_own_buffer; /* The allocation holds nothing else, and can be swapped for another. */
	int wants_own_buffer; /* The caller may set this, to be refused a port that has none. */
};

/*
 * Gives a port's own pages in place of a bound buffer, until the port is bound again. Write an
 * input's elements, and nothing between them, while no entry is running or waiting to be resumed.
 * An output is only to be read, and holds its results until the next entry starts. `init` must have
 * run, and running it again clears the pages.
 *
 * It returns GR_OK, GR_E_ARGUMENT, GR_E_NEEDS_INIT, or GR_E_NOT_DIRECT if the recorded program uses
 * the port's memory for something else too.
 */
enum gr_status gr_map_port(struct gr *gr, uint32_t port, struct gr_port_map *map);
/*
 * For a host: maps a port that has its own buffer, and puts `buffer` in that one's place. Of it
 * libgr takes `cpu`, `bus`, `handle` and GR_ALLOCATE_IMPORTED; `size` must be at least
 * `buffer_size`. It then fills `buffer` with the one that it has given up, and will release
 * whichever it holds last. It returns as gr_map_port() does.
 */
enum gr_status gr_swap_port(struct gr *gr, uint32_t port, struct gr_allocation *buffer);

/*
 * Runs one entry. `init`, if there is one, must come first; running it again starts afresh.
 *
 * It returns GR_OK, or refuses with nothing changed: GR_E_ARGUMENT, GR_E_NEEDS_INIT,
 * GR_E_NEEDS_ENTRY, GR_E_BOUND_LATE or GR_E_INPUT_DOMAIN. Or it fails part-way: GR_E_UNBOUND,
 * GR_E_OUTPUT_DOMAIN, GR_E_DIVERGED, GR_E_TIMEOUT, GR_E_JOB_FAULT, GR_E_MMU_FAULT, GR_E_UNWRITTEN,
 * GR_E_PREEMPTED, or one of GR_RULE_STATUSES if an upload is corrupt or the container has changed.
 * The GPU has then been reset, and the next call sets it up again. Unless it is supervised, a
 * container with state then needs `init` again.
 */
enum gr_status gr_replay(struct gr *gr, uint32_t entry);

/*
 * gr_start() runs an entry as far as its first wait for a job, and gr_poll() takes it further,
 * blocking for at most `timeout_ns` at that wait. Each returns GR_PENDING until the entry ends, and
 * then what gr_replay() would. Until then the bound buffers must stay as they are, and only
 * gr_poll(), gr_unload(), gr_cleanup() and the calls that take a const struct gr are allowed. The
 * others return GR_E_ARGUMENT, as gr_poll() does with nothing started.
 */
enum gr_status gr_start(struct gr *gr, uint32_t entry);
enum gr_status gr_poll(struct gr *gr, uint64_t timeout_ns);

/*
 * Turns on recovery and preemption for a loaded container; a program that does not call this links
 * neither. It returns GR_OK, GR_E_ARGUMENT, or GR_E_MEMORY_CAP or GR_E_NO_MEMORY if the copies that
 * let an entry start again do not fit. After a failure the container stays loaded as it was.
 *
 * From then on, gr_replay() retries a divergence, fault or timeout, and undoes an entry's changes
 * to state ports if it fails for good. On a request for the GPU it stops the job, empties the
 * caches, resets, and returns GR_E_PREEMPTED.
 */
enum gr_status gr_supervise(struct gr *gr, const struct gr_supervision *supervision);
/*
 * Takes the GPU back and finishes the preempted entry, which gr_replay() would abandon. It returns
 * as gr_replay() does, GR_E_ARGUMENT if no entry was preempted, or GR_E_CHECKPOINT if an output has
 * overwritten an input that the entry needs again.
 */
enum gr_status gr_resume(struct gr *gr);
/* This is to gr_resume() what gr_start() is to gr_replay(). */
enum gr_status gr_start_resuming(struct gr *gr);
/*
 * Hands the GPU over between entries, until the next replay or resumption. It returns GR_OK,
 * GR_E_ARGUMENT without gr_supervise(), or GR_E_TIMEOUT. After that, GPU memory is lost and `init`
 * must run again; the GPU is reset once a call succeeds.
 */
enum gr_status gr_yield(struct gr *gr);

/*
 * A stored checkpoint holds the memory that can change after `init`, and the place in a preempted
 * entry, if there is one. To restore it, in this process or another, first run `init` with the same
 * weights. Its size is 0 without gr_supervise().
 *
 * Storing and restoring both hand the GPU over. They return as gr_yield() does, or GR_E_CHECKPOINT.
 * Storing gives GR_E_ARGUMENT for a wrong size. Restoring gives GR_E_NEEDS_INIT if `init` has not
 * run, and GR_E_PREEMPTED if it has succeeded and there is an entry to resume.
 */
size_t gr_checkpoint_size(const struct gr *gr);
enum gr_status gr_store_checkpoint(struct gr *gr, void *checkpoint, size_t size);
enum gr_status gr_restore_checkpoint(struct gr *gr, const void *checkpoint, size_t size);

/*
 * Copies mapped GPU memory between replays, for debuggers. It returns GR_OK, GR_E_DATA_UNMAPPED, or
 * GR_E_ARGUMENT if no container is loaded.
 */
enum gr_status gr_read_memory(struct gr *gr, uint64_t address, void *data, size_t size);

/* Resets the GPU, then frees everything. It takes NULL. */
void gr_cleanup(struct gr *gr);

/* Each returns GR_NONE, or NULL, if there is no such port or entry. */
uint32_t gr_find_port(const struct gr *gr, const char *name);
uint32_t gr_find_entry(const struct gr *gr, const char *name);
const char *gr_entry_name(const struct gr *gr, uint32_t entry);

/* Each returns GR_OK, or GR_E_ARGUMENT if the struct has no size or there is no such port. */
enum gr_status gr_get_port(const struct gr *gr, uint32_t port, struct gr_port_info *info);
enum gr_status gr_get_summary(const struct gr *gr, struct gr_summary *summary);
enum gr_status gr_get_statistics(const struct gr *gr, struct gr_statistics *statistics);
/* If `fault` has no size, its `status` too becomes GR_E_ARGUMENT, and never reads as GR_OK. */
enum gr_status gr_get_fault(const struct gr *gr, struct gr_fault *fault);

/* Each gives the name or explanation that the lists above have, or "unknown". */
const char *gr_status_name(enum gr_status status);
const char *gr_status_text(enum gr_status status);
const char *gr_reason_text(enum gr_reason reason);

/*
 * Runs the verifier of gr_load(), with no GPU and no allocation. The last three may be NULL. It
 * returns GR_OK, one of GR_RULE_STATUSES, or GR_E_ARGUMENT for a bad struct.
 */
enum gr_status gr_verify(gr_backend_function *backend, const void *container, size_t size,
			 const struct gr_options *options, struct gr_summary *summary,
			 struct gr_fault *fault);
/* Does the same with the platform's `checksum`, which is all that it calls. */
enum gr_status gr_verify_with(const struct gr_platform *platform, gr_backend_function *backend,
			      const void *container, size_t size, const struct gr_options *options,
			      struct gr_summary *summary, struct gr_fault *fault);

#ifdef __cplusplus
}
#endif

#endif
