#include "model/shader/mali/sampler.h"

#include <inttypes.h>

#include "model/engine/sampling.h"
#include "model/shader/mali/fp.h"

struct sampling {
	struct batch *batch;
	const struct sample_request *request;
	uint8_t texture[MALI_TEXTURE_SIZE], sampler[MALI_SAMPLER_SIZE];
	struct texel_format format;
	unsigned axes;
	uint64_t layer;
	/* Of the current level. */
	uint64_t start, layout;
	int32_t row_stride, slice_stride;
	int64_t size[SAMPLE_AXES];
};

static bool refuse(const struct sampling *it)
{
	return guest_fault(&it->batch->memory, FAULT_BAD_DATA,
			   "the software GPU lacks the kind of texture at 0x%" PRIx64
			   " (pixel format 0x%" PRIx64 ", layout %" PRIu64 ")",
			   it->request->texture, gpu_field_get(it->texture, MALI_TEXTURE_FORMAT),
			   it->layout);
}

static unsigned architecture_of(const struct sampling *it)
{
	return it->batch->bindings->sku->architecture;
}

static bool read_descriptors(struct sampling *it)
{
	struct guest_memory *memory = &it->batch->memory;

	if (!guest_read_descriptor(memory, it->request->texture, it->texture, sizeof(it->texture)))
		return false;
	it->layout = gpu_field_get(it->texture, MALI_TEXTURE_LAYOUT);
	it->axes = (unsigned)gpu_field_get(it->texture, MALI_TEXTURE_DIMENSIONS);
	it->layer = MIN(it->request->layer, gpu_field_get(it->texture, MALI_TEXTURE_LAST_LAYER));
	if (!it->axes || gpu_field_get(it->texture, MALI_TEXTURE_SAMPLES_LOG2) ||
	    !texel_format_decode((uint32_t)gpu_field_get(it->texture, MALI_TEXTURE_FORMAT),
				 architecture_of(it), &it->format))
		return refuse(it);
	if (it->request->kind == SAMPLE_FETCH)
		return true;
	return guest_read_descriptor(memory, it->request->sampler, it->sampler,
				     sizeof(it->sampler)) &&
	       (!gpu_field_get(it->sampler, MALI_SAMPLER_REDUCTION) ||
		guest_fault(memory, FAULT_BAD_DATA,
			    "the software GPU lacks samplers that take a minimum or a maximum"));
}

static bool read_surface(struct sampling *it, uint64_t surfaces, uint64_t index)
{
	uint8_t surface[MALI_SURFACE_SIZE];

	if (!guest_read_descriptor(&it->batch->memory, surfaces + index * sizeof(surface), surface,
				   sizeof(surface)))
		return false;
	it->start = gpu_field_get(surface, MALI_SURFACE_POINTER);
	it->row_stride = (int32_t)gpu_field_get(surface, MALI_SURFACE_ROW_STRIDE);
	it->slice_stride = (int32_t)gpu_field_get(surface, MALI_SURFACE_SLICE_STRIDE);
	return true;
}

static bool read_plane(struct sampling *it, uint64_t planes, uint64_t index)
{
	uint8_t plane[MALI_PLANE_SIZE];

	if (!guest_read_descriptor(&it->batch->memory, planes + index * sizeof(plane), plane,
				   sizeof(plane)))
		return false;
	it->start = gpu_field_get(plane, MALI_PLANE_POINTER);
	it->row_stride = (int32_t)gpu_field_get(plane, MALI_PLANE_ROW_STRIDE);
	it->slice_stride = (int32_t)gpu_field_get(plane, MALI_PLANE_SLICE_STRIDE);
	it->layout = gpu_field_get(plane, MALI_PLANE_LAYOUT);
	return gpu_field_get(plane, MALI_PLANE_KIND) == MALI_PLANE_KIND_PLAIN ||
	       guest_fault(&it->batch->memory, FAULT_BAD_DATA,
			   "the software GPU lacks the kind of texture at 0x%" PRIx64
			   ", which is compressed",
			   it->request->texture);
}

static bool choose_level(struct sampling *it, uint64_t level)
{
	const struct gpu_field lasts[] = { MALI_TEXTURE_LAST_X, MALI_TEXTURE_LAST_Y,
					   MALI_TEXTURE_LAST_Z };
	uint64_t levels = gpu_field_get(it->texture, MALI_TEXTURE_LAST_LEVEL) + 1;
	uint64_t list = gpu_field_get(it->texture, MALI_TEXTURE_SURFACES);

	level = MIN(level, levels - 1);
	for (unsigned axis = 0; axis < SAMPLE_AXES; axis++)
		it->size[axis] =
			MAX((int64_t)(gpu_field_get(it->texture, lasts[axis]) + 1) >> level, 1);
	if (!(architecture_of(it) >= MALI_FIRST_VALHALL ? read_plane : read_surface)(
		    it, list, it->layer * levels + level))
		return false;
	return it->layout == MALI_TEXEL_ORDER_TILED || it->layout == MALI_TEXEL_ORDER_LINEAR ||
	       refuse(it);
}

static uint64_t texel_address(const struct sampling *it, const int64_t *at)
{
	for (unsigned axis = 0; axis < SAMPLE_AXES; axis++)
		if (at[axis] < 0 || at[axis] >= it->size[axis])
			return ADDRESS_NOWHERE;
	return it->start + (uint64_t)(at[2] * it->slice_stride) +
	       texel_offset(it->layout == MALI_TEXEL_ORDER_TILED, (uint64_t)at[0], (uint64_t)at[1],
			    it->format.size, (uint64_t)(int64_t)it->row_stride);
}

/* Outside the texture is the border colour, which for a fetch is zero. */
static bool read_address(struct sampling *it, uint64_t address, uint32_t *channels)
{
	uint8_t bytes[TEXEL_MAX_SIZE];

	if (address == ADDRESS_NOWHERE) {
		for (unsigned i = 0; i < TEXEL_CHANNELS; i++)
			channels[i] = (uint32_t)load_le(
				it->sampler + MALI_SAMPLER_BORDER_RED.bit / 8 + 4 * i, 4);
		return true;
	}
	if (!batch_load(&it->batch->memory, address, bytes, it->format.size))
		return false;
	texel_unpack(&it->format, bytes, channels);
	return true;
}

static bool read_texel(struct sampling *it, const int64_t *at, uint32_t *channels)
{
	return read_address(it, texel_address(it, at), channels);
}

static int64_t wrap(const struct sampling *it, unsigned axis, int64_t index)
{
	const struct gpu_field modes[] = { MALI_SAMPLER_WRAP_X, MALI_SAMPLER_WRAP_Y,
					   MALI_SAMPLER_WRAP_Z };
	uint64_t mode = gpu_field_get(it->sampler, modes[axis]);
	uint64_t kind = mode & ~(uint64_t)MALI_WRAP_MIRRORED;

	return sampling_wrap(kind == MALI_WRAP_REPEAT      ? WRAP_REPEAT
			     : kind == MALI_WRAP_TO_BORDER ? WRAP_TO_BORDER
							   : WRAP_TO_EDGE,
			     mode & MALI_WRAP_MIRRORED, index, it->size[axis]);
}

/* A corner, given as a bit for each axis, of the texels around the point. Returns its weight. */
static double find_corner(const struct sampling *it, bool linear, unsigned corner, int64_t *at)
{
	double weight = 1;

	for (unsigned axis = 0; axis < MIN(it->axes, SAMPLE_AXES); axis++) {
		double place = fp_unpack(it->request->coordinates[axis], FP_SINGLE);

		if (gpu_field_get(it->sampler, MALI_SAMPLER_NORMALIZED))
			place *= (double)it->size[axis];
		int64_t index = sampling_texel(place, linear, corner >> axis & 1, &weight);

		at[axis] = wrap(it, axis, index + it->request->offsets[axis]);
	}
	return weight;
}

static bool add_level(struct sampling *it, uint64_t level, bool linear, double share, double *sums)
{
	if (!choose_level(it, level))
		return false;
	for (unsigned corner = 0; corner < (linear ? 1U << it->axes : 1); corner++) {
		int64_t at[SAMPLE_AXES] = { 0 };
		double weight = find_corner(it, linear, corner, at);
		uint32_t channels[TEXEL_CHANNELS];

		if (!read_texel(it, at, channels))
			return false;
		for (unsigned i = 0; i < TEXEL_CHANNELS && weight > 0; i++)
			sums[i] += share * weight * fp_unpack(channels[i], FP_SINGLE);
	}
	return true;
}

static bool filter(struct sampling *it, uint32_t *channels)
{
	const uint8_t *sampler = it->sampler;
	int64_t biased = it->request->lod + (int16_t)gpu_field_get(sampler, MALI_SAMPLER_LOD_BIAS);
	uint64_t lod =
		MIN((uint64_t)MAX(biased, (int64_t)gpu_field_get(sampler, MALI_SAMPLER_LOWEST_LOD)),
		    gpu_field_get(sampler, MALI_SAMPLER_HIGHEST_LOD));
	bool linear = !gpu_field_get(sampler, lod ? MALI_SAMPLER_MINIFY_NEAREST
						  : MALI_SAMPLER_MAGNIFY_NEAREST);
	uint64_t mode = gpu_field_get(sampler, MALI_SAMPLER_MIPMAPS);
	double share = mode == MALI_MIPMAPS_BLEND ? (double)(lod % LOD_UNIT) / LOD_UNIT : 0;
	uint64_t level = (lod + (mode == MALI_MIPMAPS_NEAREST ? LOD_UNIT / 2 - 1 : 0)) / LOD_UNIT;
	double sums[TEXEL_CHANNELS] = { 0 };
	int64_t at[SAMPLE_AXES] = { 0 };

	if (mode == MALI_MIPMAPS_NONE)
		level = 0;
	if (texel_is_integer(&it->format) || (!linear && share == 0)) {
		if (!choose_level(it, level))
			return false;
		find_corner(it, false, 0, at);
		return read_texel(it, at, channels);
	}
	if (!add_level(it, level, linear, 1 - share, sums) ||
	    (share > 0 && !add_level(it, level + 1, linear, share, sums)))
		return false;
	for (unsigned i = 0; i < TEXEL_CHANNELS; i++)
		channels[i] = fp_single(sums[i]);
	return true;
}

static uint32_t swizzled(const struct sampling *it, const uint32_t *channels, unsigned channel)
{
	uint8_t from = texel_selector(gpu_field_get(it->texture, MALI_TEXTURE_SWIZZLE), channel);

	if (from < TEXEL_CHANNELS)
		return channels[from];
	return from == MALI_CHANNEL_ONE ? texel_one(&it->format) : 0;
}

/* Row by row, which the compiler turns into the order that OpenGL wants. */
static bool gather(struct sampling *it, uint32_t *result)
{
	if (!choose_level(it, 0))
		return false;
	for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
		int64_t at[SAMPLE_AXES] = { 0 };
		uint32_t channels[TEXEL_CHANNELS];

		find_corner(it, true, i, at);
		if (!read_texel(it, at, channels))
			return false;
		result[i] = swizzled(it, channels, it->request->gathered);
	}
	return true;
}

static bool fetch(struct sampling *it, uint32_t *channels)
{
	int64_t at[SAMPLE_AXES] = { 0 };

	for (unsigned axis = 0; axis < it->axes; axis++)
		at[axis] = (int64_t)(int32_t)it->request->coordinates[axis] +
			   it->request->offsets[axis];
	return choose_level(it, (uint64_t)MAX(it->request->lod, 0) / LOD_UNIT) &&
	       read_texel(it, at, channels);
}

static void give_swizzled(const struct sampling *it, const uint32_t *stored,
			  struct sample_result *result)
{
	for (unsigned i = 0; i < TEXEL_CHANNELS; i++)
		result->channels[i] = swizzled(it, stored, i);
}

bool sample(struct batch *batch, const struct sample_request *request, struct sample_result *result)
{
	struct sampling it = { .batch = batch, .request = request };
	uint32_t stored[TEXEL_CHANNELS];

	if (!read_descriptors(&it))
		return false;
	result->are_integers = texel_is_integer(&it.format);
	if (request->kind == SAMPLE_GATHER)
		return gather(&it, result->channels);
	if (request->kind == SAMPLE_FETCH ? !fetch(&it, stored) : !filter(&it, stored))
		return false;
	give_swizzled(&it, stored, result);
	return true;
}

static bool locate(struct sampling *it, uint64_t *address)
{
	const uint32_t *at = it->request->coordinates;

	if (!read_descriptors(it) || !choose_level(it, 0))
		return false;
	*address = it->layer == it->request->layer
			   ? texel_address(it, (const int64_t[]){ at[0], at[1], at[2] })
			   : ADDRESS_NOWHERE;
	return true;
}

bool sample_image(struct batch *batch, const struct sample_request *request,
		  struct sample_result *result)
{
	struct sampling it = { .batch = batch, .request = request };
	uint32_t stored[TEXEL_CHANNELS];
	uint64_t address;

	if (!locate(&it, &address) || !read_address(&it, address, stored))
		return false;
	result->are_integers = texel_is_integer(&it.format);
	give_swizzled(&it, stored, result);
	return true;
}

bool sample_locate(struct batch *batch, const struct sample_request *request,
		   struct sample_place *place)
{
	struct sampling it = { .batch = batch, .request = request };

	if (!locate(&it, &place->address))
		return false;
	place->pixel_format = (uint32_t)gpu_field_get(it.texture, MALI_TEXTURE_FORMAT);
	return true;
}
