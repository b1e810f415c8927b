/* Where a texel lies. The TMU works out each level's tiling and place from the texture's size. */
#ifndef MODEL_SHADER_QPU_SURFACE_H
#define MODEL_SHADER_QPU_SURFACE_H

#include "gpu/shader/qpu/qpu.h"

enum {
	SURFACE_AXES = 3
};

enum qpu_tiling {
	TILING_RASTER,
	TILING_TILES,  /* one row or column of them */
	TILING_BLOCKS, /* rows of one or two */
	TILING_UIF,
	TILING_UIF_XOR
};

struct qpu_surface {
	uint32_t address, slice_bytes, texel_bytes;
	uint32_t size[SURFACE_AXES];
	enum qpu_tiling tiling;
	uint32_t tile_width, tile_height;
	uint32_t padded_width, padded_height;
};

/* One level of a QPU_TEXTURE, looked at with this many coordinates. */
struct qpu_surface qpu_surface_of(const uint8_t *texture, unsigned axes, uint32_t texel_bytes,
				  unsigned level);
uint32_t qpu_texel_address(const struct qpu_surface *surface, uint32_t x, uint32_t y, uint32_t z);

#endif
