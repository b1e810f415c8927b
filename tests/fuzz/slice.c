/*
 * Usage: slice TARGET ROUNDS FILE...
 * Runs each file, then ROUNDS seeded mutants of them. With no coverage to guide it, it makes the
 * same inputs under any compiler. The one being run is in the file `input`.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/random.h"
#include "cli/print.h"
#include "tests/fuzz/fuzz.h"

enum {
	ROOM_TO_GROW = 4096,
	MOST_MUTATIONS = 3,
	LONGEST_RUN = 16
};

enum change {
	FLIP_BIT,
	SET_BYTE,
	NUDGE_BYTE,
	COPY_RUN,
	CUT_RUN,
	REPEAT_RUN,
	CHANGES
};

static uint64_t state;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room)
{
	if (!size)
		return 0;
	size_t at = random_next(&state) % size, from = random_next(&state) % size;
	size_t length = random_between(&state, 1, MIN(LONGEST_RUN, size - MAX(at, from)));

	switch (random_next(&state) % CHANGES) {
	case FLIP_BIT:
		data[at] ^= (uint8_t)(1U << random_next(&state) % 8);
		return size;
	case SET_BYTE:
		data[at] = (uint8_t)random_next(&state);
		return size;
	case NUDGE_BYTE:
		data[at] = (uint8_t)(data[at] + (random_next(&state) % 2 ? 1 : -1));
		return size;
	case COPY_RUN:
		memmove(data + at, data + from, length);
		return size;
	case CUT_RUN:
		memmove(data + at, data + at + length, size - at - length);
		return size - length;
	default:
		length = MIN(length, room - size);
		memmove(data + at + length, data + at, size - at);
		return size + length;
	}
}

static void run(const struct fuzz_target *target, const byte_array *input, int kept)
{
	/* An exact copy, so that ASan sees a read past its end. */
	uint8_t *exact = xmemdup(input->items, input->count);

	fuzz_require(pwrite(kept, exact, input->count, 0) == (ssize_t)input->count &&
			     !ftruncate(kept, (off_t)input->count),
		     "the input can be kept", NULL);
	fuzz_run(target, exact, input->count);
	free(exact);
}

static void run_mutant(const struct fuzz_target *target, const byte_array *seed, int kept)
{
	size_t room = seed->count + ROOM_TO_GROW;
	byte_array input = { 0 };

	memcpy(bytes_extend(&input, room), seed->items, seed->count);
	input.count = seed->count;
	for (uint64_t left = random_between(&state, 1, MOST_MUTATIONS); left; left--)
		input.count = target->mutate(input.items, input.count, room, random_next(&state));
	run(target, &input, kept);
	ARRAY_FREE(input);
}

int main(int argc, char **argv)
{
	uint64_t rounds;
	struct diag diag;

	if (argc < 4 || !number_parse(argv[2], &rounds)) {
		diag_print("usage: slice TARGET ROUNDS FILE...");
		return 2;
	}
	const struct fuzz_target *target = fuzz_find(argv[1]);
	size_t count = (size_t)argc - 3;
	byte_array *seeds = xcalloc(count, sizeof(*seeds));

	for (size_t i = 0; i < count; i++)
		fuzz_require_call(file_read(argv[3 + i], LIMIT_ELF_SIZE, &seeds[i], &diag),
				  "the seeds can be read", &diag);
	int kept = open("input", O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);

	for (size_t i = 0; i < count; i++)
		run(target, &seeds[i], kept);
	for (uint64_t round = 0; round < rounds; round++)
		run_mutant(target, &seeds[round % count], kept);
	fuzz_report();
	for (size_t i = 0; i < count; i++)
		ARRAY_FREE(seeds[i]);
	free(seeds);
	return 0;
}
