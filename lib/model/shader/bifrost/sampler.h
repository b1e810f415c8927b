/* Textures and samplers, as OpenGL ES defines them. */
#ifndef MODEL_SHADER_BIFROST_SAMPLER_H
#define MODEL_SHADER_BIFROST_SAMPLER_H

#include "gpu/interface/mali-jm/mali.h"
#include "model/engine/simt/batch.h"
#include "model/shader/bifrost/texel.h"

enum {
	SAMPLE_AXES = 3
};

enum sample_kind {
	SAMPLE_FILTER,
	SAMPLE_FETCH,
	SAMPLE_GATHER
};

struct sample_request {
	enum sample_kind kind;
	uint64_t texture, sampler;
	uint32_t coordinates[SAMPLE_AXES]; /* integers for a fetch, else floats */
	int8_t offsets[SAMPLE_AXES];
	uint32_t layer;
	int lod;           /* in 256ths */
	unsigned gathered; /* which channel */
};

/* False on a fault. */
bool sample(struct batch *batch, const struct sample_request *request, uint32_t *channels);

#endif
