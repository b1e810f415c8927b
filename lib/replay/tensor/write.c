#include "replay/tensor/write.h"

#include "config.h"
#include "replay/tensor/image.h"
#include "replay/tensor/npy.h"
#include "replay/tensor/npz.h"
#include "replay/tensor/read.h"

static bool names_foreign_kind(const char *path)
{
	static const char *const suffixes[] = {
		".avif", ".bmp",         ".bz2",  ".csv",  ".exr",    ".gif",    ".gz",  ".h5",
		".hdf5", ".heic",        ".json", ".jxl",  ".mat",    ".mp3",    ".mp4", ".onnx",
		".pam",  ".parquet",     ".pb",   ".pdf",  ".pfm",    ".pickle", ".pkl", ".pt",
		".pth",  ".safetensors", ".svg",  ".tar",  ".tflite", ".tga",    ".tif", ".tiff",
		".tsv",  ".txt",         ".wav",  ".webp", ".xlsx",   ".xml",    ".xz",  ".yaml",
		".yml",  ".zip",         ".zst"
	};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (text_ends_with(path, suffixes[i]))
			return true;
	return tensor_kind_of_name(path) == TENSOR_IMAGE;
}

bool tensor_check_output(const char *path, const struct port *port, struct diag *diag)
{
#if HAVE_CODECS
	if (text_ends_with(path, ".png"))
		return image_check_port(port, diag) || diag_in_file(diag, path);
#else
	(void)port;
	if (tensor_kind_of_name(path) > TENSOR_NPY)
		return diag_fail_in(diag, path, 0, TENSOR_NO_CODECS);
#endif
	return !names_foreign_kind(path) ||
	       diag_fail_in(diag, path, 0,
			    "cannot write this kind of file; end the name in .npy, .npz, .png, or "
			    ".bin for raw bytes");
}

#if HAVE_CODECS
static bool encode_png(const struct port *port, const uint8_t *data, byte_array *file,
		       struct diag *diag)
{
	struct raster raster;
	bool ok = image_from_port(port, data, &raster, diag);

	if (ok)
		raster_encode_png(&raster, file);
	free(raster.samples);
	return ok;
}

static void encode_npz(const struct port *port, const uint8_t *data, byte_array *file)
{
	byte_array array = { 0 };

	npy_append_header(&array, port);
	bytes_append(&array, data, port_size(port));
	npz_pack(port->name, &array, file);
	ARRAY_FREE(array);
}
#endif

bool tensor_write(FILE *stream, const char *path, const struct port *port, const uint8_t *data,
		  struct diag *diag)
{
	enum tensor_kind kind = tensor_kind_of_name(path);
	byte_array encoded = { 0 };

#if HAVE_CODECS
	if (kind == TENSOR_IMAGE && !encode_png(port, data, &encoded, diag))
		return diag_in_file(diag, path);
	if (kind == TENSOR_NPZ)
		encode_npz(port, data, &encoded);
#else
	(void)diag;
#endif
	if (kind == TENSOR_NPY)
		npy_append_header(&encoded, port);
	if (encoded.count)
		fwrite(encoded.items, 1, encoded.count, stream);
	if (kind != TENSOR_IMAGE && kind != TENSOR_NPZ)
		fwrite(data, 1, port_size(port), stream);
	ARRAY_FREE(encoded);
	return true;
}
