/* How an image file becomes a port's elements. gr-manifest(5) describes it, under `image`. */
#ifndef RECORDING_PICTURE_H
#define RECORDING_PICTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"

enum picture_layout {
	PICTURE_BY_SHAPE,
	PICTURE_CHANNELS_FIRST,
	PICTURE_CHANNELS_LAST
};

enum picture_order {
	PICTURE_RGB,
	PICTURE_BGR
};

enum {
	PICTURE_COLOURS = 3,
	PICTURE_WHITE = 255
};

extern const char *const picture_layout_names[], *const picture_order_names[];

/* An element is (sample * scale - mean) / deviation, where samples run up to PICTURE_WHITE. */
struct picture {
	bool is_given; /* else the rest is unused, and the defaults hold */
	enum picture_layout layout;
	enum picture_order order;
	bool resize;
	double scale;
	double mean[PICTURE_COLOURS], deviation[PICTURE_COLOURS]; /* in the port's order */
};

struct picture_shape {
	uint64_t width, height, channels;
	bool channels_last;
};

struct port;

/* What the port was given, or else the defaults for its type. */
struct picture picture_of(const struct port *port);
/* False if the port's shape is not that of one image. */
bool picture_shape_of(const struct port *port, struct picture_shape *shape);
bool picture_check(const struct port *port, struct diag *diag);

#endif
