/* Loading in one pass: what it touches, and what a damaged file can do. */
#include <string.h>

#include "base/random.h"
#include "tests/gr/suites.h"

enum {
	WEIGHTS = 0x1000000,
	WEIGHTS_SIZE = 0x50000,
	CACHED_SIZE = 1 << 17 /* Any CPU that has a GPU beside it caches this much. */
};

static struct rig rig;
static uint8_t weights[WEIGHTS_SIZE];
static struct {
	size_t summed, copied, copied_late, writes;
	const uint8_t *summed_to;
} seen;

static uint32_t count_checksum(void *context, uint32_t crc, const void *bytes, size_t size)
{
	seen.summed += size;
	seen.summed_to = (const uint8_t *)bytes + size;
	return rig.platform.callbacks.checksum(context, crc, bytes, size);
}

static void count_copy(void *context, void *target, const void *source, size_t size)
{
	seen.copied += size;
	if ((uintptr_t)source - (uintptr_t)rig.container.items < rig.container.count &&
	    (size_t)(seen.summed_to - (const uint8_t *)source) > CACHED_SIZE)
		seen.copied_late += size;
	rig.platform.callbacks.copy(context, target, source, size);
}

static void count_write(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	seen.writes++;
	rig.platform.callbacks.write(context, group, offset, value);
}

static void start(size_t size)
{
	struct action upload = { .opcode = GR_OP_UPLOAD, .packing = GR_PACKING_NONE };
	struct recording recording;
	uint64_t seed = 0;

	for (size_t i = 0; i < size; i++)
		weights[i] = (uint8_t)random_next(&seed);
	read_echo(&recording);
	ARRAY_PUSH(recording.mappings, (struct region){ WEIGHTS, WEIGHTS_SIZE, GR_ACCESS_READ });
	upload_append(&upload, WEIGHTS, weights, size);
	struct entry *init = &recording.entries.items[ECHO_INIT];

	entry_add(init, upload);
	memmove(init->actions.items + 1, init->actions.items,
		(init->actions.count - 1) * sizeof(upload));
	init->actions.items[0] = upload;
	rig_start(&rig, &recording, NULL);
	rig.callbacks.checksum = count_checksum;
	rig.callbacks.copy = count_copy;
	rig.callbacks.write = count_write;
	memset(&seen, 0, sizeof(seen));
}

static void expect_weights(void)
{
	static uint8_t loaded[WEIGHTS_SIZE];

	ck_assert_int_eq(gr_read_memory(rig.gr, WEIGHTS, loaded, sizeof(loaded)), GR_OK);
	ck_assert(!memcmp(loaded, weights, sizeof(loaded)));
}

START_TEST(the_weights_are_copied_as_they_are_checked)
{
	GR_STRUCT(gr_statistics, statistics);

	start(WEIGHTS_SIZE);
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	ck_assert_uint_eq(seen.summed, rig.container.count);
	ck_assert_uint_lt(seen.copied - WEIGHTS_SIZE, GR_PAGE_SIZE);
	ck_assert_uint_lt(seen.copied_late, GR_PAGE_SIZE);
	gr_get_statistics(rig.gr, &statistics);
	ck_assert_uint_lt(statistics.moved_bytes - WEIGHTS_SIZE, GR_PAGE_SIZE);
	expect_weights();
	/* The second time, memory is cleared and nothing is left from loading. */
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	expect_weights();
	rig_stop(&rig);
}
END_TEST

START_TEST(memory_that_may_be_busy_is_left_alone_until_the_reset)
{
	start(WEIGHTS_SIZE);
	rig.callbacks.allocates_idle_memory = false;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_uint_eq(seen.copied, 0);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	expect_weights();
	rig_stop(&rig);
}
END_TEST

START_TEST(every_damaged_byte_is_refused_with_the_gpu_unchanged)
{
	size_t by_checksum = 0;

	start(ECHO_SIZE);
	if (_i)
		rig_drop_routines(&rig);
	rig.options.memory_cap = 4 * WEIGHTS_SIZE;
	ck_assert_int_eq(gr_init(&rig.gr, rig.backend, &rig.callbacks, &rig.options), GR_OK);
	for (size_t i = 0; i < rig.container.count; i++) {
		rig.container.items[i] ^= 0x10;
		enum gr_status status = gr_load(rig.gr, rig.container.items, rig.container.count);

		ck_assert_int_eq(status, gr_verify(rig.backend, rig.container.items,
						   rig.container.count, NULL, NULL, NULL));
		ck_assert_int_ne(status, GR_OK);
		by_checksum += status == GR_E_CHECKSUM;
		rig.container.items[i] ^= 0x10;
	}
	ck_assert_uint_eq(seen.writes, 0);
	/* The rest are the bytes that lead to the checksum. */
	ck_assert_uint_lt(rig.container.count - by_checksum, 128);
	ck_assert_int_eq(gr_load(rig.gr, rig.container.items, rig.container.count), GR_OK);
	rig_stop(&rig);
}
END_TEST

void add_loading_tests(TCase *tests)
{
	tcase_add_test(tests, the_weights_are_copied_as_they_are_checked);
	tcase_add_test(tests, memory_that_may_be_busy_is_left_alone_until_the_reset);
	tcase_add_loop_test(tests, every_damaged_byte_is_refused_with_the_gpu_unchanged, 0, 2);
}
