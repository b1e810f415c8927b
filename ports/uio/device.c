/* Finds the module's device and maps it. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "gr/backends.h"
#include "gr/format.h"
#include "ports/uio/uio.h"

/* Asks sysfs, since merely opening another driver's device may start something. */
static bool is_ours(const char *path)
{
	char text[64];
	struct stat status;

	if (stat(path, &status))
		return false;
	snprintf(text, sizeof(text), "/sys/dev/char/%u:%u/name", major(status.st_rdev),
		 minor(status.st_rdev));
	FILE *name = S_ISCHR(status.st_mode) ? fopen(text, "re") : NULL;
	bool ours = name && fgets(text, sizeof(text), name) && !strcmp(text, GR_UIO_NAME "\n");

	if (name)
		fclose(name);
	errno = ENODEV;
	return ours;
}

static int open_device(const char *path)
{
	return is_ours(path) ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;
}

static int open_first_device(void)
{
	glob_t found = { 0 };
	int device = -1, cause = ENODEV;

	glob("/dev/uio*", 0, NULL, &found);
	for (size_t i = 0; device < 0 && cause == ENODEV && i < found.gl_pathc; i++) {
		device = open_device(found.gl_pathv[i]);
		cause = errno;
	}
	globfree(&found);
	errno = cause;
	return device;
}

static bool map(struct gr_uio *uio, unsigned index, size_t size)
{
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, uio->device,
			   (off_t)index * sysconf(_SC_PAGESIZE));

	if (start == MAP_FAILED)
		return false;
	uio->maps[index].start = start;
	uio->maps[index].size = size;
	return true;
}

static bool map_all(struct gr_uio *uio)
{
	if (!map(uio, GR_UIO_MAP_STATUS, sizeof(*uio->status)))
		return false;
	uio->status = (struct gr_uio_status *)uio->maps[GR_UIO_MAP_STATUS].start;
	errno = ENOTSUP;
	if (uio->status->version != GR_UIO_VERSION || !gr_uio_backend(uio) ||
	    !gr_uio_fill_platform(uio))
		return false;
	for (unsigned i = 0; i < GR_UIO_GROUPS && uio->status->groups[i].size; i++)
		if (!map(uio, GR_UIO_MAP_FIRST_GROUP + i,
			 uio->status->groups[i].offset + uio->status->groups[i].size))
			return false;
	uio->page_count = uio->status->pool_size / GR_PAGE_SIZE;
	uio->taken = calloc(uio->page_count, sizeof(*uio->taken));
	return uio->taken && map(uio, GR_UIO_MAP_POOL, uio->status->pool_size);
}

struct gr_uio *gr_uio_open(const char *path)
{
	struct gr_uio *uio = calloc(1, sizeof(*uio));

	if (!uio)
		return NULL;
	uio->device = path ? open_device(path) : open_first_device();
	if (uio->device >= 0 && map_all(uio))
		return uio;
	int cause = errno;

	gr_uio_close(uio);
	errno = cause;
	return NULL;
}

void gr_uio_close(struct gr_uio *uio)
{
	if (!uio)
		return;
	for (size_t i = 0; i < sizeof(uio->maps) / sizeof(*uio->maps); i++)
		if (uio->maps[i].start)
			munmap(uio->maps[i].start, uio->maps[i].size);
	if (uio->device >= 0)
		close(uio->device);
	free(uio->taken);
	free(uio);
}

gr_backend_function *gr_uio_backend(const struct gr_uio *uio)
{
	return gr_backend_by_number(uio->status->interface);
}

const struct gr_platform *gr_uio_platform(const struct gr_uio *uio)
{
	return &uio->platform;
}
