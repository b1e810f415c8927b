/* Mutators that steer the driver's own towards the bytes that matter. */
#include <string.h>

#include "base/bytes.h"
#include "base/random.h"
#include "tests/fuzz/fuzz.h"

enum {
	WINDOW = 24,
	TRIES = 4096
};

size_t fuzz_mutate_bytes(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	(void)seed;
	return LLVMFuzzerMutate(data, size, room);
}

/* Puts `length` other bytes in place of those from `start` to `end`, if there is room. */
static size_t splice(uint8_t *data, size_t size, size_t room, size_t start, size_t end,
		     const uint8_t *bytes, size_t length)
{
	if (size - (end - start) + length > room)
		return size;
	uint8_t *copy = xmemdup(bytes, length);

	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, copy, length);
	free(copy);
	return size - (end - start) + length;
}

size_t fuzz_mutate_sparse(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	uint8_t window[2 * WINDOW] = { 0 };
	size_t middle = 0;

	if (size < WINDOW || random_next(&seed) % 16 == 0)
		return LLVMFuzzerMutate(data, size, room);
	for (unsigned i = 0; i < TRIES && !data[middle = random_next(&seed) % size];)
		i++;
	size_t start = MIN(middle - MIN(middle, WINDOW / 2), size - WINDOW);
	/* Most changes keep the size, since all that follows would otherwise be misread. */
	bool resize = random_next(&seed) % 4 == 0;

	memcpy(window, data + start, WINDOW);
	size_t length = LLVMFuzzerMutate(window, WINDOW, resize ? sizeof(window) : WINDOW);

	return splice(data, size, room, start, start + WINDOW, window, resize ? length : WINDOW);
}

static void choose_line(const uint8_t *data, size_t size, uint64_t *seed, size_t *start,
			size_t *end)
{
	size_t middle = random_next(seed) % size;
	const uint8_t *before = memrchr(data, '\n', middle);
	const uint8_t *after = memchr(data + middle, '\n', size - middle);

	*start = before ? (size_t)(before - data) + 1 : 0;
	*end = after ? (size_t)(after - data) + 1 : size;
}

size_t fuzz_mutate_lines(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	static const char digits[] = "0123456789abcdef";
	size_t start, end, other_start, other_end;

	if (!size)
		return LLVMFuzzerMutate(data, size, room);
	choose_line(data, size, &seed, &start, &end);
	choose_line(data, size, &seed, &other_start, &other_end);
	switch (random_next(&seed) % 6) {
	case 0:
		return splice(data, size, room, start, end, data, 0);
	case 1:
		return splice(data, size, room, start, start, data + other_start,
			      other_end - other_start);
	case 2:
	case 3:
		for (size_t i = random_between(&seed, start, end - 1); i < size; i++) {
			if (data[i] >= '0' && data[i] <= '9') {
				data[i] = (uint8_t)digits[random_next(&seed) % strlen(digits)];
				break;
			}
		}
		return size;
	default:
		return LLVMFuzzerMutate(data, size, room);
	}
}
