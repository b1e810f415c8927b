/*
 * Usage: libfuzzer --TARGET [--cpu-seconds=N] [libFuzzer's arguments]. libFuzzer ignores what
 * starts with "--". Its own limit is by the wall clock, which says little on a busy machine.
 */
#include <signal.h>
#include <string.h>
#include <time.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static const struct fuzz_target *target;
static long cpu_seconds;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	static const char limit[] = "--cpu-seconds=";
	const char *first = *argc > 1 ? (*argv)[1] : "";

	target = fuzz_find(first + strspn(first, "-"));
	if (*argc > 2 && !strncmp((*argv)[2], limit, strlen(limit)))
		cpu_seconds = strtol((*argv)[2] + strlen(limit), NULL, 0);
	atexit(fuzz_report);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_run(target, data, size);
	/* libFuzzer takes this signal as a request to end well, and then runs no exit handlers. */
	if (cpu_seconds && clock() / CLOCKS_PER_SEC >= cpu_seconds) {
		fuzz_report();
		raise(SIGUSR1);
	}
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	return target->mutate(data, size, room, seed);
}
