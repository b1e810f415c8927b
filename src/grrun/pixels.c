#include "src/grrun/pixels.h"

#include <ctype.h>
#include <png.h>
#include <string.h>

#include "cli/limits.h"
#include "src/grrun/jpeg.h"

enum {
	PNG_SIGNATURE_SIZE = 8,
	PNM_SIGNATURE_SIZE = 2
};

struct source {
	const byte_array *file;
	size_t offset;
	struct diag *diag;
};

static size_t sample_count(const struct pixels *pixels)
{
	return pixels->width * pixels->height * pixels->channels;
}

bool pixels_allocate(struct pixels *pixels, struct diag *diag)
{
	if (!pixels->width || !pixels->height ||
	    pixels->width > LIMIT_IMAGE_PIXELS / pixels->height)
		return diag_fail(diag, "it is %zux%zu, but an image has from 1 to %d pixels",
				 pixels->width, pixels->height, LIMIT_IMAGE_PIXELS);
	pixels->samples = xcalloc(sample_count(pixels), pixels_sample_size(pixels));
	return true;
}

static bool is_png(const byte_array *file)
{
	return file->count >= PNG_SIGNATURE_SIZE &&
	       !png_sig_cmp(file->items, 0, PNG_SIGNATURE_SIZE);
}

static void take_png_bytes(png_struct *png, png_byte *bytes, size_t size)
{
	struct source *source = png_get_io_ptr(png);

	if (size > source->file->count - source->offset) {
		diag_set(source->diag, "byte %zu: " PIXELS_TRUNCATED, source->file->count);
		png_longjmp(png, 1);
	}
	memcpy(bytes, source->file->items + source->offset, size);
	source->offset += size;
}

static void fail_png(png_struct *png, const char *message)
{
	struct source *source = png_get_error_ptr(png);

	diag_set(source->diag, "byte %zu: the PNG file is damaged (%s); copy or make it again",
		 source->offset, message);
	png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *message)
{
	(void)png;
	(void)message;
}

/* As frameworks do, this takes the samples as stored: no gamma, and no blending with alpha. */
static bool read_png(png_struct *png, png_info *info, struct source *source, struct pixels *pixels)
{
	if (setjmp(png_jmpbuf(png)))
		return false;
	png_set_read_fn(png, source, take_png_bytes);
	png_read_info(png, info);
	png_set_expand(png);
	png_set_strip_alpha(png);
	int passes = png_set_interlace_handling(png);

	pixels->width = png_get_image_width(png, info);
	pixels->height = png_get_image_height(png, info);
	png_read_update_info(png, info);
	pixels->channels = png_get_channels(png, info);
	pixels->white = (1U << png_get_bit_depth(png, info)) - 1;
	if (!pixels_allocate(pixels, source->diag))
		return false;
	while (passes--)
		for (size_t row = 0; row < pixels->height; row++)
			png_read_row(png, pixels->samples + row * png_get_rowbytes(png, info),
				     NULL);
	png_read_end(png, NULL);
	return true;
}

static bool decode_png(struct source *source, struct pixels *pixels)
{
	png_struct *png =
		png_create_read_struct(PNG_LIBPNG_VER_STRING, source, fail_png, ignore_warning);
	png_info *info = png_create_info_struct(png);

	if (!info)
		out_of_memory();
	bool ok = read_png(png, info, source, pixels);

	png_destroy_read_struct(&png, &info, NULL);
	return ok;
}

/* P2 and P3 are text, and P5 and P6 are binary. The first of each pair is grey. */
static bool is_pnm(const byte_array *file)
{
	const uint8_t *start = file->items;

	return file->count > PNM_SIGNATURE_SIZE && start[0] == 'P' && start[1] &&
	       strchr("2356", start[1]) && (isspace(start[2]) || start[2] == '#');
}

static bool take_number(struct source *source, const char *what, size_t highest, size_t *number)
{
	const char *text = (const char *)source->file->items;
	char *end;

	while (isspace((uint8_t)text[source->offset]) || text[source->offset] == '#')
		source->offset +=
			text[source->offset] == '#' ? strcspn(text + source->offset, "\r\n") : 1;
	if (source->offset == source->file->count)
		return diag_fail(source->diag, "byte %zu: " PIXELS_TRUNCATED, source->offset);
	*number = strtoul(text + source->offset, &end, 10);
	if (!isdigit((uint8_t)text[source->offset]) || *number > highest)
		return diag_fail(source->diag, "byte %zu: expected %s, a number up to %zu",
				 source->offset, what, highest);
	source->offset = (size_t)(end - text);
	return true;
}

static bool read_text_samples(struct source *source, struct pixels *pixels)
{
	uint8_t *next = pixels->samples;

	for (size_t i = 0, sample = 0; i < sample_count(pixels); i++) {
		if (!take_number(source, "a sample", pixels->white, &sample))
			return false;
		if (pixels_sample_size(pixels) > 1)
			*next++ = (uint8_t)(sample >> 8);
		*next++ = (uint8_t)sample;
	}
	return true;
}

static bool read_binary_samples(struct source *source, struct pixels *pixels)
{
	const uint8_t *rest = source->file->items + source->offset;
	size_t size = sample_count(pixels) * pixels_sample_size(pixels);
	size_t left = source->file->count - source->offset;
	/* One byte ends the header. Only the length can tell CRLF from a first sample of 10. */
	size_t gap = left == size + 2 && rest[0] == '\r' && rest[1] == '\n' ? 2 : 1;

	if (left < size + gap)
		return diag_fail(source->diag, "byte %zu: " PIXELS_TRUNCATED, source->file->count);
	memcpy(pixels->samples, rest + gap, size);
	for (size_t i = 0; i < sample_count(pixels); i++)
		if (pixels_sample(pixels, i) > pixels->white)
			return diag_fail(source->diag, "byte %zu: expected a sample up to %u",
					 source->offset + gap + i * pixels_sample_size(pixels),
					 pixels->white);
	return true;
}

static bool decode_pnm(struct source *source, struct pixels *pixels)
{
	uint8_t kind = source->file->items[1];
	size_t white = 0;

	source->offset = PNM_SIGNATURE_SIZE;
	if (!take_number(source, "the width", LIMIT_IMAGE_PIXELS, &pixels->width) ||
	    !take_number(source, "the height", LIMIT_IMAGE_PIXELS, &pixels->height) ||
	    !take_number(source, "the value of white", UINT16_MAX, &white))
		return false;
	if (!white)
		return diag_fail(source->diag, "byte %zu: the value of white can't be 0",
				 source->offset - 1);
	pixels->white = (unsigned)white;
	pixels->channels = kind == '2' || kind == '5' ? 1 : 3;
	return pixels_allocate(pixels, source->diag) &&
	       (kind < '5' ? read_text_samples : read_binary_samples)(source, pixels);
}

bool pixels_recognise(const byte_array *file)
{
	return is_png(file) || jpeg_recognise(file) || is_pnm(file);
}

bool pixels_decode(const byte_array *file, struct pixels *pixels, struct diag *diag)
{
	struct source source = { file, 0, diag };

	*pixels = (struct pixels){ 0 };
	if (!pixels_recognise(file))
		return diag_fail(diag,
				 "not a JPEG, PNG, PPM or PGM image; convert it to one of those");
	if (jpeg_recognise(file))
		return jpeg_decode(file, pixels, diag);
	return is_png(file) ? decode_png(&source, pixels) : decode_pnm(&source, pixels);
}
