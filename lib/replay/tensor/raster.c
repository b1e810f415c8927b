#include "replay/tensor/raster.h"

#include <ctype.h>
#include <libexif/exif-data.h>
#include <netpbm/pam.h>
#include <setjmp.h>
#include <spng.h>
#include <string.h>
#include <turbojpeg.h>

#include "replay/tensor/magic.h"

#define PNG_END "IEND\xae\x42\x60\x82"
#define DAMAGED "the %s file is damaged, truncated or of a rare kind (%s); copy or convert it"

enum {
	GREY = 1,
	RGB = 3,
	RGBA = 4,
	SHALLOW_BITS = 8,
	DEEP_BITS = 16
};

struct decoder {
	const byte_array *file;
	size_t most_pixels;
	struct raster *raster;
	struct diag *diag;
};

static size_t size_of(const struct raster *raster)
{
	return raster->width * raster->height * raster->channels *
	       (raster_is_deep(raster) ? sizeof(uint16_t) : sizeof(uint8_t));
}

static bool allocate(const struct decoder *decoder, size_t width, size_t height, size_t channels,
		     unsigned white)
{
	struct raster *raster = decoder->raster;

	if (!width || !height || width > decoder->most_pixels / height)
		return diag_fail(decoder->diag,
				 "it is %zux%zu, but an image has from 1 to %zu pixels", width,
				 height, decoder->most_pixels);
	*raster = (struct raster){ width, height, channels, white, NULL, 0, 1, (ptrdiff_t)width };
	raster->samples = xcalloc(size_of(raster), 1);
	return true;
}

static bool read_png(const struct decoder *decoder, spng_ctx *png)
{
	struct spng_ihdr header;
	int error = spng_get_ihdr(png, &header);

	if (error)
		return diag_fail(decoder->diag, DAMAGED, "PNG", spng_strerror(error));
	bool is_deep = header.bit_depth == DEEP_BITS;

	if (!allocate(decoder, header.width, header.height, is_deep ? RGBA : RGB,
		      is_deep ? UINT16_MAX : UINT8_MAX))
		return false;
	error = spng_decode_image(png, decoder->raster->samples, size_of(decoder->raster),
				  is_deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGB8, 0);
	/* The checksum of the last pixels comes after them. */
	error = error ? error : spng_decode_chunks(png);
	/* spng does not miss the file's last bytes. */
	if (!error && !memmem(decoder->file->items, decoder->file->count, PNG_END, strlen(PNG_END)))
		error = SPNG_IO_EOF;
	return !error || diag_fail(decoder->diag, DAMAGED, "PNG", spng_strerror(error));
}

static bool decode_png(const struct decoder *decoder)
{
	/* Text and colour profiles are inflated, though nothing here uses them. */
	const size_t most_metadata = 64 << 20;
	spng_ctx *png = spng_ctx_new(0);

	if (!png || spng_set_png_buffer(png, decoder->file->items, decoder->file->count) ||
	    spng_set_chunk_limits(png, most_metadata, most_metadata))
		out_of_memory();
	bool ok = read_png(decoder, png);

	spng_ctx_free(png);
	return ok;
}

/* As viewers do, this takes a missing or damaged tag to mean upright. */
static void apply_orientation(const byte_array *file, struct raster *raster)
{
	static const struct {
		bool mirrors, flips, transposes;
	} orientations[] = { [2] = { true, false, false }, [3] = { true, true, false },
			     [4] = { false, true, false }, [5] = { false, false, true },
			     [6] = { false, true, true },  [7] = { true, true, true },
			     [8] = { true, false, true } };
	ExifData *exif = exif_data_new_from_data(file->items, (unsigned)file->count);
	const ExifEntry *entry =
		exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
	size_t tag = 0;

	if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
		tag = exif_get_short(entry->data, exif_data_get_byte_order(exif));
	exif_data_unref(exif);
	if (tag >= COUNT_OF(orientations))
		return;
	if (orientations[tag].mirrors) {
		raster->origin += (ptrdiff_t)raster->width - 1;
		raster->across = -raster->across;
	}
	if (orientations[tag].flips) {
		raster->origin += ((ptrdiff_t)raster->height - 1) * raster->down;
		raster->down = -raster->down;
	}
	if (orientations[tag].transposes)
		*raster = (struct raster){ raster->height, raster->width,   raster->channels,
					   raster->white,  raster->samples, raster->origin,
					   raster->down,   raster->across };
}

static bool read_jpeg(const struct decoder *decoder, tjhandle jpeg)
{
	const byte_array *file = decoder->file;
	int width = 0, height = 0, subsampling, colours = TJCS_RGB;

	/* This also fails for a subsampling that it has no name for, which decodes all the same. */
	tjDecompressHeader3(jpeg, file->items, file->count, &width, &height, &subsampling,
			    &colours);
	if (!width)
		return diag_fail(decoder->diag, DAMAGED, "JPEG", tjGetErrorStr2(jpeg));
	if (colours == TJCS_CMYK || colours == TJCS_YCCK)
		return diag_fail(
			decoder->diag,
			"the JPEG file is neither grey nor RGB; convert it to one of those");
	if (!allocate(decoder, (size_t)width, (size_t)height, RGB, UINT8_MAX))
		return false;
	/* It only warns of lost data, and makes pixels up. */
	if (tjDecompress2(jpeg, file->items, file->count, decoder->raster->samples, width, 0,
			  height, TJPF_RGB,
			  TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS))
		return diag_fail(decoder->diag, DAMAGED, "JPEG", tjGetErrorStr2(jpeg));
	apply_orientation(file, decoder->raster);
	return true;
}

static bool decode_jpeg(const struct decoder *decoder)
{
	tjhandle jpeg = tjInitDecompress();

	if (!jpeg)
		out_of_memory();
	bool ok = read_jpeg(decoder, jpeg);

	tjDestroy(jpeg);
	return ok;
}

/* Netpbm's callback has no context. */
static struct diag *pnm_diag;

static void describe_pnm_failure(const char *message)
{
	diag_set(pnm_diag, DAMAGED, "PPM or PGM", message);
}

/* One byte ends a binary file's header. Only the length can tell CRLF from a first sample of 10. */
static void skip_line_feed(const struct decoder *decoder, FILE *stream)
{
	size_t offset = (size_t)ftello(stream);

	if (decoder->file->count - offset == size_of(decoder->raster) + 1 &&
	    !memcmp(decoder->file->items + offset - 1, "\r\n", strlen("\r\n")))
		fgetc(stream);
}

static bool read_pnm(const struct decoder *decoder, FILE *stream, tuple **row)
{
	struct pam header = { 0 };
	size_t next = 0;

	pnm_readpaminit(stream, &header, sizeof(header));
	if (!allocate(decoder, (size_t)header.width, (size_t)header.height, header.depth,
		      (unsigned)header.maxval))
		return false;
	skip_line_feed(decoder, stream);
	*row = pnm_allocpamrow(&header);
	for (int y = 0; y < header.height; y++) {
		pnm_readpamrow(&header, *row);
		for (int x = 0; x < header.width; x++)
			for (size_t channel = 0; channel < header.depth; channel++)
				raster_set(decoder->raster, next++, (unsigned)(*row)[x][channel]);
	}
	return true;
}

static bool try_reading_pnm(const struct decoder *decoder, FILE *stream, tuple **row)
{
	jmp_buf failure;

	pnm_diag = decoder->diag;
	pm_setusererrormsgfn(describe_pnm_failure);
	pm_setjmpbuf(&failure);
	if (setjmp(failure))
		return false;
	return read_pnm(decoder, stream, row);
}

static bool decode_pnm(const struct decoder *decoder)
{
	const byte_array *file = decoder->file;
	/* Netpbm wants white space after the last number of a text file. */
	bool is_text = file->items[1] < '4';
	byte_array text = { 0 };
	tuple *row = NULL;

	if (is_text) {
		bytes_append(&text, file->items, file->count);
		bytes_append(&text, "\n", 1);
	}
	FILE *stream = fmemopen(is_text ? text.items : file->items, file->count + is_text, "r");

	if (!stream)
		out_of_memory();
	bool ok = try_reading_pnm(decoder, stream, &row);

	pm_setjmpbuf(NULL);
	pnm_freepamrow(row);
	fclose(stream);
	ARRAY_FREE(text);
	return ok;
}

bool raster_decode(const byte_array *file, size_t most_pixels, struct raster *raster,
		   struct diag *diag)
{
	const struct decoder decoder = { file, most_pixels, raster, diag };

	*raster = (struct raster){ 0 };
	if (is_png(file))
		return decode_png(&decoder);
	if (is_jpeg(file))
		return decode_jpeg(&decoder);
	if (is_pnm(file))
		return decode_pnm(&decoder);
	return diag_fail(diag, "not a JPEG, PNG, PPM or PGM image; convert it to one of those");
}

void raster_encode_png(const struct raster *raster, byte_array *file)
{
	struct spng_ihdr header = { .width = (uint32_t)raster->width,
				    .height = (uint32_t)raster->height,
				    .bit_depth = raster_is_deep(raster) ? DEEP_BITS : SHALLOW_BITS,
				    .color_type = raster->channels == GREY
							  ? SPNG_COLOR_TYPE_GRAYSCALE
							  : SPNG_COLOR_TYPE_TRUECOLOR };
	spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
	int error = !png || spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1) ||
		    spng_set_ihdr(png, &header) ||
		    spng_encode_image(png, raster->samples, size_of(raster), SPNG_FMT_PNG,
				      SPNG_ENCODE_FINALIZE);

	file->items = error ? NULL : spng_get_png_buffer(png, &file->count, &error);
	if (!file->items)
		out_of_memory();
	file->capacity = file->count;
	spng_ctx_free(png);
}
