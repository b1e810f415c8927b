/* A traced thread that has stopped in a system call: its registers and its memory. */
#ifndef CAPTURE_ISOLATE_TRACEE_H
#define CAPTURE_ISOLATE_TRACEE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
	CALL_ARGUMENTS = 6,
	MOST_REGISTERS = 34
};

struct registers {
	unsigned long words[MOST_REGISTERS];
	size_t size;
};

struct tracee {
	pid_t id;
	int memory; /* its /proc/ID/mem, or -1 */
	/* Memory of its own for changed arguments. Go has no room for them on its stacks. */
	unsigned long scratch;
	size_t scratch_used;
	struct registers at_entry, changed;
	long new_number; /* of the call to make instead, or 0 */
	enum {
		CALL_UNCHANGED,
		CALL_CHANGED,
		CALL_ANSWERED,
		CALL_GETS_SCRATCH /* and is then made again */
	} state;
	/* What its last change to files ran into, or NULL. */
	char *obstacle;
};

/* False on a processor whose registers tracee.c does not know. */
bool tracee_is_supported(void);
/* For when it has run another program, or ended. */
void tracee_forget_memory(struct tracee *tracee);

/* These two come before and after the calls below. The first gives ESRCH if it was killed. */
bool tracee_begin_call(struct tracee *tracee);
void tracee_resume_call(struct tracee *tracee);
/* At the end of a call that was changed. */
void tracee_end_call(struct tracee *tracee);

unsigned long tracee_argument(const struct tracee *tracee, int index);
void tracee_set_argument(struct tracee *tracee, int index, unsigned long value);
/* Points an argument at a copy of the data. A call has room for two paths. */
void tracee_pass(struct tracee *tracee, int index, const void *data, size_t size);
/* The call is not made. `result` is negative for an errno. */
void tracee_answer(struct tracee *tracee, long result);

bool tracee_read(const struct tracee *tracee, unsigned long address, void *data, size_t size);
bool tracee_write(const struct tracee *tracee, unsigned long address, const void *data,
		  size_t size);
/* Gives 0 or an errno. */
int tracee_read_path(const struct tracee *tracee, unsigned long address, char path[PATH_MAX]);

#endif
