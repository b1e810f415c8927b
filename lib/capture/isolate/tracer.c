#include "capture/isolate/tracer.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
		  PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		  PTRACE_O_TRACECLONE,
	END_OF_CALL = SIGTRAP | 0x80,
	EVENT_SHIFT = 16
};

static struct tracee *find_tracee(const struct tracer *tracer, pid_t id)
{
	ARRAY_FOR_EACH(tracee, tracer->tracees)
		if (tracee->id == id)
			return tracee;
	return NULL;
}

static struct tracee *add_tracee(struct tracer *tracer, pid_t id)
{
	if (!find_tracee(tracer, id))
		ARRAY_PUSH(tracer->tracees, (struct tracee){ id, .memory = -1 });
	return find_tracee(tracer, id);
}

static void remove_tracee(struct tracer *tracer, pid_t id, bool failed)
{
	struct tracee *tracee = find_tracee(tracer, id);

	if (!tracee)
		return;
	if (failed && tracee->obstacle) {
		free(tracer->obstacle);
		tracer->obstacle = tracee->obstacle;
	} else {
		free(tracee->obstacle);
	}
	tracee_forget_memory(tracee);
	*tracee = tracer->tracees.items[--tracer->tracees.count];
}

/* The child waits until it is traced, and then says whether it has the filter. */
static void start_child(int channel)
{
	int error;

	setsid();
	if (TEMP_FAILURE_RETRY(read(channel, &error, sizeof(error))) != sizeof(error))
		_exit(EXIT_FAILURE);
	error = syscalls_load_filter();
	if (write(channel, &error, sizeof(error)) != sizeof(error) || error)
		_exit(EXIT_FAILURE);
}

static bool refuse(const char *step, int error, struct diag *diag)
{
	return diag_fail(
		diag,
		"cannot isolate a rerun from your files: %s: %s; grrec-capture needs ptrace and "
		"seccomp, which it lacks under a debugger or qemu-user, and if "
		"kernel.yama.ptrace_scope is above 1",
		step, strerror(error));
}

static bool attach(pid_t child, int channel, struct diag *diag)
{
	int error = 0;

	if (ptrace(PTRACE_SEIZE, child, 0L, (long)OPTIONS))
		return refuse("ptrace", errno, diag);
	if (send(channel, &error, sizeof(error), MSG_NOSIGNAL) != sizeof(error) ||
	    TEMP_FAILURE_RETRY(read(channel, &error, sizeof(error))) != sizeof(error))
		error = ECHILD;
	return !error || refuse("seccomp", error, diag);
}

pid_t tracer_fork(struct tracer *tracer, struct diag *diag)
{
	int ends[2];

	if (!tracee_is_supported()) {
		diag_set(diag, "cannot isolate a rerun from your files: that needs x86-64 or Arm");
		return -1;
	}
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		diag_set(diag, "cannot make a pipe: %s", strerror(errno));
		return -1;
	}
	overlay_restore_modes(tracer->overlay);
	pid_t child = fork();

	if (child < 0)
		diag_set(diag, "cannot start a rerun: %s", strerror(errno));
	close(ends[!child]);
	if (!child) {
		start_child(ends[0]);
	} else if (child > 0 && attach(child, ends[1], diag)) {
		add_tracee(tracer, child);
	} else if (child > 0) {
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		child = -1;
	}
	close(ends[child != 0]);
	return child;
}

static unsigned long event_message(pid_t id)
{
	unsigned long message = 0;

	ptrace(PTRACE_GETEVENTMSG, id, 0L, &message);
	return message;
}

/* After a failure the thread stays stopped, until tracer_end(). */
static void take_call(struct tracer *tracer, struct tracee *tracee)
{
	const struct call call = { syscall_at(event_message(tracee->id)), tracee, tracer->overlay,
				   tracer->shift };

	if (tracee_begin_call(tracee))
		call.syscall->handle(&call);
	else if (errno == ESRCH)
		return;
	else
		diag_set(&tracer->overlay->failure,
			 "cannot see which files one of its processes uses: /proc/%d/mem: %s",
			 tracee->id, strerror(errno));
	if (!*tracer->overlay->failure.text)
		tracee_resume_call(tracee);
}

/* It may have come and gone already, and then its id is no longer ours to kill. */
static void note_new_thread(struct tracer *tracer, pid_t id)
{
	siginfo_t unused;

	if (id && !waitid(P_PID, (id_t)id, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL))
		add_tracee(tracer, id);
}

/* A thread that runs a program takes the id of its process. */
static void note_exec(struct tracer *tracer, struct tracee *tracee)
{
	pid_t former = (pid_t)event_message(tracee->id);

	/* A script that goes on to another program has got over the last one's failure. */
	free(tracer->obstacle);
	tracer->obstacle = NULL;
	tracee_forget_memory(tracee);
	if (former != tracee->id)
		remove_tracee(tracer, former, false);
}

void tracer_take(struct tracer *tracer, pid_t id, int status)
{
	if (!WIFSTOPPED(status)) {
		remove_tracee(tracer, id, status != 0);
		return;
	}
	struct tracee *tracee = add_tracee(tracer, id);
	int event = status >> EVENT_SHIFT, number = WSTOPSIG(status);

	if (event == PTRACE_EVENT_SECCOMP) {
		take_call(tracer, tracee);
	} else if (number == END_OF_CALL) {
		tracee_end_call(tracee);
	} else if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
		ptrace(PTRACE_LISTEN, id, 0L, 0L);
	} else {
		if (event == PTRACE_EVENT_EXEC)
			note_exec(tracer, tracee);
		else if (event && event != PTRACE_EVENT_STOP)
			note_new_thread(tracer, (pid_t)event_message(id));
		ptrace(PTRACE_CONT, id, 0L, event ? 0L : (long)number);
	}
}

void tracer_end(struct tracer *tracer)
{
	int status;

	ARRAY_FOR_EACH(tracee, tracer->tracees)
		kill(tracee->id, SIGKILL);
	while (tracer->tracees.count) {
		pid_t id = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL));

		if (id < 0)
			remove_tracee(tracer, tracer->tracees.items[0].id, false);
		else if (WIFSTOPPED(status))
			kill(add_tracee(tracer, id)->id, SIGKILL);
		else
			remove_tracee(tracer, id, false);
	}
	ARRAY_FREE(tracer->tracees);
	free(tracer->obstacle);
	tracer->obstacle = NULL;
}
