/* Between the UIO module and the library. */
#ifndef PORTS_UIO_INTERFACE_H
#define PORTS_UIO_INTERFACE_H

#include <stdint.h>

#define GR_UIO_NAME "gpureplay"

enum {
	GR_UIO_VERSION = 1,
	GR_UIO_GROUPS = 3
};

/* UIO's maps. The pool is cached memory, so its user must flush. */
enum gr_uio_map {
	GR_UIO_MAP_STATUS,
	GR_UIO_MAP_POOL,
	GR_UIO_MAP_FIRST_GROUP
};

/* What may be written to the device. */
enum gr_uio_command {
	GR_UIO_LISTEN = 0xff, /* a bit for each line to unmask */
	GR_UIO_RESET = 0x100, /* by the board's reset controller */
};

struct gr_uio_status {
	unsigned long raised; /* lines that have fired, and are masked */
	uint32_t version, interface;
	uint16_t amlogic, reset_by_board;
	uint32_t pool_in_use; /* the library sets this while the GPU may reach the pool */
	uint64_t pool_bus_address, pool_size;
	struct {
		uint32_t offset, size; /* within the map; the size is 0 if there is none */
	} groups[GR_UIO_GROUPS];
	uint32_t coherent;
};

#endif
