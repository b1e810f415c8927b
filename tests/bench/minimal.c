/*
 * minimal CONTAINER TAPE RUNS
 * The least program on libgr. Its GPU is a tape of the model's answers, so none of the model's time
 * or memory is in the figures that it prints.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gr/format.h"
#include "tests/bench/replay_all.h"

#ifndef BACKEND
#define BACKEND gr_mali
#endif

static const uint32_t *tape;
static uint64_t ticks;

static uint32_t platform_read(void *context, unsigned group, uint32_t offset)
{
	(void)context, (void)group, (void)offset;
	return *tape++;
}

static void platform_write(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	(void)context, (void)group, (void)offset, (void)value;
}

/* Shared memory, so that Linux counts GPU pages and the caller's tensors apart from the rest. */
static void *shared_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

static int platform_allocate(void *context, struct gr_allocation *allocation)
{
	(void)context;
	allocation->cpu = allocation->flags & GR_ALLOCATE_CPU_ONLY ? malloc(allocation->size)
								   : shared_pages(allocation->size);
	if (!(allocation->flags & GR_ALLOCATE_CPU_ONLY))
		allocation->bus = (uint64_t)*tape++ << GR_PAGE_SHIFT;
	allocation->zeroed = 1;
	return !allocation->cpu;
}

static void platform_release(void *context, void *cpu, size_t size)
{
	(void)context, (void)cpu, (void)size;
}

static unsigned platform_wait(void *context, unsigned lines, uint64_t timeout_ns)
{
	(void)context, (void)lines, (void)timeout_ns;
	return *tape++;
}

static uint64_t platform_now(void *context)
{
	(void)context;
	return ticks++;
}

static void *map_file(const char *path, size_t *size)
{
	struct stat status;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	void *bytes =
		descriptor < 0 || fstat(descriptor, &status)
			? MAP_FAILED
			: mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);

	if (bytes == MAP_FAILED) {
		perror(path);
		exit(1);
	}
	*size = (size_t)status.st_size;
	return bytes;
}

static uint64_t resident_outside_shared_memory(void)
{
	char status[4096] = "";
	int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	const char *anonymous = read(descriptor, status, sizeof(status) - 1) > 0
					? strstr(status, "RssAnon:")
					: NULL;
	const char *files = strstr(status, "RssFile:");

	if (!anonymous || !files)
		return 0;
	return 1024 * (strtoull(anonymous + strlen("RssAnon:"), NULL, 10) +
		       strtoull(files + strlen("RssFile:"), NULL, 10));
}

int main(int argc, char **argv)
{
	const struct gr_platform platform = { .struct_size = sizeof(platform),
					      .read = platform_read,
					      .write = platform_write,
					      .allocate = platform_allocate,
					      .release = platform_release,
					      .wait_interrupt = platform_wait,
					      .now_ns = platform_now,
					      .allocates_idle_memory = 1 };
	size_t size;

	if (argc != 4)
		return 2;
	tape = map_file(argv[2], &size);
	const void *container = map_file(argv[1], &size);
	struct gr *gr = replay_all(BACKEND, &platform, container, size, strtoul(argv[3], NULL, 10),
				   shared_pages);

	printf("{\"resident_bytes\": %" PRIu64 "}\n", resident_outside_shared_memory());
	gr_cleanup(gr);
	return 0;
}
