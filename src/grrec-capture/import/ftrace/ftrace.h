/* Imports a trace made by Lin's patched v3d driver. docs/internals/v3d.md describes it. */
#ifndef SRC_GRREC_CAPTURE_IMPORT_FTRACE_FTRACE_H
#define SRC_GRREC_CAPTURE_IMPORT_FTRACE_FTRACE_H

#include "recording/manifest.h"

#define FTRACE_LOG "ftrace.txt"
/* For fnmatch(3), with FNM_EXTMATCH. */
#define FTRACE_FILE_PATTERN "@(" FTRACE_LOG "|mem_*.elf|mem_*.bin)"

/* `manifest` may be NULL. Leaves nothing to free when it fails. */
bool ftrace_import(const char *folder, const struct manifest *manifest, struct recording *out,
		   struct diag *diag);

#endif
