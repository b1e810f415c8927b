#include "recording/image_settings.h"

#include <math.h>

#include "recording/element.h"

const char *const image_layout_names[] = { "auto", "chw", "hwc", NULL };
const char *const image_order_names[] = { "rgb", "bgr", NULL };

struct image_settings image_settings_of(const struct port *port)
{
	if (port->image.is_given)
		return port->image;
	return (struct image_settings){ .scale = type_is_float(port->type) ? 1.0 / IMAGE_WHITE : 1,
					.deviation = { 1, 1, 1 } };
}

static bool is_channel_count(uint64_t count)
{
	return count == 1 || count == IMAGE_COLOURS;
}

bool image_shape_of(const struct port *port, struct image_shape *shape)
{
	enum image_layout layout = image_settings_of(port).layout;
	const uint64_t *sizes = port->shape;
	size_t rank = port->rank;

	/* A batch of one. */
	for (; rank > 3 && *sizes == 1; rank--)
		sizes++;
	if (rank == 2)
		*shape = (struct image_shape){ sizes[1], sizes[0], 1, false };
	else if (rank == 3 && layout != IMAGE_CHANNELS_LAST && is_channel_count(sizes[0]))
		*shape = (struct image_shape){ sizes[2], sizes[1], sizes[0], false };
	else if (rank == 3 && layout != IMAGE_CHANNELS_FIRST && is_channel_count(sizes[2]))
		*shape = (struct image_shape){ sizes[1], sizes[0], sizes[2], true };
	else
		return false;
	return true;
}

bool image_settings_check(const struct port *port, struct diag *diag)
{
	const struct image_settings *settings = &port->image;
	struct image_shape shape;

	if (!settings->is_given)
		return true;
	if (port->rank && !image_shape_of(port, &shape))
		return diag_fail(diag,
				 "its shape is not an image's; that is [height, width], with 1 "
				 "or 3 channels before (chw) or after (hwc)");
	for (size_t i = 0; i < IMAGE_COLOURS; i++)
		if (!isnormal(settings->scale) || !isfinite(settings->mean[i]) ||
		    !isnormal(settings->deviation[i]))
			return diag_fail(diag, "an image's scale, mean and std must be finite, and "
					       "its scale and std can't be 0");
	return true;
}
