/* Names shared memory in a way that holds in every process that maps it. */
#ifndef CAPTURE_WIRE_PLACES_H
#define CAPTURE_WIRE_PLACES_H

#include <stdint.h>

/* A byte of a file. */
struct shared_place {
	uint64_t major, minor, inode; /* the inode is 0 if the memory is not shared */
	uint64_t offset;
};

struct shared_place shared_place_of(const void *address);
/* Where this process has that byte, or 0. */
uintptr_t shared_place_address(const struct shared_place *place);

#endif
