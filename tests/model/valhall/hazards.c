/* Code that a chip would get wrong is refused, by the model and by the decoder, and its mended twin
 * runs. */
#include "gpu/shader/valhall/decoder.h"
#include "tests/model/valhall/rig.h"

#define LOAD "LOAD.i32.unsigned"
#define POINTER "MOV.i32 r2, u2\nMOV.i32 r3, u3\n"

static const struct {
	const char *wrong, *words, *right;
} pairs[] = {
	{ "MOV.i32 r1, ^r0\nMOV.i32 r2, r0\n", "reads r0 after a source that was marked",
	  "MOV.i32 r0, ^r0\nIADD.u32 r2, ^r0, r0\n" },
	{ POINTER LOAD ".slot0.wait0 @r0, ^r2, offset:0\nMOV.i32 r1, r3\n", "reads r3 after",
	  POINTER LOAD ".slot0.wait0 @r0, r2, offset:0\nMOV.i32 r1, r3\n" },
	{ "MOV.i32 r1, ^r0\nSTORE.i32.slot0 @r0, u2, offset:0\n", "reads r0 after",
	  "MOV.i32 r1, ^r0\nSTORE.i32.slot0 @r1, u2, offset:0\n" },
	/* The second turn of the loop would read it. */
	{ "MOV.i32 r1, ^r0\nBRANCHZ.reconverge r1, offset:-2\n", "reads r0 after",
	  "MOV.i32 r1, r0\nBRANCHZ.reconverge r1, offset:-2\n" },
	{ LOAD ".slot1 @r0, u0, offset:0\nMOV.i32 r1, r0\n",
	  "uses r0 with no wait for the message on slot 1",
	  LOAD ".slot1 @r0, u0, offset:0\nMOV.i32.wait12 r2, r3\nMOV.i32 r1, r0\n" },
	{ LOAD ".slot1.wait02 @r0, u0, offset:0\nMOV.i32 r0, r1\n", "uses r0 with no wait",
	  LOAD ".slot1.wait0126 @r0, u0, offset:0\nMOV.i32 r0, r1\n" },
	/* An instruction waits only after it has read its sources. */
	{ LOAD ".slot0 @r0, u0, offset:0\nMOV.i32.wait0 r1, r0\n", "uses r0 with no wait",
	  LOAD ".slot0 @r0, u0, offset:0\nMOV.i32.wait0 r1, r2\n" },
	/* Only one of the two ways waits. */
	{ LOAD
	  ".slot0 @r0, u0, offset:0\nBRANCHZ.reconverge r60, offset:1\nNOP.wait0\nMOV.i32 r1, r0\n",
	  "uses r0 with no wait",
	  LOAD ".slot0 @r0, u0, offset:0\nBRANCHZ.reconverge r60, "
	       "offset:1\nNOP\nNOP.wait0\nMOV.i32 r1, r0\n" },
	{ "STORE.i32.slot2 @r0, u2, offset:0\nMOV.i32 r1, ^r0\n",
	  "last use of r0 with no wait for the message on slot 2",
	  "STORE.i32.slot2 @r0, u2, offset:0\nMOV.i32 r0, r1\n" },
	{ "STORE.i32.slot2 @r0, u2, offset:0\n" LOAD ".slot0 @r1, u2, offset:0\n",
	  "may overtake the message on slot 2",
	  LOAD ".slot2 @r0, u2, offset:0\n" LOAD ".slot0 @r1, u2, offset:0\n" },
	{ LOAD ".slot0 @r1, u2, offset:0\nSTORE.i32.slot2 @r0, u2, offset:0\n",
	  "may overtake the message on slot 0",
	  LOAD ".slot0.wait0 @r1, u2, offset:0\nSTORE.i32.slot2 @r0, u2, offset:0\n" },
	{ "STORE.i32.slot1 @r0, u2, offset:0\nBARRIER.slot7.wait\n",
	  "may overtake the message on slot 1",
	  "STORE.i32.slot1.wait1 @r0, u2, offset:0\nBARRIER.slot7.wait\n" },
	{ "BARRIER.slot7.wait0126\n", "a barrier alone takes slot 7", "BARRIER.slot7.wait\n" },
	{ LOAD ".slot7 @r0, u0, offset:0\n", "a barrier alone takes slot 7",
	  LOAD ".slot2 @r0, u0, offset:0\n" },
	{ "FADD.f32 r0, u1, u2\n", "more than one pair", "FADD.f32 r0, u3, u2\n" },
	{ "FMA.f32 r0, u0, u1, 0x0\n", "more than two words", "FMA.f32 r0, u0, u0, 0x0\n" },
	{ "LOAD.i64.unsigned.slot0 @r1:r2, u0, offset:0\n",
	  "staging registers that start at an odd",
	  "LOAD.i64.unsigned.slot0 @r2:r3, u0, offset:0\n" },
	{ LOAD ".slot0 @r1, u1, offset:0\n", "starts at an odd word",
	  LOAD ".slot0 @r1, u2, offset:0\n" },
};

static bool decodes(struct rig *rig, struct diag *diag)
{
	struct gpu_memory memory = rig_memory(rig);
	struct gpu_shader measured;
	bool ok = valhall_measure_shader(&memory, RIG_CODE, &measured, diag);

	ARRAY_FREE(measured.constants);
	return ok;
}

START_TEST(hazards_are_refused)
{
	struct rig *rig = rig_with(RIG_FAST, pairs[_i].wrong);
	struct diag diag;

	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_INVALID_ENC, pairs[_i].words);
	ck_assert(!decodes(rig, &diag));
	ck_assert_ptr_nonnull(strstr(diag.text, pairs[_i].words));
	rig_load(rig, pairs[_i].right);
	rig_run(rig);
	ck_assert(decodes(rig, &diag));
	rig_free(rig);
}
END_TEST

static const struct {
	const char *shader, *words;
} lacks[] = {
	{ "SHADDX.u64 r0, u2, r60.w0, shift:0x2\n", "SHADDX.u64 (0x" },
	{ "ICMP_OR.u32.eq.u1 r0, r1, r2, 0x0\n", "no meaning that the software GPU knows" },
	{ "FADD.f32 r0.h0, r1, r2\n", "half a register" },
	{ "IADD.u32 r0.h1, r1, r2\n", "half a register" },
	{ "MOV.i32 r0, atest_datum.w0\n", "special value" },
	{ "LOAD.i32.unsigned.slot0 @r0:r1, u0, offset:0\n", "count of staging registers" },
	{ "ATOM_RETURN.i32.slot0.compare.aadd @r0, @r2:r3, u2, offset:0x0\n",
	  "count of staging registers" },
};

START_TEST(what_the_model_lacks_is_refused)
{
	struct rig *rig = rig_with(RIG_FAST, lacks[_i].shader);

	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_INVALID_ENC, lacks[_i].words);
	rig_free(rig);
}
END_TEST

/* Mesa pads a shader with zeros. */
START_TEST(a_shader_must_end)
{
	struct rig *rig = rig_with(RIG_FAST, "NOP\n");

	store_le(rig_at(rig, RIG_CODE + VALHALL_INSTRUCTION_SIZE), VALHALL_INSTRUCTION_SIZE, 0);
	rig_expect_fault(rig, MALI_EXCEPTION_INSTR_INVALID_ENC, "unknown encoding");
	rig_load(rig, "BRANCHZ.eq 0x0, offset:-2\n");
	ck_assert_int_eq(rig_submit(rig), JOB_MMU_FAULT);
	rig_load(rig, "BRANCHZ.eq 0x0, offset:-1\n");
	ck_assert_int_eq(rig_submit(rig), JOB_RUNNING);
	rig_free(rig);
}
END_TEST

void add_hazard_tests(TCase *tests)
{
	tcase_add_loop_test(tests, hazards_are_refused, 0, COUNT_OF(pairs));
	tcase_add_loop_test(tests, what_the_model_lacks_is_refused, 0, COUNT_OF(lacks));
	tcase_add_test(tests, a_shader_must_end);
}
