/*
 * A container is mapped, so that its weights go from the page cache to the GPU with no copy in
 * between. But someone may write over the file, and a running network must not notice.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/round.h"
#include "ports/device/device.h"
#include "recording/elf/sections.h"

static enum gr_status fail(const char *path, const char *what)
{
	int error = errno;

	return device_fail(GR_E_SYSTEM, error, path, "cannot %s: %s", what, strerror(error));
}

enum gr_status image_open(struct image *image, const char *path)
{
	image->file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (image->file < 0 || fstat(image->file, &image->status))
		return fail(path, "open");
	if (!S_ISREG(image->status.st_mode) || !image->status.st_size)
		return device_fail(GR_E_NOT_CONTAINER, 0, path, "it is %s, so not a container",
				   S_ISREG(image->status.st_mode) ? "empty" : "not a regular file");
	size_t size = (size_t)image->status.st_size;
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, image->file, 0);

	if (bytes == MAP_FAILED)
		return fail(path, "map");
	image->bytes = (byte_array){ bytes, size, 0 };
	return GR_OK;
}

/* Truncating a file takes even the private copies of its pages, so these are made anew. */
static bool copy_pages(const struct image *image, size_t start, size_t end)
{
	size_t page = (size_t)getpagesize();

	start -= start % page;
	size_t size = round_up(end, page) - start;
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (copy == MAP_FAILED)
		return false;
	memcpy(copy, image->bytes.items + start, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, image->bytes.items + start) !=
	    MAP_FAILED)
		return true;
	munmap(copy, size);
	return false;
}

/* libgr never reads the test vectors either, which follow the data. */
enum gr_status image_detach(struct gr_network *network, uint64_t init_data_bytes)
{
	const struct image *image = &network->image;
	struct section_view views[SECTION_COUNT] = { 0 };
	struct diag unused;
	size_t copied = 0;
	bool ok = true;

	if (image->file < 0)
		return GR_OK;
	elf_find_sections(&image->bytes, views, &unused);
	views[GR_SECTION_DATA].size = MIN(views[GR_SECTION_DATA].size, init_data_bytes);
	const struct section_view left[] = { views[GR_SECTION_DATA], views[SECTION_VECTORS] };

	for (size_t i = 0; ok && i < COUNT_OF(left); i++) {
		if (left[i].file_offset > copied && left[i].size > (size_t)getpagesize()) {
			ok = copy_pages(image, copied, left[i].file_offset);
			copied = left[i].file_offset + left[i].size;
		}
	}
	if (!ok || (copied < image->bytes.count && !copy_pages(image, copied, image->bytes.count)))
		return fail(network->name, "map");
	return image_is_unchanged(image)
		       ? GR_OK
		       : device_fail(GR_E_CHECKSUM, 0, network->name,
				     "it was written to as it was loaded; open it again");
}

/* Renaming another file over it leaves this one as it is, and its time of last change too. */
bool image_is_unchanged(const struct image *image)
{
	struct stat now;

	return image->file < 0 ||
	       (!fstat(image->file, &now) && now.st_size == image->status.st_size &&
		now.st_mtim.tv_sec == image->status.st_mtim.tv_sec &&
		now.st_mtim.tv_nsec == image->status.st_mtim.tv_nsec);
}

void image_close(struct image *image)
{
	if (image->file < 0)
		return;
	if (image->bytes.items)
		munmap(image->bytes.items, image->bytes.count);
	close(image->file);
}
