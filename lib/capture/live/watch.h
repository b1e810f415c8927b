/*
 * Finds the pages that changed, by comparing buffers with how they were last seen. Comparing a
 * network's weights around each job would take longer than the jobs do. So a large buffer that
 * keeps still is trusted to stay so, and is compared only once more, when it is freed.
 */
#ifndef CAPTURE_LIVE_WATCH_H
#define CAPTURE_LIVE_WATCH_H

#include "capture/trace/trace.h"
#include "gpu/chain.h"

struct watched {
	bool was_seen, was_skipped, is_busy;
	uint64_t still_bytes;
};

struct watch {
	bool may_trust;
	bool missed_a_change;          /* A trusted buffer changed, so the trace is wrong. */
	ARRAY(struct watched) buffers; /* A buffer's id is its index here. */
};

/* The buffer is one of the trace's last job. The bytes in `unset` are recorded as zeros. */
void watch_note_changes(struct watch *watch, struct trace *trace, const struct drm_buffer *buffer,
			const gpu_spans *unset, bool by_gpu);
void watch_note_freed(struct watch *watch, const struct trace *trace,
		      const struct drm_buffer *buffer);

#endif
