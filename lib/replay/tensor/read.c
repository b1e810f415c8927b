#include "replay/tensor/read.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "config.h"
#include "recording/element.h"
#include "recording/tensor.h"
#include "replay/tensor/array.h"
#include "replay/tensor/image.h"
#include "replay/tensor/magic.h"
#include "replay/tensor/npy.h"
#include "replay/tensor/npz.h"

enum tensor_kind tensor_kind_of_name(const char *path)
{
	static const struct {
		const char *suffix;
		enum tensor_kind kind;
	} names[] = { { ".bin", TENSOR_RAW },   { ".raw", TENSOR_RAW },    { ".npy", TENSOR_NPY },
		      { ".npz", TENSOR_NPZ },   { ".png", TENSOR_IMAGE },  { ".jpg", TENSOR_IMAGE },
		      { ".ppm", TENSOR_IMAGE }, { ".jpeg", TENSOR_IMAGE }, { ".pgm", TENSOR_IMAGE },
		      { ".pbm", TENSOR_IMAGE }, { ".pnm", TENSOR_IMAGE } };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (text_ends_with(path, names[i].suffix))
			return names[i].kind;
	return TENSOR_UNKNOWN;
}

static enum tensor_kind kind_of_start(const byte_array *bytes)
{
	if (npy_recognise(bytes->items, bytes->count))
		return TENSOR_NPY;
	if (is_zip(bytes))
		return TENSOR_NPZ;
	return is_png(bytes) || is_jpeg(bytes) || is_pnm(bytes) ? TENSOR_IMAGE : TENSOR_UNKNOWN;
}

static bool fail_for_size(const struct port *port, uint64_t size, struct diag *diag)
{
	return diag_fail(diag, "it holds %" PRIu64 " bytes, but port '%s' takes %" PRIu64 ", as %s",
			 size, port->name, port_size(port), tensor_describe(port).text);
}

static size_t limit_for(const byte_array *start, const void *port)
{
	enum tensor_kind kind = kind_of_start(start);

	if (kind == TENSOR_UNKNOWN)
		return port_size(port) + LIMIT_NPY_HEADER_SIZE;
	return kind == TENSOR_NPY ? array_largest_file(port) : LIMIT_PACKED_TENSOR_SIZE;
}

static bool load(struct tensor_file *file, const struct port *port, struct diag *diag)
{
	struct stat status;

	if (file->bytes.items ||
	    file_read_sniffing(file->path, SIZE_MAX, limit_for, port, &file->bytes, diag))
		return true;
	if (stat(file->path, &status) || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size <= port_size(port) + LIMIT_NPY_HEADER_SIZE ||
	    tensor_kind_of_name(file->path) > TENSOR_NPY)
		return false;
	return fail_for_size(port, (uint64_t)status.st_size, diag) ||
	       diag_in_file(diag, file->path);
}

#if HAVE_CODECS
static bool list_arrays(struct tensor_file *file, struct diag *diag)
{
	return file->arrays.count || npz_list(&file->bytes, &file->arrays, diag);
}

static bool take_from_archive(struct tensor_file *file, const struct port *port, byte_array *data,
			      struct diag *diag)
{
	byte_array array;

	if (!list_arrays(file, diag))
		return false;
	const char *name = file->arrays.count == 1 ? file->arrays.items[0] : NULL;

	ARRAY_FOR_EACH(other, file->arrays)
		name = strcmp(*other, port->name) ? name : *other;
	if (!name)
		return diag_fail(diag,
				 "it holds %zu arrays, such as '%s', but none named '%s'; name "
				 "them like the ports",
				 file->arrays.count, file->arrays.items[0], port->name);
	bool ok = npz_extract(&file->bytes, name, array_largest_file(port), &array, diag) &&
		  array_convert(&array, port, data, diag);

	ARRAY_FREE(array);
	return ok || diag_at(diag, "array '%s'", name);
}

static bool take_image(const struct tensor_file *file, const struct port *port, byte_array *data,
		       struct diag *diag)
{
	struct raster raster;
	bool resized;
	bool ok = raster_decode(&file->bytes, LIMIT_IMAGE_PIXELS, &raster, diag) &&
		  image_to_port(&raster, port, data, &resized, diag);
	struct image_shape shape;

	if (ok && resized && image_shape_of(port, &shape))
		diag_notify(file->listener, DIAG_NOTE, file_display_name(file->path),
			    "resized from %zux%zu to %" PRIu64 "x%" PRIu64, raster.width,
			    raster.height, shape.width, shape.height);
	free(raster.samples);
	return ok;
}
#endif

static bool take_as(enum tensor_kind kind, struct tensor_file *file, const struct port *port,
		    byte_array *data, struct diag *diag)
{
	if (kind == TENSOR_NPY)
		return array_convert(&file->bytes, port, data, diag);
#if HAVE_CODECS
	if (kind == TENSOR_NPZ)
		return take_from_archive(file, port, data, diag);
	if (kind == TENSOR_IMAGE)
		return take_image(file, port, data, diag);
#else
	if (kind == TENSOR_NPZ || kind == TENSOR_IMAGE)
		return diag_fail(diag, TENSOR_NO_CODECS);
#endif
	if (file->bytes.count != port_size(port))
		return fail_for_size(port, file->bytes.count, diag);
	*data = file->bytes;
	file->bytes = (byte_array){ 0 };
	return true;
}

/* Raw bytes can start with anything, so a file of just the port's size goes by its name too. */
static bool take(struct tensor_file *file, const struct port *port, byte_array *data,
		 struct diag *diag)
{
	enum tensor_kind named = tensor_kind_of_name(file->path);
	enum tensor_kind found = kind_of_start(&file->bytes);

	if (file->bytes.count != port_size(port))
		return take_as(found ? found : named, file, port, data, diag);
	if (named > TENSOR_RAW && (found || named != TENSOR_IMAGE))
		return take_as(found ? found : named, file, port, data, diag);
	if (found && !named && take_as(found, file, port, data, diag))
		return diag_fail(diag,
				 "it fits port '%s' both as raw bytes and as %s; use a file whose "
				 "suffix says which, such as .bin",
				 port->name, found == TENSOR_IMAGE ? "an image" : "a NumPy file");
	ARRAY_FREE(*data);
	texts_free(&file->arrays);
	return take_as(TENSOR_RAW, file, port, data, diag);
}

bool tensor_file_list(struct tensor_file *file, struct diag *diag)
{
#if HAVE_CODECS
	return file_read(file->path, LIMIT_PACKED_TENSOR_SIZE, &file->bytes, diag) &&
	       (list_arrays(file, diag) || diag_in_file(diag, file->path));
#else
	return diag_fail_in(diag, file->path, 0, TENSOR_NO_CODECS);
#endif
}

bool tensor_file_take(struct tensor_file *file, const struct port *port, byte_array *data,
		      struct diag *diag)
{
	*data = (byte_array){ 0 };
	if (!load(file, port, diag))
		return false;
	if (take(file, port, data, diag) && elements_check(port, data, diag))
		return true;
	ARRAY_FREE(*data);
	return diag_in_file(diag, file_display_name(file->path));
}

void tensor_file_free(struct tensor_file *file)
{
	ARRAY_FREE(file->bytes);
	texts_free(&file->arrays);
}

bool tensor_read(const char *path, const struct port *port, byte_array *data,
		 diag_listener *listener, struct diag *diag)
{
	struct tensor_file file = { .path = path, .listener = listener };
	bool ok = tensor_file_take(&file, port, data, diag);

	tensor_file_free(&file);
	return ok;
}
