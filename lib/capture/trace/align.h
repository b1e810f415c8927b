/*
 * Threads that make and free buffers take turns differently in each run, so the same jobs may get
 * other buffers. This brings such a run into line with an earlier one.
 */
#ifndef CAPTURE_TRACE_ALIGN_H
#define CAPTURE_TRACE_ALIGN_H

#include "capture/trace/trace.h"

/*
 * Pairs the buffers that a job lists in two runs by their size, flags and age. For each of the
 * reference's, in order, `ours` gets the id of the other's. False if they don't pair up.
 */
bool trace_pair_buffers(const struct trace *reference, const struct trace *trace, size_t job,
			uint32_t *ours);

/*
 * Gives a trace the reference's buffers, and changes its pointers to suit. A moved trace stays at
 * addresses of its own. One whose jobs don't pair up is left alone.
 */
void trace_align(struct trace *trace, const struct trace *reference, const struct gpu_sku *gpu);

#endif
