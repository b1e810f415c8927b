/* A QEMU plugin that makes the model a memory-mapped device of the `virt` machine. */
#ifndef TESTS_QEMU_PLUGIN_BOARD_H
#define TESTS_QEMU_PLUGIN_BOARD_H

#include "base/alloc.h"
#include "base/diag.h"
#include "gpu/gpu.h"
#include "model/model.h"
#include "ports/baremetal/boards/virt.h"
#include "tests/qemu/plugin/qemu.h"

/* The priority of our regions, which lie over the empty platform bus of `virt`. */
enum {
	BOARD_ABOVE_PLATFORM_BUS = 1
};

struct board_options {
	const struct gpu_sku *sku;
	struct model_options model;
	bool secure, trace;
	ARRAY(const char *) injections;
};

/* Takes QEMU's `name=value` arguments. */
bool board_parse_options(struct board_options *options, int count, char **arguments,
			 struct diag *diag);
/* Prints the message and ends QEMU. */
void board_fail(const char *message) __attribute__((noreturn));

/* Makes the model, and connects it to the machine's bus, memory, interrupts and clock. */
struct model *board_attach_gpu(const struct board_options *options);
void board_attach_test_registers(struct model *model, const struct board_options *options);
void board_watch_caches(uint64_t plugin, struct model *model);

#endif
