/* Finds the ports whose pages a caller may use in place of a copy. */
#ifndef ANALYSIS_DIRECT_H
#define ANALYSIS_DIRECT_H

#include "analysis/footprint.h"

/* Raises each port to mappable or alone, as far as the footprints prove. */
void recording_find_direct_ports(struct recording *recording, footprint_array *footprints);
/* Raises a port that is alone to swappable, if libgr can find every pointer to it after `init`. */
void recording_find_swappable_ports(struct recording *recording, footprint_array *footprints);

#endif
