/* The parts of replay through a kernel's driver. */
#ifndef GR_HOSTED_HOSTED_H
#define GR_HOSTED_HOSTED_H

#include "gr/internal.h"

#pragma GCC visibility push(hidden)

/* `in_job` is as it was before the action just read. */
static inline bool gr_ends_job(const struct gr_walk *walk, bool in_job)
{
	return walk->action.opcode == GR_OP_RUN_JOB || (in_job && !walk->progress.job_running);
}

/* marks.c. The last three come at the action that begins a job, and before and after it runs. */
enum gr_status gr_check_overwritten(struct gr *gr);
enum gr_status gr_note_job(struct gr *gr);
enum gr_status gr_place_marks(struct gr *gr);
enum gr_status gr_check_marks(struct gr *gr);

/* relocate.c. A section that is not there is empty. */
enum gr_status gr_find_section(struct gr *gr, const char *name, struct gr_reader *found);
/* This touches no GPU memory, and needs no mappings. */
enum gr_status gr_check_relocations(struct gr *gr);
/* For the list of how far each buffer has moved, which takes the place of the page tables. */
uint64_t gr_moves_size(struct gr *gr);
/* Each buffer must lie in one mapping, or in none. */
enum gr_status gr_check_buffers(struct gr *gr);
/* Adjusts the pointers in the upload that has just run. */
enum gr_status gr_relocate_upload(struct gr *gr);
/* Between the recording's addresses and the driver's. One that is not mapped stays as it is. */
uint64_t gr_hosted_address(struct gr *gr, uint64_t recorded);
uint64_t gr_recorded_address(const struct gr *gr, uint64_t hosted);

#pragma GCC visibility pop

#endif
