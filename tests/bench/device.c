/*
 * Usage: bench-device read FILE | load DEVICE FILE | run DEVICE FILE
 * Prints the time to read a file into fresh memory, or to open it and run `init`; and then what the
 * second inference costs in calls and bytes. It uses libgr-device as any program would.
 */
#include <drm.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "gr-device.h"

static uint64_t calls, waits;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker names these. */
int __real_ioctl(int descriptor, unsigned long request, void *argument);
int __wrap_ioctl(int descriptor, unsigned long request, void *argument);

int __wrap_ioctl(int descriptor, unsigned long request, void *argument)
{
	*(request == DRM_IOCTL_SYNCOBJ_WAIT ? &waits : &calls) += 1;
	return __real_ioctl(descriptor, request, argument);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void check(enum gr_status status)
{
	if (status) {
		fprintf(stderr, "bench-device: %s\n", gr_last_error()->message);
		exit(EXIT_FAILURE);
	}
}

static int time_reading(const char *path)
{
	uint64_t start_ns = clock_now_ns(NULL);
	int file = open(path, O_RDONLY);
	struct stat status;

	if (file < 0 || fstat(file, &status))
		return EXIT_FAILURE;
	void *bytes = malloc((size_t)status.st_size);
	bool is_whole = bytes && read(file, bytes, (size_t)status.st_size) == status.st_size;

	printf("{\"ns\": %" PRIu64 "}\n", clock_now_ns(NULL) - start_ns);
	free(bytes);
	return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The caller's tensors are left untouched where they can be, since they are not libgr's memory. */
static void bind_zeros(struct gr_network *network)
{
	for (uint32_t i = 0; i < gr_network_port_count(network); i++) {
		GR_STRUCT(gr_port_info, info);

		check(gr_network_get_port(network, i, &info));
		if (info.role == GR_ROLE_OUTPUT || info.binding != GR_BY_ADDRESS)
			continue;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it stays bound. */
		check(gr_network_bind_input(network, i, calloc(1, info.size), info.size));
	}
}

/* This counts all but the clean pages of files. */
static uint64_t resident_bytes(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	uint64_t kibibytes = 0;
	char line[256];

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "RssAnon:", strlen("RssAnon:")) ||
		    !strncmp(line, "RssShmem:", strlen("RssShmem:")))
			kibibytes += strtoull(strchr(line, ':') + 1, NULL, 10);
	if (status)
		fclose(status);
	return kibibytes * 1024;
}

static void count_inference(struct gr_network *network)
{
	GR_STRUCT(gr_statistics, before);
	GR_STRUCT(gr_statistics, after);

	check(gr_network_run(network, GR_EVERY_ENTRY));
	check(gr_network_get_statistics(network, &before));
	calls = waits = 0;
	check(gr_network_run(network, GR_EVERY_ENTRY));
	check(gr_network_get_statistics(network, &after));
	printf(", \"jobs\": %" PRIu64 ", \"moved_bytes\": %" PRIu64 ", \"submissions\": %" PRIu64
	       ", \"calls\": %" PRIu64 ", \"waits\": %" PRIu64 ", \"resident_bytes\": %" PRIu64,
	       after.jobs - before.jobs, after.moved_bytes - before.moved_bytes,
	       after.submissions - before.submissions, calls, waits, resident_bytes());
}

int main(int argc, char **argv)
{
	struct gr_network *network;
	struct gr_device *device;

	/* A driver's buffers are of small pages, so neither side may have huge ones. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (argc != 4)
		return argc == 3 ? time_reading(argv[2]) : EXIT_FAILURE;
	uint64_t start_ns = clock_now_ns(NULL);

	check(gr_device_open(&device, argv[2]));
	check(gr_network_open(&network, device, argv[3], NULL));
	bool runs = !strcmp(argv[1], "run");

	if (runs)
		bind_zeros(network);
	check(gr_network_init(network));
	printf("{\"ns\": %" PRIu64, clock_now_ns(NULL) - start_ns);
	if (runs)
		count_inference(network);
	puts("}");
	gr_network_close(network);
	gr_device_close(device);
	return EXIT_SUCCESS;
}
