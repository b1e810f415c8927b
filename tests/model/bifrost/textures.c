/* Texture reads. The control words are built as Mesa 22.3's compiler builds them. */
#include "tests/model/bifrost/rig.h"

#define TEXTURE RIG_TABLES
#define SAMPLER (RIG_TABLES + 0x100)
#define SURFACES (RIG_TABLES + 0x200)
#define TEXELS (RIG_TABLES + 0x400)

/* Two layers of 4 by 2 floats, with two levels. A texel holds 1000 layer + 100 level + 10 y + x. */
static void describe_texture(struct rig *rig)
{
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_TEXTURES, TEXTURE);
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_SAMPLERS, SAMPLER);
	rig_set(rig, TEXTURE, MALI_TEXTURE_DIMENSIONS, 2);
	rig_set(rig, TEXTURE, MALI_TEXTURE_FORMAT, 167 << 12);
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAST_X, 3);
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAST_Y, 1);
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAST_LEVEL, 1);
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAST_LAYER, 1);
	rig_set(rig, TEXTURE, MALI_TEXTURE_SWIZZLE, 04050); /* red, one, red, zero */
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAYOUT, MALI_TEXEL_ORDER_LINEAR);
	rig_set(rig, TEXTURE, MALI_TEXTURE_SURFACES, SURFACES);
	for (uint32_t i = 0; i < 4; i++) {
		rig_set(rig, SURFACES + i * MALI_SURFACE_SIZE, MALI_SURFACE_POINTER,
			TEXELS + 32 * i);
		rig_set(rig, SURFACES + i * MALI_SURFACE_SIZE, MALI_SURFACE_ROW_STRIDE, 16);
		for (uint32_t j = 0; j < 8; j++) {
			uint32_t value = i / 2 * 1000 + i % 2 * 100 + j / 4 * 10 + j % 4;

			rig_put(rig, TEXELS + 32 * i, j, float_bits((float)value));
		}
	}
	rig_set(rig, SAMPLER, MALI_SAMPLER_WRAP_Y, MALI_WRAP_TO_EDGE);
	rig_set(rig, SAMPLER, MALI_SAMPLER_MIPMAPS, MALI_MIPMAPS_BLEND);
	rig_set(rig, SAMPLER, MALI_SAMPLER_HIGHEST_LOD, 256);
	rig_set(rig, SAMPLER, MALI_SAMPLER_NORMALIZED, 1);
	rig_set(rig, SAMPLER, MALI_SAMPLER_BORDER_RED, float_bits(-5));
}

START_TEST(textures_fetch_filter_and_wrap)
{
	static const struct {
		const char *code;
		uint32_t wrap, x, y, staged[2];
		float out[4];
	} reads[] = {
		/* Fetches: plain, of level 1 of layer 1, and with offsets of -1 and 1. */
		{ "TEXC t, r0, r1, 0xf4186800", 0, 3, 1, { 0 }, { 13, 1, 13, 0 } },
		{ "TEXC t, r0, r1, 0xf41a6800", 0, 1, 0, { 256, 1 }, { 1101, 1, 1101, 0 } },
		{ "TEXC t, r0, r1, 0xf418e800", 0, 3, 0, { 0, 0x01ff }, { 12, 1, 12, 0 } },
		/* At the centre: a gather of red, level 0, and halfway to level 1. */
		{ "TEXC t, r0, r1, 0xf4486800",
		  MALI_WRAP_REPEAT,
		  0x3f000000,
		  0x3f000000,
		  { 0 },
		  { 1, 2, 11, 12 } },
		{ "TEXS_2D.f32 t, r0, r1",
		  MALI_WRAP_REPEAT,
		  0x3f000000,
		  0x3f000000,
		  { 0 },
		  { 6.5F, 1, 6.5F, 0 } },
		{ "TEXC t, r0, r1, 0xf4487800",
		  MALI_WRAP_REPEAT,
		  0x3f000000,
		  0x3f000000,
		  { 128 },
		  { 53.5F, 1, 53.5F, 0 } },
		/* At x = 1.375, the middle of a sixth texel. */
		{ "TEXS_2D.f32 t, r0, r1", MALI_WRAP_REPEAT, 0x3fb00000, 0, { 0 }, { 1, 1, 1, 0 } },
		{ "TEXS_2D.f32 t, r0, r1",
		  MALI_WRAP_REPEAT | MALI_WRAP_MIRRORED,
		  0x3fb00000,
		  0,
		  { 0 },
		  { 2, 1, 2, 0 } },
		{ "TEXS_2D.f32 t, r0, r1",
		  MALI_WRAP_TO_EDGE,
		  0x3fb00000,
		  0,
		  { 0 },
		  { 3, 1, 3, 0 } },
		{ "TEXS_2D.f32 t, r0, r1",
		  MALI_WRAP_TO_BORDER,
		  0x3fb00000,
		  0,
		  { 0 },
		  { -5, 1, -5, 0 } },
	};
	struct rig *rig = rig_new("mali-g52", _i, 1);

	describe_texture(rig);
	for (size_t i = 0; i < COUNT_OF(reads); i++) {
		const uint32_t in[] = { reads[i].x, reads[i].y, reads[i].staged[0],
					reads[i].staged[1] };
		char *shader =
			xasprintf(LOAD_R0 "*MOV.i32 r4, r2 | *MOV.i32 r5, r3\n+%s, @r4\n" STORE_R4,
				  reads[i].code);

		for (size_t word = 0; word < COUNT_OF(in); word++)
			rig_put(rig, RIG_INPUT, word, in[word]);
		rig_set(rig, SAMPLER, MALI_SAMPLER_WRAP_X, reads[i].wrap);
		rig_load(rig, shader);
		rig_run(rig);
		for (size_t word = 0; word < COUNT_OF(reads[i].out); word++)
			ck_assert_msg(rig_get(rig, RIG_OUTPUT, word) ==
					      float_bits(reads[i].out[word]),
				      "read %zu: channel %zu is %g", i, word,
				      (double)bits_float(rig_get(rig, RIG_OUTPUT, word)));
		free(shader);
	}
	rig_set(rig, TEXTURE, MALI_TEXTURE_LAYOUT, 12);
	rig_expect_fault(rig, MALI_EXCEPTION_DATA_INVALID_FAULT, "layout 12");
	rig_load(rig, "end:+TEXC t, r0, r1, 0xf4697800, @r4");
	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_OPERAND_FAULT, "texture operation 0xf4697800");
	rig_free(rig);
}
END_TEST

void add_texture_tests(TCase *tests)
{
	tcase_add_loop_test(tests, textures_fetch_filter_and_wrap, 0, RIG_ENGINES);
}
