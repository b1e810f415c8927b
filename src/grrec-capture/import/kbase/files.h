/* A kbase trace's four files, parsed. */
#ifndef SRC_GRREC_CAPTURE_IMPORT_KBASE_FILES_H
#define SRC_GRREC_CAPTURE_IMPORT_KBASE_FILES_H

#include "recording/manifest.h"
#include "recording/snapshot.h"

#define KBASE_HISTORY "gr_io_history"

enum kbase_file {
	KBASE_FILE_HISTORY,
	KBASE_FILE_MEMORY,
	KBASE_FILE_TABLES,
	KBASE_FILE_SYNC,
	KBASE_FILES
};

struct kbase_access {
	uint64_t delay_ns;
	unsigned line;
	bool write;
	uint32_t offset, value;
};

struct kbase_sync {
	uint64_t address, size;
};

struct kbase_table {
	uint64_t physical;
	unsigned level;
	uint64_t address; /* the first that it translates */
	const uint8_t *entries;
};

struct kbase_trace {
	char *paths[KBASE_FILES];
	ARRAY(struct kbase_access) history;

	region_array regions; /* in the file's order; they may overlap */
	struct ranges dumped;
	struct snapshot memory; /* `mapped` is the union of the regions */

	byte_array table_file;
	uint64_t table_root;
	ARRAY(struct kbase_table) tables;
	struct ranges translated; /* what the snapshot of the page tables maps */

	ARRAY(struct kbase_sync) syncs;
};

/* Free the trace even if this fails. */
bool kbase_trace_read(const char *folder, struct kbase_trace *trace, struct diag *diag);
void kbase_trace_free(struct kbase_trace *trace);

bool kbase_parse_history(struct kbase_trace *trace, byte_array *text, struct diag *diag);

/* Turns the history into `actions`, jobs bracketed. */
bool kbase_translate(const struct kbase_trace *trace, struct entry *actions, struct diag *diag);

/* Makes a port of each sync range. */
bool kbase_add_ports(const struct kbase_trace *trace, const struct manifest *manifest,
		     struct recording *recording, struct diag *diag);

/* results.c: leaves in a finished recording nothing of the traced run's input or results. */
bool kbase_forget_results(const char *folder, struct recording *recording, struct diag *diag);

#endif
