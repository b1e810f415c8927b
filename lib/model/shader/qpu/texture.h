/* One lookup in a texture, as texture.c and filter.c share it. */
#ifndef MODEL_SHADER_QPU_TEXTURE_H
#define MODEL_SHADER_QPU_TEXTURE_H

#include "model/engine/texel.h"
#include "model/shader/qpu/surface.h"
#include "model/shader/qpu/tmu.h"

struct qpu_lookup {
	struct qpu_thread *thread;
	uint8_t config[QPU_LOOKUP_SIZE], texture[QPU_TEXTURE_SIZE], sampler[QPU_SAMPLER_SIZE];
	struct texel_format format;
	unsigned axes;
	/* Of the current lane. */
	uint32_t coordinates[SURFACE_AXES], lod;
	int offsets[SURFACE_AXES];
	int64_t layer;
	unsigned level;
	struct qpu_surface surface;
};

/* The QPU_LOOKUP that the words given so far make. */
void qpu_lookup_config(const struct qpu_tmu *tmu, uint8_t *config);
/* Counted from the texture's first level, and limited to its last. */
void qpu_choose_level(struct qpu_lookup *lookup, uint32_t level);
/* Each of these gives channels before the texture's swizzle, and is false on a fault. */
bool qpu_read_texel(struct qpu_lookup *lookup, const int64_t *at, uint32_t *channels);
bool qpu_filter(struct qpu_lookup *lookup, uint32_t *channels);
/* One of the four texels around the point, row by row. */
bool qpu_gather(struct qpu_lookup *lookup, unsigned index, uint32_t *channels);

#endif
