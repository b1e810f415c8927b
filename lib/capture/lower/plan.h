/* What the steps of lowering share. Jobs count from 0. */
#ifndef CAPTURE_LOWER_PLAN_H
#define CAPTURE_LOWER_PLAN_H

#include "analysis/flow.h"
#include "capture/lower/lower.h"
#include "capture/trace/inferences.h"
#include "gpu/chain.h"

/* A tensor's values in each run, as GPU memory would hold them. */
struct form {
	enum gr_type type;
	size_t size;
	uint8_t *bytes[CAPTURE_MAX_TRACES]; /* its own only if it is converted */
};

/* As it is, and in the other of float32 and float16 if that can be. */
struct forms {
	struct form items[2];
	size_t count;
};

/* A whole tensor in a buffer, as a job found it or left it. */
struct match {
	uint32_t buffer;
	size_t job;
	struct port port; /* only its address, stored type and loops */
};

typedef ARRAY(struct match) match_array;

struct placement {
	const struct tensor *tensor;
	size_t size; /* of the port, which is the end of the tensor's values */
	const struct mark *declared_in, *declared_out; /* NULL where it must be searched for */
	struct forms in, out;
	match_array arrivals;
	struct port *port; /* in the recording; its address is 0 until it has one */

	uint32_t buffer;
	ARRAY(size_t) jobs; /* before which it is copied in */
	/* One that no layout describes gets memory of its own, and is copied piece by piece. */
	bool staged;
	uint64_t staged_bytes; /* that its pieces have so far */
	size_t staged_job;     /* of its first piece */
	size_t staged_entries; /* the entries that were begun when it was last copied in */
};

/* The actions around one job, in order. */
struct step {
	struct entry writes, copies, before, after;
	size_t actions_before; /* in its entry, once `writes` and `copies` are there */
};

enum unknown_cause {
	UNKNOWN_COMPUTED,
	UNKNOWN_UNREPEATABLE,
	UNKNOWN_SHADER,
	UNKNOWN_TOO_SCATTERED,
	UNKNOWN_UNSTEADY,
	UNKNOWN_WARM_UP
};

/* Bytes that the CPU wrote before a job, and that a replay can't write. */
struct unknown {
	size_t job;
	struct range range;
	enum unknown_cause cause;
	bool is_head;
};

struct plan_entry {
	const char *name;
	size_t first_job;
};

struct plan {
	const struct capture *capture;
	struct lowered *lowered;
	struct recording *recording; /* that of `lowered` */
	struct diag *diag;
	enum lower_result failure; /* what a step that fails means */

	/* At the same addresses: the user's run, the magic ones, and then the probes. */
	const struct trace *runs[CAPTURE_MAX_TRACES];
	size_t real_runs, run_count;
	const struct trace *user, *moved, *unmoved;

	size_t first_job, end_job;        /* of all that follows `init` */
	ARRAY(struct plan_entry) entries; /* likewise */
	struct inferences inferences;
	size_t loop_job;                /* the first that the later inferences repeat */
	struct ranges recurring;        /* the buffers that a loop is seen to come back to */
	ARRAY(struct unknown) unknowns; /* by job */
	ARRAY(struct placement) placements;
	struct step *steps;
	struct entry last_of_init;
	ARRAY(uint32_t) mapped; /* the buffers that jobs list, by address, as in the recording */
	uint64_t staging_start, staging_end;
	size_t copy_count;
};

static inline const struct trace_buffer *plan_buffer(const struct plan *plan, uint32_t buffer)
{
	return &plan->user->buffers.items[buffer];
}

static inline bool plan_has_probe(const struct plan *plan)
{
	return plan->run_count > plan->real_runs;
}

static inline struct action copy_action(size_t job, uint64_t target, uint64_t source, uint64_t size)
{
	return (struct action){ .opcode = GR_OP_COPY,
				.origin = job,
				.address = target,
				.source = source,
				.size = size };
}

static inline struct job_name plan_job_name(const struct plan *plan, size_t job)
{
	return trace_job_name(plan->user, job);
}

/* With only one more inference, a first one's own constants can't be told from a counter. */
static inline void note_first_differs(struct plan *plan, bool in_its_jobs)
{
	if (in_its_jobs || plan->inferences.later.count > 1)
		plan->failure = LOWER_FIRST_DIFFERS;
}

/* sequence.c */
bool check_sequences(struct plan *plan);
/* Free the chain even if it fails. */
bool read_chain(const struct trace *trace, const struct gpu_sku *gpu, size_t job,
		struct gpu_chain *chain, struct diag *diag);
/* With `moved`, they may be at other addresses. */
bool same_chain(const struct gpu_chain *ours, const struct gpu_chain *theirs, bool moved);
uint64_t shader_of(const struct plan *plan, size_t job);
bool has_shader_in(const struct gpu_chain *chain, const struct trace_buffer *buffer);
/* The first moment from `from` on at which the buffer changed in any of the first `runs`. */
moment next_change(const struct plan *plan, size_t runs, uint32_t buffer, moment from);

/* search.c */
void forms_make(const struct plan *plan, const struct placement *placement, bool in,
		struct forms *forms);
void forms_free(struct forms *forms);
/* Where the CPU put the tensor, in order of jobs. False if there are too many places to try. */
bool search_input(const struct plan *plan, const struct forms *forms, match_array *matches);
/* Where the GPU put it, each with the last job up to `end_job` after which it was there. */
bool search_output(const struct plan *plan, const struct forms *forms, size_t end_job,
		   match_array *matches);
bool same_layout(const struct port *a, const struct port *b);

/* entries.c */
bool choose_entries(struct plan *plan);
/* How many entries after `init` have begun by this job. */
size_t entries_begun(const struct plan *plan, size_t job);
/* The first job of the entry that has this one. */
size_t entry_start(const struct plan *plan, size_t job);
/* The annotation that counts for a tensor, as from capture_find_mark(). */
const struct mark *find_mark(const struct plan *plan, const struct tensor *tensor, uint32_t kind,
			     size_t *calls);

/* declared.c */
bool find_declarations(struct plan *plan);
/* It has none if no job lists its buffer while it is there. */
void find_declared_arrival(const struct plan *plan, struct placement *placement);
/* Once copies have been traced, gives the inputs that nothing reads memory of their own. */
void place_unread_inputs(struct plan *plan);
/* Gives no match if the CPU put it there, from something other than constants. */
void find_declared_output(struct plan *plan, const struct placement *placement, size_t end_job,
			  match_array *matches);

/* inputs.c */
bool find_arrivals(struct plan *plan);
/* Those whose ROLE_BIT is in the mask are staged even if they have a layout. */
bool place_inputs(struct plan *plan, unsigned staged_roles);
/* Fails if a staged input has not been seen, or if this job is its first and has only scraps. */
bool check_staged_inputs(struct plan *plan, size_t job);
void add_copy_in(const struct plan *plan, const struct placement *placement, struct entry *entry,
		 size_t job);

/* outputs.c */
bool place_outputs(struct plan *plan);

/* ports.c. Memory that only the recording has. */
uint64_t take_staging(struct plan *plan, uint64_t size);

/* What is known of each byte of a buffer before a job. */
enum byte_fact {
	BYTE_CHANGED = 1 << 0, /* by the CPU, in some run */
	BYTE_VARIES = 1 << 1,  /* between runs */
	BYTE_COVERED = 1 << 2, /* a port or a copy supplies it */
	BYTE_WRITE = 1 << 3,   /* recorded, and written before this job */
	BYTE_HOIST = 1 << 4    /* recorded, and written once, by `init` */
};

struct update {
	size_t job;
	uint32_t buffer;
	const struct gpu_chain *chain;
	uint8_t *facts;      /* by byte */
	ARRAY(size_t) pages; /* the only ones that have any facts, in order */
	size_t runs;         /* that count */
};

/* Those that any byte of the page has, and that all have. Weights have many pages, all alike. */
struct page_facts {
	uint8_t any, all;
};

static inline struct page_facts page_facts(const uint8_t *facts)
{
	struct page_facts page = { 0, UINT8_MAX };

	for (size_t i = 0; i < GPU_PAGE_SIZE; i++) {
		page.any |= facts[i];
		page.all &= facts[i];
	}
	return page;
}

/* updates.c */
bool plan_updates(struct plan *plan);
/* uploads.c: adds the actions for the bytes that have this fact. */
void add_uploads(struct plan *plan, struct update *update, enum byte_fact fact,
		 struct entry *entry);

/* relocations.c. Gives the whole of each pointer the fact that a part of it has. */
typedef ARRAY(struct relocation) relocation_array;

void find_relocations(struct plan *plan, struct update *update, enum byte_fact fact,
		      relocation_array *relocations);
/* False unless a mapped buffer, by its move, explains how a pointer differs in the moved run. */
bool relocate(const struct plan *plan, uint64_t target, uint64_t distance,
	      struct relocation *relocation);

/* copies.c. Each is false if the bytes are no plain copy of anything. */
bool explain_as_copy(struct plan *plan, struct update *update, uint64_t offset);
bool gather_output(struct plan *plan, struct placement *placement, const struct form *form,
		   size_t end_job);

/* unknown.c. Always false. */
bool refuse_unknown(struct plan *plan, const struct unknown *unknown);
/* Fails if an inference reads any. `carried` is the part of `inherited` that it may write. */
bool judge_unknowns(struct plan *plan, struct ranges *inherited, struct ranges *carried);

/* leaks.c. Adds to `dropped` the jobs of `init` whose results nothing reads. */
void find_unused_jobs(const struct plan *plan, struct ranges *inherited, bool *dropped);
bool check_sample_is_absent(struct plan *plan);

/* steady.c. The next inference reads at `source` what the recorded one read at `target`. */
struct move {
	struct range target;
	uint64_t source;
};

typedef ARRAY(struct move) move_array;

bool compare_inferences(struct plan *plan, struct entry_flow *whole, move_array *moves);

/* carry.c. Takes the recording with all its entries, and prunes it. */
bool settle_carried_bytes(struct plan *plan);

enum {
	MAX_COPIES = 1 << 17
};

#endif
