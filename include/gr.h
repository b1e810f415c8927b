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
 * A struct that the caller provides starts with its own size, so that it can grow: set
 * `struct_size` to its sizeof, and zero what you do not set. One struct gr serves one thread at a
 * time, and those that share a GPU must be called one at a time.
 */
#ifndef GR_H
#define GR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Those below GR_E_ARGUMENT are the verifier's rules. gr_status_name() names each. */
enum gr_status {
	GR_OK,
	GR_E_NOT_CONTAINER,
	GR_E_TRUNCATED,
	GR_E_VERSION,
	GR_E_CHECKSUM,
	GR_E_MALFORMED,
	GR_E_GPU_UNKNOWN,
	GR_E_GPU_MISMATCH,
	GR_E_MAP_RANGE,
	GR_E_MAP_OVERLAP,
	GR_E_MAP_WRITE_EXECUTE,
	GR_E_MEMORY_CAP,
	GR_E_REGISTER_ILLEGAL,
	GR_E_VALUE_ILLEGAL,
	GR_E_PAGE_TABLE_ILLEGAL,
	GR_E_ORDER,
	GR_E_DATA_UNMAPPED,
	GR_E_PORT_UNMAPPED,
	GR_E_JOB_UNMAPPED,
	GR_E_WAIT_UNBOUNDED,
	GR_E_TIME_CAP,
	GR_E_SIGNATURE,
	GR_E_FIXED_ADDRESS, /* after gr_init_hosted() only */

	GR_E_ARGUMENT = 64, /* a bad index, size or struct, or a call out of turn */
	GR_E_NO_MEMORY,
	GR_E_UNBOUND,    /* an input that the caller must supply was not bound */
	GR_E_NEEDS_INIT, /* `init` has not run to its end */
	GR_E_DIVERGED,   /* a register did not read as recorded */
	GR_E_TIMEOUT,
	GR_E_JOB_FAULT,
	GR_E_MMU_FAULT,
	GR_E_PREEMPTED,  /* the GPU has been handed over; gr_resume() carries on */
	GR_E_CHECKPOINT, /* it is damaged, or was made with another container or other weights */
	/* For these two, the fault's `expected` is an element's index, and `actual` its bits. */
	GR_E_INPUT_DOMAIN,
	GR_E_OUTPUT_DOMAIN, /* the recorded program would have altered such an output */
	GR_E_NEEDS_ENTRY,   /* it reads the results of the entry `expected`, which are not there */
	GR_E_UNWRITTEN,     /* no job wrote element `expected` of an output, or else `address` */
	GR_E_BOUND_LATE,    /* new weights were bound, and only `init` would copy them in */
	GR_E_NO_RESULT, /* from a service: no replay has given the output since it was asked for */
};

#define GR_NONE UINT32_MAX

/* The details of a failure. An index that does not apply is GR_NONE. */
struct gr_fault {
	size_t struct_size;
	enum gr_status status;
	uint32_t entry;
	uint32_t action; /* counted from 0, through all entries */
	uint32_t port;
	uint32_t reg;
	uint32_t mask;             /* of the register's bits that were compared */
	uint64_t offset;           /* in the container, of what was being read */
	uint64_t address, size;    /* in GPU memory */
	uint64_t expected, actual; /* for a limit: the limit, and what was asked for */
};

enum gr_allocation_flag {
	GR_ALLOCATE_CONTIGUOUS = 1, /* in bus addresses too */
	GR_ALLOCATE_CPU_ONLY = 2,   /* libgr's own; the GPU never sees it */
};

/* Memory that is contiguous for the CPU. libgr fills in the request, the platform the rest. */
struct gr_allocation {
	size_t size, alignment;
	uint64_t highest_bus_address;
	unsigned flags;

	void *cpu;
	uint64_t bus; /* of its first byte */
	int zeroed;   /* set it to spare libgr the work, if the GPU too will see zeros */

	/* Of the request: 0 if the GPU only reads it, 1 if it writes it, 2 if it executes it. */
	unsigned access;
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
	void (*release)(void *context, void *cpu, size_t size);
	/* Of a 4 KB page in an allocation. If it is NULL, libgr asks for contiguous memory. */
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
};

#define GR_DEFAULT_MEMORY_CAP (4ULL << 30)

/* Zero selects each default. */
struct gr_options {
	size_t struct_size;
	uint64_t memory_cap;     /* on mappings, page tables and libgr's lists together */
	uint64_t time_cap_ns;    /* on each entry's delays and timeouts added up; by default none */
	uint64_t job_timeout_us; /* in place of the recorded ones */
};

enum gr_role {
	GR_ROLE_INPUT,
	GR_ROLE_OUTPUT,
	GR_ROLE_WEIGHT,
	GR_ROLE_STATE
};

enum gr_binding {
	GR_BY_ADDRESS, /* the caller supplies it */
	GR_BY_VALUE,   /* recorded */
	GR_BY_EITHER,  /* recorded, and the caller may supply another */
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
	GR_TYPE_BOOL, /* one byte, 0 or 1 */
};

#define GR_MAX_RANK 6

enum gr_domain_flag {
	GR_DOMAIN_LIMITED = 1, /* else any value will do */
	GR_DOMAIN_NAN = 2,     /* it holds NaN too */
};

/* Callers pass dense arrays in C order, however the GPU stores them. */
struct gr_port_info {
	size_t struct_size;
	const char *name; /* in the container */
	enum gr_role role;
	enum gr_binding binding;
	enum gr_type type;
	uint32_t rank;
	uint64_t shape[GR_MAX_RANK];
	uint64_t size;
	/* The values that the port may hold: flags, and the ends, which belong to it. */
	unsigned domain;
	double low, high;
	int has_result; /* a replay has written the buffer that is now bound for output */
};

struct gr_summary {
	size_t struct_size;
	uint32_t ports, entries, mappings, actions;
	uint64_t gpu_bytes;        /* mapped */
	uint64_t total_bytes;      /* what counts against the memory cap */
	uint64_t longest_entry_ns; /* what counts against the time cap */
};

/* Since the container was loaded. */
struct gr_statistics {
	size_t struct_size;
	uint64_t jobs;              /* chains */
	uint64_t register_accesses; /* a wait counts as one */
	uint64_t delay_ns;          /* that the recording asked for */
	uint64_t uploaded_bytes;
	/* The rest are counted after gr_supervise(). */
	uint64_t finished_jobs; /* a job that had to run again counts once */
	uint64_t retries, preemptions, checkpoints;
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

struct gr_supervision {
	size_t struct_size;
	uint32_t retries;         /* for each replay: the first at once, the others with delays */
	uint32_t checkpoint_jobs; /* take a checkpoint after every so many; 0 takes none */
	unsigned flags;
	uint64_t retry_delay_ns; /* before each access; doubles with each retry. 0: the default */
	uint64_t look_ns; /* the longest wait between calls of preempt_requested. 0: the default */

	/*
	 * Called before each action with the status GR_OK, and with each failure that will be
	 * retried. It may not call libgr, except for gr_get_ functions. May be NULL.
	 */
	void (*observe)(void *observer, const struct gr_fault *event);
	void *observer;
};

struct gr;
struct gr_backend;

/* A backend drives one family of GPUs. Naming only the one you need keeps the others unlinked. */
typedef void gr_backend_function(struct gr_backend *backend);
/* Mali Bifrost. Registers are group 0; the lines are job (bit 0), mmu (1) and gpu (2). */
gr_backend_function gr_mali;
/*
 * Broadcom V3D 4.2. The groups are the hub (0), the core (1) and the bridge (2), which is used only
 * if the platform has no `reset`. It has one line, and needs 4 MiB + 4 KiB of contiguous memory.
 */
gr_backend_function gr_v3d;

/* Copies both structs; `options` may be NULL. Does not touch the GPU. */
enum gr_status gr_init(struct gr **gr, gr_backend_function *backend,
		       const struct gr_platform *platform, const struct gr_options *options);

#define GR_HOSTED_JOB_WORDS 7

struct gr_hosted_job {
	/* Mali: the chain's address and its slot. V3D: CFG5, CFG6, and then CFG0 to CFG4. */
	uint64_t words[GR_HOSTED_JOB_WORDS];
	uint64_t timeout_ns; /* the host may change it to the one that it went by */

	/* The host may say where it failed, and the GPU's code for why. */
	uint64_t fault_address;
	uint32_t fault_code;
};

/* A kernel's driver, which owns the GPU. */
struct gr_host {
	size_t struct_size;
	uint32_t product, cores; /* as the GPU reports them; cores are a mask */
	/* Takes the platform's context. Returns GR_OK, GR_E_TIMEOUT or GR_E_JOB_FAULT. */
	enum gr_status (*run_job)(void *context, struct gr_hosted_job *job);
};

/*
 * In place of gr_init(), for replay through a driver that chooses addresses itself. Of the
 * backend only the rules are used, and the platform needs no registers. It gives each allocation's
 * GPU address as `bus`, and libgr relocates the recording to suit. Its `reset` must wait until the
 * last job has ended.
 */
enum gr_status gr_init_hosted(struct gr **gr, gr_backend_function *backend,
			      const struct gr_host *host, const struct gr_platform *platform,
			      const struct gr_options *options);

/*
 * Verifies a container, checks that the GPU is the one that it was made for, resets the GPU and
 * maps the container's memory. Its bytes may have any alignment, and must stay valid and unchanged
 * until gr_cleanup().
 */
enum gr_status gr_load(struct gr *gr, const void *container, size_t size);

/*
 * Names the caller's buffer for a port; NULL takes it back. `size` must be the port's. Data moves
 * when an entry copies the port, so the buffer must stay valid. A state port takes both calls, and
 * any two buffers may overlap. An output that is not bound is dropped.
 */
enum gr_status gr_bind_input(struct gr *gr, uint32_t port, const void *data, size_t size);
enum gr_status gr_bind_output(struct gr *gr, uint32_t port, void *data, size_t size);

/*
 * Runs one entry. `init`, if there is one, must come first; running it again starts afresh. After a
 * failure the GPU has been reset, and the next call sets it up again. Nothing has changed if it is
 * refused for an input outside its domain, or for an entry that must come first. After any other
 * failure, unless it is supervised, a container with state needs `init` again.
 */
enum gr_status gr_replay(struct gr *gr, uint32_t entry);

/*
 * Turns on recovery and preemption for a loaded container; a program that does not call this links
 * neither. The copies that let an entry start again count against the memory cap. If they do not
 * fit, this fails and the container stays loaded as it was.
 *
 * From then on, gr_replay() retries a divergence, fault or timeout, and undoes an entry's changes
 * to state ports if it fails for good. On a request for the GPU it stops the job, empties the
 * caches, resets, and returns GR_E_PREEMPTED.
 */
enum gr_status gr_supervise(struct gr *gr, const struct gr_supervision *supervision);
/* Takes the GPU back and finishes the preempted entry. gr_replay() would abandon it instead. */
enum gr_status gr_resume(struct gr *gr);
/*
 * Hands the GPU over between entries. It is left alone until the next replay or resumption. If this
 * fails, GPU memory is lost and `init` must run again; the GPU is reset once a call succeeds.
 */
enum gr_status gr_yield(struct gr *gr);

/*
 * A stored checkpoint holds the memory that can change after `init`, and the place in a preempted
 * entry, if there is one. To restore it, in this process or another, first run `init` with the same
 * weights. gr_restore_checkpoint() gives GR_E_PREEMPTED if there is then an entry to resume. Both
 * hand the GPU over, and need gr_supervise().
 */
size_t gr_checkpoint_size(struct gr *gr);
enum gr_status gr_store_checkpoint(struct gr *gr, void *checkpoint, size_t size);
enum gr_status gr_restore_checkpoint(struct gr *gr, const void *checkpoint, size_t size);

/* For debuggers: copies mapped GPU memory, between calls of gr_replay(). */
enum gr_status gr_read_memory(struct gr *gr, uint64_t address, void *data, size_t size);

/* Resets the GPU, then frees everything. Takes NULL. */
void gr_cleanup(struct gr *gr);

/* Each returns GR_NONE, or NULL, if there is no such port or entry. */
uint32_t gr_find_port(struct gr *gr, const char *name);
uint32_t gr_find_entry(struct gr *gr, const char *name);
const char *gr_entry_name(struct gr *gr, uint32_t entry);
enum gr_status gr_get_port(struct gr *gr, uint32_t port, struct gr_port_info *info);

void gr_get_summary(const struct gr *gr, struct gr_summary *summary);
void gr_get_statistics(const struct gr *gr, struct gr_statistics *statistics);
/* Of the last call that returned a status, other than gr_get_port(). */
void gr_get_fault(const struct gr *gr, struct gr_fault *fault);
const char *gr_status_name(enum gr_status status);

/* The verifier of gr_load(), with no GPU and no allocation. The last three may be NULL. */
enum gr_status gr_verify(gr_backend_function *backend, const void *container, size_t size,
			 const struct gr_options *options, struct gr_summary *summary,
			 struct gr_fault *fault);

#ifdef __cplusplus
}
#endif

#endif
