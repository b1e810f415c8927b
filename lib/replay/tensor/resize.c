/*
 * Where the filter reaches past an edge, zimg mirrors the image, and Pillow leaves that part out.
 * So the image gets a margin of zeros, and each result is divided by that of a white image.
 */
#include "replay/tensor/resize.h"

#include <zimg.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/round.h"

enum {
	ALIGNMENT = 64,
	MESSAGE_ROOM = 256
};

static struct plane allocate_plane(size_t width, size_t height)
{
	size_t row_size = round_up(width * sizeof(float), ALIGNMENT);

	return (struct plane){ width, height, row_size / sizeof(float),
			       xcalloc_aligned(ALIGNMENT, row_size * height) };
}

static size_t margin_for(size_t count, size_t new_count)
{
	return count / new_count / 2 + 1;
}

static zimg_image_format format_of(const struct plane *plane)
{
	zimg_image_format format;

	zimg_image_format_default(&format, ZIMG_API_VERSION);
	format.width = (unsigned)plane->width;
	format.height = (unsigned)plane->height;
	format.pixel_type = ZIMG_PIXEL_FLOAT;
	return format;
}

static bool fail_in_zimg(struct diag *diag)
{
	char message[MESSAGE_ROOM];

	zimg_get_last_error(message, sizeof(message));
	return diag_fail(diag, "cannot resize it: %s", message);
}

static bool filter(const struct resizer *resizer, const struct plane *result, struct diag *diag)
{
	const struct plane *padded = &resizer->padded;
	const zimg_image_buffer_const from = { ZIMG_API_VERSION,
					       { { padded->samples,
						   (ptrdiff_t)(padded->stride * sizeof(float)),
						   ZIMG_BUFFER_MAX } } };
	const zimg_image_buffer to = { ZIMG_API_VERSION,
				       { { result->samples,
					   (ptrdiff_t)(result->stride * sizeof(float)),
					   ZIMG_BUFFER_MAX } } };

	return !zimg_filter_graph_process(resizer->graph, &from, &to, resizer->scratch, NULL, NULL,
					  NULL, NULL) ||
	       fail_in_zimg(diag);
}

static bool build_graph(struct resizer *resizer, size_t left, size_t top, struct diag *diag)
{
	zimg_image_format from = format_of(&resizer->padded), to = format_of(&resizer->result);
	zimg_graph_builder_params settings;
	size_t size;

	from.active_region.left = (double)left;
	from.active_region.top = (double)top;
	from.active_region.width = (double)resizer->source.width;
	from.active_region.height = (double)resizer->source.height;
	zimg_graph_builder_params_default(&settings, ZIMG_API_VERSION);
	settings.resample_filter = ZIMG_RESIZE_BILINEAR;
	/* Its vector code rounds differently on each kind of CPU. */
	settings.cpu_type = ZIMG_CPU_NONE;
	resizer->graph = zimg_filter_graph_build(&from, &to, &settings);
	if (!resizer->graph || zimg_filter_graph_get_tmp_size(resizer->graph, &size))
		return fail_in_zimg(diag);
	resizer->scratch = xcalloc_aligned(ALIGNMENT, round_up(size + 1, ALIGNMENT));
	return true;
}

bool resizer_open(struct resizer *resizer, size_t width, size_t height, size_t new_width,
		  size_t new_height, struct diag *diag)
{
	size_t left = margin_for(width, new_width), top = margin_for(height, new_height);

	*resizer = (struct resizer){ 0 };
	if (MAX(MAX(width, height), MAX(new_width, new_height)) > LIMIT_RESIZED_SIDE)
		return diag_fail(diag, "cannot resize it: the limit is %d pixels a side",
				 LIMIT_RESIZED_SIDE);
	resizer->padded = allocate_plane(width + 2 * left, height + 2 * top);
	resizer->source = (struct plane){ width, height, resizer->padded.stride,
					  plane_at(&resizer->padded, left, top) };
	resizer->result = allocate_plane(new_width, new_height);
	resizer->weights = allocate_plane(new_width, new_height);
	for (size_t y = 0; y < height; y++)
		for (size_t x = 0; x < width; x++)
			*plane_at(&resizer->source, x, y) = 1;
	return build_graph(resizer, left, top, diag) && filter(resizer, &resizer->weights, diag);
}

bool resizer_run(struct resizer *resizer, struct diag *diag)
{
	const struct plane *result = &resizer->result;

	if (!filter(resizer, result, diag))
		return false;
	for (size_t y = 0; y < result->height; y++)
		for (size_t x = 0; x < result->width; x++)
			*plane_at(result, x, y) /= *plane_at(&resizer->weights, x, y);
	return true;
}

void resizer_close(struct resizer *resizer)
{
	zimg_filter_graph_free(resizer->graph);
	free(resizer->scratch);
	free(resizer->padded.samples);
	free(resizer->result.samples);
	free(resizer->weights.samples);
}
