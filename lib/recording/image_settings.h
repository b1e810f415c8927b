/* How an image file becomes a port's elements. gr-manifest(5) describes it, under `image`. */
#ifndef RECORDING_IMAGE_SETTINGS_H
#define RECORDING_IMAGE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"

enum image_layout {
	IMAGE_BY_SHAPE,
	IMAGE_CHANNELS_FIRST,
	IMAGE_CHANNELS_LAST
};

enum image_order {
	IMAGE_RGB,
	IMAGE_BGR
};

enum {
	IMAGE_COLOURS = 3,
	IMAGE_WHITE = 255
};

extern const char *const image_layout_names[], *const image_order_names[];

/* An element is (sample * scale - mean) / deviation, where samples run up to IMAGE_WHITE. */
struct image_settings {
	bool is_given; /* else the rest is unused, and the defaults hold */
	enum image_layout layout;
	enum image_order order;
	bool resize;
	double scale;
	double mean[IMAGE_COLOURS], deviation[IMAGE_COLOURS]; /* in the port's order */
};

struct image_shape {
	uint64_t width, height, channels;
	bool channels_last;
};

struct port;

/* What the port was given, or else the defaults for its type. */
struct image_settings image_settings_of(const struct port *port);
/* False if the port's shape is not that of one image. */
bool image_shape_of(const struct port *port, struct image_shape *shape);
bool image_settings_check(const struct port *port, struct diag *diag);

#endif
