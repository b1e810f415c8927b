/* A model on a few pages of memory, for tests that are themselves the driver, with no libgr. */
#ifndef TESTS_MODEL_BARE_H
#define TESTS_MODEL_BARE_H

#include <check.h>

#include "gpu/memory.h"
#include "model/model.h"

enum {
	BARE_PAGES = 8, /* from physical address 0; there is nothing above them */
	BARE_WAIT_NS = 10000000
};

extern uint8_t bare_memory[BARE_PAGES][GPU_PAGE_SIZE];
extern struct model *bare_model;

/* With zeroed memory. */
void bare_start(const char *gpu, uint64_t timing_seed);
/* Checks that the model's first fault has these words, or for NULL that there was none. */
void bare_stop(const char *fault_words);

/* Registers are named by id. */
uint32_t bare_get(uint32_t id);
void bare_put(uint32_t id, uint32_t value);
/* Lets whatever is under way finish. */
void bare_settle(void);

#endif
