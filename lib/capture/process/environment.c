/* The variables that lead a program to our render node, and to Mesa's drivers for it. */
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/isolate/syscalls.h"
#include "capture/process/run.h"
#include "capture/wire/wire.h"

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

/* Leaves the user's own setting alone. */
static void set_default(environment *variables, const char *name, const char *value)
{
	if (!getenv(name))
		set_variable(variables, name, value);
}

/* True if the variable now names that file, which must exist. */
static bool default_to_file(environment *variables, const char *name, const char *folder,
			    const char *file)
{
	char *path = xasprintf("%s/%s", folder, file);
	bool applies = !getenv(name) && !access(path, R_OK);

	if (applies)
		set_variable(variables, name, path);
	free(path);
	return applies;
}

/* Where scripts/mesa builds. The caller frees it. */
static char *built_folder(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	struct utsname system;

	uname(&system);
	return cache && *cache
		       ? xasprintf("%s/gpureplay/mesa-%s", cache, system.machine)
		       : xasprintf("%s/.cache/gpureplay/mesa-%s", home ? home : "", system.machine);
}

/* Only scripts/mesa writes these manifests; any other folder is left to the system's Mesa. */
static void add_graphics_drivers(environment *variables, const char *folder, const char *driver)
{
	char *vulkan_manifest = xasprintf("%s_icd.json", driver);

	if (default_to_file(variables, "__EGL_VENDOR_LIBRARY_FILENAMES", folder,
			    "egl_vendor.json")) {
		/* EGL only accepts a device from the libgbm of its own version. */
		prepend_to_variable(variables, "LD_LIBRARY_PATH", folder);
		set_default(variables, "GBM_BACKENDS_PATH", folder);
	}
	default_to_file(variables, "VK_ICD_FILENAMES", folder, vulkan_manifest);
	free(vulkan_manifest);
}

static void add_drivers(environment *variables, const struct run *run, const char *libraries)
{
	static const char opencl_library[] = "libRusticlOpenCL.so.1";
	const char *driver = drm_device_identity(run->device).mesa_driver;
	const char *chosen = getenv("LIBGL_DRIVERS_PATH");
	char *built = built_folder();
	/* The wheel brings its own drivers, except for OpenCL. */
	char *bundled = xasprintf("%s/mesa", libraries);

	if (chosen)
		add_graphics_drivers(variables, chosen, driver);
	else if (run->on_model)
		add_graphics_drivers(variables, access(bundled, F_OK) ? built : bundled, driver);
	if (!chosen || !default_to_file(variables, "OCL_ICD_VENDORS", chosen, opencl_library))
		default_to_file(variables, "OCL_ICD_VENDORS", built, opencl_library);
	/* panvk offers a Bifrost GPU only to those who ask in these words. */
	set_default(variables, "PAN_I_WANT_A_BROKEN_VULKAN_DRIVER", "1");
	/* rusticl offers no GPU unless it is asked to. */
	set_default(variables, "RUSTICL_ENABLE", driver);
	free(bundled);
	free(built);
}

/* What a rerun takes from the clock or from unset memory then differs from any other run's. */
static void vary_hidden_inputs(environment *variables, unsigned rerun_number)
{
	struct wire_clock_shift clocks = clocks_shift_for(rerun_number);
	char *shift = xasprintf("%ld %ld", clocks.wall_s, clocks.steady_s);
	/* Memory from the thread's cache would be left as it was. */
	char *heap = xasprintf("glibc.malloc.tcache_count=0:glibc.malloc.perturb=%u",
			       rerun_number * 37 % 254 + 1);

	set_variable(variables, WIRE_CLOCK_VARIABLE, shift);
	prepend_to_variable(variables, "GLIBC_TUNABLES", heap);
	free(heap);
	free(shift);
}

environment environment_for_run(const struct run *run, const char *preload, const char *libraries)
{
	environment variables = { 0 };

	for (char **variable = environ; *variable; variable++)
		ARRAY_PUSH(variables, xstrdup(*variable));
	set_variable(&variables, WIRE_FOLDER_VARIABLE, run->folder->path);
	prepend_to_variable(&variables, "LD_PRELOAD", preload);
	/* Or a program that was built with AddressSanitizer would refuse to start. */
	prepend_to_variable(&variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
	if (run->on_model)
		set_default(&variables, "EGL_PLATFORM", "surfaceless");
	/* A recording purges what Mesa caches, so the cache would only cost calls. */
	if (run->annotate)
		prepend_to_variable(&variables, "PAN_MESA_DEBUG", "nocache");
	if (run->is_rerun) {
		vary_hidden_inputs(&variables, run->rerun_number);
		/* LeakSanitizer fails in a traced process. */
		set_variable(&variables, "LSAN_OPTIONS", "detect_leaks=0");
	}
	add_drivers(&variables, run, libraries);
	ARRAY_PUSH(variables, NULL);
	return variables;
}
