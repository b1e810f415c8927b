/* Loads, stores, local storage, atomics and images. */
#include <string.h>

#include "tests/model/bifrost/rig.h"

static void expect_words(struct rig *rig, const uint32_t *words, size_t count, const char *what)
{
	for (size_t i = 0; i < count; i++)
		ck_assert_msg(rig_get(rig, RIG_OUTPUT, i) == words[i], "%s: word %zu is 0x%08x",
			      what, i, rig_get(rig, RIG_OUTPUT, i));
}

/* The bytes from 0x80 up are loaded over registers full of 0x11, across the end of a page. */
START_TEST(loads_of_every_width)
{
	static const struct {
		const char *kind;
		uint32_t words[3];
	} loads[] = {
		{ "i8", { 0x11111180, 0x11111111, 0x11111111 } },
		{ "i8.b2", { 0x11801111, 0x11111111, 0x11111111 } },
		{ "i8.h1.sext", { 0xff801111, 0x11111111, 0x11111111 } },
		{ "i8.w0.zext", { 0x00000080, 0x11111111, 0x11111111 } },
		{ "i16.h1", { 0x81801111, 0x11111111, 0x11111111 } },
		{ "i16.w0.sext", { 0xffff8180, 0x11111111, 0x11111111 } },
		{ "i24", { 0x11828180, 0x11111111, 0x11111111 } },
		{ "i32", { 0x83828180, 0x11111111, 0x11111111 } },
		{ "i32.d0.sext", { 0x83828180, 0xffffffff, 0x11111111 } },
		{ "i48", { 0x83828180, 0x11118584, 0x11111111 } },
		{ "i64", { 0x83828180, 0x87868584, 0x11111111 } },
		{ "i96", { 0x83828180, 0x87868584, 0x8b8a8988 } },
	};
	struct rig *rig = rig_new("mali-g52", _i, 1);

	memset(rig_at(rig, RIG_INPUT), 0x11, 16);
	for (uint8_t i = 0; i < 16; i++)
		*rig_at(rig, RIG_INPUT + 0xfd + i) = 0x80 | i;
	for (size_t i = 0; i < COUNT_OF(loads); i++) {
		char *shader =
			xasprintf("+LOAD.i128 t, u0, u1, @r4\n*MOV.i32 r0, 0xfd\n"
				  "*SHADDXL.u32 t, u0, r0; +LOAD.%s t, t, u1, @r4\n" STORE_R4,
				  loads[i].kind);

		rig_load(rig, shader);
		rig_run(rig);
		expect_words(rig, loads[i].words, 3, loads[i].kind);
		free(shader);
	}
	rig_free(rig);
}
END_TEST

START_TEST(stores_of_every_width)
{
	static const size_t sizes[] = { 1, 2, 3, 4, 6, 8, 12, 16 };
	static const char pattern[] = "0123456789abcdef";
	struct rig *rig = rig_new("mali-g52", _i, 1);
	uint8_t *place = rig_at(rig, RIG_OUTPUT + GPU_PAGE_SIZE - 5);

	memcpy(rig_at(rig, RIG_INPUT), pattern, sizeof(pattern));
	store_le(rig_at(rig, RIG_UNIFORMS + 8), 8, RIG_OUTPUT + GPU_PAGE_SIZE - 5);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		char *shader = xasprintf(LOAD_R0 "end:+STORE.i%zu t, u2, u3, @r0", 8 * sizes[i]);

		rig_load(rig, shader);
		rig_run(rig);
		ck_assert_mem_eq(place, pattern, sizes[i]);
		ck_assert_uint_eq(place[sizes[i]], 0);
		free(shader);
	}
	rig_free(rig);
}
END_TEST

START_TEST(wide_offsets_join_the_address)
{
	struct rig *rig = rig_new("mali-g71", _i, 1);

	/* From past the 4 GB line, back by 0x50 words. */
	store_le(rig_at(rig, RIG_UNIFORMS + 16), 8, RIG_INPUT + 0x144);
	rig_put(rig, RIG_INPUT, 0, (uint32_t)-0x50);
	rig_put(rig, RIG_INPUT, 1, UINT32_MAX);
	rig_load(rig, LOAD_R0 "*SHADDXL.i64 t, u4, r0, shift:2; +LOAD.i32 t, r1, u5, @r4\n"
			      "*SHADDXL.s32 t, u4, r0, shift:2; +LOAD.i32 t, t, u5, @r5\n"
			      "*SHADDXL.u32 t, r1, r1; +LOAD.i32 t, u0, u1, @r6\n" STORE_R4);
	rig_run(rig);
	expect_words(rig, (const uint32_t[]){ UINT32_MAX, UINT32_MAX, (uint32_t)-0x50 }, 3, "load");
	rig_free(rig);
}
END_TEST

/* Mesa 26 sends an indirect dispatch's unwanted sizes there. The other bits are a real address. */
START_TEST(the_top_bit_leads_nowhere)
{
	struct rig *rig = rig_new("mali-g52", _i, 1);

	store_le(rig_at(rig, RIG_UNIFORMS + 16), 8, UINT64_C(1) << 63 | RIG_INPUT);
	rig_put(rig, RIG_INPUT, 0, 7);
	rig_load(rig, "*MOV.i32 r4, 0x55 | *MOV.i32 r5, 0x55 | *MOV.i32 r6, 0x55\n"
		      "+STORE.i32 t, u4, u5, @r4\n+STORE.i8 t, u4, u5, @r4\n"
		      "+LOAD.i32 t, u4, u5, @r4\n+LOAD.i8.w0.zext t, u4, u5, @r5\n"
		      "+AXCHG.i32 t, u4, u5, @r6\n+LOAD.i32 t, u0, u1, @r7\n" STORE_R4);
	rig_run(rig);
	expect_words(rig, (const uint32_t[]){ 0, 0, 0, 7 }, 4, "load");
	rig_free(rig);
}
END_TEST

START_TEST(uniform_buffers_end_in_zeros)
{
	struct rig *rig = rig_new("mali-g52", _i, 1);

	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_UNIFORM_BUFFERS, RIG_TABLES);
	rig_set(rig, RIG_STATE, MALI_STATE_UNIFORM_BUFFER_COUNT, 2);
	rig_set(rig, RIG_TABLES + MALI_UNIFORM_BUFFER_SIZE, MALI_UNIFORM_BUFFER_POINTER,
		RIG_INPUT / 16);
	rig_set(rig, RIG_TABLES + MALI_UNIFORM_BUFFER_SIZE, MALI_UNIFORM_BUFFER_LAST_ENTRY, 1);
	for (uint32_t i = 0; i < 16; i++)
		rig_put(rig, RIG_INPUT, i, 100 + i);
	rig_load(rig, "*MOV.i32 r0, 0x18\n+LOAD.i128.ubo t, r0, 0x1, @r4\n" STORE_R4);
	rig_run(rig);
	expect_words(rig, (const uint32_t[]){ 106, 107, 0, 0 }, 4, "load");
	rig_free(rig);
}
END_TEST

/* As OpenCL kernels get their narrow arguments. The last load keeps its thread's own high half. */
START_TEST(every_thread_gets_a_narrow_uniform)
{
	struct rig *rig = rig_new("mali-g52", _i, 1);

	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_UNIFORM_BUFFERS, RIG_TABLES);
	rig_set(rig, RIG_STATE, MALI_STATE_UNIFORM_BUFFER_COUNT, 3);
	rig_set(rig, RIG_TABLES + 2 * MALI_UNIFORM_BUFFER_SIZE, MALI_UNIFORM_BUFFER_POINTER,
		RIG_INPUT / 16);
	rig_put(rig, RIG_INPUT, 0, 0x87e54321);
	rig_put(rig, RIG_INPUT, 1, 0x1234);
	rig_line(rig, 2, 1);
	rig_load(rig, "+LOAD.i16.ubo.w0.zext t, 0x2, 0x2, @r4\n"
		      "+LOAD.i8.ubo.w0.sext t, 0x2, 0x2, @r5\n"
		      "+LOAD.i32.ubo t, 0x2, 0x2, @r6\n"
		      "*MKVEC.v2i16 r7, r60, r60\n"
		      "+LOAD.i16.ubo t, 0x2, 0x2, @r7\n" STORE_R4);
	rig_run(rig);
	expect_words(rig,
		     (const uint32_t[]){ 0x87e5, 0xffffffe5, 0x123487e5, 0x87e5, 0x87e5, 0xffffffe5,
					 0x123487e5, 0x187e5 },
		     8, "load");
	rig_free(rig);
}
END_TEST

/* Every thread's store is still there after all of its workgroup have stored. */
START_TEST(thread_storage_is_private)
{
	struct rig *rig = rig_new("mali-g71", _i, 3);
	const uint64_t per_core = 384 * 32;

	rig->cores = 0x82;
	rig_line(rig, 100, 40);
	rig_load(rig, "*MOV.i32 r0, 0x1c\n+STORE.i32.tl t, r0, #0, @r60\n+BARRIER\n"
		      "*SEG_ADD.tl r6, r0; +SEG_ADD.tl r7, #0 | *NOP\n"
		      "*SEG_ADD.tl.preserve_null t, #0; +SEG_ADD.tl.preserve_null r5, #0\n"
		      "+LOAD.i32 t, r6, r7, @r4\n" STORE_R4);
	rig_run(rig);
	for (uint32_t i = 0; i < 4000; i++) {
		uint64_t offset = load_le(rig_at(rig, RIG_OUTPUT + 16 * i + 8), 8) - RIG_TLS;

		ck_assert(rig_get(rig, RIG_OUTPUT, 4 * i) == i &&
			  !rig_get(rig, RIG_OUTPUT, 4 * i + 1));
		ck_assert(offset % 32 == 0x1c && (rig->cores >> offset / per_core & 1));
	}
	rig_free(rig);
}
END_TEST

/* Each thread reads what the thread at the other end of its workgroup stored. */
START_TEST(workgroup_storage_is_shared_across_a_barrier)
{
	static const uint32_t sizes[] = { 5, 64, 300 };
	struct rig *rig = rig_new("mali-g71", _i, 3);

	rig_load(rig, "*LSHIFT_OR.i32 t, r55, #0, 0x2; +STORE.i32.wls t, t, r1, @r60\n+BARRIER\n"
		      "+ISUB.s32 t, u4, r55 | *LSHIFT_OR.i32 t, t1, #0, 0x2; +LOAD.i32.wls t, t, "
		      "r1, @r4\n" STORE_R4);
	for (size_t s = 0; s < COUNT_OF(sizes); s++) {
		uint32_t size = sizes[s];

		rig_line(rig, size, 50);
		rig_put(rig, RIG_UNIFORMS, 4, size - 1);
		rig_run(rig);
		for (uint32_t i = 0; i < 50 * size; i++)
			if (rig_get(rig, RIG_OUTPUT, 4 * i) !=
			    i / size * size + size - 1 - i % size)
				ck_abort_msg("thread %u of workgroups of %u", i, size);
	}
	rig_free(rig);
}
END_TEST

START_TEST(atomics_return_the_old_value)
{
	static const struct {
		const char *first, *post;
		uint32_t result;
	} atomics[] = {
		{ "ATOM_C_RETURN.i32.aadd t, u0, u1, r1", "aadd", 0xfffffffd },
		{ "ATOM_C_RETURN.i32.asmax t, u0, u1, r1", "asmax", 3 },
		{ "ATOM_C_RETURN.i32.aumin t, u0, u1, r1", "aumin", 3 },
		{ "ATOM_C_RETURN.i32.aand t, u0, u1, r1", "aand", 2 },
		{ "ATOM_C_RETURN.i32.axor t, u0, u1, r1", "axor", 0xfffffff9 },
		{ "ATOM_C1_RETURN.i32.adec t, u0, u1", "aadd", 0xfffffff9 },
		{ "ATOM_C1_RETURN.i32.aor1 t, u0, u1", "aor", 0xfffffffb },
	};
	struct rig *rig = rig_new("mali-g52", _i, 1);

	rig_put(rig, RIG_INPUT, 1, 3);
	for (size_t i = 0; i < COUNT_OF(atomics); i++) {
		char *shader = xasprintf(LOAD_R0 "*%s; +ATOM_CX t, u0, u1, r1, @r2\n"
						 "*ATOM_POST.i32.%s r4, r2, r3\n" STORE_R4,
					 atomics[i].first, atomics[i].post);

		rig_put(rig, RIG_INPUT, 0, 0xfffffffa);
		rig_load(rig, shader);
		rig_run(rig);
		ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 0), 0xfffffffa);
		ck_assert_uint_eq(rig_get(rig, RIG_INPUT, 0), atomics[i].result);
		free(shader);
	}
	rig_free(rig);
}
END_TEST

/* Thread i changes i to i + 1, which works only if they go in order, on any number of threads. */
START_TEST(atomics_have_one_order)
{
	struct rig *rig = rig_new("mali-g71", _i, 4);

	rig_line(rig, 32, 300);
	rig_load(rig, "*MOV.i32 r5, r60; +IADD.s32 r4, r60, 0x1 | *NOP\n"
		      "+ACMPXCHG.i32 t, u0, u1, @r4\n" STORE_R4);
	rig_run(rig);
	ck_assert_uint_eq(rig_get(rig, RIG_INPUT, 0), 9600);
	ck_assert_uint_eq(rig_get(rig, RIG_OUTPUT, 4 * 9599), 9599);
	rig_free(rig);
}
END_TEST

static void describe_image(struct rig *rig, uint32_t format, bool tiled, uint32_t texel_size)
{
	const uint64_t buffer = RIG_TABLES + 64, extent = buffer + MALI_ATTRIBUTE_BUFFER_SIZE;

	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_ATTRIBUTES, RIG_TABLES);
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_ATTRIBUTE_BUFFERS, buffer);
	rig_set(rig, RIG_TABLES, MALI_ATTRIBUTE_FORMAT, format);
	rig_set(rig, buffer, MALI_ATTRIBUTE_BUFFER_TYPE,
		tiled ? MALI_ATTRIBUTE_LAYOUT_3D_INTERLEAVED : MALI_ATTRIBUTE_LAYOUT_3D_LINEAR);
	rig_set(rig, buffer, MALI_ATTRIBUTE_BUFFER_POINTER, RIG_WLS / MALI_ATTRIBUTE_BUFFER_UNIT);
	rig_set(rig, buffer, MALI_ATTRIBUTE_BUFFER_STRIDE, texel_size);
	rig_set(rig, buffer, MALI_ATTRIBUTE_BUFFER_BYTES, 32 * 32 * texel_size);
	rig_set(rig, extent, MALI_ATTRIBUTE_EXTENT_LAST_S, 31);
	rig_set(rig, extent, MALI_ATTRIBUTE_EXTENT_LAST_T, 31);
	rig_set(rig, extent, MALI_ATTRIBUTE_EXTENT_ROW_STRIDE, 32 * texel_size * (tiled ? 16 : 1));
}

/* The formats are from Mesa's pan_format.c. */
static const struct {
	const char *gpu;
	uint32_t format, size;
	bool tiled;
	uint32_t first_word, read[4];
} images[] = {
	{ "mali-g52", 187 << 12, 4, false, 0xff00ff80, { 0x3f008081, 0x3f800000, 0, 0x3f800000 } },
	{ "mali-g52",
	  223 << 12,
	  8,
	  true,
	  0x40003800,
	  { 0x3f000000, 0x40000000, 0xbf800000, 0x3f800000 } },
	{ "mali-g52",
	  123 << 12 | 4,
	  4,
	  false,
	  0x7f407f81,
	  { 0x3f010204, 0x3f800000, 0xbf800000, 0x3f800000 } },
	{ "mali-g71", 167 << 12 | 05440, 4, false, 0x3f000000, { 0x3f000000, 0, 0, 0x3f800000 } },
};

/* (0.5, 2, -1, 1) is stored at (19, 2) and read back. */
START_TEST(images_convert_and_tile)
{
	static const float color[] = { 0.5F, 2, -1, 1 };
	uint32_t texel = images[_i].tiled ? 256 + 9 : 2 * 32 + 19;
	struct rig *rig = rig_new(images[_i].gpu, RIG_FAST, 1);

	describe_image(rig, images[_i].format, images[_i].tiled, images[_i].size);
	for (size_t i = 0; i < COUNT_OF(color); i++)
		rig_put(rig, RIG_INPUT, i, float_bits(color[i]));
	rig_load(rig,
		 LOAD_R0 "+LEA_ATTR_TEX.f32 t, u4, u5, u5, @r8\n+ST_CVT.v4 t, r8, r9, r10, @r0\n"
			 "+LD_ATTR_TEX.f32.v4 t, u4, u5, u5, @r4\n" STORE_R4);
	rig_put(rig, RIG_UNIFORMS, 4, 2 << 16 | 32);
	rig_run(rig);
	ck_assert(all_zero(rig_at(rig, RIG_WLS), RIG_TLS - RIG_WLS) &&
		  all_zero(rig_at(rig, RIG_OUTPUT), 16));
	rig_put(rig, RIG_UNIFORMS, 4, 2 << 16 | 19);
	rig_run(rig);
	ck_assert_uint_eq(rig_get(rig, RIG_WLS + texel * images[_i].size, 0),
			  images[_i].first_word);
	expect_words(rig, images[_i].read, 4, "image");
	rig_set(rig, RIG_TABLES, MALI_ATTRIBUTE_FORMAT, 1 << 12);
	rig_expect_fault(rig, MALI_EXCEPTION_DATA_INVALID_FAULT, "pixel format 0x1000");
	rig_free(rig);
}
END_TEST

void add_memory_tests(TCase *tests)
{
	tcase_add_loop_test(tests, loads_of_every_width, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, stores_of_every_width, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, wide_offsets_join_the_address, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, the_top_bit_leads_nowhere, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, uniform_buffers_end_in_zeros, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, every_thread_gets_a_narrow_uniform, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, thread_storage_is_private, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, workgroup_storage_is_shared_across_a_barrier, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, atomics_return_the_old_value, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, atomics_have_one_order, 0, RIG_ENGINES);
	tcase_add_loop_test(tests, images_convert_and_tile, 0, COUNT_OF(images));
}
