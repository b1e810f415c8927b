/*
 * Usage: shared_buffer CONTAINER WEIGHTS <IMAGE >PROBABILITIES
 * One network exports its input, and a second, with a node of its own, imports that dma-buf and
 * classifies what was written into it.
 */
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/tool.h"
#include "gr-device.h"

enum {
	WEIGHTS,
	IMAGE,
	PROBABILITIES,
	CLASSES = 10,
	LARGEST_FILE = 1 << 20
};

static void check(enum gr_status status)
{
	if (status) {
		diag_print("%s", gr_last_error()->message);
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	GR_STRUCT(gr_port_map, map);
	struct gr_network *networks[2];
	struct gr_device *device;
	float probabilities[CLASSES];
	byte_array weights;
	struct diag diag;
	int frame;

	if (argc != 3 || !file_read(argv[2], LARGEST_FILE, &weights, &diag))
		return EXIT_FAILURE;
	check(gr_device_open(&device, NULL));
	for (size_t i = 0; i < COUNT_OF(networks); i++) {
		check(gr_network_open(&networks[i], device, argv[1], NULL));
		check(gr_network_bind_input(networks[i], WEIGHTS, weights.items, weights.count));
	}
	check(gr_network_export(networks[0], IMAGE, &frame));
	check(gr_network_map_port(networks[0], IMAGE, &map));
	check(gr_network_import(networks[1], IMAGE, frame));
	check(gr_network_bind_output(networks[1], PROBABILITIES, probabilities,
				     sizeof(probabilities)));
	uint8_t *pages = mmap(NULL, map.buffer_size, PROT_WRITE, MAP_SHARED, frame, 0);

	if (pages == MAP_FAILED || fread(pages + map.offset, map.span, 1, stdin) != 1)
		return EXIT_FAILURE;
	check(gr_network_start(networks[1], GR_EVERY_ENTRY));
	poll(&(struct pollfd){ .fd = gr_network_descriptor(networks[1]), .events = POLLIN }, 1, -1);
	check(gr_network_poll(networks[1], 0));
	fwrite(probabilities, sizeof(probabilities), 1, stdout);
	close(frame);
	for (size_t i = 0; i < COUNT_OF(networks); i++)
		gr_network_close(networks[i]);
	gr_device_close(device);
	ARRAY_FREE(weights);
	return EXIT_SUCCESS;
}
