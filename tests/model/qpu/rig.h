/* The QPU engine with a little memory, for programs in the notation of assembler.h. */
#ifndef TESTS_MODEL_QPU_RIG_H
#define TESTS_MODEL_QPU_RIG_H

#include <check.h>
#include <string.h>

#include "base/text.h"
#include "gpu/interface/v3d/v3d.h"
#include "gpu/memory.h"
#include "gpu/shader/qpu/qpu.h"
#include "model/engine/shader_engine.h"
#include "tests/model/qpu/assembler.h"

/* Everything from RIG_CODE to RIG_END is mapped, and can be written from RIG_DATA on. */
enum {
	RIG_CODE = 0x10000,
	RIG_UNIFORMS = 0x14000,
	RIG_DATA = 0x15000,
	RIG_OUT = 0x18000,
	RIG_END = 0x20000,
	RIG_PAGES = (RIG_END - RIG_CODE) / GPU_PAGE_SIZE,
	RIG_ROW = QPU_LANES * sizeof(uint32_t)
};

struct rig {
	enum qpu_version version;
	uint8_t *pages[RIG_PAGES]; /* allocated one by one, so that a sanitizer sees an overrun */
	bool has_joined_pages;
	void *qpus;
	struct model_counters counters;
	uint32_t config[V3D_WORD_COUNT]; /* one batch, until rig_shape */
	struct shader_progress progress;
	struct job_fault fault;
	uint64_t elapsed_ns;
};

struct rig_shape {
	uint32_t groups[3], size, per_supergroup;
};

/* Each test gets a new one, which runs machine code where the host has that. */
extern struct rig rig;

void rig_open(struct rig *it, const char *gpu, const struct model_options *options);
/* Starts the test's own rig afresh, on another GPU than V3D 4.2. */
void rig_use(const char *gpu);
/* Replaces the pages with zeroed ones that follow each other in the host's memory. */
void rig_join_pages(struct rig *it);
void rig_close(struct rig *it);
uint32_t *rig_word(struct rig *it, uint32_t address);
void rig_shape(struct rig *it, struct rig_shape shape);
void rig_load(struct rig *it, const char *source);
/* Runs until the dispatch stops, or `limit_ns` have passed. */
enum job_state rig_run_for(struct rig *it, uint64_t slice_ns, uint64_t limit_ns);
struct gpu_memory rig_memory(struct rig *it);

/* Fills the delay slots of a branch. */
#define SLOTS "nop\nnop\nnop\n"

#define AT(address) (*rig_word(&rig, address))
#define OUT(row, lane) AT((uint32_t)(RIG_OUT + (row)*RIG_ROW + (lane) * sizeof(uint32_t)))

/*
 * Runs a body, before which rf30 has each lane's address in RIG_OUT. Each line `out SOURCE` stores
 * a row there and moves on. The uniforms come after the two that this takes.
 */
enum job_state rig_try(const char *body, const uint32_t *uniforms, size_t count);
#define TRY(body, ...)                                                                             \
	rig_try(body, (const uint32_t[]){ __VA_ARGS__ },                                           \
		COUNT_OF(((const uint32_t[]){ __VA_ARGS__ })))
#define RUN(body, ...) ck_assert_msg(TRY(body, __VA_ARGS__) == JOB_DONE, "%s", rig.fault.cause.text)
#define EXPECT_TEXT(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %s", part, text)
#define EXPECT_FAULT(part, body, ...)                                                              \
	do {                                                                                       \
		ck_assert_int_eq(TRY(body, __VA_ARGS__), JOB_FAULT);                               \
		EXPECT_TEXT(rig.fault.cause.text, part);                                           \
	} while (0)
/* The expression may use `lane`. */
#define EXPECT_ROW(row, expression)                                                                \
	for (uint32_t lane = 0; lane < QPU_LANES; lane++)                                          \
	ck_assert_msg(OUT(row, lane) == (uint32_t)(expression), "lane %u has 0x%x, not 0x%x",      \
		      lane, OUT(row, lane), (uint32_t)(expression))

void add_isa_tests(TCase *tests);
void add_arithmetic_tests(TCase *tests);
void add_flow_tests(TCase *tests);
void add_memory_tests(TCase *tests);
void add_texture_tests(TCase *tests);
void add_dispatch_tests(TCase *tests);
void add_random_tests(TCase *tests);
void add_native_tests(TCase *tests);
void add_version7_tests(TCase *tests);

#endif
