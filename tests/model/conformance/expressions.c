#include "tests/model/conformance/grammar.h"

#include "base/alloc.h"

const struct rule sources[] = {
	{ 0, "hi(#u(@x))" },
	{ 0, "hi(#u(@5u))" },
	{ WIDTH_1, "constants[@1].@(x y z w)" },
	{ WIDTH_1, "block[@4].@(x y z w)" },
	{ WIDTH_1, "@(gl_GlobalInvocationID gl_LocalInvocationID gl_WorkGroupID).@(x y z)" },
	{ WIDTH_1, "@(id gl_LocalInvocationIndex gl_NumWorkGroups.x gl_NumWorkGroups.z)" },
	{ WIDTH_2, "constants[@1].@(xy zw wx)" },
	{ WIDTH_2 | WITH_IMAGES, "hi(uvec2(imageSize(source)))" },
	{ WIDTH_3, "@(gl_GlobalInvocationID gl_LocalInvocationID gl_NumWorkGroups)" },
	{ WIDTH_4, "@(constants block)[@1]" },
	{ 0 }
};

static const struct rule unsigned_rules[] = {
	{ 0, "($u @(+ - *) $u)" },
	{ 0, "($u @(+ - & | ^) $u)" },
	{ 0, "(@(~ -)$u)" },
	{ 0, "($u @(<< >>) ($u & 31u))" },
	{ 0, "($u @(<< >>) @5)" },
	{ 0, "($u @(/ %) max($u >> @5, 1u))" },
	{ 0, "($u @(/ %) (@9u + 1u))" },
	{ 0, "@(min max)($u, $u)" },
	{ 0, "clamp($u, $u >> 1, $u | 0x80000000u)" },
	{ 0, "mix($u, $u, $b)" },
	{ 0, "($1b ? $u : $u)" },
	{ 0, "bitfieldExtract($u, $1i & 15, ($1i & 15) + @1)" },
	{ 0, "bitfieldExtract($u, @(0 8 16), @(8 16))" },
	{ 0, "bitfieldInsert($u, $u, $1i & 15, ($1i & 15) + @1)" },
	{ 0, "bitfieldReverse($u)" },
	{ 0, "#u($i)" },
	{ 0, "#u($i)" },
	{ 0, "hi(#u($b))" },
	{ 0, "hi($m)" },
	{ 0, "hi(#u($m * $m + $m))" },
	{ 0, "#u(abs($w))" },
	{ 0, "#u(abs($r) * 2147483648.0)" },
	{ 0, "floatBitsToUint($r)" },
	{ 0, "floatBitsToUint($w + 0.0078125)" },
	{ 0, "floatBitsToUint(hi($g) + 0.125)" },
	{ 0, "floatBitsToUint(ldexp($r, ($i & 63) - 32))" },
	{ 0, "floatBitsToUint(#f(($u >> 8) | 1u))" },
	{ 0, "floatBitsToUint(#f(($i >> 8) | 1))" },
	{ WIDTH_1, "packHalf2x16($2f + 0.0625)" },
	{ WIDTH_1, "packUnorm4x8((vec4($4u & 511u) - 128.0) / 255.0)" },
	{ WIDTH_1, "packSnorm4x8(vec4($4i >> 23) / 127.0)" },
	{ WIDTH_1, "packUnorm2x16(vec2($2i >> 14) / 65535.0)" },
	{ WIDTH_1, "packSnorm2x16(vec2($2i >> 15) / 32767.0)" },
	{ WIDTH_2, "floatBitsToUint(hi(unpackHalf2x16(($1u & 0xbbffbbffu) | 0x10001000u)))" },
	{ WIDTH_2, "uvec2(round(unpackUnorm2x16($1u) * 65535.0))" },
	{ WIDTH_4, "uvec4(round(hi(unpackUnorm4x8($1u)) * 255.0))" },
	{ WIDTH_1, "$2u.@(x y)" },
	{ WIDTH_1, "$4u[$1u & 3u]" },
	{ WIDTH_2, "uvec2($1u, $1u)" },
	{ WIDTH_2, "$4u.@(xz wy zw)" },
	{ WIDTH_3, "uvec3($1u, $2u)" },
	{ WIDTH_4, "uvec4($2u, $2u)" },
	{ WIDTH_1, "in1[$1u & 63u]" },
	{ WIDTH_2, "in2[$1u & 63u]" },
	{ WIDTH_3, "in3[$1u & 63u]" },
	{ WIDTH_4, "in4[$1u & 63u]" },
	{ 0, "#u(@(block constants)[$1u & 1u])" },
	{ 0, "#u(block[$1u & 15u])" },
	{ WIDTH_1, "records[id].words[$1u & 3u]" },
	{ WIDTH_2, "records[id].pairs[$1u & 1u]" },
	{ WIDTH_3, "records[id].triple" },
	{ WIDTH_4, "records[id].quads[$1u & 1u]" },
	{ WITH_ARRAYS | WIDTH_1, "list[$1u % LIST]" },
	{ WITH_ARRAYS | WIDTH_2, "pairs[$1u % 3u]" },
	{ WITH_IMAGES, "#u(load_texel(ivec2($2u & 15u)))" },
	{ 0 }
};

static const struct rule signed_rules[] = {
	{ 0, "($i @(+ - * & | ^) $i)" },
	{ 0, "(@(~ -)$i)" },
	{ 0, "($i @(<< >>) ($i & 31))" },
	{ 0, "($i >> @5)" },
	{ 0, "(($i >> 1) / (($i >> @5) | 1))" },
	{ 0, "($i / (@7 + 1))" },
	{ 0, "(($i & 0x7fffffff) % (($i & 0xffff) + 1))" },
	{ 0, "@(min max)($i, $i)" },
	{ 0, "clamp($i, #i(-@9), $i & 0x7fffffff)" },
	{ 0, "abs($i | 1)" },
	{ 0, "sign($i)" },
	{ 0, "mix($i, $i, $b)" },
	{ 0, "bitfieldExtract($i, $1i & 15, ($1i & 15) + @1)" },
	{ 0, "bitfieldExtract($i, @(0 8 16), @(8 16))" },
	{ 0, "hi(@(bitCount findLSB findMSB)($u))" },
	/* Mesa 25 on Mali gets this wrong if it can see that the value came from a float. */
	{ 0, "hi(findMSB($i ^ int(id & 1u)))" },
	{ 0, "#i($u)" },
	{ 0, "hi($s)" },
	{ 0, "hi($s * $s @(+ -) $s)" },
	{ 0, "#i($w)" },
	{ 0, "hi(#i($g))" },
	{ 0, "#i(@(floor ceil trunc roundEven)($r * @(4.0 4096.0 4194304.0)))" },
	{ 0, "#i($r * 1073741824.0)" },
	{ WIDTH_2, "ivec2(round(unpackSnorm2x16($1u) * 32767.0))" },
	{ WIDTH_4, "ivec4(round(hi(unpackSnorm4x8($1u)) * 127.0))" },
	{ 0 }
};

#define COMPARISONS(operand)                                                                       \
	{ WIDTH_1, "(" operand " @(< <= > >= == !=) " operand ")" },                               \
	{                                                                                          \
		VECTOR, "@(lessThan lessThanEqual greaterThan greaterThanEqual equal "             \
			"notEqual)(" operand ", " operand ")"                                      \
	}

static const struct rule bool_rules[] = { COMPARISONS("$u"),
					  COMPARISONS("($u & 3u)"),
					  COMPARISONS("$i"),
					  COMPARISONS("$w"),
					  COMPARISONS("$r"),
					  COMPARISONS("$h"),
					  COMPARISONS("$s"),
					  COMPARISONS("$m"),
					  { 0, "#b($u & (1u << @5))" },
					  { 0, "#b(floor($h))" },
					  { WIDTH_1, "($b @(&& || ^^) $b)" },
					  { WIDTH_1, "(!$b)" },
					  { WIDTH_1, "@(any all)($3b)" },
					  { WIDTH_1, "(($2u & 1u) @(== !=) ($2u & 1u))" },
					  { VECTOR, "not($b)" },
					  { 0 } };

static const struct rule float_rules[] = { { 0, "hi(#f(@(- +)@5.@(0 125 5 75)))" },
					   { 0,
					     "@(- abs sign floor ceil trunc roundEven fract)($f)" },
					   { 0, "round($f + 0.0625)" },
					   { 0, "@(min max step)($f, $f)" },
					   { 0, "clamp($f, @(-1.0 0.0), 1.0)" },
					   { 0, "clamp($f @(+ -) $f, -64.0, 64.0)" },
					   { 0, "mod($f @(+ -) $f, @(2.0 16.0 64.0))" },
					   { 0, "(mod(floor($w), 1024.0) * 0.125 - 64.0)" },
					   { 0, "(fract($w) * 64.0)" },
					   { 0, "mix($f, $f, $b)" },
					   { 0, "#f($i >> 25)" },
					   { 0, "#f($u & 63u)" },
					   { 0, "hi(#f($b))" },
					   { 0, "hi($h)" },
					   { 0, "faceforward($f, $f, $f)" },
					   { 0 } };

static const struct rule wide_rules[] = { { 0, "($f @(+ - *) $f)" },
					  { 0, "($f * $f @(+ -) $f)" },
					  { 0, "($f * $f @(+ -) $f * $f)" },
					  { 0, "($f @(* /) @(2.0 -4.0 0.125))" },
					  { 0, "mix($f, $f, fract($f))" },
					  { 0, "ldexp($f, ($i & 7) - 3)" },
					  { 0, "@(- abs floor ceil trunc roundEven)($w)" },
					  { 0, "@(min max)($w, $w)" },
					  { 0, "hi($g)" },
					  { WIDTH_1, "dot($4f, $4f)" },
					  { WIDTH_1, "determinant(mat2($4f))" },
					  { WIDTH_2, "(@(+ transpose)(mat2($4f)) * $2f)" },
					  { WIDTH_3, "cross($f, $f)" },
					  { 0 } };

static const struct rule raw_rules[] = {
	{ 0, "@(- abs)($r)" }, { 0, "@(min max)($r, $r)" }, { 0, "mix($r, $r, $b)" }, { 0 }
};

static const struct rule half_rules[] = {
	{ 0, "@(- abs sign floor ceil trunc roundEven fract)($h)" },
	{ 0, "@(min max step)($h, $h)" },
	{ 0, "clamp($h @(+ -) $h, @(-8.0 -1.0 0.0), @(1.0 8.0))" },
	{ 0, "(fract($g) * 8.0)" },
	{ 0, "(mod(floor($g), 32.0) * 0.5 - 8.0)" },
	{ 0, "mix($h, $h, $b)" },
	{ 0, "lo(#f($s >> 4))" },
	{ 0, "lo(#f($m & 7u))" },
	{ 0, "lo(hi(floor($f * 0.125)))" },
	{ 0 }
};

static const struct rule wide_half_rules[] = { { 0, "($h @(+ - *) $h)" },
					       { 0, "($h * $h @(+ -) $h)" },
					       { 0, "($h * @(0.5 -2.0 3.0))" },
					       { 0, "mix($h, $h, fract($h))" },
					       { 0, "@(- abs floor ceil trunc roundEven)($g)" },
					       { 0, "@(min max)($g, $g)" },
					       { WIDTH_1, "dot($3h, $3h)" },
					       { WIDTH_2, "$4g.@(yx zz xw)" },
					       { 0 } };

static const struct rule short_rules[] = { { 0, "(($s @(+ -) $s) >> 1)" },
					   { 0, "(($s * $s) >> 8)" },
					   { 0, "clamp($s * $s + $s, -128, 127)" },
					   { 0, "($s @(& | ^) $s)" },
					   { 0, "(~$s)" },
					   { 0, "(($s << ($s & 7)) >> 7)" },
					   { 0, "(($s >> 1) / ($s | 1))" },
					   { 0, "@(min max)($s, $s)" },
					   { 0, "@(- abs sign)($s >> 1)" },
					   { 0, "mix($s, $s, $b)" },
					   { 0, "lo(#i($h * 8.0))" },
					   { 0, "lo(#i($m) - 128)" },
					   { 0, "lo(hi($i >> 24))" },
					   { WIDTH_2, "$4s.@(yx zz xw)" },
					   { 0 } };

static const struct rule unsigned_short_rules[] = { { 0, "(($m @(+ *) $m) & 255u)" },
						    { 0, "(($m * $m) >> 8)" },
						    { 0, "($m @(& | ^) $m)" },
						    { 0, "($m >> ($m & 7u))" },
						    { 0, "($m @(/ %) ($m | 1u))" },
						    { 0, "@(min max)($m, $m)" },
						    { 0, "lo(#u(abs($h) * 16.0))" },
						    { 0, "lo(hi($u >> 24))" },
						    { 0 } };

const struct type types[] = {
	{ 'u', "highp", "uint", "uvec", NULL, "%s", unsigned_rules },
	{ 'i', "highp", "int", "ivec", "#i($u)", "#u(%s)", signed_rules },
	{ 'b', "", "bool", "bvec", "#b($u & 1u)", "hi(#u(%s))", bool_rules },
	{ 'f', "highp", "float", "vec", "(#f(#i($u & 1023u) - 512) * 0.125)", "#u(#i(%s * 8.0))",
	  float_rules },
	{ 'h', "mediump", "float", "vec", "lo(hi(#f(#i($u & 31u) - 16) * 0.5))",
	  "#u(#i(hi(%s) * 2.0))", half_rules },
	{ 's', "mediump", "int", "ivec", "lo(hi(#i($u & 255u) - 128))", "#u(hi(%s))", short_rules },
	{ 'm', "mediump", "uint", "uvec", "lo(hi($u & 255u))", "hi(%s)", unsigned_short_rules },
	{ 'w', "highp", "float", "vec", "$f", NULL, wide_rules },
	{ 'g', "mediump", "float", "vec", "$h", NULL, wide_half_rules },
	{ 'r', "highp", "float", "vec", "uintBitsToFloat(($u & 0x83ffffffu) | 0x3c000000u)", NULL,
	  raw_rules },
};
const size_t type_count = COUNT_OF(types);

/*
 * A tolerance covers two implementations' errors. Basic operations may round either way; mediump
 * ones keep about ten of a float's 24 bits.
 */
const struct approximation approximations[] = {
	{ "$r @(+ - *) $r", { 1, 0 } },
	{ "float($u)", { 1, 0 } },
	{ "float($i)", { 1, 0 } },
	{ "$r * $r + $r", { 2, 0x1p-21F } },
	{ "$r / $r", { 5, 0 } },
	{ "1.0 / $r", { 5, 0 } },
	{ "inversesqrt(abs($r) * @(1.0 1024.0))", { 4, 0 } },
	{ "sqrt(abs($r) * @(1.0 1024.0))", { 9, 0 } },
	{ "@(exp exp2)($r * 4.0)", { 38, 0 } },
	{ "@(log log2)(abs($r) * @(1.0 1024.0))", { 6, 0x1p-20F } },
	{ "pow(abs($r), $r)", { 128, 0 } },
	{ "@(sin cos)($r * 1.5)", { 0, 0x1p-10F } },
	{ "tan($r * 0.5)", { 0, 0x1p-7F } },
	{ "@(asin acos)($r * 0.5)", { 0, 0x1p-9F } },
	{ "atan($r, $r)", { 0, 0x1p-9F } },
	{ "@(sinh cosh tanh)($r)", { 32, 0x1p-19F } },
	{ "@(radians degrees)($r)", { 4, 0 } },
	{ "length($3r)", { 16, 0 } },
	{ "normalize($2r).x", { 16, 0 } },
	{ "smoothstep(-1.0, 1.5, $r)", { 0, 0x1p-19F } },
	{ "hi(lo($r) * lo($r))", { 1 << 16, 0 } },
	{ "hi(lo($r) / lo($r))", { 1 << 17, 0 } },
	{ "hi(@(sqrt inversesqrt exp2)(abs(lo($r))))", { 1 << 17, 0 } },
	{ "hi(@(sin cos log2)(abs(lo($r))))", { 0, 0x1p-5F } },
};
const size_t approximation_count = COUNT_OF(approximations);
