/* Entries that are started and polled, and ports whose own pages are used. */
#include <string.h>

#include "tests/gr/suites.h"

static struct rig rig;
static uint8_t output[ECHO_SIZE];
static bool wants_gpu;

static int preempt_requested(void *context)
{
	(void)context;
	return wants_gpu;
}

static void start(enum gr_directness directness)
{
	struct recording recording;

	read_echo(&recording);
	recording.ports.items[ECHO_IN].directness = directness;
	recording.ports.items[ECHO_OUT].directness = directness;
	rig_start(&rig, &recording,
		  &(struct model_platform_options){ .model.strict_caches = true });
	rig.callbacks.preempt_requested = preempt_requested;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
}

static void expect_reason(enum gr_status status, enum gr_reason reason)
{
	ck_assert_int_eq(status, (uint8_t)reason);
	ck_assert_int_eq(rig_fault(&rig).reason, reason);
}

static void bind_and_init(struct gr *gr, const char *input)
{
	ck_assert_int_eq(gr_bind_input(gr, ECHO_IN, input, ECHO_SIZE), GR_OK);
	ck_assert_int_eq(gr_bind_output(gr, ECHO_OUT, output, ECHO_SIZE), GR_OK);
	ck_assert_int_eq(gr_replay(gr, ECHO_INIT), GR_OK);
}

START_TEST(a_started_entry_refuses_other_calls_and_then_ends)
{
	GR_STRUCT(gr_supervision, supervision);
	GR_STRUCT(gr_port_map, map);

	start(GR_PORT_MAPPABLE);
	bind_and_init(rig.gr, "abcdefgh");
	expect_reason(gr_poll(rig.gr, 0), GR_REASON_NOT_RUNNING);
	ck_assert_int_eq(gr_start(rig.gr, ECHO_INFER), GR_PENDING);
	ck_assert_int_eq(gr_poll(rig.gr, 0), GR_PENDING);
	expect_reason(gr_start(rig.gr, ECHO_INFER), GR_REASON_RUNNING);
	expect_reason(gr_replay(rig.gr, ECHO_INIT), GR_REASON_RUNNING);
	expect_reason(gr_bind_output(rig.gr, ECHO_OUT, NULL, 0), GR_REASON_RUNNING);
	expect_reason(gr_map_port(rig.gr, ECHO_IN, &map), GR_REASON_RUNNING);
	expect_reason(gr_supervise(rig.gr, &supervision), GR_REASON_RUNNING);
	expect_reason(gr_read_memory(rig.gr, ECHO_JOB, output, 1), GR_REASON_RUNNING);
	ck_assert_int_eq(gr_poll(rig.gr, UINT64_MAX), GR_OK);
	ck_assert(!memcmp(output, "abcdefgh", ECHO_SIZE));
	expect_reason(gr_poll(rig.gr, 0), GR_REASON_NOT_RUNNING);
	/* Cleaning up stops a job that is left running. */
	ck_assert_int_eq(gr_start(rig.gr, ECHO_INFER), GR_PENDING);
	rig_stop(&rig);
}
END_TEST

START_TEST(an_entry_never_takes_anothers_job_for_its_own)
{
	GR_STRUCT(gr_supervision, supervision);
	struct gr *other;

	start(GR_PORT_COPIED);
	ck_assert(!_i || !gr_supervise(rig.gr, &supervision));
	ck_assert_int_eq(gr_init(&other, rig.backend, &rig.callbacks, NULL), GR_OK);
	ck_assert_int_eq(gr_load(other, rig.container.items, rig.container.count), GR_OK);
	bind_and_init(other, "theirs..");
	bind_and_init(rig.gr, "ours....");
	ck_assert_int_eq(gr_start(rig.gr, ECHO_INFER), GR_PENDING);
	ck_assert_int_eq(gr_start(other, ECHO_INFER), GR_PENDING);
	if (_i)
		ck_assert_int_eq(gr_poll(rig.gr, UINT64_MAX), GR_E_PREEMPTED);
	else
		expect_reason(gr_poll(rig.gr, UINT64_MAX), GR_REASON_GPU_TAKEN);
	ck_assert_int_eq(gr_poll(other, UINT64_MAX), GR_OK);
	ck_assert(!memcmp(output, "theirs..", ECHO_SIZE));
	ck_assert_int_eq(_i ? gr_resume(rig.gr) : gr_replay(rig.gr, ECHO_INFER), GR_OK);
	ck_assert(!memcmp(output, "ours....", ECHO_SIZE));
	gr_cleanup(other);
	rig_stop(&rig);
}
END_TEST

START_TEST(only_a_direct_port_is_mapped_and_only_after_init)
{
	GR_STRUCT(gr_port_map, map);

	start(_i ? GR_PORT_MAPPABLE : GR_PORT_COPIED);
	expect_reason(gr_map_port(rig.gr, ECHO_IN, &map),
		      _i ? GR_REASON_INIT_NOT_RUN : GR_REASON_PAGES_SHARED);
	expect_reason(gr_map_port(rig.gr, ECHO_TABLE, &map), GR_REASON_PORT_ROLE);
	expect_reason(gr_map_port(rig.gr, GR_NONE, &map), GR_REASON_NO_SUCH_PORT);
	map.wants_own_buffer = true;
	expect_reason(gr_map_port(rig.gr, ECHO_IN, &map),
		      _i ? GR_REASON_BUFFER_SHARED : GR_REASON_PAGES_SHARED);
	rig_stop(&rig);
}
END_TEST

/* The new input is still in the CPU's cache when the old entry's memory is put back. */
START_TEST(undoing_an_entry_keeps_the_next_input)
{
	GR_STRUCT(gr_supervision, supervision, .flags = GR_CHECKPOINT_ENTRIES);
	GR_STRUCT(gr_port_map, in);
	GR_STRUCT(gr_port_map, out);
	GR_STRUCT(gr_port_info, info);

	start(GR_PORT_MAPPABLE);
	ck_assert_int_eq(gr_supervise(rig.gr, &supervision), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
	ck_assert_int_eq(gr_map_port(rig.gr, ECHO_IN, &in), GR_OK);
	ck_assert_int_eq(gr_map_port(rig.gr, ECHO_OUT, &out), GR_OK);
	ck_assert_uint_eq(in.span, ECHO_SIZE);
	memcpy(in.data, "the last", ECHO_SIZE);
	ck_assert_int_eq(gr_start(rig.gr, ECHO_INFER), GR_PENDING);
	wants_gpu = true;
	ck_assert_int_eq(gr_poll(rig.gr, UINT64_MAX), GR_E_PREEMPTED);
	wants_gpu = false;
	ck_assert(!gr_get_port(rig.gr, ECHO_OUT, &info) && !info.has_result);
	memcpy(in.data, "the next", ECHO_SIZE);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	ck_assert(!gr_get_port(rig.gr, ECHO_OUT, &info) && info.has_result);
	ck_assert(!memcmp(out.data, "the next", ECHO_SIZE));
	/* Binding goes back to copies. */
	ck_assert_int_eq(gr_bind_input(rig.gr, ECHO_IN, NULL, 0), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_UNBOUND);
	rig_stop(&rig);
}
END_TEST

void add_direct_tests(TCase *tests)
{
	tcase_add_test(tests, a_started_entry_refuses_other_calls_and_then_ends);
	tcase_add_loop_test(tests, an_entry_never_takes_anothers_job_for_its_own, 0, 2);
	tcase_add_loop_test(tests, only_a_direct_port_is_mapped_and_only_after_init, 0, 2);
	tcase_add_test(tests, undoing_an_entry_keeps_the_next_input);
}
