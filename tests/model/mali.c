/* The model catches a driver's mistakes. These tests are the driver, with no libgr. */
#include <string.h>

#include "gpu/interface/mali-jm/mali.h"
#include "tests/model/bare.h"
#include "tests/model/suites.h"

/* Physical pages: four tables that map the first GPU pages, a job, and two targets. */
enum {
	LAST_TABLE = 3,
	JOB_PAGE,
	OLD_TARGET,
	NEW_TARGET
};
enum {
	WRITABLE_LPAE_PAGE = MALI_PTE_TYPE_LPAE_PAGE | MALI_PTE_ACCESSIBLE | MALI_PTE_LPAE_WRITABLE,
	SLOT = 1
};

static void map(size_t gpu_page, uint64_t physical_page)
{
	store_le(bare_memory[LAST_TABLE] + gpu_page * sizeof(uint64_t), sizeof(uint64_t),
		 physical_page * GPU_PAGE_SIZE | WRITABLE_LPAE_PAGE);
}

static void start(uint64_t seed)
{
	bare_start("mali-g31", seed);
	for (uint64_t level = 0; level < LAST_TABLE; level++)
		store_le(bare_memory[level], sizeof(uint64_t),
			 (level + 1) * GPU_PAGE_SIZE | MALI_PTE_TYPE_TABLE);
	map(1, JOB_PAGE);
	map(2, OLD_TARGET);
	bare_put(MALI_AS_TRANSTAB_LO(0), MALI_TRANSTAB_MODE_TABLE);
	bare_put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_UPDATE);
	bare_put(MALI_JOB_IRQ_MASK, UINT32_MAX);
	bare_settle();
}

static void submit(uint8_t value)
{
	uint8_t *job = memset(bare_memory[JOB_PAGE], 0, GPU_PAGE_SIZE);

	gpu_field_set(job, MALI_JOB_IS_64_BIT, 1);
	gpu_field_set(job, MALI_JOB_TYPE, MALI_JOB_KIND_WRITE_VALUE);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_ADDRESS, 2 * GPU_PAGE_SIZE);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_TYPE, MALI_WRITE_VALUE_IMMEDIATE_8);
	gpu_field_set(job, MALI_WRITE_VALUE_JOB_IMMEDIATE, value);
	bare_put(MALI_JOB_IRQ_CLEAR, UINT32_MAX);
	bare_put(MALI_JS_HEAD_NEXT_LO(SLOT), GPU_PAGE_SIZE);
	bare_put(MALI_JS_AFFINITY_NEXT_LO(SLOT), 1);
	bare_put(MALI_JS_COMMAND_NEXT(SLOT), MALI_JS_COMMAND_START);
}

static uint32_t finish(void)
{
	ck_assert(model_wait(bare_model, 1U << MALI_LINE_JOB, BARE_WAIT_NS));
	return bare_get(MALI_JS_STATUS(SLOT));
}

static void start_powered(uint64_t seed)
{
	start(seed);
	bare_put(MALI_SHADER_PWRON_LO, 1);
	bare_settle();
}

START_TEST(a_job_needs_power)
{
	start(0);
	submit(1);
	ck_assert_uint_eq(finish(), MALI_EXCEPTION_JOB_POWER_FAULT);
	ck_assert_uint_eq(bare_memory[OLD_TARGET][0], 0);
	bare_stop("no power");
}
END_TEST

START_TEST(a_job_needs_an_address_space)
{
	start_powered(0);
	bare_put(MALI_JS_CONFIG_NEXT(SLOT), MALI_AS_COUNT << MALI_JS_CONFIG_ADDRESS_SPACE_SHIFT);
	submit(1);
	ck_assert_uint_eq(finish(), MALI_EXCEPTION_JOB_CONFIG_FAULT);
	bare_stop("no address space 8");
}
END_TEST

START_TEST(a_slot_queues_one_job)
{
	start_powered(0);
	bare_put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_LOCK); /* so that the first cannot end */
	submit(1);
	submit(1);
	ck_assert(!(bare_get(MALI_GPU_IRQ_RAWSTAT) & MALI_GPU_IRQ_FAULT));
	submit(1);
	ck_assert(bare_get(MALI_GPU_IRQ_RAWSTAT) & MALI_GPU_IRQ_FAULT);
	bare_stop("queue was full");
}
END_TEST

START_TEST(a_job_takes_seeded_time)
{
	uint64_t ends[3];

	for (unsigned i = 0; i < 3; i++) {
		start_powered(i % 2);
		submit(1);
		ck_assert_uint_eq(bare_memory[OLD_TARGET][0], 0);
		ck_assert_uint_eq(finish(), MALI_EXCEPTION_DONE);
		ck_assert_uint_eq(bare_memory[OLD_TARGET][0], 1);
		ends[i] = model_now_ns(bare_model);
		bare_stop(NULL);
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
	ck_assert(bare_memory[OLD_TARGET][0] == 2 && !bare_memory[NEW_TARGET][0]);
	bare_put(MALI_AS_LOCKADDR_LO(0), MALI_LOCK_EVERYTHING);
	bare_put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_LOCK);
	bare_settle();
	bare_put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_FLUSH_PT);
	bare_settle();
	submit(3);
	finish();
	ck_assert(bare_memory[OLD_TARGET][0] == 2 && bare_memory[NEW_TARGET][0] == 3);
	bare_stop(NULL);
}
END_TEST

START_TEST(a_unit_that_is_not_ready_faults)
{
	start(0);
	bare_put(_i ? MALI_GPU_COMMAND : MALI_AS_COMMAND(0),
		 _i ? MALI_GPU_COMMAND_SOFT_RESET : MALI_AS_COMMAND_FLUSH_MEM);
	bare_put(MALI_AS_COMMAND(0), MALI_AS_COMMAND_UPDATE);
	ck_assert(bare_get(MALI_GPU_IRQ_RAWSTAT) & MALI_GPU_IRQ_FAULT);
	bare_stop("had finished");
}
END_TEST

START_TEST(a_job_can_be_stopped)
{
	start_powered(0);
	submit(1);
	bare_put(MALI_JS_COMMAND(SLOT), _i ? MALI_JS_COMMAND_SOFT_STOP : MALI_JS_COMMAND_HARD_STOP);
	ck_assert_uint_eq(finish(), _i ? MALI_EXCEPTION_STOPPED : MALI_EXCEPTION_TERMINATED);
	ck_assert_uint_eq(bare_memory[OLD_TARGET][0], 0);
	bare_stop(NULL);
}
END_TEST

void add_mali_tests(TCase *tests)
{
	tcase_add_test(tests, a_job_needs_power);
	tcase_add_test(tests, a_job_needs_an_address_space);
	tcase_add_test(tests, a_slot_queues_one_job);
	tcase_add_test(tests, a_job_takes_seeded_time);
	tcase_add_test(tests, the_tlb_is_stale_until_it_is_flushed);
	tcase_add_loop_test(tests, a_unit_that_is_not_ready_faults, 0, 2);
	tcase_add_loop_test(tests, a_job_can_be_stopped, 0, 2);
}
