/* The files that hold a port's data: NumPy's, and images. */
#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "replay/tensor/image.h"
#include "replay/tensor/magic.h"
#include "replay/tensor/read.h"
#include "tests/fuzz/fuzz.h"

enum {
	MOST_PIXELS = 1 << 16,
	PNG_MAGIC_SIZE = 8,
	WORD = sizeof(uint32_t)
};

static enum fuzz_depth run_array(const char *name, const uint8_t *data, size_t size)
{
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct diag diag;

	for (enum gr_type type = 0; type <= LAST_TYPE; type++) {
		const struct port port = {
			.name = "x", .type = type, .rank = 2, .shape = { 2, 3 }
		};
		struct tensor_file file = { .path = name, .bytes = fuzz_bytes(data, size) };
		byte_array values;

		/* Those have a target of their own, which keeps them small. */
		if (!(is_png(&file.bytes) || is_jpeg(&file.bytes) || is_pnm(&file.bytes)) &&
		    tensor_file_take(&file, &port, &values, &diag)) {
			fuzz_require(values.count == port_size(&port), "a tensor fills its port",
				     NULL);
			ARRAY_FREE(values);
			depth = FUZZ_USED;
		}
		tensor_file_free(&file);
	}
	return depth;
}

static enum fuzz_depth run_tensor(const uint8_t *data, size_t size)
{
	return run_array("x.npy", data, size);
}

const struct fuzz_target fuzz_tensor = { "tensor", run_tensor, fuzz_mutate_bytes };

static enum fuzz_depth run_npz(const uint8_t *data, size_t size)
{
	return run_array("x.npz", data, size);
}

const struct fuzz_target fuzz_npz = { "npz", run_npz, fuzz_mutate_bytes };

/* A chunk is its length, its type, its data, and the CRC of those two. */
static void mend_png_checksums(byte_array *file)
{
	uint32_t word;

	if (file->items[0] != (uint8_t)'\x89')
		return;
	for (size_t at = PNG_MAGIC_SIZE; range_within(at, WORD, file->count);) {
		memcpy(&word, file->items + at, WORD);
		size_t covered = WORD + (size_t)be32toh(word);

		at += WORD;
		if (!range_within(at, covered + WORD, file->count))
			return;
		word = htobe32((uint32_t)crc32_z(0, file->items + at, covered));
		memcpy(file->items + at + covered, &word, WORD);
		at += covered + WORD;
	}
}

/* The input's size picks the port, since to try them all would be slow. */
static bool fills_a_port(const struct raster *raster, size_t choice)
{
	struct port port = { .name = "x",
			     .type = (enum gr_type)(choice % (LAST_TYPE + 1)),
			     .rank = 3,
			     .shape = { choice % 5 ? IMAGE_COLOURS : 1, 4, 1 + choice % 7 } };
	byte_array values = { 0 };
	struct diag diag;
	bool resized;

	port.image = image_settings_of(&port);
	port.image.is_given = port.image.resize = true;
	bool ok = image_to_port(raster, &port, &values, &resized, &diag);

	fuzz_require(!ok || values.count == port_size(&port), "an image fills its port", NULL);
	fuzz_require_call(ok || port.type != GR_TYPE_FLOAT32, "floats hold any image", &diag);
	ARRAY_FREE(values);
	return ok;
}

static enum fuzz_depth run_image(const uint8_t *data, size_t size)
{
	byte_array file = fuzz_bytes(data, size);
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct raster raster;
	struct diag diag;

	mend_png_checksums(&file);
	if (raster_decode(&file, MOST_PIXELS, &raster, &diag))
		depth = fills_a_port(&raster, size) ? FUZZ_USED : FUZZ_READ;
	free(raster.samples);
	ARRAY_FREE(file);
	return depth;
}

const struct fuzz_target fuzz_image = { "image", run_image, fuzz_mutate_bytes };
