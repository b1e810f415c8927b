/* The model catches a driver's mistakes. These tests are the driver, with no libgr. */
#include <string.h>

#include "gpu/mali/mali.h"
#include "gpu/memory.h"
#include "tests/core/suites.h"

/* Physical pages: four tables that map the first GPU pages, a job, and two targets. */
enum {
	LAST_TABLE = 3,
	JOB_PAGE,
	OLD_TARGET,
	NEW_TARGET,
	PAGES
};
enum {
	WRITABLE_LPAE_PAGE = 0x2c1,
	LPAE_ROOT = 7,
	SLOT = 1,
	LONG_WAIT_NS = 10000000
};

static uint8_t memory[PAGES][GPU_PAGE_SIZE];
static struct model *model;

static uint8_t *bus_page(void *context, uint64_t physical)
{
	(void)context;
	return physical / GPU_PAGE_SIZE < PAGES ? memory[physical / GPU_PAGE_SIZE] : NULL;
}

static void put(uint32_t reg, uint32_t value)
{
	model_write(model, 0, reg, value);
}

static void settle(void)
{
	model_wait(model, 0, LONG_WAIT_NS);
}

static void map(size_t gpu_page, uint64_t physical_page)
{
	store_le(memory[LAST_TABLE] + gpu_page * sizeof(uint64_t), sizeof(uint64_t),
		 physical_page * GPU_PAGE_SIZE | WRITABLE_LPAE_PAGE);
}

static void start(uint64_t seed)
{
	memset(memory, 0, sizeof(memory));
	model = model_new(gpu_sku_by_name("mali-g31"), &(struct model_bus){ bus_page, NULL },
			  &(struct model_options){ .timing_seed = seed });
	for (uint64_t level = 0; level < LAST_TABLE; level++)
		store_le(memory[level], sizeof(uint64_t),
			 (level + 1) * GPU_PAGE_SIZE | MALI_PTE_TYPE_TABLE);
	map(1, JOB_PAGE);
	map(2, OLD_TARGET);
	put(MALI_AS_TRANSTAB_LO(0), LPAE_ROOT);
	put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_UPDATE);
	put(MALI_JOB_IRQ_MASK, UINT32_MAX);
	settle();
}

static void submit(uint8_t value)
{
	uint8_t *job = memset(memory[JOB_PAGE], 0, GPU_PAGE_SIZE);

	gpu_field_set(job, MALI_JOB_IS_64_BIT, 1);
	gpu_field_set(job, MALI_JOB_TYPE, MALI_JOB_KIND_WRITE_VALUE);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_ADDRESS, 2 * GPU_PAGE_SIZE);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_TYPE, MALI_WRITE_VALUE_IMMEDIATE_8);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_IMMEDIATE, value);
	put(MALI_JOB_IRQ_CLEAR, UINT32_MAX);
	put(MALI_JS_HEAD_NEXT_LO(SLOT), GPU_PAGE_SIZE);
	put(MALI_JS_AFFINITY_NEXT_LO(SLOT), 1);
	put(MALI_JS_COMMAND_NEXT(SLOT), MALI_JS_COMMAND_START);
}

static uint32_t finish(void)
{
	ck_assert(model_wait(model, 1U << MALI_LINE_JOB, LONG_WAIT_NS));
	return model_read(model, 0, MALI_JS_STATUS(SLOT));
}

static void start_powered(uint64_t seed)
{
	start(seed);
	put(MALI_SHADER_PWRON_LO, 1);
	settle();
}

START_TEST(a_job_needs_power)
{
	start(0);
	submit(1);
	ck_assert_uint_eq(finish(), MALI_EXCEPTION_JOB_POWER_FAULT);
	ck_assert_uint_eq(memory[OLD_TARGET][0], 0);
	model_free(model);
}
END_TEST

START_TEST(a_job_takes_seeded_time)
{
	uint64_t ends[3];

	for (unsigned i = 0; i < 3; i++) {
		start_powered(i % 2);
		submit(1);
		ck_assert_uint_eq(memory[OLD_TARGET][0], 0);
		ck_assert_uint_eq(finish(), MALI_EXCEPTION_DONE);
		ck_assert_uint_eq(memory[OLD_TARGET][0], 1);
		ends[i] = model_now_ns(model);
		model_free(model);
	}
	ck_assert(ends[0] == ends[2] && ends[0] != ends[1]);
}
END_TEST

START_TEST(the_tlb_is_stale_until_it_is_flushed)
{
	start_powered(0);
	submit(1);
	finish();
	map(2, NEW_TARGET);
	submit(2);
	finish();
	ck_assert(memory[OLD_TARGET][0] == 2 && !memory[NEW_TARGET][0]);
	put(MALI_AS_LOCKADDR_LO(0), MALI_LOCK_EVERYTHING);
	put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_LOCK);
	settle();
	put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_FLUSH_PT);
	settle();
	submit(3);
	finish();
	ck_assert(memory[OLD_TARGET][0] == 2 && memory[NEW_TARGET][0] == 3);
	ck_assert_ptr_null(model_take_fault(model));
	model_free(model);
}
END_TEST

START_TEST(a_unit_that_is_not_ready_faults)
{
	start(0);
	put(_i ? MALI_GPU_COMMAND : MALI_AS_COMMAND(0),
	    _i ? MALI_GPU_COMMAND_SOFT_RESET : MALI_AS_COMMAND_FLUSH_MEM);
	put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_UPDATE);
	ck_assert(model_read(model, 0, MALI_GPU_IRQ_RAWSTAT) & MALI_GPU_IRQ_FAULT);
	ck_assert_ptr_nonnull(strstr(model_take_fault(model), "had finished"));
	model_free(model);
}
END_TEST

START_TEST(a_job_can_be_stopped)
{
	start_powered(0);
	submit(1);
	put(MALI_JS_COMMAND(SLOT), MALI_JS_COMMAND_HARD_STOP);
	ck_assert_uint_eq(finish(), MALI_EXCEPTION_TERMINATED);
	ck_assert_uint_eq(memory[OLD_TARGET][0], 0);
	model_free(model);
}
END_TEST

void add_model_tests(TCase *tests)
{
	tcase_add_test(tests, a_job_needs_power);
	tcase_add_test(tests, a_job_takes_seeded_time);
	tcase_add_test(tests, the_tlb_is_stale_until_it_is_flushed);
	tcase_add_loop_test(tests, a_unit_that_is_not_ready_faults, 0, 2);
	tcase_add_test(tests, a_job_can_be_stopped);
}
