#include "recording/picture.h"

#include <math.h>

#include "recording/element.h"

const char *const picture_layout_names[] = { "auto", "chw", "hwc", NULL };
const char *const picture_order_names[] = { "rgb", "bgr", NULL };

struct picture picture_of(const struct port *port)
{
	if (port->picture.is_given)
		return port->picture;
	return (struct picture){ .scale = type_is_float(port->type) ? 1.0 / PICTURE_WHITE : 1,
				 .deviation = { 1, 1, 1 } };
}

static bool is_channel_count(uint64_t count)
{
	return count == 1 || count == PICTURE_COLOURS;
}

bool picture_shape_of(const struct port *port, struct picture_shape *shape)
{
	enum picture_layout layout = picture_of(port).layout;
	const uint64_t *sizes = port->shape;
	size_t rank = port->rank;

	/* A batch of one. */
	for (; rank > 3 && *sizes == 1; rank--)
		sizes++;
	if (rank == 2)
		*shape = (struct picture_shape){ sizes[1], sizes[0], 1, false };
	else if (rank == 3 && layout != PICTURE_CHANNELS_LAST && is_channel_count(sizes[0]))
		*shape = (struct picture_shape){ sizes[2], sizes[1], sizes[0], false };
	else if (rank == 3 && layout != PICTURE_CHANNELS_FIRST && is_channel_count(sizes[2]))
		*shape = (struct picture_shape){ sizes[1], sizes[0], sizes[2], true };
	else
		return false;
	return true;
}

bool picture_check(const struct port *port, struct diag *diag)
{
	const struct picture *picture = &port->picture;
	struct picture_shape shape;

	if (!picture->is_given)
		return true;
	if (port->rank && !picture_shape_of(port, &shape))
		return diag_fail(diag,
				 "its shape is not an image's; that is [height, width], with 1 "
				 "or 3 channels before (chw) or after (hwc)");
	for (size_t i = 0; i < PICTURE_COLOURS; i++)
		if (!isnormal(picture->scale) || !isfinite(picture->mean[i]) ||
		    !isnormal(picture->deviation[i]))
			return diag_fail(diag, "an image's scale, mean and std must be finite, and "
					       "its scale and std can't be 0");
	return true;
}
