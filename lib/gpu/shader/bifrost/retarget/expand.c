/* Equivalents of instructions that only some GPUs have. docs/reference/retargeting.md gives their
 * errors. */
#include <string.h>

#include "gpu/shader/bifrost/retarget/steps.h"

/* The table's estimate, and a step of Newton's method on the mantissa, as in Mesa's G71 code. */
static const char reciprocal[] = "x = FRCP_APPROX.f32 A; m = FREXPM.f32 A;"
				 "m = FMA_RSCALE.f32.n m, x.neg, 1.0, 0; e = FREXPE.f32 A.neg;"
				 "r = FMA_RSCALE.f32 m, x, x, e";
static const char reciprocal_root[] =
	"x = FRSQ_APPROX.f32 A; s = FMA.f32 x, x, -0.0; m = FREXPM.f32.sqrt A;"
	"m = FMA_RSCALE.f32.n m, s.neg, 1.0, -1; e = FREXPE.f32.sqrt A.neg;"
	"r = FMA_RSCALE.f32.n m, x, x, e";

/*
 * A is the power in 8.24 fixed point, and B the same as a float, for when A has overflowed. Adding
 * 1.5 * 2^19 leaves sixteenths in the low bits, for the table; Mesa's cubic covers the rest.
 */
static const char exponential[] =
	"x = S32_TO_F32 A; s = FCMP.f32.lt B.abs, 2147483648.0; x = MUX.i32 B, x, s;"
	"x = FMA_RSCALE.f32 x, 1.0, -0.0, -24; t = FADD.f32.clamp_0_inf x, 786432.0;"
	"f = FADD.f32 t, -786432.0; f = FADD.f32.clamp_m1_1 x, f.neg;"
	"p = FMA.f32 f, 0x3d635635, 0x3e75fffa; p = FMA.f32 p, f, 0x3f317218;"
	"p = FMA.f32 f, p, -0.0; b = FEXP_TABLE.u4 t; e = ISUB.u32 t, 786432.0;"
	"e = ARSHIFT.i32 e, 0, 4; p = FMA_RSCALE.f32.clamp_0_inf p, b, b, e;"
	"r = FMAX.f32.nan_propagate p, x";

/*
 * FLOGD is log2(m) / (m - 1), for the mantissa m in [0.75, 1.5). Dividing a table's logarithm would
 * lose everything near 1, so this is a Chebyshev fit in m - 1. The table supplies the infinities
 * and NaNs; scaled by 2^-100, its other values vanish.
 */
static const char logarithm_ratio[] =
	"u = FREXPM.f32.log A; u = FADD.f32 u, -1.0; p = FMA.f32 u, -0.0645084307, 0.150851786;"
	"p = FMA.f32 p, u, -0.190318897; p = FMA.f32 p, u, 0.209082454;"
	"p = FMA.f32 p, u, -0.24014169; p = FMA.f32 p, u, 0.288384557;"
	"p = FMA.f32 p, u, -0.360675097; p = FMA.f32 p, u, 0.480900764;"
	"p = FMA.f32 p, u, -0.721347511; p = FMA.f32 p, u, 1.44269502;"
	"s = FLOG_TABLE.f32.base2 A; r = FMA.f32 s.abs, 0x0d800000, p";

#define SHIFTED(shift) "s = " #shift "_OR.i32 A, 0, C;"
#define SIGN_SHIFTED "s = ARSHIFT.i32 A, 0, C;"
#define PRODUCT "s = IMUL.i32.* A, B;"
#define THREE_WAY(type, first, second)                                                             \
	"m = CSEL." #type ".gt A, B, " first "; r = CSEL." #type ".gt m, C, " second

static const struct equivalent {
	enum mali_op op;
	enum mali_type type;
	const char *text;
} equivalents[] = {
	{ MALI_OP_FRCP, MALI_TYPE_F32, reciprocal },
	{ MALI_OP_FRSQ, MALI_TYPE_F32, reciprocal_root },
	{ MALI_OP_FEXP, MALI_TYPE_F32, exponential },
	{ MALI_OP_FLOGD, MALI_TYPE_F32, logarithm_ratio },

	{ MALI_OP_IMAD, MALI_TYPE_I32, PRODUCT "r = IADD.u32 s, C" },
	{ MALI_OP_IMSUB, MALI_TYPE_I32, PRODUCT "r = ISUB.u32 s, C" },
	{ MALI_OP_IMRSUB, MALI_TYPE_I32, PRODUCT "r = ISUB.u32 C, s" },
	{ MALI_OP_IMAX3, MALI_TYPE_S32, THREE_WAY(s32, "A, B", "m, C") },
	{ MALI_OP_IMAX3, MALI_TYPE_U32, THREE_WAY(u32, "A, B", "m, C") },
	{ MALI_OP_IMIN3, MALI_TYPE_S32, THREE_WAY(s32, "B, A", "C, m") },
	{ MALI_OP_IMIN3, MALI_TYPE_U32, THREE_WAY(u32, "B, A", "C, m") },
	{ MALI_OP_ICLAMP, MALI_TYPE_S32, THREE_WAY(s32, "A, B", "C, m") },
	{ MALI_OP_ICLAMP, MALI_TYPE_U32, THREE_WAY(u32, "A, B", "C, m") },

	{ MALI_OP_AND, MALI_TYPE_I32, "r = LSHIFT_AND.i32.* A, B, 0" },
	{ MALI_OP_OR, MALI_TYPE_I32, "r = LSHIFT_OR.i32.* A, B, 0" },
	{ MALI_OP_XOR, MALI_TYPE_I32, "r = LSHIFT_XOR.i32.* A, B, 0" },
	{ MALI_OP_LSHIFT, MALI_TYPE_I32, "r = LSHIFT_OR.i32 A, 0, B" },
	{ MALI_OP_RSHIFT, MALI_TYPE_I32, "r = RSHIFT_OR.i32 A, 0, B" },
	{ MALI_OP_ARSHIFT, MALI_TYPE_I32, "r = ARSHIFT.i32 A, 0, B" },
	{ MALI_OP_LSHIFT_ADD, MALI_TYPE_I32, SHIFTED(LSHIFT) "r = IADD.u32 s, B" },
	{ MALI_OP_LSHIFT_SUB, MALI_TYPE_I32, SHIFTED(LSHIFT) "r = ISUB.u32 s, B" },
	{ MALI_OP_LSHIFT_RSUB, MALI_TYPE_I32, SHIFTED(LSHIFT) "r = ISUB.u32 B, s" },
	{ MALI_OP_RSHIFT_ADD, MALI_TYPE_I32, SHIFTED(RSHIFT) "r = IADD.u32 s, B" },
	{ MALI_OP_RSHIFT_SUB, MALI_TYPE_I32, SHIFTED(RSHIFT) "r = ISUB.u32 s, B" },
	{ MALI_OP_RSHIFT_RSUB, MALI_TYPE_I32, SHIFTED(RSHIFT) "r = ISUB.u32 B, s" },
	{ MALI_OP_ARSHIFT_ADD, MALI_TYPE_I32, SIGN_SHIFTED "r = IADD.u32 s, B" },
	{ MALI_OP_ARSHIFT_SUB, MALI_TYPE_I32, SIGN_SHIFTED "r = ISUB.u32 s, B" },
	{ MALI_OP_ARSHIFT_RSUB, MALI_TYPE_I32, SIGN_SHIFTED "r = ISUB.u32 B, s" },
};

/* (B:A) * (D:C) + (F:E). The top of A * C is put together from 16-bit products. */
static const char wide_low[] = "p = IMUL.i32 A, C; r = IADD.u32 p, E";
static const char wide_high[] =
	"x = U16_TO_U32 A; p = IMUL.i32.zext x, C.h0; r = IMUL.i32.zext x, C.h1;"
	"x = U16_TO_U32 A.h1; q = IMUL.i32.zext x, C.h0; q = IADD.u32 q, p.h1;"
	"r = IADD.u32 r, q.h0; h = IMUL.i32.zext x, C.h1; h = IADD.u32 h, q.h1;"
	"h = IADD.u32 h, r.h1; p = IMUL.i32 A, D; h = IADD.u32 h, p; p = IMUL.i32 B, C;"
	"h = IADD.u32 h, p; p = IMUL.i32 A, C; s = IADD.u32 p, E; c = ICMP.u32.gt p, s;"
	"r = IADDC.i32 h, F, c";

static const union mali_modifiers no_modifiers;

bool steps_expand_wide(struct steps *steps, enum mali_op op, const struct mali_operand words[6],
		       const uint64_t result[2])
{
	return op == MALI_OP_IMAD &&
	       steps_assemble(steps, wide_high, words, &no_modifiers, result[1]) &&
	       steps_assemble(steps, wide_low, words, &no_modifiers, result[0]);
}

/* The older encoding works within four lanes, and reads zero from one that is not running. */
static bool expand_permute(struct steps *steps, const struct mali_operation *operation,
			   uint64_t result)
{
	const union mali_modifiers *with = &operation->instruction.with;
	const struct mali_operand sources[] = { operation->sources[0],
						operation->sources[1],
						{ MALI_OPERAND_SPECIAL, 2 * MALI_FAU_LANE_ID } };

	return with->subgroup == MALI_SUBGROUP_SUBGROUP4 && !with->inactive && !with->opaque &&
	       steps_assemble(
		       steps,
		       with->lane_op
			       ? "v = MOV.i32 A; l = LSHIFT_XOR.i32 C, B, 0; r = CLPER_OLD.i32 v, l"
			       : "v = MOV.i32 A; r = CLPER_OLD.i32 v, B",
		       sources, &no_modifiers, result);
}

/* Adding minus zero applies a source's modifiers, and changes nothing else. */
static bool apply_float_modifiers(struct steps *steps, struct mali_operation *operation)
{
	union mali_modifiers *with = &operation->instruction.with;

	for (unsigned i = 0; i < operation->instruction.source_count; i++) {
		char text[] = "r = FADD.f32 A, -0.0";

		if (!with->abs[i] && !with->neg[i] && !with->lane[i])
			continue;
		uint64_t plain = steps_temporary(steps);

		*strrchr(text, 'A') = (char)('A' + i);
		if (!steps_assemble(steps, text, operation->sources, with, plain))
			return false;
		operation->sources[i] = register_operand(plain);
		with->abs[i] = with->neg[i] = with->lane[i] = 0;
	}
	return true;
}

/* A modifier that the text would drop rules it out. */
static bool applies(const struct equivalent *equivalent, const struct mali_instruction *instruction)
{
	union mali_modifiers with = instruction->with;

	if (equivalent->op != instruction->op || equivalent->type != with.type)
		return false;
	with.type = MALI_TYPE_NONE;
	for (unsigned i = 0; i < MALI_MODIFIER_SLOTS; i++)
		if (with.slots[i] && mali_modifier_slots[i].source < 0)
			return strchr(equivalent->text, '*');
	return true;
}

bool steps_expand(struct steps *steps, const struct mali_operation *operation, uint64_t result)
{
	struct mali_operation plain = *operation;
	const struct mali_instruction *instruction = &plain.instruction;
	bool is_float = instruction->with.type == MALI_TYPE_F32;

	if (is_float && !instruction_exists(instruction, steps->features) &&
	    !apply_float_modifiers(steps, &plain))
		return false;
	if (instruction_exists(instruction, steps->features)) {
		steps_add(steps, &plain, result);
		return true;
	}
	if (instruction->op == MALI_OP_CLPER)
		return expand_permute(steps, operation, result);
	steps->approximate |= is_float;
	for (size_t i = 0; i < COUNT_OF(equivalents); i++)
		if (applies(&equivalents[i], instruction))
			return steps_assemble(steps, equivalents[i].text, plain.sources,
					      &instruction->with, result);
	return false;
}
