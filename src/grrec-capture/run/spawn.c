/* Starts the program, with the preloaded library. */
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/grrec-capture/run/run.h"

#define PRELOAD_NAME "grrec-preload.so"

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
static char *link_preload(const struct folder *folder, struct diag *diag)
{
	char *library = find_preload(diag);

	if (!library || !strpbrk(library, " :"))
		return library;
	char *link = xasprintf("%s/" PRELOAD_NAME, folder->path);

	if (symlink(library, link)) {
		diag_set(diag, "%s: cannot write: %s", link, strerror(errno));
		free(link);
		link = NULL;
	}
	free(library);
	return link;
}

static int start(const struct run *run, int input, char *const *variables, pid_t *child)
{
	const int streams[] = { input, run->streams[STDOUT_FILENO], run->streams[STDERR_FILENO] };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	for (int i = 0; i < (int)COUNT_OF(streams); i++)
		if (streams[i] != STREAM_INHERITED)
			posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	if (run->is_rerun)
		posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	int error = posix_spawnp(child, run->command[0], &actions, &attributes, run->command,
				 variables);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

/* Each buffer takes one of our descriptors. The program keeps the limit that we started with. */
static int start_with_limits(const struct run *run, int input, char *const *variables, pid_t *child)
{
	static struct rlimit original;

	if (!original.rlim_max)
		getrlimit(RLIMIT_NOFILE, &original);
	setrlimit(RLIMIT_NOFILE, &original);
	int error = start(run, input, variables, child);

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ original.rlim_max, original.rlim_max });
	return error;
}

bool spawn_program(const struct run *run, int input, pid_t *child, struct diag *diag)
{
	char *preload = link_preload(run->folder, diag);

	if (!preload)
		return false;
	environment variables = environment_for_run(run, preload);
	int error = start_with_limits(run, input, variables.items, child);

	ARRAY_FOR_EACH(variable, variables)
		free(*variable);
	ARRAY_FREE(variables);
	free(preload);
	return !error || diag_fail(diag, "%s: cannot run: %s", run->command[0], strerror(error));
}
