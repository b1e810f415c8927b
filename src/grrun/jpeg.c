#include "src/grrun/jpeg.h"

#include <libexif/exif-data.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
/* It needs the other's definitions. */
#include <jerror.h>

#include "cli/limits.h"

#define JPEG_SIGNATURE "\xff\xd8\xff"

/* EXIF's orientations, from 1: how a place in the stored image moves in the upright one. */
static const struct orientation {
	bool mirrors, flips, then_transposes;
} orientations[] = {
	{ false, false, false }, { true, false, false }, { true, true, false },
	{ false, true, false },  { false, false, true }, { false, true, true },
	{ true, true, true },    { true, false, true },
};

struct decoder {
	struct jpeg_decompress_struct jpeg;
	struct jpeg_error_mgr errors;
	struct jpeg_progress_mgr progress;
	jmp_buf failure;
	struct diag *diag;
};

bool jpeg_recognise(const byte_array *file)
{
	return file->count >= strlen(JPEG_SIGNATURE) &&
	       !memcmp(file->items, JPEG_SIGNATURE, strlen(JPEG_SIGNATURE));
}

static void fail(j_common_ptr jpeg)
{
	struct decoder *decoder = jpeg->client_data;
	char message[JMSG_LENGTH_MAX];

	jpeg->err->format_message(jpeg, message);
	if (jpeg->err->msg_code == JWRN_JPEG_EOF)
		diag_set(decoder->diag, PIXELS_TRUNCATED);
	else
		diag_set(decoder->diag,
			 "the JPEG file is damaged, or of a rare kind (%s); copy or convert it",
			 message);
	longjmp(decoder->failure, 1);
}

/* libjpeg only warns of lost data, and makes pixels up. A newer JFIF version loses none. */
static void fail_on_warning(j_common_ptr jpeg, int level)
{
	if (level < 0 && jpeg->err->msg_code != JWRN_JFIF_MAJOR)
		fail(jpeg);
}

/* A few bytes of a progressive file can ask for one more pass over all its pixels. */
static void limit_scans(j_common_ptr jpeg)
{
	struct decoder *decoder = jpeg->client_data;

	if (decoder->jpeg.input_scan_number <= LIMIT_JPEG_SCANS)
		return;
	diag_set(decoder->diag, "the JPEG file has more than the limit of %d scans; convert it",
		 LIMIT_JPEG_SCANS);
	longjmp(decoder->failure, 1);
}

/* As viewers do, this takes a missing or damaged tag to mean upright. */
static struct orientation find_orientation(const byte_array *file)
{
	ExifData *exif = exif_data_new_from_data(file->items, (unsigned)file->count);
	const ExifEntry *entry =
		exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
	size_t number = 0;

	if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
		number = exif_get_short(entry->data, exif_data_get_byte_order(exif));
	exif_data_unref(exif);
	return orientations[number && number <= COUNT_OF(orientations) ? number - 1 : 0];
}

static void read_row(struct jpeg_decompress_struct *jpeg, JSAMPROW row, struct orientation turn,
		     struct pixels *pixels)
{
	size_t y = turn.flips ? jpeg->output_height - 1 - jpeg->output_scanline
			      : jpeg->output_scanline;

	jpeg_read_scanlines(jpeg, &row, 1);
	for (size_t column = 0; column < jpeg->output_width; column++) {
		size_t x = turn.mirrors ? jpeg->output_width - 1 - column : column;
		size_t pixel = turn.then_transposes ? x * pixels->width + y : y * pixels->width + x;

		memcpy(pixels->samples + pixel * pixels->channels, row + column * pixels->channels,
		       pixels->channels);
	}
}

static bool read_jpeg(struct decoder *decoder, const byte_array *file, struct pixels *pixels)
{
	struct jpeg_decompress_struct *jpeg = &decoder->jpeg;

	jpeg_create_decompress(jpeg);
	jpeg->progress = &decoder->progress;
	jpeg_mem_src(jpeg, file->items, file->count);
	jpeg_read_header(jpeg, TRUE);
	if (jpeg->out_color_space != JCS_RGB && jpeg->out_color_space != JCS_GRAYSCALE)
		return diag_fail(
			decoder->diag,
			"the JPEG file is neither grey nor RGB; convert it to one of those");
	struct orientation turn = find_orientation(file);

	pixels->width = turn.then_transposes ? jpeg->image_height : jpeg->image_width;
	pixels->height = turn.then_transposes ? jpeg->image_width : jpeg->image_height;
	pixels->channels = (size_t)jpeg->num_components;
	pixels->white = MAXJSAMPLE;
	if (!pixels_allocate(pixels, decoder->diag))
		return false;
	jpeg_start_decompress(jpeg);
	JSAMPARRAY rows =
		jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
					jpeg->output_width * (JDIMENSION)pixels->channels, 1);

	while (jpeg->output_scanline < jpeg->output_height)
		read_row(jpeg, rows[0], turn, pixels);
	jpeg_finish_decompress(jpeg);
	return true;
}

static bool try_reading(struct decoder *decoder, const byte_array *file, struct pixels *pixels)
{
	if (setjmp(decoder->failure))
		return false;
	return read_jpeg(decoder, file, pixels);
}

bool jpeg_decode(const byte_array *file, struct pixels *pixels, struct diag *diag)
{
	struct decoder decoder = { .progress.progress_monitor = limit_scans, .diag = diag };

	decoder.jpeg.err = jpeg_std_error(&decoder.errors);
	decoder.jpeg.client_data = &decoder;
	decoder.errors.error_exit = fail;
	decoder.errors.emit_message = fail_on_warning;
	bool ok = try_reading(&decoder, file, pixels);

	jpeg_destroy_decompress(&decoder.jpeg);
	return ok;
}
