/* Removes the writes that a recording can do without. Its entries may run in any order. */
#ifndef ANALYSIS_PRUNE_H
#define ANALYSIS_PRUNE_H

#include "analysis/footprint.h"

/* Drops the bytes of uploads, fills and copies that nothing reads before they are replaced. */
void recording_drop_unread(struct recording *recording, footprint_array *footprints);
/* Moves to `init` the uploads and fills of other entries that nothing may overwrite. */
void recording_hoist(struct recording *recording, footprint_array *footprints);
/* Does both, but keeps weight ports whole, since an object that is merged later may read more. */
void recording_prune(struct recording *recording, footprint_array *footprints);
/* For a program whose shaders are known to write scratch memory before they read it. */
void recording_drop_scratch_fills(struct recording *recording, footprint_array *footprints);

#endif
