/* The system calls at which a rerun is stopped, and what is done with each. */
#ifndef CAPTURE_ISOLATE_SYSCALLS_H
#define CAPTURE_ISOLATE_SYSCALLS_H

#include <seccomp.h>

#include "capture/isolate/overlay.h"
#include "capture/isolate/tracee.h"
#include "capture/wire/wire.h"

/* What a call does with the file that a path names. */
enum path_use {
	USE_NONE,
	USE_READ,
	USE_RUN,
	USE_OPEN,   /* as the next argument says */
	USE_WRITE,  /* as creat() does */
	USE_CHANGE, /* its size or attributes */
	USE_LINK,   /* gives it another name */
	USE_MOVE,
	USE_CREATE,
	USE_REMOVE /* or replaces */
};

struct path_argument {
	enum path_use use;
	int index;
	bool is_at; /* the argument before it is the folder that it starts from */
};

struct call;

struct syscall {
	const char *name;
	void (*handle)(const struct call *call);
	struct path_argument paths[2];
	bool keeps_link; /* It does not follow a symbolic link, unless its flags say so. */
	int flags;       /* the argument with AT_ or RENAME_ flags, if not 0 */
	/* For a call on a descriptor, the one that does the same to a path. */
	const char *by_path;
	/* For a wait, the argument that points to its deadline, and how many times come before it.
	 */
	int deadline, times_before;
	/* If it has an operator, only calls that meet it are stopped. */
	struct scmp_arg_cmp condition;
};

struct call {
	const struct syscall *syscall;
	struct tracee *tracee;
	struct overlay *overlay;
	struct wire_clock_shift shift;
};

/* syscalls.c. The filter gives the tracer an index for syscall_at(). Loading gives 0 or an errno.
 */
int syscalls_load_filter(void);
const struct syscall *syscall_at(unsigned long index);

/* redirect.c */
void redirect_paths(const struct call *call);
void redirect_descriptor(const struct call *call);
void redirect_socket(const struct call *call);
void redirect_readlink(const struct call *call);
void redirect_getcwd(const struct call *call);

/* clocks.c */
struct wire_clock_shift clocks_shift_for(unsigned rerun_number);
void clocks_restore_deadline(const struct call *call);

#endif
