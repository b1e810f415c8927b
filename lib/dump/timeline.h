/* When each part of a recording happens. */
#ifndef DUMP_TIMELINE_H
#define DUMP_TIMELINE_H

#include <stdio.h>

#include "recording/recording.h"

enum track {
	TRACK_ENTRIES,
	TRACK_JOBS,
	TRACK_INTERRUPTS,
	TRACK_WAITS,
	TRACK_MEMORY,
	TRACK_IDLE, /* delays with the GPU provably idle, which grlink -O2 skips */
	TRACKS
};

enum timeline_clock {
	CLOCK_RECORDED,
	CLOCK_MODEL, /* for a file that keeps no times */
	CLOCK_STEPS, /* for one that does not replay either: a microsecond for each action */
};

struct span {
	enum track track;
	uint64_t start_ns, end_ns;
	uint64_t idle_before_ns; /* in its entry */
	size_t entry, action;
	size_t job;        /* its number, on the track of jobs */
	const char *label; /* of that job, or NULL */
};

struct timeline {
	const struct recording *recording;
	enum timeline_clock clock;
	ARRAY(struct span) spans; /* those of an entry are together, after the entry's own */
};

extern const char *const track_names[TRACKS];

void timeline_make(struct timeline *timeline, const struct recording *recording);
void timeline_free(struct timeline *timeline);
const char *timeline_clock_text(const struct timeline *timeline);
/* The caller frees it. */
char *span_name(const struct timeline *timeline, const struct span *span);

/* In the Trace Event format, which Perfetto and Chromium read. */
void timeline_write(const struct timeline *timeline, const char *name, FILE *stream);

/* Gives the model's time at the start of each action, and at the end; false if it fails. */
bool time_on_model(const struct recording *recording, uint64_t *times);

#endif
