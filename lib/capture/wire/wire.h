/*
 * What the preloaded library and grrec-capture agree on.
 *
 * An open render node is a connection to grrec-capture's socket. The library sends one end of a
 * socket pair down that connection, and calls take place on that channel, one at a time. A thread
 * or process that finds no idle channel of its own makes another, so none waits for a lock.
 */
#ifndef CAPTURE_WIRE_WIRE_H
#define CAPTURE_WIRE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "capture/wire/places.h"

/* Names the folder of one run, which holds the things below. */
#define WIRE_FOLDER_VARIABLE "GRREC_CAPTURE_FOLDER"
#define WIRE_SOCKET "/socket"
/* These stand in for the system's folders of the same names. A minor number ends the second. */
#define WIRE_NODE_FOLDER "/dev/dri"
#define WIRE_SYSFS_PREFIX "/sys/dev/char/226:"
#define WIRE_NODE WIRE_NODE_FOLDER "/renderD128"
/* Linux gives the GPU a primary node too, which answers the same calls. */
#define WIRE_PRIMARY WIRE_NODE_FOLDER "/card0"
/* A display, if the GPU's drivers insist on one. It is there to be found, not to be used. */
#define WIRE_DISPLAY WIRE_NODE_FOLDER "/card1"

/* In a rerun, this holds the two numbers of a wire_clock_shift. */
#define WIRE_CLOCK_VARIABLE "GRREC_CAPTURE_CLOCK"

/* What is added to the time of day, and to the clocks that count from boot. */
struct wire_clock_shift {
	long wall_s, steady_s;
};

enum {
	WIRE_NODE_MAJOR = 226,
	WIRE_NODE_MINOR = 128,
	WIRE_PRIMARY_MINOR = 0,
	WIRE_DISPLAY_MINOR = 1,
	WIRE_NAME_MAX = 256 /* one more than is allowed, so that a longer name is noticed */
};

enum wire_kind {
	/* From the program. `size` bytes follow. */
	WIRE_IOCTL,    /* `value` is the request; the argument at `address` follows */
	WIRE_MMAP,     /* `value` is the offset, and `length` the length */
	WIRE_ANNOTATE, /* `value` is the kind of mark, about `length` bytes at `address` */
	/* From grrec-capture, any number of times. */
	WIRE_READ,  /* answered by `size` bytes from `address` */
	WIRE_WRITE, /* `size` bytes for `address` follow */
	WIRE_GIVE,  /* carries a descriptor, whose number goes in the int at `address` */
	WIRE_TAKE,  /* answered by one byte, with the descriptor `value` if that is open */
	/*
	 * Last, and a write like WIRE_WRITE. `value` is 0 or an errno. After WIRE_MMAP it carries
	 * the descriptor to map.
	 */
	WIRE_DONE
};

struct wire_message {
	uint64_t kind;
	uint64_t value;
	uint64_t address;
	uint64_t length;
	uint64_t size;
};

/* What follows WIRE_ANNOTATE. */
struct wire_annotation {
	struct shared_place place; /* of a tensor that is declared to be in GPU memory */
	char name[WIRE_NAME_MAX + 1];
};

/* A descriptor is -1 for none. On failure errno is set. */
bool wire_send(int socket, const void *data, size_t size, int descriptor);
bool wire_receive(int socket, void *data, size_t size, int *descriptor);

#endif
