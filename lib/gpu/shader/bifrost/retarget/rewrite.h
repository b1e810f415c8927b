/* Rewrites a shader for a GPU that lacks some of its instructions. */
#ifndef GPU_SHADER_BIFROST_RETARGET_REWRITE_H
#define GPU_SHADER_BIFROST_RETARGET_REWRITE_H

#include "gpu/retarget.h"
#include "gpu/shader/bifrost/shader.h"

struct mali_rewrite {
	unsigned features; /* of the target: a bit per enum mali_feature */
	uint64_t usable;   /* the registers that its threads have */
	bool lane_hazards; /* the code is for v6, and the target is later */
	bool every_clause; /* even those that could stay, to test the rewriting */

	/* Empty if the shader can stay as it is. It starts at the entry, and runs anywhere. */
	byte_array code;
	bool approximate;
	text_array replaced; /* the mnemonics that the target lacks, each once */
	text_array refusals; /* each starts with a clause's address */
};

/* The shader must be understood, and its extent known. False if there are refusals. */
bool mali_shader_rewrite(const struct mali_shader *shader, struct mali_rewrite *rewrite);
void mali_rewrite_free(struct mali_rewrite *rewrite);

#endif
