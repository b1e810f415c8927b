/* Gives each output its place in GPU memory, and copies it out. */
#ifndef CAPTURE_LOWER_OUTPUTS_H
#define CAPTURE_LOWER_OUTPUTS_H

#include "capture/lower/action_draft.h"

/*
 * Gives a draft that continues the earlier one, and in which every port has an address. The caller
 * frees it, even after a failure.
 */
bool outputs_place(const struct runs *runs, const struct partition *partition,
		   const placement_array *placements, const struct action_draft *earlier,
		   struct action_draft *draft, struct refusal *refusal);

#endif
