/* A v3d trace on its way in: lines become events, events steps, and steps actions. */
#ifndef SRC_GRREC_CAPTURE_IMPORT_FTRACE_FILES_H
#define SRC_GRREC_CAPTURE_IMPORT_FTRACE_FILES_H

#include "recording/regions.h"
#include "src/grrec-capture/import/ftrace/ftrace.h"

enum ftrace_kind {
	FTRACE_NOTE, /* says nothing that the accesses do not */
	FTRACE_READ,
	FTRACE_WRITE,
	FTRACE_WAIT,
	FTRACE_MAP,
	FTRACE_UNMAP,
	FTRACE_DUMP,       /* to mem_TAG.elf */
	FTRACE_DUMP_PAGES, /* to a file of raw bytes, as the next */
	FTRACE_DUMP_BYTES,
	FTRACE_SUBMIT,
	FTRACE_FLUSH_BEGIN,
	FTRACE_FLUSH_END,
	FTRACE_RESET,
};

/* Each numbers its jobs. */
enum ftrace_queue {
	FTRACE_CSD,
	FTRACE_BIN,
	FTRACE_RENDER,
	FTRACE_TFU,
	FTRACE_QUEUES
};

enum {
	FTRACE_TAG_SIZE = 16
};

struct ftrace_event {
	enum ftrace_kind kind;
	unsigned line;
	uint64_t thread, time_ns;
	const struct gpu_register *reg;
	uint32_t value, mask;
	uint64_t address, size;
	enum ftrace_queue queue;
	uint64_t sequence;
	char tag[FTRACE_TAG_SIZE];
};

typedef ARRAY(struct ftrace_event) ftrace_events;

/* One event that belongs to no job, or else a whole job. */
struct ftrace_step {
	struct ftrace_event event;             /* of a job, the write that starts it */
	const struct gpu_operation *operation; /* NULL unless it is a job */
	ftrace_events before;                  /* its thread's writes and dumps */
	struct ftrace_event interrupt;         /* the read that showed its end */
	ftrace_events after;                   /* the cleaning of the caches */
	size_t buffer;                         /* that a map makes */
};

/* From a map to its unmap. */
struct ftrace_buffer {
	uint64_t address, size;
	size_t first_job, end_job; /* those that ran meanwhile */
};

struct ftrace {
	const char *folder;
	char *path; /* of the log */
	unsigned last_line;
	uint64_t missing_events; /* that its header counts */
	ftrace_events events;
	ARRAY(struct ftrace_step) steps; /* a job is where it started */
	ARRAY(struct ftrace_buffer) buffers;
	size_t job_count;
	uint64_t dumped_bytes;
};

/* events.c. Reads the log in a folder; free the trace even after a failure. */
bool ftrace_read(const char *folder, struct ftrace *trace, struct diag *diag);
void ftrace_free(struct ftrace *trace);

/* steps.c. The driver's threads work side by side; this puts their jobs one after the other. */
bool ftrace_find_steps(struct ftrace *trace, struct diag *diag);

/* dump.c. A region's bytes are followed by zeros, up to `size`. */
struct ftrace_region {
	uint64_t address, size;
	const uint8_t *bytes;
	size_t byte_count;
};

struct ftrace_dump {
	char *path;
	byte_array file;
	ARRAY(struct ftrace_region) regions;
};

/* Free the dump even after a failure. */
bool ftrace_dump_read(struct ftrace *trace, const struct ftrace_event *event,
		      struct ftrace_dump *dump, struct diag *diag);
void ftrace_dump_free(struct ftrace_dump *dump);

/* ports.c. Gives, for each port that it adds, the index of the buffer that holds it. */
typedef ARRAY(size_t) ftrace_indices;

bool ftrace_add_ports(const struct ftrace *trace, const struct manifest *manifest,
		      struct recording *recording, ftrace_indices *buffers, struct diag *diag);

/* results.c: leaves in a finished recording nothing of the traced run's results. */
bool ftrace_forget_results(const char *path, struct recording *recording, struct diag *diag);

#endif
