/* One run of a program: its buffers, its jobs, and each page before and after each job. */
#ifndef CAPTURE_TRACE_TRACE_H
#define CAPTURE_TRACE_TRACE_H

#include "capture/trace/pages.h"
#include "drm/emulator/drm.h"
#include "gpu/gpu.h"
#include "recording/describe.h"
#include "recording/recording.h"

/* Moments count from 0, when all is zero. The CPU acts before each job, and then the GPU. */
typedef uint32_t moment;

#define BEFORE_JOB(job) ((moment)(2 * (job) + 1))
#define AFTER_JOB(job) ((moment)(2 * (job) + 2))
#define JOB_OF_MOMENT(when) ((size_t)((when)-1) / 2)
#define MOMENT_IS_CPUS(when) ((when) % 2 == 1)
#define LAST_MOMENT UINT32_MAX

#define NO_BUFFER UINT32_MAX

/* How a pointer may lie in memory. A descriptor may keep other fields in the bits below it. */
enum {
	POINTER_ALIGNMENT = sizeof(uint32_t),
	POINTER_LARGEST_SHIFT = 24
};

struct page_version {
	moment when;
	page_id page;
};

typedef ARRAY(struct page_version) page_history;

struct listing {
	uint32_t job;
	uint32_t birth; /* counts up as buffers are made */
	bool fresh;     /* the buffer was made, or made again, since it was last listed */
};

/* One range of addresses, with all the buffers that had it in turn; see `keep_addresses`. */
struct trace_buffer {
	uint64_t address, size;
	uint32_t flags; /* enum drm_buffer_flag */
	uint32_t birth;
	bool in_use, fresh;
	ARRAY(struct listing) listings;
	page_history *pages; /* NULL until one changes */
	ARRAY(moment) changes;
};

struct buffer_event {
	uint32_t buffer;
	bool made; /* else freed */
};

struct page_change {
	uint32_t buffer, index;
	page_id page;
};

typedef ARRAY(struct page_change) page_changes;
typedef ARRAY(struct buffer_event) buffer_events;

struct trace_job {
	buffer_events events; /* since the job before */
	struct drm_job job;
	uint64_t duration_ns;
	ARRAY(uint32_t) buffers;     /* ascending */
	page_changes by_cpu, by_gpu; /* of those buffers only, ascending */
};

/* A call of grrec.h. */
struct mark {
	uint32_t jobs_before;
	uint32_t kind; /* enum grrec_mark; never one of those that `is_declared` stands for */
	char *name;
	bool is_declared; /* by grrec_input_at() or grrec_output_at(), to be here: */
	uint32_t buffer;
	uint64_t offset;
};

/* What a run was given for a tensor, and what it gave back. Either may be empty. */
struct tensor_value {
	byte_array in, out;
	bool borrows_in; /* from an earlier run, since weights can be large */
};

static inline void tensor_value_lend(struct tensor_value *value, const byte_array *input)
{
	value->in = *input;
	value->borrows_in = true;
}

/* Under --warm-up a port may be only the end of its file. */
static inline const uint8_t *last_part(const struct port *port, const byte_array *value)
{
	return value->items + value->count - port_size(port);
}

/* The values of a call of grrec.h, other than the call that counts for the tensor. */
struct call {
	char *name;
	bool is_input;
	size_t inference; /* from the program's first on */
	size_t jobs_before;
	byte_array bytes;
};

/* What a rerun gives the inputs of the inferences that are not recorded. */
enum other_calls {
	CALLS_UNTOUCHED,
	CALLS_MAGIC,
	CALLS_REPEAT /* the later ones get the recorded one's */
};

/* A kind says how a run was made, so it never changes. The raw format has these numbers. */
enum trace_kind {
	TRACE_USER,  /* The run is on the user's own input. */
	TRACE_MAGIC, /* The run is on magic values. */
	TRACE_MOVED, /* The run repeats another's input, at other addresses. */
	TRACE_PROBE  /* The run has made-up values in place of the GPU's results. */
};

struct trace {
	enum trace_kind kind;
	const struct trace *repeats;   /* A moved run has the input of this run. */
	const struct trace *continues; /* If set, a run starts from the state that this one left. */
	struct pages *pages;
	ARRAY(struct trace_buffer) buffers; /* by id */
	ARRAY(struct trace_job) jobs;
	buffer_events events; /* since the last job */
	uint32_t births;
	ARRAY(struct mark) marks;
	ARRAY(struct tensor_value) values; /* by tensor */

	/* A raw trace has none of these. */
	enum other_calls other_calls;
	unsigned seed; /* of its magic values */
	bool keeps_calls;
	ARRAY(struct call) calls;
	size_t later_kept; /* how many inferences after the recorded one have all their calls here
			    */
};

void trace_free(struct trace *trace);
/* Keeps only the values. */
void trace_drop_jobs(struct trace *trace);
/* Keeps only the inputs, so that the run can be made again. */
void trace_drop_results(struct trace *trace);

/* A trace grows by these calls, in the order in which things happened. */
void trace_add_buffer(struct trace *trace, uint64_t address, uint64_t size, uint32_t flags);
void trace_note_event(struct trace *trace, struct buffer_event event);
void trace_add_job(struct trace *trace, const struct drm_job *job);
void trace_list_buffer(struct trace *trace, uint32_t buffer);
void trace_change_page(struct trace *trace, bool by_gpu, struct page_change change);
/* Replaces the contents of one of the versions in a page's history. */
void trace_amend_page(struct trace *trace, size_t version, struct page_change change);

page_id trace_page(const struct trace *trace, uint32_t buffer, size_t index, moment when);
/* The bytes from an offset to the end of its page. */
const uint8_t *trace_bytes(const struct trace *trace, uint32_t buffer, moment when,
			   uint64_t offset);
void trace_read(const struct trace *trace, uint32_t buffer, moment when, uint64_t offset,
		void *bytes, size_t size);
/* Appends part of a buffer to an upload, at the buffer's addresses. */
void trace_to_upload(const struct trace *trace, uint32_t buffer, moment when, struct range offsets,
		     struct action *upload);
bool trace_holds(const struct trace *trace, uint32_t buffer, moment when, uint64_t offset,
		 const uint8_t *bytes, size_t size);
bool trace_is_zero(const struct trace *trace, uint32_t buffer, moment when);
/* By a job from the first up to, but not including, the end. */
bool trace_gpu_changes(const struct trace *trace, uint32_t buffer, size_t first_job,
		       size_t end_job);
/* The first moment from `from` on at which the buffer changed, or LAST_MOMENT. */
moment trace_next_change(const struct trace *trace, uint32_t buffer, moment from);
/* The index of the buffer's first listing by this job or a later one; else their count. */
size_t trace_find_listing(const struct trace_buffer *buffer, size_t job);
/* The buffer that a job lists at this address, or NO_BUFFER. */
uint32_t trace_buffer_at(const struct trace *trace, size_t job, uint64_t address);
/* Where the driver wrote what is this job's own: its descriptors, or else its uniforms. */
uint64_t trace_head(const struct trace *trace, const struct gpu_sku *gpu, size_t job);
uint32_t trace_head_buffer(const struct trace *trace, const struct gpu_sku *gpu, size_t job);

/* The job's label, or NULL. */
const char *trace_label(const struct trace *trace, size_t job);
struct job_name trace_job_name(const struct trace *trace, size_t job);

/* The end of the highest buffer that a job lists. */
uint64_t trace_highest_address(const struct trace *trace);

/* With the GPU's own results, at the user's addresses. */
static inline bool trace_is_real(const struct trace *trace)
{
	return trace->kind == TRACE_USER || trace->kind == TRACE_MAGIC;
}

static inline size_t buffer_pages(const struct trace_buffer *buffer)
{
	return buffer->size / GPU_PAGE_SIZE;
}

#endif
