/* Runs a program as often as it takes to record it. */
#ifndef CAPTURE_LIVE_LIVE_H
#define CAPTURE_LIVE_LIVE_H

#include "capture/lower/lower.h"
#include "capture/process/start.h"
#include "capture/trace/inferences.h"
#include "gpu/chain.h"
#include "recording/manifest.h"
#include "src/grrec-capture/options.h"

/* Starts from an empty capture and a zeroed `lowered`. `manifest` may be NULL. */
bool live_capture(const struct options *options, const struct manifest *manifest,
		  struct capture *capture, struct lowered *lowered, struct diag *diag);

struct live {
	const struct options *options;
	const struct manifest *manifest;
	struct capture *capture;
	byte_array piped_input; /* what the first run was given on standard input */
	off_t input_offset;     /* or where it started, if that is a file */
	struct start start;
	unsigned first_run_s;
	unsigned runs, magic_runs;
	bool watches_closely; /* since a buffer that had kept still did change */
	bool keeps_to_sample; /* with magic values, since wider ones were refused */
	bool rejects_probes;
};

/* runs.c. Makes all the runs after the user's. */
enum lower_result live_record(struct live *live, struct lowered *lowered, struct diag *diag);

/* guards.c. Narrows the tensors' domains to the values that the program only copies. */
bool guards_find_domains(struct live *live, struct lowered *lowered, struct diag *diag);

/* follow.c. Fails if the CPU did anything in this run that the recording does not do. */
struct departure {
	bool is_of_port; /* then it made one element of the other: */
	double from, to;
};

bool follow_trace(const struct capture *capture, struct lowered *lowered, const struct trace *trace,
		  struct departure *departure, struct diag *diag);

/* later.c. Likewise for its writes to state, and before the jobs of the next inference. */
bool follow_later_writes(const struct capture *capture, struct lowered *lowered,
			 const struct trace *trace, struct diag *diag);

/* attempt.c. Runs the program on the trace's input values, and fills in the rest of the trace. */
struct probe;

bool live_run(struct live *live, struct trace *trace, struct probe *probe, struct diag *diag);

/* streams.c */
bool streams_open(struct live *live, const struct trace *trace, struct run *run, struct diag *diag);
void streams_close(struct run *run);
/* The last line that a rerun wrote on standard error, or NULL. The caller frees it. */
char *streams_last_error(const struct run *run);
bool streams_read(int descriptor, byte_array *contents);
bool path_is_stream(const char *path, int stream);

/* annotations.c */
struct annotator {
	struct live *live;
	const struct recorder *recorder;
	struct trace *trace;
	bool skipping;          /* until the input of the inference after those of --skip */
	char *first_input;      /* whose calls count the inferences */
	uint64_t inferences;    /* that have begun while skipping */
	struct inferences loop; /* of the user's run, unless this is that one */
	uint64_t other_calls;   /* that have had magic values */
	uint64_t kept_bytes;    /* in the trace's calls */
	bool failed;
	struct diag failure;
};

void annotator_take(void *annotator, const struct annotation *annotation);
/* Once the program has ended. */
void annotator_finish(struct annotator *annotator);

/* magic.c. Fills in the input values that a trace lacks; no two seeds give the same. */
void magic_fill(const struct live *live, struct trace *trace);
/* Fills `value` for one of a run's other calls, which `number` tells apart. */
void magic_fill_call(const struct live *live, const struct trace *trace, size_t tensor,
		     uint64_t number, byte_array *value);
/* The range that an input's magic values are from. */
struct domain magic_range(const struct live *live, size_t tensor);
/* True if `keeps_to_sample` would change the values. */
bool magic_exceeds_sample(const struct capture *capture);

/* watch.c */
struct watched {
	bool was_seen, was_skipped, is_busy;
	uint64_t still_bytes;
};

struct watch {
	bool may_trust;
	bool missed_a_change;          /* so the trace is wrong */
	ARRAY(struct watched) buffers; /* by id */
};

/* For a buffer of the trace's last job. The bytes in `unset` are recorded as zeros. */
void watch_note_changes(struct watch *watch, struct trace *trace, const struct drm_buffer *buffer,
			const gpu_spans *unset, bool by_gpu);
void watch_note_freed(struct watch *watch, const struct trace *trace,
		      const struct drm_buffer *buffer);

/* recorder.c: watches the render node. */
struct recorder {
	struct trace *trace;
	const struct gpu_sku *gpu;
	struct probe *probe;                      /* if set, it stands in for the GPU */
	ARRAY(const struct drm_buffer *) buffers; /* by id */
	const char *activity;                     /* for the progress line */
	size_t expected_jobs;
	struct watch watch;
	const bool *skipping; /* while it is true, jobs run unobserved */
};

struct drm_observer recorder_observer(struct recorder *recorder);
/* The buffer in use that has this address in our own memory, or NULL. */
const struct drm_buffer *recorder_find_buffer(const struct recorder *recorder, uintptr_t address);

/* probe.c */
/* It fills the buffers that jobs are seen to write, and those that `written` touches. */
struct probe *probe_new(const struct capture *capture, size_t first_job, struct ranges *written,
			unsigned seed);
/* One that makes up nothing, and repeats what the GPU did in a run on the same input. */
struct probe *probe_new_echo(const struct capture *capture, const struct trace *original);
/* Has `forge` change each buffer's bytes after each job of an echo. */
typedef void probe_forger(void *context, size_t job, const struct trace_buffer *buffer,
			  uint8_t *bytes);
void probe_forge(struct probe *probe, probe_forger *forge, void *context);
void probe_free(struct probe *probe);
/* Does to memory what the trace's last job might. False if the run that it follows had another job
 * there. */
bool probe_run(struct probe *probe, const struct trace *trace,
	       const struct drm_submission *submission);
bool probe_strayed(const struct probe *probe);

#endif
