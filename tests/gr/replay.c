/* libgr's interface, and how it meets a GPU or a platform that misbehaves. */
#include <string.h>

#include "base/bytes.h"
#include "gpu/interface/mali-jm/mali.h"
#include "tests/gr/suites.h"

#define MS UINT64_C(1000000)

static struct rig rig;
static uint8_t output[ECHO_SIZE];

static void start_echo(const struct model_platform_options *options)
{
	struct recording recording;

	read_echo(&recording);
	rig_start(&rig, &recording, options);
}

static void load_and_init(void)
{
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
}

static enum gr_status echo(const char *text)
{
	memset(output, 0, sizeof(output));
	gr_bind_input(rig.gr, ECHO_IN, text, ECHO_SIZE);
	gr_bind_output(rig.gr, ECHO_OUT, output, ECHO_SIZE);
	enum gr_status status = gr_replay(rig.gr, ECHO_INFER);

	ck_assert(status || !memcmp(text, output, ECHO_SIZE));
	return status;
}

START_TEST(calls_out_of_turn_are_refused)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };

	start_echo(NULL);
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_load(rig.gr, rig.container.items, rig.container.count), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_NEEDS_INIT);
	ck_assert_int_eq(gr_replay(rig.gr, gr_find_entry(rig.gr, "ini")), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_bind_input(rig.gr, gr_find_port(rig.gr, "inn"), output, ECHO_SIZE),
			 GR_E_ARGUMENT);
	ck_assert_int_eq(gr_bind_input(rig.gr, ECHO_OUT, output, ECHO_SIZE), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_bind_output(rig.gr, ECHO_IN, output, ECHO_SIZE), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_bind_input(rig.gr, ECHO_IN, output, ECHO_SIZE - 1), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_replay(rig.gr, gr_find_entry(rig.gr, "init")), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_UNBOUND);
	ck_assert_uint_eq(rig_fault(&rig).port, ECHO_IN);
	ck_assert_int_eq(echo("and then"), GR_OK);
	ck_assert_int_eq(gr_get_port(rig.gr, gr_find_port(rig.gr, "out"), &info), GR_OK);
	ck_assert(info.role == GR_ROLE_OUTPUT && info.type == GR_TYPE_FLOAT32 &&
		  info.shape[0] == 2);
	ck_assert_str_eq(gr_status_name(GR_E_TIME_CAP), "time-cap");
	ck_assert_str_eq(gr_status_name(GR_E_MMU_FAULT), "mmu-fault");
	ck_assert_str_eq(gr_status_name(GR_E_FIXED_ADDRESS + 1), "unknown");
	rig_stop(&rig);
}
END_TEST

START_TEST(an_older_struct_is_not_overrun)
{
	struct gr_statistics statistics = { .struct_size = offsetof(struct gr_statistics,
								    register_accesses),
					    .register_accesses = 77 };

	start_echo(NULL);
	load_and_init();
	ck_assert_int_eq(echo("12345678"), GR_OK);
	gr_get_statistics(rig.gr, &statistics);
	ck_assert_uint_eq(statistics.jobs, 1);
	ck_assert_uint_eq(statistics.register_accesses, 77);
	rig_stop(&rig);
}
END_TEST

START_TEST(a_container_works_at_any_alignment_and_with_polling)
{
	start_echo(&(struct model_platform_options){ .polled = true,
						     .model.timing_seed = (uint64_t)_i });
	uint8_t *moved = xcalloc(rig.container.count + (size_t)_i, 1);

	memcpy(moved + _i, rig.container.items, rig.container.count);
	ck_assert_int_eq(gr_init(&rig.gr, gr_mali, &rig.callbacks, NULL), GR_OK);
	ck_assert_int_eq(gr_load(rig.gr, moved + _i, rig.container.count), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	ck_assert_int_eq(echo("unevenly"), GR_OK);
	rig_stop(&rig);
	free(moved);
}
END_TEST

static void add_write(struct entry *entry, uint64_t reg, uint64_t value)
{
	entry_add(entry,
		  (struct action){
			  .opcode = GR_OP_WRITE, .reg = reg, .value = value, .mask = UINT32_MAX });
}

/* A second job faults, and its handler clears that without a look. */
START_TEST(a_careless_handler_hides_no_fault)
{
	struct recording recording;

	read_echo(&recording);
	struct entry *infer = &recording.entries.items[ECHO_INFER];
	const uint64_t writes[][2] = { { MALI_JS_HEAD_NEXT_LO(1), ECHO_JOB },
				       { MALI_JS_HEAD_NEXT_HI(1), 0 },
				       { MALI_JS_AFFINITY_NEXT_LO(1), recording.cores },
				       { MALI_JS_COMMAND_NEXT(1), MALI_JS_COMMAND_START } };

	for (size_t i = 0; i < COUNT_OF(writes); i++)
		add_write(infer, writes[i][0], writes[i][1]);
	entry_add(infer, (struct action){ .opcode = GR_OP_WAIT_INTERRUPT, .timeout_us = 1000 });
	add_write(infer, MALI_JOB_IRQ_CLEAR, UINT32_MAX);
	entry_add(infer, (struct action){ .opcode = GR_OP_END_INTERRUPT });
	rig_start(&rig, &recording, NULL);
	load_and_init();
	ck_assert_int_eq(echo("unharmed"), GR_OK);
	model_inject(rig.platform.model, &(struct model_injection){ MODEL_CORES_OFFLINE, 2, 1, 0 });
	ck_assert_int_eq(echo("12345678"), GR_E_JOB_FAULT);
	rig_stop(&rig);
}
END_TEST

START_TEST(input_and_output_may_overlap)
{
	char buffer[] = "abcdefgh....";

	start_echo(NULL);
	load_and_init();
	gr_bind_input(rig.gr, ECHO_IN, buffer, ECHO_SIZE);
	gr_bind_output(rig.gr, ECHO_OUT, buffer + ECHO_SIZE / 2, ECHO_SIZE);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	ck_assert_str_eq(buffer, "abcdabcdefgh");
	rig_stop(&rig);
}
END_TEST

static uint64_t job_ends_at;

static unsigned slow_interrupt(void *context, unsigned lines, uint64_t timeout_ns)
{
	uint64_t now = model_now_ns(rig.platform.model),
		 left = job_ends_at > now ? job_ends_at - now : 0;

	model_wait(rig.platform.model, 0, MIN(left, timeout_ns));
	return left > timeout_ns
		       ? 0
		       : rig.platform.callbacks.wait_interrupt(context, lines, timeout_ns - left);
}

START_TEST(a_slow_job_needs_a_longer_timeout)
{
	start_echo(NULL);
	rig.callbacks.wait_interrupt = slow_interrupt;
	rig.options.job_timeout_us = _i ? 700000 : 0;
	load_and_init();
	job_ends_at = model_now_ns(rig.platform.model) + 600 * MS;
	ck_assert_int_eq(echo("too slow"), _i ? GR_OK : GR_E_TIMEOUT);
	job_ends_at = UINT64_MAX;
	ck_assert_int_eq(echo("for ever"), GR_E_TIMEOUT);
	job_ends_at = 0;
	ck_assert_int_eq(echo("at once."), GR_OK);
	rig_stop(&rig);
}
END_TEST

/* Whenever a poll finds the cores not ready, the process loses the CPU for a second. */
static uint32_t read_then_stall(void *context, unsigned group, uint32_t offset)
{
	uint32_t value = rig.platform.callbacks.read(context, group, offset);

	if (offset == MALI_SHADER_READY_LO && !value)
		model_wait(rig.platform.model, 0, 1000 * MS);
	return value;
}

START_TEST(a_wait_looks_once_more_after_its_deadline)
{
	start_echo(NULL);
	rig.callbacks.read = read_then_stall;
	load_and_init();
	ck_assert_uint_gt(model_now_ns(rig.platform.model), 1000 * MS);
	rig_stop(&rig);
}
END_TEST

static size_t longest_sync;

static void note_sync(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	longest_sync = MAX(longest_sync, size);
	rig.platform.callbacks.sync(context, cpu, size, direction);
}

/* The bytes repeat, so that the packed stream refers back across the border of each part. */
START_TEST(a_long_upload_is_synced_in_parts)
{
	const size_t part = 1 << 16, size = 2 * part + GR_PAGE_SIZE, period = 1021;
	const uint64_t address = 0x1000000;
	uint8_t *bytes = xcalloc(size, 1), *seen = xcalloc(size, 1);
	struct action upload = { .opcode = GR_OP_UPLOAD, .packing = (enum gr_packing)_i };
	struct recording recording;

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(i % period * (i % period) / 3);
	read_echo(&recording);
	ARRAY_PUSH(recording.mappings, (struct region){ address, size + GR_PAGE_SIZE, 0 });
	upload_append(&upload, address + 1, bytes, size);
	entry_add(&recording.entries.items[ECHO_INIT], upload);
	rig_start(&rig, &recording,
		  &(struct model_platform_options){ .model.strict_caches = true });
	rig.callbacks.sync = note_sync;
	rig.callbacks.inflate = NULL;
	rig.callbacks.allocates_idle_memory = false;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	longest_sync = 0;
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	ck_assert_uint_eq(longest_sync, part);
	ck_assert_int_eq(gr_read_memory(rig.gr, address + 1, seen, size), GR_OK);
	ck_assert(!memcmp(bytes, seen, size));
	rig_stop(&rig);
	free(bytes);
	free(seen);
}
END_TEST

/* The limit on bus addresses leaves room for 16 pages, of which it takes 4 at a time. */
START_TEST(the_model_hands_out_released_pages_again)
{
	struct gr_allocation pages = { .size = 4 * (size_t)GR_PAGE_SIZE,
				       .highest_bus_address = (UINT64_C(2) << 32) + 0xffff };

	start_echo(NULL);
	for (unsigned i = 0; i < 5; i++) {
		ck_assert_int_eq(rig.callbacks.allocate(&rig.platform, &pages), 0);
		rig.callbacks.release(&rig.platform, pages.cpu, pages.size);
	}
	rig_stop(&rig);
}
END_TEST

static int allocations_left;

static int scarce_allocate(void *context, struct gr_allocation *allocation)
{
	return allocations_left-- > 0 ? rig.platform.callbacks.allocate(context, allocation) : -1;
}

/* The struct, its lists, three mappings and the page tables. */
START_TEST(a_failed_allocation_leaks_nothing)
{
	start_echo(NULL);
	rig.callbacks.allocate = scarce_allocate;
	allocations_left = _i;
	ck_assert_int_eq(rig_load(&rig), _i < 6 ? GR_E_NO_MEMORY : GR_OK);
	rig_stop(&rig);
}
END_TEST

START_TEST(the_mmu_stops_a_job_outside_its_rights)
{
	const uint64_t targets[] = { 0x30000, 0x21000, UINT64_C(1) << 40 };
	const uint32_t exceptions[] = { MALI_EXCEPTION_PERMISSION_FAULT_0 + 3,
					MALI_EXCEPTION_TRANSLATION_FAULT_0 + 3,
					MALI_EXCEPTION_TRANSLATION_FAULT_0 };
	struct recording recording;

	read_echo(&recording);
	struct extent *job = recording.entries.items[ECHO_INFER].actions.items[0].extents.items;

	gpu_field_set(extent_edit(job, job->address), MALI_WRITE_VALUE_JOB_ADDRESS,
		      targets[_i % 3]);
	ARRAY_FOR_EACH(action, recording.entries.items[ECHO_INIT].actions) {
		if (action->opcode == GR_OP_SET_PAGE_TABLE) {
			action->format = recording.sku->page_tables.items[_i / 3].format;
			action->config = recording.sku->page_tables.items[_i / 3].config;
		}
	}
	rig_start(&rig, &recording, NULL);
	load_and_init();
	ck_assert_int_eq(echo("anywhere"), GR_E_MMU_FAULT);
	ck_assert_uint_eq(rig_fault(&rig).address, targets[_i % 3]);
	ck_assert_uint_eq(GPU_BITS(rig_fault(&rig).actual, MALI_AS_FAULTSTATUS_EXCEPTION),
			  exceptions[_i % 3]);
	ck_assert_uint_eq(GPU_BITS(rig_fault(&rig).actual, MALI_AS_FAULTSTATUS_ACCESS),
			  MALI_FAULT_ACCESS_WRITE);
	rig_stop(&rig);
}
END_TEST

START_TEST(the_gpu_is_left_reset)
{
	start_echo(NULL);
	load_and_init();
	ck_assert_uint_ne(model_read(rig.platform.model, 0, MALI_AS_TRANSTAB_HI(0)), 0);
	gr_cleanup(rig.gr);
	rig.gr = NULL;
	ck_assert_uint_eq(model_read(rig.platform.model, 0, MALI_AS_TRANSTAB_HI(0)), 0);
	ck_assert_uint_eq(model_read(rig.platform.model, 0, MALI_SHADER_READY_LO), 0);
	rig_stop(&rig);
}
END_TEST

void add_replay_tests(TCase *tests)
{
	tcase_add_test(tests, calls_out_of_turn_are_refused);
	tcase_add_test(tests, an_older_struct_is_not_overrun);
	tcase_add_loop_test(tests, a_container_works_at_any_alignment_and_with_polling, 1, 8);
	tcase_add_test(tests, a_careless_handler_hides_no_fault);
	tcase_add_test(tests, input_and_output_may_overlap);
	tcase_add_loop_test(tests, a_slow_job_needs_a_longer_timeout, 0, 2);
	tcase_add_test(tests, a_wait_looks_once_more_after_its_deadline);
	tcase_add_loop_test(tests, a_long_upload_is_synced_in_parts, GR_PACKING_NONE,
			    GR_PACKING_ZLIB + 1);
	tcase_add_test(tests, the_model_hands_out_released_pages_again);
	tcase_add_loop_test(tests, a_failed_allocation_leaks_nothing, 0, 7);
	tcase_add_loop_test(tests, the_mmu_stops_a_job_outside_its_rights, 0, 6);
	tcase_add_test(tests, the_gpu_is_left_reset);
}
