/* What is the same for every kind of trace. A manifest may be NULL. */
#ifndef CAPTURE_IMPORT_H
#define CAPTURE_IMPORT_H

#include "recording/manifest.h"
#include "recording/regions.h"

/* What follows `init`, unless a manifest or the program names it. */
#define DEFAULT_ENTRY "infer"

/* Of a file in a trace's folder. The caller frees it. */
char *import_path(const char *folder, const char *name);

/* Fails if the manifest names another GPU than the trace's. */
bool import_check_gpu(const struct manifest *manifest, const struct gpu_sku *sku,
		      struct diag *diag);
/* Sets `first` only if the manifest says which job is the first after `init`. */
bool import_first_job(const struct manifest *manifest, size_t job_count, size_t *first,
		      struct diag *diag);
/* Fails if a port may be replayed by value, and the trace has no dump of it. */
bool import_check_value(const struct port *port, bool dumped, struct diag *diag);

/* The part of a set that is in no port whose value the user wants recorded. The caller frees it. */
struct ranges import_unwanted(const struct recording *recording, struct ranges *set);
/* The first byte of a set for which an upload holds something other than zero; else 0. */
uint64_t import_find_held(const struct recording *recording, struct ranges *set);

struct action import_map(const struct region *region);
/* Adds nothing for a port that is by value. */
void import_copy_in(const struct recording *recording, struct entry *entry, size_t port);
void import_copy_out(struct entry *entry, size_t port);

#endif
