#include "replay/tensor/image.h"

#include <inttypes.h>
#include <math.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "recording/element.h"
#include "recording/operands.h"
#include "recording/tensor.h"
#include "replay/tensor/resize.h"

#define SHAPE_RULE "a port needs a height, a width and 1 or 3 channels in its shape"

/* In thousandths, from ITU-R BT.601. */
static const unsigned luma_weights[IMAGE_COLOURS] = { 299, 587, 114 };

enum {
	LUMA_TOTAL = 1000
};

/* An element is (sample * gain - mean) / deviation. */
struct mapping {
	const struct port *port;
	struct image_settings image;
	struct image_shape shape;
	double gain;
	bool keeps_samples; /* the port holds integers, and asks for no scaling */
};

static struct mapping mapping_for(const struct port *port)
{
	struct mapping mapping = { .port = port, .image = image_settings_of(port) };
	struct image_settings *settings = &mapping.image;

	mapping.keeps_samples = !type_is_float(port->type) && settings->scale == 1;
	for (size_t i = 0; i < IMAGE_COLOURS; i++)
		mapping.keeps_samples &= settings->mean[i] == 0 && settings->deviation[i] == 1;
	/* Quantised networks give an int8 image this zero point. */
	for (size_t i = 0; i < IMAGE_COLOURS; i++)
		if (mapping.keeps_samples && port->type == GR_TYPE_INT8)
			settings->mean[i] = -INT8_MIN;
	return mapping;
}

static void choose_gain(struct mapping *mapping, const struct raster *raster)
{
	enum gr_type type = mapping->port->type;

	if (mapping->keeps_samples && type == GR_TYPE_BOOL)
		mapping->gain = 1.0 / raster->white;
	else if (mapping->keeps_samples && raster_is_deep(raster) && type_size(type) > 1)
		mapping->gain = 1;
	else
		mapping->gain = mapping->image.scale * IMAGE_WHITE / raster->white;
}

static size_t element_offset(const struct mapping *mapping, size_t x, size_t y, size_t channel)
{
	const struct image_shape *shape = &mapping->shape;
	size_t pixel = y * shape->width + x;

	return type_size(mapping->port->type) *
	       (shape->channels_last ? pixel * shape->channels + channel
				     : channel * shape->width * shape->height + pixel);
}

/* Which of red, green and blue a channel of the port is. */
static size_t colour_of(const struct mapping *mapping, size_t channel)
{
	return mapping->image.order == IMAGE_BGR ? mapping->shape.channels - 1 - channel : channel;
}

static double sample_at(const struct mapping *mapping, const struct raster *raster, size_t x,
			size_t y, size_t channel)
{
	unsigned sum = 0;

	if (raster->channels < IMAGE_COLOURS)
		return raster_sample(raster, x, y, 0);
	if (mapping->shape.channels > 1)
		return raster_sample(raster, x, y, colour_of(mapping, channel));
	for (size_t i = 0; i < IMAGE_COLOURS; i++)
		sum += luma_weights[i] * raster_sample(raster, x, y, i);
	return (double)sum / LUMA_TOTAL;
}

/* The greatest of the samples, or 0 if each is a whole number of the steps up to white. */
static unsigned find_sample_between_steps(const struct raster *raster, unsigned steps)
{
	unsigned found = 0;

	for (size_t y = 0; y < raster->height; y++)
		for (size_t x = 0; x < raster->width; x++)
			for (size_t i = 0; i < MIN(raster->channels, IMAGE_COLOURS); i++)
				if (raster_sample(raster, x, y, i) * steps % raster->white)
					found = MAX(found, raster_sample(raster, x, y, i));
	return found;
}

/* Unless the port asks for scaling, samples that differ must stay different. */
static bool check_depth(struct mapping *mapping, const struct raster *raster, struct diag *diag)
{
	const struct port *port = mapping->port;
	bool is_bool = port->type == GR_TYPE_BOOL;

	if (!mapping->keeps_samples || type_size(port->type) > 1 ||
	    !(is_bool || raster_is_deep(raster)))
		return true;
	unsigned sample = find_sample_between_steps(raster, is_bool ? 1 : IMAGE_WHITE);

	/* A mask may hold zeros and ones, in place of black and white. */
	if (is_bool && sample == 1) {
		mapping->gain = 1;
		return true;
	}
	return !sample ||
	       diag_fail(diag,
			 "it has the sample %u of %u, which port '%s' can't hold as %s; convert "
			 "the image to %s",
			 sample, raster->white, port->name, type_names[port->type],
			 is_bool ? "black and white" : "8 bits");
}

static bool store(const struct mapping *mapping, uint8_t *data, size_t x, size_t y, size_t channel,
		  double sample, struct diag *diag)
{
	const struct port *port = mapping->port;
	uint8_t *element = data + element_offset(mapping, x, y, channel);
	double value = (sample * mapping->gain - mapping->image.mean[channel]) /
		       mapping->image.deviation[channel];
	bool is_float = type_is_float(port->type);

	element_set(element, port->type, is_float ? value : round(value));
	double stored = element_get(element, port->type);

	return (is_float ? isfinite(stored) : fabs(stored - value) <= 0.5) ||
	       diag_fail(diag,
			 "the pixel at %zu, %zu becomes %g, which port '%s' can't hold as %s; link "
			 "with a manifest whose 'image' has a scale and mean that fit",
			 x, y, value, port->name, type_names[port->type]);
}

static bool store_channel(const struct mapping *mapping, const struct raster *raster,
			  struct resizer *resizer, size_t channel, uint8_t *data, struct diag *diag)
{
	for (size_t y = 0; resizer && y < raster->height; y++)
		for (size_t x = 0; x < raster->width; x++)
			*plane_at(&resizer->source, x, y) =
				(float)sample_at(mapping, raster, x, y, channel);
	if (resizer && !resizer_run(resizer, diag))
		return false;
	for (size_t y = 0; y < mapping->shape.height; y++)
		for (size_t x = 0; x < mapping->shape.width; x++)
			/* Rounding must not take a resized sample past white. */
			if (!store(mapping, data, x, y, channel,
				   resizer ? fmin(*plane_at(&resizer->result, x, y), raster->white)
					   : sample_at(mapping, raster, x, y, channel),
				   diag))
				return false;
	return true;
}

static bool choose_shape(struct mapping *mapping, const struct raster *raster, bool *resized,
			 struct diag *diag)
{
	const struct port *port = mapping->port;
	struct image_shape *shape = &mapping->shape;
	bool is_flat = port->rank == 1 || (port->rank == 2 && port->shape[0] == 1);

	if (is_flat && port_elements(port) == raster->width * raster->height)
		*shape = (struct image_shape){ raster->width, raster->height, 1, false };
	else if (is_flat || !image_shape_of(port, shape))
		return diag_fail(diag,
				 "it is a %zux%zu image, but port '%s' takes %s; to take "
				 "images, " SHAPE_RULE,
				 raster->width, raster->height, port->name,
				 tensor_describe(port).text);
	*resized = shape->width != raster->width || shape->height != raster->height;
	return !*resized || mapping->image.resize ||
	       diag_fail(diag,
			 "it is %zux%zu, but port '%s' takes %" PRIu64 "x%" PRIu64
			 "; resize it, or link with 'image: {resize: true}' in a manifest",
			 raster->width, raster->height, port->name, shape->width, shape->height);
}

bool image_to_port(const struct raster *raster, const struct port *port, byte_array *data,
		   bool *resized, struct diag *diag)
{
	struct mapping mapping = mapping_for(port);
	struct resizer resizer = { 0 };

	choose_gain(&mapping, raster);
	if (!choose_shape(&mapping, raster, resized, diag) || !check_depth(&mapping, raster, diag))
		return false;
	uint8_t *elements = bytes_extend(data, port_size(port));
	bool ok = !*resized || resizer_open(&resizer, raster->width, raster->height,
					    mapping.shape.width, mapping.shape.height, diag);

	for (size_t channel = 0; ok && channel < mapping.shape.channels; channel++)
		ok = store_channel(&mapping, raster, *resized ? &resizer : NULL, channel, elements,
				   diag);
	resizer_close(&resizer);
	return ok;
}

bool image_check_port(const struct port *port, struct diag *diag)
{
	struct image_shape shape;

	if (!image_shape_of(port, &shape))
		return diag_fail(diag, "port '%s' is %s; to be an image, " SHAPE_RULE, port->name,
				 tensor_describe(port).text);
	return shape.width * shape.height <= LIMIT_IMAGE_PIXELS ||
	       diag_fail(diag, "port '%s' has more than an image's limit of %d pixels", port->name,
			 LIMIT_IMAGE_PIXELS);
}

static bool take_sample(const struct mapping *mapping, const uint8_t *data, size_t x, size_t y,
			size_t channel, struct raster *raster, struct diag *diag)
{
	const struct port *port = mapping->port;
	double value = element_get(data + element_offset(mapping, x, y, channel), port->type);
	double sample =
		round((value * mapping->image.deviation[channel] + mapping->image.mean[channel]) /
		      mapping->gain);

	if (!(sample >= 0 && sample <= raster->white))
		return diag_fail(diag,
				 "port '%s' has %g at %zu, %zu, which is not between black and "
				 "white; save it as .npy",
				 port->name, value, x, y);
	raster_set(raster, (y * raster->width + x) * raster->channels + colour_of(mapping, channel),
		   (unsigned)sample);
	return true;
}

bool image_from_port(const struct port *port, const uint8_t *data, struct raster *raster,
		     struct diag *diag)
{
	struct mapping mapping = mapping_for(port);
	const struct image_shape *shape = &mapping.shape;
	bool is_deep = mapping.keeps_samples && type_size(port->type) > 1;

	image_shape_of(port, &mapping.shape);
	*raster = (struct raster){ .width = shape->width,
				   .height = shape->height,
				   .channels = shape->channels,
				   .white = is_deep ? UINT16_MAX : UINT8_MAX,
				   .samples = xcalloc(port_elements(port), sizeof(uint16_t)) };
	choose_gain(&mapping, raster);
	for (size_t y = 0; y < shape->height; y++)
		for (size_t x = 0; x < shape->width; x++)
			for (size_t channel = 0; channel < shape->channels; channel++)
				if (!take_sample(&mapping, data, x, y, channel, raster, diag))
					return false;
	return true;
}
