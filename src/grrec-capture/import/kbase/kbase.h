/* Imports a trace made by Park and Lin's patched kbase driver. See docs/reference/kbase.md. */
#ifndef SRC_GRREC_CAPTURE_IMPORT_KBASE_KBASE_H
#define SRC_GRREC_CAPTURE_IMPORT_KBASE_KBASE_H

#include "recording/manifest.h"

/* For fnmatch(3), with FNM_EXTMATCH. */
#define KBASE_FILE_PATTERN "gr_+([a-z_])"

/* `manifest` may be NULL. Leaves nothing to free when it fails. */
bool kbase_import(const char *folder, const struct manifest *manifest, struct recording *out,
		  struct diag *diag);

#endif
