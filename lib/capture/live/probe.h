/*
 * A probe runs no job. It fills the buffers that each job may write with magic values, so that all
 * the CPU does with them shows: what it reads as output, copies, overwrites or computes from. Real
 * results can hide that, by being zero, saturated or the same in every run.
 */
#ifndef CAPTURE_LIVE_PROBE_H
#define CAPTURE_LIVE_PROBE_H

#include "base/ranges.h"
#include "capture/trace/capture.h"

struct probe;

/* The probe fills the buffers that jobs are seen to write, and those that `written` touches. */
struct probe *probe_new(const struct capture *capture, size_t first_job, struct ranges *written,
			unsigned seed);
/* An echo makes up nothing, and repeats what the GPU did in a run on the same input. */
struct probe *probe_new_echo(const struct capture *capture, const struct trace *original);
void probe_free(struct probe *probe);

typedef void probe_forger(void *context, size_t job, const struct trace_buffer *buffer,
			  uint8_t *bytes);

/* Has `forge` change each buffer's bytes after each job of an echo. */
void probe_forge(struct probe *probe, probe_forger *forge, void *context);
/* Does to memory what the trace's last job might. Fails if the probe has strayed. */
bool probe_run(struct probe *probe, const struct trace *trace,
	       const struct drm_submission *submission);
/* Tells whether the program submitted some job that the run which the probe follows did not. */
bool probe_strayed(const struct probe *probe);

#endif
