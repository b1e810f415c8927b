/*
 * The files that a rerun starts from. They are those that the first run left, so that its caches
 * serve. But what it moved is back in place, and an output that it made is not there yet. If the
 * program fails on those, everything that the first run made is taken away too.
 */
#ifndef CAPTURE_PROCESS_START_H
#define CAPTURE_PROCESS_START_H

#include "capture/process/run.h"
#include "capture/process/survey.h"

struct start_file {
	const char *path;
	bool is_input;
	/* These are from before the first run. */
	bool had_name;
	off_t size; /* or -1 if there was no file */
};

/* A zeroed one is empty. */
struct start {
	ARRAY(struct start_file) files;
	path_array folders;
	survey before, after;
	unsigned reruns;
	bool may_undo_first_run, undoes_first_run;
};

/* Before the first run: note each port's file, and then take the survey. */
void start_note_file(struct start *start, const char *path, bool is_input);
void start_take_survey(struct start *start);
void start_free(struct start *start);

/* Before a rerun, and before its inputs are written. */
bool start_prepare(struct start *start, const struct folder *folder, struct diag *diag);
/* After a rerun. Fails unless the program wrote all of that output's file. */
bool start_check_output(const struct start *start, const struct folder *folder, const char *path,
			const char *port, struct diag *diag);
/* When a rerun has ended badly. Adds to the failure what it ran into among the files, if anything.
 */
void start_note_failure(struct start *start, const struct run *run, struct diag *diag);
/* True if the rerun that has just failed is to be made again, from other files. */
bool start_try_other_files(struct start *start);

#endif
