/* A session is the runs of one program so far, and what they have taught us about running it. */
#ifndef CAPTURE_LIVE_SESSION_H
#define CAPTURE_LIVE_SESSION_H

#include "capture/live/live.h"
#include "capture/process/start.h"
#include "capture/trace/capture.h"

struct session {
	const struct live_settings *settings;
	struct capture *capture;
	byte_array piped_input; /* The first run was given this on standard input. */
	off_t input_offset;     /* If standard input is a file, the first run started here. */
	struct start start;
	unsigned first_run_s;
	unsigned runs, magic_runs;
	bool watches_closely; /* A buffer that had kept still did change, so none is trusted. */
	bool keeps_to_sample; /* Wider magic values were refused, so they keep to the sample's
				 range. */
	bool rejects_probes;  /* The program fails on made-up results. */
};

#endif
