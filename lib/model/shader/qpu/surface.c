/* The rules are those that Mesa's v3d_resource.c and v3d_tiling.c follow, to match the chip. */
#include "model/shader/qpu/surface.h"

#include "base/round.h"

enum {
	BLOCK_BYTES = 4 * QPU_TILE_BYTES,
	/* In rows of a UIF column. Neighbours should start 1.5 pages apart in the banks. */
	PAGE_ROWS = QPU_UIF_PAGE_BYTES / (QPU_COLUMN_BLOCKS * BLOCK_BYTES),
	BANK_ROWS = QPU_UIF_BANKS * PAGE_ROWS,
	SPACING_ROWS = 3 * PAGE_ROWS / 2
};

static uint32_t field(const uint8_t *texture, struct gpu_field which)
{
	return (uint32_t)gpu_field_get(texture, which);
}

static void pad(uint32_t *size, uint32_t unit)
{
	*size = (uint32_t)round_up(*size, unit);
}

/* Levels from `first_padded` on are laid out as if level 1 were a power of two. */
static uint32_t stored_size(uint32_t size, unsigned level, unsigned first_padded)
{
	uint32_t padded = 1;

	if (level < first_padded)
		return MAX(size >> level, 1);
	while (padded < size / 2)
		padded *= 2;
	return MAX(2 * padded >> level, 1);
}

static uint32_t uif_padding(uint32_t rows)
{
	uint32_t over = rows % BANK_ROWS;

	if (over > BANK_ROWS - SPACING_ROWS)
		return BANK_ROWS - over;
	return over && over < SPACING_ROWS && rows > BANK_ROWS ? SPACING_ROWS - over : 0;
}

static void choose_uif(struct qpu_surface *surface, const uint8_t *texture, bool described)
{
	uint32_t block_height = 2 * surface->tile_height;
	uint32_t rows = (uint32_t)divide_up(surface->padded_height, block_height);
	bool never_xor =
		field(texture, QPU_TEXTURE_EXTENDED) && field(texture, QPU_TEXTURE_NEVER_XOR);

	rows += described ? field(texture, QPU_TEXTURE_UIF_PADDING) : uif_padding(rows);
	surface->tiling =
		(described ? field(texture, QPU_TEXTURE_UIF_XOR) : rows % BANK_ROWS == 0) &&
				!never_xor
			? TILING_UIF_XOR
			: TILING_UIF;
	pad(&surface->padded_width, QPU_COLUMN_BLOCKS * 2 * surface->tile_width);
	surface->padded_height = rows * block_height;
}

static void choose_tiling(struct qpu_surface *surface, const uint8_t *texture, unsigned level)
{
	bool described =
		!level && field(texture, QPU_TEXTURE_EXTENDED) && field(texture, QPU_TEXTURE_UIF);
	bool thin = surface->padded_width <= surface->tile_width ||
		    surface->padded_height <= surface->tile_height;
	uint32_t tiles = thin ? 1 : 2;

	if (described || (!thin && surface->padded_width > 4 * surface->tile_width)) {
		choose_uif(surface, texture, described);
		return;
	}
	surface->tiling = thin ? TILING_TILES : TILING_BLOCKS;
	pad(&surface->padded_width, tiles * surface->tile_width);
	pad(&surface->padded_height, tiles * surface->tile_height);
}

/* Sets all but the address, and returns the bytes that the level takes. */
static uint32_t lay_out(struct qpu_surface *surface, const uint8_t *texture, unsigned axes,
			unsigned level)
{
	uint32_t size[] = { field(texture, QPU_TEXTURE_WIDTH), field(texture, QPU_TEXTURE_HEIGHT),
			    axes == SURFACE_AXES ? field(texture, QPU_TEXTURE_DEPTH) : 1 };
	uint32_t bytes;

	if (axes == 1) {
		size[0] |= size[1] << QPU_TEXTURE_WIDTH.width;
		size[1] = 1;
	}
	for (unsigned axis = 0; axis < SURFACE_AXES; axis++)
		surface->size[axis] = MAX(size[axis] >> level, 1);
	surface->padded_width = stored_size(size[0], level, 2);
	surface->padded_height = stored_size(size[1], level, 2);
	if (axes == 1)
		pad(&surface->padded_width, QPU_TILE_BYTES / surface->texel_bytes);
	else
		choose_tiling(surface, texture, level);
	surface->slice_bytes =
		surface->padded_width * surface->padded_height * surface->texel_bytes;
	bytes = surface->slice_bytes * stored_size(size[2], level, 1);
	if (level == 1 && surface->padded_width > QPU_COLUMN_BLOCKS * 2 * surface->tile_width &&
	    surface->padded_height > (BANK_ROWS - SPACING_ROWS) * 2 * surface->tile_height)
		pad(&bytes, QPU_UIF_PAGE_BYTES);
	return bytes;
}

/* Each level lies just below the one before it. */
struct qpu_surface qpu_surface_of(const uint8_t *texture, unsigned axes, uint32_t texel_bytes,
				  unsigned level)
{
	uint32_t tile_width = texel_bytes <= 2 ? 8 : texel_bytes <= 8 ? 4 : 2;
	struct qpu_surface surface = {
		.address = field(texture, QPU_TEXTURE_BASE) * QPU_TILE_BYTES,
		.texel_bytes = texel_bytes,
		.tile_width = tile_width,
		.tile_height = QPU_TILE_BYTES / texel_bytes / tile_width,
	};

	if (!level) {
		lay_out(&surface, texture, axes, 0);
		surface.slice_bytes = field(texture, QPU_TEXTURE_LAYER_STRIDE) * QPU_TILE_BYTES;
	}
	for (unsigned i = 1; i <= level; i++)
		surface.address -= lay_out(&surface, texture, axes, i);
	return surface;
}

static uint32_t block_index(const struct qpu_surface *surface, uint32_t x, uint32_t y)
{
	uint32_t column = x / QPU_COLUMN_BLOCKS;

	if (surface->tiling == TILING_BLOCKS)
		return y * (surface->padded_width / (2 * surface->tile_width)) + x;
	if (surface->tiling == TILING_UIF_XOR && column % 2)
		y ^= QPU_UIF_XOR_ROWS;
	y += column * (surface->padded_height / (2 * surface->tile_height));
	return y * QPU_COLUMN_BLOCKS + x % QPU_COLUMN_BLOCKS;
}

uint32_t qpu_texel_address(const struct qpu_surface *surface, uint32_t x, uint32_t y, uint32_t z)
{
	uint32_t start = surface->address + z * surface->slice_bytes;
	uint32_t across = x / surface->tile_width, down = y / surface->tile_height;
	uint32_t within = y % surface->tile_height * surface->tile_width + x % surface->tile_width;

	if (surface->tiling == TILING_RASTER)
		return start + x * surface->texel_bytes;
	start += within * surface->texel_bytes;
	if (surface->tiling == TILING_TILES)
		return start + (across + down) * QPU_TILE_BYTES;
	return start + block_index(surface, across / 2, down / 2) * BLOCK_BYTES +
	       (down % 2 * 2 + across % 2) * QPU_TILE_BYTES;
}
