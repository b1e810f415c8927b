/* What the importers of kbase and ftrace traces share. A manifest may be NULL. */
#ifndef IMPORT_COMMON_H
#define IMPORT_COMMON_H

#include "base/file.h"
#include "capture/tensors.h"
#include "recording/manifest.h"
#include "recording/regions.h"

/* Sets `first` only if the manifest says which job is the first after `init`. */
bool import_first_job(const struct manifest *manifest, size_t job_count, size_t *first,
		      struct diag *diag);
/* Fails if a port may be replayed by value, and the trace has no dump of it. */
bool import_check_value(const struct port *port, bool dumped, struct diag *diag);

/* The part of a set that is in no port whose value the user wants recorded. The caller frees it. */
struct ranges import_unwanted(const struct recording *recording, struct ranges *set);
/* The first byte of a set for which an upload holds something other than zero; else 0. */
uint64_t import_find_held(const struct recording *recording, struct ranges *set);

/* Adds nothing for a port that is by value. */
void import_copy_in(const struct recording *recording, struct entry *entry, size_t port);
void import_copy_out(struct entry *entry, size_t port);

#endif
