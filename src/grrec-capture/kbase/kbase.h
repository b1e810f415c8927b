/* Imports a trace made by Park and Lin's patched kbase driver. docs/kbase.md describes it. */
#ifndef KBASE_KBASE_H
#define KBASE_KBASE_H

#include "recording/manifest.h"

/* `manifest` may be NULL. Leaves nothing to free when it fails. */
bool kbase_import(const char *folder, const struct manifest *manifest, struct recording *out,
		  struct diag *diag);

#endif
