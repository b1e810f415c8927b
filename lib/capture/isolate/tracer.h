/*
 * Keeps a rerun from the user's files. A seccomp filter stops its threads at each system call that
 * takes a path, and ptrace points the call into the overlay. That needs no privilege or namespace.
 * The filter fails those calls if there is no tracer, and the rerun is killed if we are.
 */
#ifndef CAPTURE_ISOLATE_TRACER_H
#define CAPTURE_ISOLATE_TRACER_H

#include "capture/isolate/syscalls.h"

struct tracer {
	struct overlay *overlay;
	struct wire_clock_shift shift;
	ARRAY(struct tracee) tracees;
	/* What a process that failed had last run into, or NULL. */
	char *obstacle;
};

/* As fork(), but the child is traced, and leads a new session. Sets `diag` if it gives -1. */
pid_t tracer_fork(struct tracer *tracer, struct diag *diag);
/* Takes what waitpid() said of any child, with __WALL. */
void tracer_take(struct tracer *tracer, pid_t id, int status);
/* Kills all that is left of the rerun, waits for it, and frees the tracer's memory. */
void tracer_end(struct tracer *tracer);

#endif
