/* The edges of lookups in textures. mesa.sh holds tiling, formats and filtering to llvmpipe. */
#include "tests/model/qpu/rig.h"

#define FETCH "eidx r0; wrtmuc\nsub r1, r0, 2\nnop; mov tmusf, r1; wrtmuc\nnop; ldtmu.r1\nout r1\n"

enum {
	TEXELS = RIG_DATA + 0x100,
	R32UI = 109,
	ETC2 = 32
};

/* Ten texels in a line. */
static uint8_t *describe(void)
{
	uint8_t *texture = (uint8_t *)&AT(RIG_DATA);

	gpu_field_set(texture, QPU_TEXTURE_BASE, TEXELS / QPU_TILE_BYTES);
	gpu_field_set(texture, QPU_TEXTURE_WIDTH, 10);
	gpu_field_set(texture, QPU_TEXTURE_FORMAT, R32UI);
	gpu_field_set(texture, QPU_TEXTURE_SWIZZLE, QPU_SWIZZLE_R);
	for (uint32_t i = 0; i < QPU_LANES; i++)
		AT(TEXELS + 4 * i) = 100 + i;
	return texture;
}

START_TEST(outside_a_texture_there_is_nothing)
{
	describe();
	RUN(FETCH "nop; wrtmuc\nnop; mov tmud, 1\nsub tmusf, r0, 2", RIG_DATA | 1, 1, RIG_DATA);
	EXPECT_ROW(0, lane >= 2 && lane < 12 ? 98 + lane : 0);
	ck_assert_uint_eq(AT(TEXELS - 4), 0);
	ck_assert_uint_eq(AT(TEXELS + 4 * 9), 1);
	ck_assert_uint_eq(AT(TEXELS + 4 * 10), 110);
}
END_TEST

START_TEST(what_the_model_lacks_faults_by_name)
{
	uint8_t *texture = describe();

	EXPECT_FAULT("names no texture", "nop; mov tmusf, 0", 0);
	EXPECT_FAULT("names no sampler", "nop; wrtmuc\nnop; mov tmuslod, 0", RIG_DATA);
	EXPECT_FAULT("gradients", "nop; wrtmuc\nnop; wrtmuc\nnop; mov tmus, 0", RIG_DATA, RIG_DATA);
	EXPECT_FAULT("depth comparison", "nop; mov tmudref, 0\n" FETCH, RIG_DATA | 1, 1);
	EXPECT_FAULT("mov tmuscm, 0): this special register", "nop; mov tmuscm, 0", 0);
	gpu_field_set(texture, QPU_TEXTURE_FORMAT, ETC2);
	EXPECT_FAULT("texture format 32 is not modelled", FETCH, RIG_DATA | 1, 1);
	gpu_field_set(texture, QPU_TEXTURE_SRGB, 1);
	EXPECT_FAULT("sRGB", FETCH, RIG_DATA | 1, 1);
	ck_assert_int_eq(TRY(FETCH, (RIG_END - 16) | 1, 1), JOB_MMU_FAULT);
	ck_assert_uint_eq(rig.fault.address, RIG_END);
}
END_TEST

void add_texture_tests(TCase *tests)
{
	tcase_add_test(tests, outside_a_texture_there_is_nothing);
	tcase_add_test(tests, what_the_model_lacks_faults_by_name);
}
