/* How libgr moves bytes: inflating, port layouts and float16. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "recording/regions.h"
#include "tests/gr/suites.h"

enum {
	AREA = 0x100000,
	AREA_SIZE = 0x40000,
	INFLATED_STREAMS = 48 /* by libgr, and as many again by the platform */
};

/* Adds memory, in two mappings, and an output port over all of it that `infer` copies last. */
static uint32_t add_area(struct recording *recording)
{
	ARRAY_PUSH(recording->mappings, (struct region){ AREA, AREA_SIZE / 2, GR_ACCESS_READ });
	ARRAY_PUSH(recording->mappings,
		   (struct region){ AREA + AREA_SIZE / 2, AREA_SIZE / 2, GR_ACCESS_WRITE });
	ARRAY_PUSH(recording->ports, (struct port){ .name = xstrdup("area"),
						    .role = GR_ROLE_OUTPUT,
						    .rank = 1,
						    .shape = { AREA_SIZE },
						    .address = AREA });
	entry_add(&recording->entries.items[ECHO_INFER],
		  (struct action){ .opcode = GR_OP_COPY_OUT, .port = recording->ports.count - 1 });
	return (uint32_t)recording->ports.count - 1;
}

static void run_both(struct rig *rig)
{
	static const uint8_t input[ECHO_SIZE];

	ck_assert_int_eq(gr_bind_input(rig->gr, ECHO_IN, input, sizeof(input)), GR_OK);
	ck_assert_int_eq(gr_replay(rig->gr, ECHO_INIT), GR_OK);
	ck_assert_int_eq(gr_replay(rig->gr, ECHO_INFER), GR_OK);
}

/* Runs, repeats from near and far, and noise: every kind of deflate block. */
static void draw_bytes(uint64_t *seed, uint8_t *bytes, size_t size)
{
	uint64_t alphabet = random_between(seed, 2, 256), literals = random_between(seed, 0, 4);

	for (size_t i = 0; i < size;) {
		size_t distance = random_between(seed, 1, random_next(seed) % 2 ? 8 : 40000);
		bool repeats = distance <= i && random_between(seed, 0, 3) >= literals;

		for (size_t length = random_between(seed, 1, 600); length-- && i < size; i++)
			bytes[i] = (uint8_t)(repeats ? bytes[i - distance]
						     : random_next(seed) % alphabet);
	}
}

START_TEST(uploads_inflate_as_zlib_does)
{
	uint64_t seed = (uint64_t)_i;
	uint8_t *expected = xcalloc(AREA_SIZE, 1), *actual = xcalloc(AREA_SIZE, 1),
		*stream = xcalloc(AREA_SIZE, 1);
	size_t end = random_between(&seed, 1, _i % 4 ? AREA_SIZE : 100), taken = 0;
	struct recording recording;
	struct rig rig;

	read_echo(&recording);
	uint32_t port = add_area(&recording);
	struct action *upload = entry_add_upload(&recording.entries.items[ECHO_INIT], 0);

	upload->packing = (uint64_t)_i % GR_PACKINGS;
	draw_bytes(&seed, stream, AREA_SIZE);
	for (size_t at = 0; at < end; at += random_between(&seed, 0, 300)) {
		size_t size = random_between(&seed, 1, _i % 2 ? 50 : 70000);

		size = size < end - at ? size : end - at;
		memcpy(expected + at, stream + taken, size);
		upload_append(upload, AREA + at, stream + taken, size);
		at += size;
		taken += size;
	}
	rig_start(&rig, &recording, NULL);
	if (_i < INFLATED_STREAMS)
		rig_drop_routines(&rig);
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	gr_bind_output(rig.gr, port, actual, AREA_SIZE);
	run_both(&rig);
	ck_assert(!memcmp(expected, actual, AREA_SIZE));
	rig_stop(&rig);
	free(expected);
	free(actual);
	free(stream);
}
END_TEST

/* Copies `data` in through a port, and gives the area's bytes and what the port then reads. */
static void through_port(struct port port, const void *data, uint8_t *area, void *back)
{
	struct recording recording;
	struct rig rig;

	read_echo(&recording);
	uint32_t whole = add_area(&recording), index = whole + 1;
	struct entry *init = &recording.entries.items[ECHO_INIT];

	port.name = xstrdup("tensor");
	port.role = GR_ROLE_STATE;
	ARRAY_PUSH(recording.ports, port);
	upload_append(entry_add_upload(init, 0), AREA, memset(area, 0xee, AREA_SIZE), AREA_SIZE);
	entry_add(init, (struct action){ .opcode = GR_OP_COPY_IN, .port = index });
	entry_add(init, (struct action){ .opcode = GR_OP_COPY_OUT, .port = index });
	rig_start(&rig, &recording, NULL);
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_bind_input(rig.gr, index, data, port_size(&port)), GR_OK);
	ck_assert_int_eq(gr_bind_output(rig.gr, index, back, port_size(&port)), GR_OK);
	gr_bind_output(rig.gr, whole, area, AREA_SIZE);
	run_both(&rig);
	rig_stop(&rig);
}

/* Six channels of 5x7, stored four at a time with padded rows, across the two mappings. */
START_TEST(a_layout_leaves_its_gaps_alone)
{
	enum {
		CHANNELS = 6,
		ROWS = 5,
		COLUMNS = 7,
		ROW = 150,
		PLANE = 1000,
		START = AREA_SIZE / 2 - 301
	};
	uint32_t data[CHANNELS][ROWS][COLUMNS], back[CHANNELS][ROWS][COLUMNS];
	uint8_t *area = xcalloc(AREA_SIZE, 1),
		*expected = memset(xcalloc(AREA_SIZE, 1), 0xee, AREA_SIZE);
	uint64_t seed = 1;

	for (size_t c = 0; c < CHANNELS; c++) {
		for (size_t y = 0; y < ROWS; y++) {
			for (size_t x = 0; x < COLUMNS; x++) {
				data[c][y][x] = (uint32_t)random_next(&seed);
				memcpy(expected + START + c / 4 * PLANE + y * ROW + x * 16 +
					       c % 4 * 4,
				       &data[c][y][x], 4);
			}
		}
	}
	through_port(
		(struct port){
			.type = GR_TYPE_UINT32,
			.stored_type = GR_TYPE_UINT32,
			.rank = 3,
			.shape = { CHANNELS, ROWS, COLUMNS },
			.address = AREA + START,
			.loop_count = 4,
			.loops = { { 2, PLANE }, { 4, 4 }, { ROWS, ROW }, { COLUMNS, 16 } } },
		data, area, back);
	ck_assert(!memcmp(area, expected, AREA_SIZE));
	ck_assert(!memcmp(data, back, sizeof(data)));
	free(area);
	free(expected);
}
END_TEST

static float value_of_half(unsigned bits)
{
	int exponent = (int)(bits >> 10);

	return exponent ? ldexpf((float)(bits % 1024 + 1024), exponent - 25)
			: ldexpf((float)bits, -24);
}

/* For every finite half: itself, the tie with the next one, and the floats on each side of that. */
START_TEST(float16_rounds_to_nearest_even)
{
	enum {
		FINITE = 0x7c00,
		CASES = 4
	};
	float *data = xcalloc(FINITE * CASES, sizeof(float)),
	      *back = xcalloc(FINITE * CASES, sizeof(float));
	uint16_t *area = xcalloc(AREA_SIZE, 1);
	float sign = _i ? -1 : 1;

	for (unsigned half = 0; half < FINITE; half++) {
		float tie = (value_of_half(half) + value_of_half(half + 1)) / 2;
		const float cases[CASES] = { value_of_half(half), nextafterf(tie, 0), tie,
					     nextafterf(tie, INFINITY) };

		for (unsigned i = 0; i < CASES; i++)
			data[half * CASES + i] = sign * cases[i];
	}
	through_port((struct port){ .type = GR_TYPE_FLOAT32,
				    .stored_type = GR_TYPE_FLOAT16,
				    .rank = 1,
				    .shape = { FINITE * CASES },
				    .address = AREA },
		     data, (uint8_t *)area, back);
	for (unsigned i = 0; i < FINITE * CASES; i++) {
		unsigned half = i / CASES,
			 expected = half + (i % CASES == 3 || (i % CASES == 2 && half % 2));

		if (area[i] != (expected | (unsigned)_i << 15) ||
		    back[i] != sign * (expected == FINITE ? INFINITY : value_of_half(expected)))
			ck_abort_msg("%a became 0x%x, then %a", data[i], area[i], back[i]);
	}
	free(data);
	free(back);
	free(area);
}
END_TEST

START_TEST(float16_keeps_what_is_not_finite)
{
	const float data[] = { NAN, INFINITY, -1e30F, 1e-30F };
	uint8_t *area = xcalloc(AREA_SIZE, 1);
	float back[4];

	through_port((struct port){ .type = GR_TYPE_FLOAT32,
				    .stored_type = GR_TYPE_FLOAT16,
				    .rank = 1,
				    .shape = { 4 },
				    .address = AREA },
		     data, area, back);
	ck_assert(isnan(back[0]) && back[1] == INFINITY && back[2] == -INFINITY && back[3] == 0);
	free(area);
}
END_TEST

START_TEST(ranges_agree_with_a_bitmap)
{
	enum {
		SIZE = 200
	};
	bool inside[SIZE + 20] = { false };
	unsigned visits[SIZE] = { 0 };
	struct ranges ranges = { 0 };
	uint64_t seed = (uint64_t)_i;

	for (uint64_t count = random_between(&seed, 0, 20); count--;) {
		uint64_t start = random_between(&seed, 0, SIZE),
			 size = random_between(&seed, 0, 19);

		ranges_add(&ranges, start, size);
		memset(inside + start, true, size);
	}
	RANGES_FOR_EACH(part, ranges_first_inside, &ranges, 10, SIZE)
		for (uint64_t i = part.start; i < part.end; i++)
			visits[i] += inside[i] ? 1 : 2;
	RANGES_FOR_EACH(part, ranges_first_outside, &ranges, 10, SIZE)
		for (uint64_t i = part.start; i < part.end; i++)
			visits[i] += inside[i] ? 2 : 1;
	for (unsigned i = 0; i < SIZE; i++)
		ck_assert_uint_eq(visits[i], i >= 10);
	ranges_free(&ranges);
}
END_TEST

void add_bytes_tests(TCase *tests)
{
	tcase_add_loop_test(tests, uploads_inflate_as_zlib_does, 0, 2 * INFLATED_STREAMS);
	tcase_add_test(tests, a_layout_leaves_its_gaps_alone);
	tcase_add_loop_test(tests, float16_rounds_to_nearest_even, 0, 2);
	tcase_add_test(tests, float16_keeps_what_is_not_finite);
	tcase_add_loop_test(tests, ranges_agree_with_a_bitmap, 0, 20);
}
