/* Filtering, as the sampler asks for it. */
#include "model/engine/sampling.h"
#include "model/shader/qpu/texture.h"

enum {
	WRAP_BITS = 3
};

static int64_t wrapped(const struct qpu_lookup *lookup, unsigned axis, int64_t index)
{
	struct gpu_field field = { QPU_SAMPLER_WRAPS.bit + axis * WRAP_BITS, WRAP_BITS };
	uint64_t mode = gpu_field_get(lookup->sampler, field);
	enum wrap wrap = mode == QPU_WRAP_BORDER ? WRAP_TO_BORDER : WRAP_TO_EDGE;

	if (mode == QPU_WRAP_REPEAT || mode == QPU_WRAP_MIRROR)
		wrap = WRAP_REPEAT;
	return sampling_wrap(wrap, mode == QPU_WRAP_MIRROR || mode == QPU_WRAP_MIRROR_ONCE, index,
			     lookup->surface.size[axis]);
}

/* Reads the nearest texel, or one of those around the point, given a bit for each axis. */
static bool read_corner(struct qpu_lookup *lookup, bool linear, unsigned corner, double *weight,
			uint32_t *channels)
{
	bool normalized = !gpu_field_get(lookup->config, QPU_LOOKUP_UNNORMALIZED);
	int64_t at[SURFACE_AXES] = { 0 };

	for (unsigned axis = 0; axis < MIN(lookup->axes, SURFACE_AXES); axis++, corner >>= 1) {
		double texels = fp_unpack(lookup->coordinates[axis], FP_SINGLE) *
				(normalized ? lookup->surface.size[axis] : 1);
		int64_t index = sampling_texel(texels, linear, corner & 1, weight);

		at[axis] = wrapped(lookup, axis, index + lookup->offsets[axis]);
	}
	return qpu_read_texel(lookup, at, channels);
}

/* In 256ths. */
static uint32_t level_of_detail(const struct qpu_lookup *lookup)
{
	double lod = fp_unpack(lookup->lod, FP_SINGLE) * LOD_UNIT +
		     (int16_t)gpu_field_get(lookup->sampler, QPU_SAMPLER_LOD_BIAS);

	lod = fp_max(lod, (double)gpu_field_get(lookup->sampler, QPU_SAMPLER_LOWEST_LOD));
	return (uint32_t)fp_min(lod,
				(double)gpu_field_get(lookup->sampler, QPU_SAMPLER_HIGHEST_LOD));
}

bool qpu_filter(struct qpu_lookup *lookup, uint32_t *channels)
{
	uint32_t lod = level_of_detail(lookup);
	bool exact = texel_is_integer(&lookup->format);
	bool linear = !exact && !gpu_field_get(lookup->sampler, lod ? QPU_SAMPLER_MINIFY_NEAREST
								    : QPU_SAMPLER_MAGNIFY_NEAREST);
	double sums[TEXEL_CHANNELS] = { 0 }, upper_share;
	unsigned corners = linear ? 1U << lookup->axes : 1;

	if (exact || gpu_field_get(lookup->sampler, QPU_SAMPLER_LEVEL_NEAREST))
		lod = (lod + LOD_UNIT / 2 - 1) / LOD_UNIT * LOD_UNIT;
	upper_share = (double)(lod % LOD_UNIT) / LOD_UNIT;
	for (unsigned i = 0; i < (upper_share > 0 ? 2 : 1) * corners; i++) {
		bool upper = i >= corners;
		double weight = upper ? upper_share : 1 - upper_share;

		qpu_choose_level(lookup, lod / LOD_UNIT + upper);
		if (!read_corner(lookup, linear, upper ? i - corners : i, &weight, channels))
			return false;
		if (!linear && upper_share == 0)
			return true;
		for (unsigned channel = 0; channel < TEXEL_CHANNELS && weight > 0; channel++)
			sums[channel] += weight * fp_unpack(channels[channel], FP_SINGLE);
	}
	for (unsigned channel = 0; channel < TEXEL_CHANNELS; channel++)
		channels[channel] = fp_single(sums[channel]);
	return true;
}

bool qpu_gather(struct qpu_lookup *lookup, unsigned index, uint32_t *channels)
{
	double unused = 1;

	qpu_choose_level(lookup, 0);
	return read_corner(lookup, true, index, &unused, channels);
}
