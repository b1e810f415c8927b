/* The structs that callers provide, the details of failures, unloading, and stepping. */
#include <string.h>

#include "gpu/interface/mali-jm/mali.h"
#include "gr/engine.h"
#include "tests/gr/suites.h"

static struct rig rig;

static void start_echo(void)
{
	struct recording recording;

	read_echo(&recording);
	rig_start(&rig, &recording, NULL);
}

static void fail_a_replay(void)
{
	start_echo();
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_UNBOUND);
}

static void bind_echo(const char *text, uint8_t *output)
{
	ck_assert_int_eq(gr_bind_input(rig.gr, ECHO_IN, text, ECHO_SIZE), GR_OK);
	ck_assert_int_eq(gr_bind_output(rig.gr, ECHO_OUT, output, ECHO_SIZE), GR_OK);
}

START_TEST(a_struct_with_no_size_never_reads_as_success)
{
	struct gr_fault fault = { 0 };

	fail_a_replay();
	ck_assert_int_eq(gr_get_fault(rig.gr, &fault), GR_E_ARGUMENT);
	ck_assert_int_eq(fault.status, GR_E_ARGUMENT);
	ck_assert_int_eq(gr_get_port(rig.gr, ECHO_IN, &(struct gr_port_info){ 0 }), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_get_summary(rig.gr, &(struct gr_summary){ 0 }), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_get_statistics(rig.gr, &(struct gr_statistics){ 0 }), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_supervise(rig.gr, &(struct gr_supervision){ 0 }), GR_E_ARGUMENT);
	ck_assert_int_eq(rig_fault(&rig).reason, GR_REASON_STRUCT);
	rig_stop(&rig);
}
END_TEST

START_TEST(a_later_member_is_refused_unless_it_is_zero)
{
	struct {
		struct gr_options known;
		uint64_t later;
	} options = { .known.struct_size = sizeof(options), .later = 1 };
	struct {
		struct gr_platform known;
		uint64_t later;
	} platform = { .later = 1 };
	struct gr *gr;

	start_echo();
	platform.known = rig.callbacks;
	platform.known.struct_size = sizeof(platform);
	ck_assert_int_eq(gr_init(&gr, gr_mali, &rig.callbacks, &options.known), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_init(&gr, gr_mali, &platform.known, NULL), GR_E_ARGUMENT);
	ck_assert_ptr_null(gr);
	options.later = platform.later = 0;
	ck_assert_int_eq(gr_init(&rig.gr, gr_mali, &platform.known, &options.known), GR_OK);
	rig_stop(&rig);
}
END_TEST

START_TEST(look_ups_leave_the_fault_alone)
{
	GR_STRUCT(gr_port_info, info);

	fail_a_replay();
	struct gr_fault before = rig_fault(&rig);

	ck_assert_str_eq(gr_entry_name(rig.gr, ECHO_INIT), "init");
	ck_assert_int_eq(gr_get_port(rig.gr, ECHO_OUT, &info), GR_OK);
	ck_assert_uint_eq(gr_find_port(rig.gr, "none"), GR_NONE);
	struct gr_fault after = rig_fault(&rig);

	ck_assert(after.status == GR_E_UNBOUND && after.offset == before.offset &&
		  after.port == ECHO_IN && after.action == before.action);
	rig_stop(&rig);
}
END_TEST

START_TEST(a_refusal_has_no_details_of_an_earlier_failure)
{
	fail_a_replay();
	ck_assert_int_eq(gr_load(rig.gr, rig.container.items, rig.container.count), GR_E_ARGUMENT);
	struct gr_fault fault = rig_fault(&rig);

	ck_assert_int_eq(fault.reason, GR_REASON_LOADED);
	ck_assert(fault.entry == GR_NONE && fault.action == GR_NONE && fault.port == GR_NONE);
	rig_stop(&rig);
}
END_TEST

#define CHECK_STATUS(constant, number, name, explanation)                                          \
	ck_assert_str_eq(gr_status_name(constant), name);                                          \
	ck_assert_str_eq(gr_status_text(constant), explanation);
#define CHECK_REASON(constant, status, number, explanation)                                        \
	ck_assert_str_eq(gr_reason_text(constant), explanation);

START_TEST(each_status_and_reason_has_its_own_text)
{
	GR_RULE_STATUSES(CHECK_STATUS)
	GR_CALL_STATUSES(CHECK_STATUS)
	GR_REASONS(CHECK_REASON)
	ck_assert_str_eq(gr_status_name((enum gr_status)UINT8_MAX), "unknown");
}
END_TEST

START_TEST(unloading_gives_memory_back_and_allows_another_load)
{
	uint8_t output[ECHO_SIZE];

	start_echo();
	ck_assert_int_eq(gr_init(&rig.gr, gr_mali, &rig.callbacks, NULL), GR_OK);
	uint64_t bytes = rig.platform.live_bytes;

	ck_assert_int_eq(gr_unload(rig.gr), GR_E_ARGUMENT);
	for (int round = 0; round < 2; round++) {
		ck_assert_int_eq(gr_load(rig.gr, rig.container.items, rig.container.count), GR_OK);
		ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_NEEDS_INIT);
		ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
		ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_UNBOUND);
		bind_echo("unloaded", output);
		ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
		ck_assert_mem_eq(output, "unloaded", ECHO_SIZE);
		ck_assert_int_eq(gr_unload(rig.gr), GR_OK);
		ck_assert_uint_eq(rig.platform.live_bytes, bytes);
	}
	rig_stop(&rig);
}
END_TEST

static unsigned resets_seen;

static void count_reset(void *context)
{
	(void)context;
	ck_assert_uint_eq(model_read(rig.platform.model, 0, MALI_SHADER_READY_LO), 0);
	resets_seen++;
}

START_TEST(the_platform_hears_of_each_reset)
{
	start_echo();
	resets_seen = 0;
	rig.callbacks.after_reset = count_reset;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_uint_eq(resets_seen, 1);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	unsigned before = resets_seen;

	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_UNBOUND);
	ck_assert_uint_eq(resets_seen, before + 1);
	rig_stop(&rig);
}
END_TEST

START_TEST(the_engine_stops_at_each_wait_and_goes_on)
{
	uint8_t output[ECHO_SIZE] = { 0 };
	enum gr_status status;
	unsigned stops = 0;

	start_echo();
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	if (_i)
		ck_assert_int_eq(
			gr_supervise(rig.gr,
				     &(struct gr_supervision){
					     .struct_size = sizeof(struct gr_supervision) }),
			GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	bind_echo("stepwise", output);
	ck_assert_int_eq(gr_start_replay(rig.gr, ECHO_INFER), GR_OK);
	for (; (status = gr_continue_replay(rig.gr, 0)) == GR_PENDING; stops++)
		rig.callbacks.sleep_ns(rig.callbacks.context, 1000);
	ck_assert_int_eq(status, GR_OK);
	ck_assert_uint_gt(stops, 0);
	ck_assert_mem_eq(output, "stepwise", ECHO_SIZE);
	rig_stop(&rig);
}
END_TEST

void add_api_tests(TCase *tests)
{
	tcase_add_test(tests, a_struct_with_no_size_never_reads_as_success);
	tcase_add_test(tests, a_later_member_is_refused_unless_it_is_zero);
	tcase_add_test(tests, look_ups_leave_the_fault_alone);
	tcase_add_test(tests, a_refusal_has_no_details_of_an_earlier_failure);
	tcase_add_test(tests, each_status_and_reason_has_its_own_text);
	tcase_add_test(tests, unloading_gives_memory_back_and_allows_another_load);
	tcase_add_test(tests, the_platform_hears_of_each_reset);
	tcase_add_loop_test(tests, the_engine_stops_at_each_wait_and_goes_on, 0, 2);
}
