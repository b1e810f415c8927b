#include "src/grrun/input.h"

#include <inttypes.h>
#include <math.h>

#include "cli/bytes.h"
#include "cli/file.h"
#include "cli/text.h"
#include "recording/element.h"
#include "recording/tensor.h"
#include "src/grrun/pixels.h"

/* In thousandths, from ITU-R BT.601. */
static const unsigned luma_weights[PICTURE_COLOURS] = { 299, 587, 114 };

struct converter {
	const struct pixels *pixels;
	struct picture picture;
	struct picture_shape shape;
};

static double sample_at(const struct converter *converter, size_t x, size_t y, size_t channel)
{
	const struct pixels *pixels = converter->pixels;
	size_t first = (y * pixels->width + x) * pixels->channels;
	unsigned sum = 0, total = 0;

	if (pixels->channels == 1)
		return pixels_sample(pixels, first);
	if (converter->shape.channels > 1)
		return pixels_sample(pixels, first + (converter->picture.order == PICTURE_BGR
							      ? PICTURE_COLOURS - 1 - channel
							      : channel));
	for (size_t i = 0; i < PICTURE_COLOURS; i++) {
		sum += luma_weights[i] * pixels_sample(pixels, first + i);
		total += luma_weights[i];
	}
	return (double)sum / total;
}

/* The image's columns, or rows, that make up one of the port's. */
struct window {
	double centre, radius;
	size_t first, end;
};

/* Bilinear, and widened when shrinking so that every pixel counts. Equal sizes change nothing. */
static struct window window_of(uint64_t index, uint64_t count, size_t source_count)
{
	double ratio = (double)source_count / (double)count;
	struct window window = { ((double)index + 0.5) * ratio - 0.5, fmax(ratio, 1), 0, 0 };

	window.first = (size_t)fmax(floor(window.centre - window.radius) + 1, 0);
	window.end = MIN((size_t)ceil(window.centre + window.radius), source_count);
	return window;
}

static double weight_of(const struct window *window, size_t index)
{
	return 1 - fabs((double)index - window->centre) / window->radius;
}

static double element_at(const struct converter *converter, uint64_t x, uint64_t y, size_t channel)
{
	const struct picture *picture = &converter->picture;
	struct window across = window_of(x, converter->shape.width, converter->pixels->width);
	struct window down = window_of(y, converter->shape.height, converter->pixels->height);
	double sum = 0, total = 0;

	for (size_t row = down.first; row < down.end; row++) {
		for (size_t column = across.first; column < across.end; column++) {
			double weight = weight_of(&down, row) * weight_of(&across, column);

			sum += weight * sample_at(converter, column, row, channel);
			total += weight;
		}
	}
	double sample = sum / total * PICTURE_WHITE / converter->pixels->white;

	return (sample * picture->scale - picture->mean[channel]) / picture->deviation[channel];
}

static void convert(const struct converter *converter, const struct port *port, uint8_t *data)
{
	const struct picture_shape *shape = &converter->shape;
	uint64_t area = shape->width * shape->height;

	for (uint64_t i = 0; i < area * shape->channels; i++) {
		uint64_t pixel = shape->channels_last ? i / shape->channels : i % area;
		double value = element_at(converter, pixel % shape->width, pixel / shape->width,
					  shape->channels_last ? i % shape->channels : i / area);

		element_set(data + i * type_size(port->type), port->type,
			    type_is_float(port->type) ? value : round(value));
	}
}

static bool choose_shape(struct converter *converter, const char *path, const struct port *port,
			 struct diag *diag)
{
	const struct pixels *pixels = converter->pixels;
	struct picture_shape *shape = &converter->shape;
	bool is_flat = port->rank == 1 || (port->rank == 2 && port->shape[0] == 1);

	if (is_flat && port_elements(port) == pixels->width * pixels->height)
		*shape = (struct picture_shape){ pixels->width, pixels->height, 1, false };
	else if (is_flat || !picture_shape_of(port, shape))
		return diag_fail(diag,
				 "it is a %zux%zu image, but port '%s' takes %s; to take images, a "
				 "port needs a height, a width and 1 or 3 channels in its shape",
				 pixels->width, pixels->height, port->name,
				 tensor_describe(port).text);
	if (shape->width == pixels->width && shape->height == pixels->height)
		return true;
	if (!converter->picture.resize)
		return diag_fail(diag,
				 "it is %zux%zu, but port '%s' takes %" PRIu64 "x%" PRIu64
				 "; resize it, or link with 'image: {resize: true}' in a manifest",
				 pixels->width, pixels->height, port->name, shape->width,
				 shape->height);
	diag_print("note: %s: resized from %zux%zu to %" PRIu64 "x%" PRIu64,
		   file_display_name(path), pixels->width, pixels->height, shape->width,
		   shape->height);
	return true;
}

/* A file of just the port's size is raw bytes, unless both its name and its start say otherwise. */
static bool is_image(const char *path, const struct port *port, const byte_array *file)
{
	static const char *const endings[] = { ".png", ".ppm", ".pgm", ".pnm", ".jpg", ".jpeg" };
	bool named = false, recognised = pixels_recognise(file);

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		named = named || text_ends_with(path, endings[i]);
	return file->count == port_size(port) ? named && recognised : named || recognised;
}

bool input_read(const char *path, const struct port *port, byte_array *data, struct diag *diag)
{
	struct pixels pixels;
	struct converter converter = { .pixels = &pixels, .picture = picture_of(port) };

	if (!tensor_read_bytes(path, port, pixels_recognise, data, diag))
		return false;
	if (!is_image(path, port, data))
		return tensor_parse(path, port, data, diag);
	bool ok = pixels_decode(data, &pixels, diag) && choose_shape(&converter, path, port, diag);

	ARRAY_FREE(*data);
	if (ok)
		convert(&converter, port, bytes_extend(data, port_size(port)));
	free(pixels.samples);
	return ok || diag_wrap(diag, "%s: ", file_display_name(path));
}
