/* The list of targets, and what they and their two drivers share. */
#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/print.h"
#include "tests/fuzz/fuzz.h"

/* CPU time, since a busy machine stretches the wall time of any input. */
enum {
	LONGEST_INPUT_S = 30
};

static uint64_t depth_counts[FUZZ_DEPTHS];
static char *folder;

const struct fuzz_target *fuzz_find(const char *name)
{
	static const struct fuzz_target *const targets[] = {
		&fuzz_container, &fuzz_containment, &fuzz_containment_unchecked,
		&fuzz_kbase,     &fuzz_ftrace,      &fuzz_raw,
		&fuzz_xml,       &fuzz_manifest,    &fuzz_tensor,
		&fuzz_npz,       &fuzz_image,       &fuzz_key,
		&fuzz_shader
	};

	for (size_t i = 0; i < COUNT_OF(targets); i++)
		if (!strcmp(targets[i]->name, name))
			return targets[i];
	diag_print("there is no target '%s'", name);
	exit(2);
}

static void end_slow_input(int number)
{
	static const char message[] = "property broken: each input ends in time\n";

	(void)number;
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	abort();
}

void fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size)
{
	signal(SIGPROF, end_slow_input);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = LONGEST_INPUT_S }, NULL);
	depth_counts[target->run(data, size)]++;
}

void fuzz_report(void)
{
	printf("{\"refused\": %" PRIu64 ", \"read\": %" PRIu64 ", \"used\": %" PRIu64 "}\n",
	       depth_counts[FUZZ_REFUSED], depth_counts[FUZZ_READ], depth_counts[FUZZ_USED]);
	fflush(stdout);
}

void fuzz_require(bool holds, const char *property, const char *detail)
{
	if (holds)
		return;
	diag_print("property broken: %s%s%s", property, detail ? ": " : "", detail ? detail : "");
	abort();
}

void fuzz_require_call(bool ok, const char *property, const struct diag *diag)
{
	if (!ok)
		fuzz_require(false, property, diag_message(diag).text);
}

byte_array fuzz_bytes(const uint8_t *data, size_t size)
{
	byte_array bytes = { xcalloc(size + 1, 1), size, size + 1 };

	if (size)
		memcpy(bytes.items, data, size);
	return bytes;
}

static void remove_folder(void)
{
	DIR *list = opendir(folder);

	for (struct dirent *file; list && (file = readdir(list));)
		unlinkat(dirfd(list), file->d_name, 0);
	if (list)
		closedir(list);
	rmdir(folder);
}

const char *fuzz_folder(void)
{
	const char *parent = getenv("TMPDIR");

	if (!folder) {
		folder = xasprintf("%s/gr-fuzz-XXXXXX", parent ? parent : P_tmpdir);
		fuzz_require(mkdtemp(folder), "a scratch folder can be made", folder);
		atexit(remove_folder);
	}
	return folder;
}

char *fuzz_write(const char *name, const void *data, size_t size)
{
	char *path = xasprintf("%s/%s", fuzz_folder(), name);

	/* Some file systems write a file out at once if it replaces another in place. */
	unlink(path);
	FILE *stream = fopen(path, "wbe");

	fuzz_require(stream && (!size || fwrite(data, size, 1, stream)) && !fclose(stream),
		     "a scratch file can be written", path);
	return path;
}
