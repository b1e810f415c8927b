/* Starts the program, with the preloaded library. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/isolate/tracer.h"
#include "capture/process/run.h"

#define PRELOAD_NAME "grrec-preload.so"

enum {
	STREAM_COUNT = 3,
	EXIT_NOT_RUN = 127 /* as a shell has it */
};

/* Beside the program in a build tree; else where it was installed, even if that has moved. */
static char *find_preload(struct diag *diag)
{
	static const char *const places[] = { "", "../lib/gpureplay/" };
	char *self = realpath("/proc/self/exe", NULL), *found = NULL;

	for (size_t i = 0; self && !found && i < COUNT_OF(places); i++) {
		char *path = xasprintf("%.*s%s" PRELOAD_NAME, (int)(basename(self) - self), self,
				       places[i]);

		found = realpath(path, NULL);
		free(path);
	}
	free(self);
	if (!found)
		found = realpath(PKGLIBDIR "/" PRELOAD_NAME, NULL);
	if (!found)
		diag_set(diag, PKGLIBDIR "/" PRELOAD_NAME ": not found; install GPUReplay again");
	return found;
}

/* LD_PRELOAD can't hold a path with a space or a colon, so it names a link. */
static char *link_preload(const char *library, const struct folder *folder, struct diag *diag)
{
	if (!strpbrk(library, " :"))
		return xstrdup(library);
	char *link = xasprintf("%s/" PRELOAD_NAME, folder->path);

	if (symlink(library, link)) {
		diag_set(diag, "%s: cannot write: %s", link, strerror(errno));
		free(link);
		link = NULL;
	}
	return link;
}

static bool make_environment(const struct run *run, environment *variables, struct diag *diag)
{
	char *library = find_preload(diag);
	char *preload = library ? link_preload(library, run->folder, diag) : NULL;
	bool ok = preload;

	if (ok) {
		*strrchr(library, '/') = '\0';
		*variables = environment_for_run(run, preload, library);
	}
	free(preload);
	free(library);
	return ok;
}

struct launch {
	char *const *command;
	char *const *variables;
	int streams[STREAM_COUNT];
};

static bool start_first_run(const struct launch *launch, pid_t *child, struct diag *diag)
{
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAM_COUNT; i++)
		if (launch->streams[i] != STREAM_INHERITED)
			posix_spawn_file_actions_adddup2(&actions, launch->streams[i], i);
	int error = posix_spawnp(child, launch->command[0], &actions, NULL, launch->command,
				 launch->variables);

	posix_spawn_file_actions_destroy(&actions);
	return !error || diag_fail(diag, "%s: cannot run: %s", launch->command[0], strerror(error));
}

static bool start_rerun(const struct launch *launch, const struct rlimit *descriptors,
			struct tracer *tracer, pid_t *child, struct diag *diag)
{
	*child = tracer_fork(tracer, diag);
	if (*child)
		return *child > 0;
	for (int i = 0; i < STREAM_COUNT; i++)
		if (launch->streams[i] != STREAM_INHERITED)
			dup2(launch->streams[i], i);
	descriptors_open_again();
	setrlimit(RLIMIT_NOFILE, descriptors);
	/* A core file could go anywhere. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	/* The tracer turns this into a move to the folder's mirror. */
	if (!chdir("."))
		execvpe(launch->command[0], launch->command, launch->variables);
	dprintf(STDERR_FILENO, "%s: cannot run: %s\n", launch->command[0], strerror(errno));
	_exit(EXIT_NOT_RUN);
}

/* Each buffer takes one of our descriptors. The program keeps the limit that we started with. */
static bool start(const struct launch *launch, struct tracer *tracer, pid_t *child,
		  struct diag *diag)
{
	static struct rlimit original;

	if (!original.rlim_max)
		getrlimit(RLIMIT_NOFILE, &original);
	descriptors_note();
	if (tracer)
		return start_rerun(launch, &original, tracer, child, diag);
	setrlimit(RLIMIT_NOFILE, &original);
	bool ok = start_first_run(launch, child, diag);

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ original.rlim_max, original.rlim_max });
	return ok;
}

bool spawn_program(const struct run *run, int input, struct tracer *tracer, pid_t *child,
		   struct diag *diag)
{
	environment variables;

	if (!make_environment(run, &variables, diag))
		return false;
	const struct launch launch = {
		run->command,
		variables.items,
		{ input, run->streams[STDOUT_FILENO], run->streams[STDERR_FILENO] },
	};
	bool ok = start(&launch, run->is_rerun ? tracer : NULL, child, diag);

	ARRAY_FOR_EACH(variable, variables)
		free(*variable);
	ARRAY_FREE(variables);
	return ok;
}
