/* Starts the program, in an environment that leads it to our render node. */
#include <errno.h>
#include <glob.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "src/grrec-capture/preload/wire.h"
#include "src/grrec-capture/run/run.h"

#define PRELOAD_NAME "grrec-preload.so"

typedef ARRAY(char *) environment;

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

static void set_variable(environment *variables, const char *name, const char *value)
{
	char *setting = xasprintf("%s=%s", name, value);

	ARRAY_FOR_EACH(variable, *variables) {
		if (!strncmp(*variable, setting, strlen(name) + 1)) {
			free(*variable);
			*variable = setting;
			return;
		}
	}
	ARRAY_PUSH(*variables, setting);
}

static void prepend_to_variable(environment *variables, const char *name, const char *first)
{
	const char *rest = getenv(name);
	char *value = rest && *rest ? xasprintf("%s:%s", first, rest) : xstrdup(first);

	set_variable(variables, name, value);
	free(value);
}

/* Where the scripts that build Mesa put things. The caller frees it. */
static char *cache_folder(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	return cache && *cache ? xasprintf("%s/gpureplay", cache)
			       : xasprintf("%s/.cache/gpureplay", home ? home : "");
}

/* The folder of the newest drivers that scripts/mesa has built, or NULL. */
static char *find_built_drivers(const char *driver)
{
	char *cache = cache_folder(), *pattern = xasprintf("%s/mesa-*/%s_dri.so", cache, driver);
	char *folder = NULL;
	time_t newest = 0;
	struct stat status;
	glob_t found = { 0 };

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!stat(found.gl_pathv[i], &status) && status.st_mtime >= newest) {
			newest = status.st_mtime;
			*strrchr(found.gl_pathv[i], '/') = '\0';
			free(folder);
			folder = xstrdup(found.gl_pathv[i]);
		}
	}
	globfree(&found);
	free(pattern);
	free(cache);
	return folder;
}

/* The Vulkan driver, if there is one, lies beside those for OpenGL. */
static void add_built_drivers(environment *variables, const char *driver)
{
	const char *chosen = getenv("LIBGL_DRIVERS_PATH");
	char *folder = chosen ? xstrdup(chosen) : find_built_drivers(driver);

	if (!folder)
		return;
	char *manifest = xasprintf("%s/%s_icd.json", folder, driver);

	set_variable(variables, "LIBGL_DRIVERS_PATH", folder);
	if (!getenv("VK_ICD_FILENAMES") && !access(manifest, R_OK))
		set_variable(variables, "VK_ICD_FILENAMES", manifest);
	free(manifest);
	free(folder);
}

/* rusticl offers no GPU unless it is asked to. */
static void add_opencl_driver(environment *variables, const char *driver)
{
	struct utsname system;

	uname(&system);
	char *cache = cache_folder();
	char *library = xasprintf("%s/rusticl-%s/libRusticlOpenCL.so.1", cache, system.machine);

	if (!getenv("RUSTICL_ENABLE"))
		set_variable(variables, "RUSTICL_ENABLE", driver);
	if (!getenv("OCL_ICD_VENDORS") && !access(library, R_OK))
		set_variable(variables, "OCL_ICD_VENDORS", library);
	free(library);
	free(cache);
}

static environment make_environment(const struct run *run, const char *preload)
{
	environment variables = { 0 };

	for (char **variable = environ; *variable; variable++)
		ARRAY_PUSH(variables, xstrdup(*variable));
	set_variable(&variables, WIRE_FOLDER_VARIABLE, run->folder->path);
	prepend_to_variable(&variables, "LD_PRELOAD", preload);
	/* Or a program that was built with AddressSanitizer would refuse to start. */
	prepend_to_variable(&variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
	if (run->on_model && !getenv("EGL_PLATFORM"))
		set_variable(&variables, "EGL_PLATFORM", "surfaceless");
	if (run->on_model)
		add_built_drivers(&variables, drm_device_identity(run->device).driver);
	/* A recording purges what Mesa caches, so the cache would only cost calls. */
	if (run->annotate)
		prepend_to_variable(&variables, "PAN_MESA_DEBUG", "nocache");
	add_opencl_driver(&variables, drm_device_identity(run->device).driver);
	ARRAY_PUSH(variables, NULL);
	return variables;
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
	environment variables = make_environment(run, preload);
	int error = start_with_limits(run, input, variables.items, child);

	ARRAY_FOR_EACH(variable, variables)
		free(*variable);
	ARRAY_FREE(variables);
	free(preload);
	return !error || diag_fail(diag, "%s: cannot run: %s", run->command[0], strerror(error));
}
