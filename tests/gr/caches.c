/* With strict caches a replay is right if, and only if, both the CPU and the GPU flush. */
#include <string.h>

#include "gpu/interface/mali-jm/mali.h"
#include "gpu/shader/bifrost/job.h"
#include "model/caches.h"
#include "tests/gr/suites.h"

#define START(mode) (MALI_FLUSH_MODE_##mode << MALI_JS_CONFIG_START_FLUSH_SHIFT)
#define END(mode) (MALI_FLUSH_MODE_##mode << MALI_JS_CONFIG_END_FLUSH_SHIFT)
#define NO_FLUSH UINT64_MAX

static struct rig rig;
static unsigned dropped; /* a bit for each enum gr_sync */

static const struct model_platform_options strict = { .model.strict_caches = true,
						      .dirty_pages = true };

static void load_and_init(void)
{
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
}

/* No register tells of a missing flush: the replay succeeds, with these eight bytes. */
static void expect_echo(const char *input, const char *expected)
{
	char output[ECHO_SIZE];

	gr_bind_input(rig.gr, ECHO_IN, input, ECHO_SIZE);
	gr_bind_output(rig.gr, ECHO_OUT, output, ECHO_SIZE);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	ck_assert_mem_eq(output, expected, ECHO_SIZE);
}

static const char zeros[ECHO_SIZE];

static void sync_one_way(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	if (!(dropped >> direction & 1))
		rig.platform.callbacks.sync(context, cpu, size, direction);
}

START_TEST(the_cpu_must_sync_both_ways)
{
	struct recording recording;

	read_echo(&recording);
	rig_start(&rig, &recording, &strict);
	rig.callbacks.sync = sync_one_way;
	dropped = 0;
	load_and_init();
	expect_echo("earliest", "earliest");
	dropped = 1U << GR_SYNC_FOR_CPU;
	expect_echo("unseen 1", "earliest");
	dropped = 1U << GR_SYNC_FOR_GPU;
	expect_echo("unseen 2", "unseen 1");
	dropped = 0;
	expect_echo("the last", "the last");
	rig_stop(&rig);
}
END_TEST

START_TEST(page_tables_must_be_synced_too)
{
	struct recording recording;
	char data[ECHO_SIZE] = "";

	read_echo(&recording);
	rig_start(&rig, &recording, &strict);
	rig.callbacks.sync = NULL;
	load_and_init();
	gr_bind_input(rig.gr, ECHO_IN, data, ECHO_SIZE);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_MMU_FAULT);
	rig_stop(&rig);
}
END_TEST

/*
 * The job's flags, the flush after it, and what comes of the inputs "input 1" and "input 2". If the
 * job cleans nothing, libgr does so as the entry ends, which is too late for its own output.
 */
static const struct {
	uint64_t flags, scope;
	const char *first, *second;
} flushes[] = {
	{ 0, NO_FLUSH, zeros, "input 1" },
	{ START(CLEAN_INVALIDATE), NO_FLUSH, zeros, "input 1" },
	{ END(CLEAN), NO_FLUSH, "input 1", "input 1" },
	{ START(CLEAN) | END(CLEAN), NO_FLUSH, "input 1", "input 1" },
	{ START(CLEAN_INVALIDATE) | END(CLEAN), NO_FLUSH, "input 1", "input 2" },
	{ START(CLEAN_INVALIDATE) | END(CLEAN) | MALI_JS_CONFIG_FLUSH_REDUCTION, NO_FLUSH,
	  "input 1", "input 2" },
	{ END(CLEAN_INVALIDATE), NO_FLUSH, "input 1", "input 2" },
	{ 0, GR_FLUSH_TRANSLATIONS, zeros, "input 1" },
	{ 0, GR_FLUSH_MEMORY, "input 1", "input 2" },
	{ 0, GR_FLUSH_CACHES, "input 1", "input 2" },
};

static struct action *find_action(const struct recording *recording, enum gr_opcode opcode)
{
	struct action *action = recording->entries.items[ECHO_INFER].actions.items;

	while (action->opcode != opcode)
		action++;
	return action;
}

static void flush_before_copy_out(struct recording *recording, uint64_t scope)
{
	struct action *last = find_action(recording, GR_OP_COPY_OUT), copy_out = *last;

	*last = (struct action){ .opcode = GR_OP_FLUSH, .scope = scope };
	ARRAY_PUSH(recording->entries.items[ECHO_INFER].actions, copy_out);
}

START_TEST(the_gpu_must_flush_both_ways)
{
	struct recording recording;

	read_echo(&recording);
	find_action(&recording, GR_OP_RUN_JOB)->words[MALI_WORD_FLAGS] = flushes[_i].flags;
	if (flushes[_i].scope != NO_FLUSH)
		flush_before_copy_out(&recording, flushes[_i].scope);
	rig_start(&rig, &recording, &strict);
	load_and_init();
	expect_echo("input 1", flushes[_i].first);
	expect_echo("input 2", flushes[_i].second);
	rig_stop(&rig);
}
END_TEST

static uint32_t read_old_flush_id(void *context, unsigned group, uint32_t offset)
{
	uint32_t value = rig.platform.callbacks.read(context, group, offset);

	return offset == MALI_LATEST_FLUSH ? value - 1 : value;
}

START_TEST(an_old_flush_id_skips_the_first_flush)
{
	struct recording recording;

	read_echo(&recording);
	find_action(&recording, GR_OP_RUN_JOB)->words[MALI_WORD_FLAGS] =
		START(CLEAN_INVALIDATE) | END(CLEAN) | (_i ? MALI_JS_CONFIG_FLUSH_REDUCTION : 0);
	rig_start(&rig, &recording, &strict);
	rig.callbacks.read = read_old_flush_id;
	load_and_init();
	expect_echo("input 1", "input 1");
	expect_echo("input 2", _i ? "input 1" : "input 2");
	rig_stop(&rig);
}
END_TEST

START_TEST(a_cache_flush_job_cleans_if_it_says_so)
{
	uint8_t job[MALI_CACHE_FLUSH_JOB_SIZE] = { 0 };
	const uint64_t address = ECHO_JOB + MALI_JOB_ALIGNMENT;
	struct recording recording;

	read_echo(&recording);
	struct action *upload = find_action(&recording, GR_OP_UPLOAD);

	gpu_field_set(job, MALI_JOB_IS_64_BIT, 1);
	gpu_field_set(job, MALI_JOB_TYPE, MALI_JOB_KIND_CACHE_FLUSH);
	gpu_field_set(job, MALI_CACHE_FLUSH_JOB_L2_CLEAN, (uint64_t)_i);
	gpu_field_set(job, MALI_CACHE_FLUSH_JOB_L2_INVALIDATE, 1);
	gpu_field_set(extent_edit(upload->extents.items, upload->extents.items->address),
		      MALI_JOB_NEXT, address);
	upload_append(upload, address, job, sizeof(job));
	find_action(&recording, GR_OP_RUN_JOB)->words[MALI_WORD_FLAGS] = 0;
	rig_start(&rig, &recording, &strict);
	load_and_init();
	expect_echo("input 1", _i ? "input 1" : zeros);
	rig_stop(&rig);
}
END_TEST

/* As `dc civac`, which ports use to take the GPU's results. */
START_TEST(a_sync_both_ways_keeps_the_newer_side_of_each_line)
{
	struct gr_allocation page = { .size = GR_PAGE_SIZE,
				      .alignment = GR_PAGE_SIZE,
				      .highest_bus_address = UINT64_MAX };
	struct recording recording;

	read_echo(&recording);
	rig_start(&rig, &recording, &strict);
	ck_assert_int_eq(rig.callbacks.allocate(&rig.platform, &page), 0);
	struct model *model = rig.platform.model;
	uint8_t *cpu = memset(page.cpu, 0, page.size);

	model_sync(model, page.bus, page.size, MODEL_SYNC_FOR_GPU);
	model_page_to_write(model, page.bus)[0] = 'g';
	model_clean_cache(model);
	model_invalidate_caches(model);
	cpu[GR_PAGE_SIZE - 1] = 'c';
	model_sync(model, page.bus, page.size, MODEL_SYNC_BOTH);
	ck_assert(cpu[0] == 'g' && cpu[GR_PAGE_SIZE - 1] == 'c');
	ck_assert_mem_eq(model_page_to_read(model, MODEL_CACHE_DATA, page.bus), cpu, page.size);
	rig.callbacks.release(&rig.platform, page.cpu, page.size);
	rig_stop(&rig);
}
END_TEST

void add_caches_tests(TCase *tests)
{
	tcase_add_test(tests, the_cpu_must_sync_both_ways);
	tcase_add_test(tests, page_tables_must_be_synced_too);
	tcase_add_loop_test(tests, the_gpu_must_flush_both_ways, 0, COUNT_OF(flushes));
	tcase_add_loop_test(tests, an_old_flush_id_skips_the_first_flush, 0, 2);
	tcase_add_loop_test(tests, a_cache_flush_job_cleans_if_it_says_so, 0, 2);
	tcase_add_test(tests, a_sync_both_ways_keeps_the_newer_side_of_each_line);
}
