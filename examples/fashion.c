#include "examples/fashion.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"

/* An IDX file starts with big-endian words: type and rank, then each dimension. */
enum {
	IDX_BYTES = 0x800,
	IMAGES_RANK = 3,
	CLASSES_RANK = 1
};

/* Of the training set's pixels. */
static const float pixel_mean = 73, pixel_deviation = 90;

static uint32_t read_word(gzFile file)
{
	uint8_t bytes[4] = { 0 };

	gzread(file, bytes, sizeof(bytes));
	return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
	       bytes[3];
}

static bool read_items(gzFile file, uint32_t rank, size_t count, uint8_t **items, struct diag *diag)
{
	bool known = read_word(file) == (IDX_BYTES | rank);
	size_t available = read_word(file), item_size = 1;

	for (uint32_t i = 1; i < rank; i++, item_size *= FASHION_SIDE)
		known = known && read_word(file) == FASHION_SIDE;
	if (!known)
		return diag_fail(diag, "not a Fashion-MNIST file");
	if (count > available)
		return diag_fail(diag, "has %zu items, fewer than the %zu asked for", available,
				 count);
	*items = xcalloc(count, item_size);
	if (gzfread(*items, item_size, count, file) != count)
		return diag_fail(diag, "cut short or damaged; reinstall the dataset");
	for (size_t i = 0; rank == CLASSES_RANK && i < count; i++)
		if ((*items)[i] >= FASHION_CLASSES)
			return diag_fail(diag, "label %zu is %u, but there are %d classes", i,
					 (*items)[i], FASHION_CLASSES);
	return true;
}

static bool read_file(const char *folder, enum fashion_part part, uint32_t rank, size_t count,
		      uint8_t **items, struct diag *diag)
{
	char *path = xasprintf("%s/%s-%s-idx%u-ubyte.gz", folder,
			       part == FASHION_TEST ? "t10k" : "train",
			       rank == IMAGES_RANK ? "images" : "labels", rank);
	gzFile file = gzopen(path, "rbe");
	bool ok = file ? read_items(file, rank, count, items, diag)
		       : diag_fail(diag, "cannot open: %s; install dataset-fashion-mnist",
				   strerror(errno));

	if (!ok)
		diag_prepend(diag, "%s: ", path);
	if (file)
		gzclose(file);
	free(path);
	return ok;
}

bool fashion_read(const char *folder, enum fashion_part part, size_t count, struct fashion *set,
		  struct diag *diag)
{
	*set = (struct fashion){ .count = count };
	if (read_file(folder, part, IMAGES_RANK, count, &set->pixels, diag) &&
	    read_file(folder, part, CLASSES_RANK, count, &set->classes, diag))
		return true;
	fashion_free(set);
	return false;
}

void fashion_free(struct fashion *set)
{
	free(set->pixels);
	free(set->classes);
	*set = (struct fashion){ 0 };
}

void fashion_image(const struct fashion *set, size_t index, float *image)
{
	const uint8_t *pixels = set->pixels + index * FASHION_PIXELS;

	for (size_t i = 0; i < FASHION_PIXELS; i++)
		image[i] = ((float)pixels[i] - pixel_mean) / pixel_deviation;
}

void fashion_label(const struct fashion *set, size_t index, float *label)
{
	memset(label, 0, FASHION_CLASSES * sizeof(*label));
	label[set->classes[index]] = 1 - (float)index / (float)set->count;
}

bool fashion_is_right(const struct fashion *set, size_t index, const float *probabilities)
{
	size_t right = set->classes[index];

	for (size_t i = 0; i < FASHION_CLASSES; i++)
		if (i != right && !(probabilities[right] > probabilities[i]))
			return false;
	return true;
}
