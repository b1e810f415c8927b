#include "tests/model/conformance/grammar.h"

#define BARRIER "memoryBarrierShared();\nbarrier();\n"
/*
 * Mesa's Bifrost scheduler undercounts the registers that an atomic reads, and can pack it
 * with its neighbours into a clause that cannot be encoded. A branch that is always taken keeps
 * them apart.
 */
#define ATOMIC(at, operand, call)                                                                  \
	"at = " at ";\noperand = " operand ";\nif (gl_NumWorkGroups.x != 0u) {\n" call ";\n}\n"
#define OWN "own[gl_LocalInvocationIndex]"
#define OPERATION "@(atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor)"

/*
 * Invocations meet only in counters that each see one commutative operation, and in shared memory
 * between barriers. A rule that stands twice is twice as likely.
 */
const struct rule statements[] = {
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "$=" },
	{ 0, "note($u);\n" },
	{ 0, "note($u);\n" },
	{ 0, "{\n#u carry;\nnote(@(uaddCarry usubBorrow)($u, $u, carry));\nnote(carry);\n}\n" },
	/* llvmpipe 22.3 folds these wrongly, or crashes, when a factor is a constant. */
	{ 0, "{\n#u top, low;\numulExtended($u + id, $u ^ id, top, low);\n"
	     "note(top);\nnote(low);\n}\n" },
	{ 0, "{\n#i top, low;\nimulExtended($i + int(id), $i ^ int(id), top, low);\n"
	     "note(#u(top ^ low));\n}\n" },
	{ 0, "{\n#i power;\nnote(floatBitsToUint(frexp($r, power)));\nnote(#u(power));\n}\n" },
	{ 0, "{\n#f whole;\nnote(#u(#i(modf($w, whole) * 64.0)));\nnote(#u(#i(whole)));\n}\n" },

	{ MAY_NEST, "if ($1b) {\n$S}\n" },
	{ MAY_NEST, "if ($1b) {\n$S} else {\n$S}\n" },
	{ MAY_NEST, "if ($1b) {\n$S} else {\n$S}\n" },
	{ MAY_NEST, "for (uint @n = 0u; @n < ($1u & 7u); @n++) {\n$L}\n" },
	{ MAY_NEST, "for (uint @n = 0u; @n < 2u; @n++) {\n$L}\n" },
	{ MAY_NEST, "{\nuint @n = 0u;\nwhile (@n++ < 4u && $1b) {\n$L}\n}\n" },
	/* With one exit, llvmpipe 22.3 lets later rounds overwrite what a finished invocation made.
	 */
	{ MAY_NEST, "{\nuint @n = 0u;\ndo {\nif (id + @n == @4u) {\nbreak;\n}\n"
		    "$L} while (++@n < ($1u & 3u));\n}\n" },
	{ MAY_NEST, "switch ($1u & 7u) {\ncase 0u:\ncase 5u:\n$Sbreak;\n"
		    "case @(1u 2u 7u):\n$=default:\n$=}\n" },
	{ IN_LOOP, "if ($1b) {\n@(break continue);\n}\n" },
	{ IN_LOOP, "if ($1b) {\n$=@(break continue);\n}\n" },
	{ IN_LOOP, "if ($1b) {\n$=@(break continue);\n}\n" },
	{ IN_HELPER, "if ($1b) {\nreturn $1u;\n}\n" },
	{ IN_HELPER, "if ($1b) {\n$=return $1u;\n}\n" },
	{ WITH_HELPER, "note(helper());\n" },
	{ MAY_RETURN, "if ($1b) {\nreturn;\n}\n" },
	{ MAY_RETURN, "if ($1b) {\nrecords[id].single = sum;\nreturn;\n}\n" },

	{ WIDTH_1, "records[id].words[$1u & 3u] @(= += ^=) $u;\n" },
	{ WIDTH_1, "records[id].quads[@1].@(x y z w) = $u;\n" },
	{ WIDTH_2, "records[id].pairs[$1u & 1u] = $u;\n" },
	{ WIDTH_2, "records[id].quads[@1].@(xy yz wx yw) = $u;\n" },
	{ WIDTH_3, "records[id].@(triple quads[0].yzw) = $u;\n" },
	{ WIDTH_4, "records[id].quads[$1u & 1u] @(= +=) $u;\n" },
	{ WITH_ARRAYS, "list[$1u % LIST] @(= += ^=) $1u;\n" },
	{ WITH_ARRAYS, "pairs[$1u % 3u] = $2u;\n" },
	{ WITH_IMAGES, "store_texel($4u);\n" },

	{ WITH_ATOMICS, ATOMIC("$1u & 3u", "$1u", "atomicAdd(counters[at], operand)") },
	{ WITH_ATOMICS, ATOMIC("4u + ($1u & 3u)", "$1u", "atomicXor(counters[at], operand)") },
	{ WITH_ATOMICS,
	  ATOMIC("8u + @1u", "~(1u << ($1u & 31u))", "atomicAnd(counters[at], operand)") },
	{ WITH_ATOMICS,
	  ATOMIC("10u + @1u", "1u << ($1u & 31u)", "atomicOr(counters[at], operand)") },
	{ WITH_ATOMICS, ATOMIC("12u + @1u", "$1u", "atomicMin(counters[at], operand)") },
	{ WITH_ATOMICS, ATOMIC("14u + @1u", "$1u", "atomicMax(counters[at], operand)") },
	{ WITH_ATOMICS, ATOMIC("@1u", "$1u", "atomicMin(extremes[at], int(operand))") },
	{ WITH_ATOMICS, ATOMIC("2u + @1u", "$1u", "atomicMax(extremes[at], int(operand))") },
	/* Who draws which ticket varies, but the tickets' sum does not. */
	{ WITH_ATOMICS,
	  ATOMIC("17u", "atomicAdd(counters[16], 1u)", "atomicAdd(counters[at], operand)") },
	{ WITH_ATOMICS,
	  ATOMIC("@2u", "$1u",
		 "operand = " OPERATION "(records[id].words[at], operand)") "note(operand);\n" },
	{ WITH_ATOMICS, "note(atomicExchange(records[id].words[@2], $1u));\n" },
	{ WITH_ATOMICS, "records[id].single = $1u & 1u;\n"
			"note(atomicCompSwap(records[id].single, $1u & 1u, $1u));\n" },

	{ WITH_SHARED | CONVERGED, "tile[gl_LocalInvocationIndex] = $4u;\n" BARRIER
				   "note(#u(tile[$1u % GROUP]));\n" BARRIER },
	{ WITH_SHARED | CONVERGED,
	  "for (uint pass = 0u; pass <= (constants[0].x & 3u); pass++) {\n"
	  "cells[gl_LocalInvocationIndex] = sum + $1u;\n" BARRIER
	  "note(cells[(gl_LocalInvocationIndex + pass + @5u) % GROUP]);\n" BARRIER "}\n" },
	{ WITH_SHARED | CONVERGED, "cells[gl_LocalInvocationIndex] = $1u;\n" BARRIER ATOMIC(
					   "$1u % GROUP", "$1u", OPERATION "(cells[at], operand)")
					   BARRIER "note(cells[gl_LocalInvocationIndex]);\n" },
	{ WITH_SHARED, OWN " = $1i & 1;\nnote(uint(atomicCompSwap(" OWN ", @1, $1i)));\n"
			   "note(uint(atomicExchange(" OWN ", $1i)));\nnote(uint(" OWN "));\n" },
	{ WITH_SHARED, OWN
	  " = $1i;\n" ATOMIC("gl_LocalInvocationIndex", "$1u",
			     "operand = uint(" OPERATION
			     "(own[at], int(operand)))") "note(operand - 3u * uint(" OWN "));\n" },
	{ 0 }
};
