/* Domains and entries' needs, as a caller of libgr meets them. */
#include <float.h>
#include <math.h>

#include "tests/gr/suites.h"

/* The fixture's third entry needs the second, and spoils it. */
enum {
	ECHO_FORGET = ECHO_INFER + 1
};

static struct rig rig;
static float input[2];
static bool wanted;

static int preempt_requested(void *unused)
{
	(void)unused;
	return wanted;
}

static void load(bool supervised)
{
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .retries = 1 };
	struct recording recording;

	read_fixture("tests/data/v3/echo.xml", &recording);
	rig_start(&rig, &recording, NULL);
	rig.callbacks.preempt_requested = preempt_requested;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert(!supervised || !gr_supervise(rig.gr, &supervision));
	input[0] = input[1] = 1;
	gr_bind_input(rig.gr, ECHO_IN, input, sizeof(input));
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_E_NEEDS_INIT);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INIT), GR_OK);
}

static void lose_interrupts(uint64_t count)
{
	model_inject(rig.platform.model,
		     &(struct model_injection){ MODEL_INTERRUPT_LOST, 1, count, 0 });
}

static const struct {
	enum gr_type type;
	double low, high;
} domains[] = {
	{ GR_TYPE_FLOAT32, -INFINITY, FLT_TRUE_MIN },
	{ GR_TYPE_FLOAT32, -0.1F, FLT_MAX },
	{ GR_TYPE_FLOAT16, -0x1p-24, 65504 },
	{ GR_TYPE_INT8, -128, 0 },
	{ GR_TYPE_UINT16, 3, 65535 },
	{ GR_TYPE_INT64, -0x1p63, 0x1p53 + 2 },
	{ GR_TYPE_UINT64, 1, 0x1.8p63 },
};

START_TEST(a_port_tells_its_domain)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };
	struct recording recording;

	read_echo(&recording);
	struct port *port = &recording.ports.items[ECHO_IN];

	port->type = port->stored_type = domains[_i].type;
	port->domain = (struct domain){ true, true, domains[_i].low, domains[_i].high };
	rig_start(&rig, &recording, NULL);
	ck_assert(!rig_load(&rig) && !gr_get_port(rig.gr, ECHO_IN, &info));
	ck_assert_uint_eq(info.domain, GR_DOMAIN_LIMITED | GR_DOMAIN_NAN);
	ck_assert(info.low == domains[_i].low && info.high == domains[_i].high);
	ck_assert(!gr_get_port(rig.gr, ECHO_OUT, &info) && !info.domain);
	rig_stop(&rig);
}
END_TEST

START_TEST(a_refused_input_changes_nothing)
{
	load(_i);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	uint64_t accesses = model_counters(rig.platform.model)->register_accesses;

	input[1] = -2;
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_INPUT_DOMAIN);
	ck_assert(rig_fault(&rig).port == ECHO_IN && rig_fault(&rig).expected == 1);
	ck_assert_uint_eq(model_counters(rig.platform.model)->register_accesses, accesses);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_OK);
	rig_stop(&rig);
}
END_TEST

START_TEST(only_a_finished_entry_has_results)
{
	load(_i);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	lose_interrupts(1 + (uint64_t)_i);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_TIMEOUT);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_E_NEEDS_ENTRY);
	ck_assert_uint_eq(rig_fault(&rig).expected, ECHO_INFER);
	lose_interrupts((uint64_t)_i);
	ck_assert(!gr_replay(rig.gr, ECHO_INFER) && !gr_replay(rig.gr, ECHO_FORGET));
	ck_assert(!gr_replay(rig.gr, ECHO_INFER) && !gr_replay(rig.gr, ECHO_INIT));
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_E_NEEDS_ENTRY);
	rig_stop(&rig);
}
END_TEST

/* Through a checkpoint, into a new struct gr. */
static enum gr_status move_house(void)
{
	size_t size = gr_checkpoint_size(rig.gr);
	void *checkpoint = xcalloc(size, 1);

	ck_assert_int_eq(gr_store_checkpoint(rig.gr, checkpoint, size), GR_OK);
	rig_stop(&rig);
	load(true);
	enum gr_status status = gr_restore_checkpoint(rig.gr, checkpoint, size);

	free(checkpoint);
	return status;
}

START_TEST(needs_survive_preemption_and_checkpoints)
{
	load(true);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_OK);
	wanted = true;
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_PREEMPTED);
	wanted = false;
	ck_assert_int_eq(move_house(), GR_E_PREEMPTED);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_E_NEEDS_ENTRY);
	ck_assert_int_eq(gr_resume(rig.gr), GR_OK);
	ck_assert_int_eq(move_house(), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_OK);
	ck_assert_int_eq(move_house(), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_FORGET), GR_E_NEEDS_ENTRY);
	rig_stop(&rig);
}
END_TEST

START_TEST(a_weight_that_is_bound_late_is_not_ignored)
{
	const uint8_t weight = 0, same = 0;

	load(false);
	ck_assert_int_eq(gr_bind_input(rig.gr, ECHO_TABLE, &weight, 1), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, ECHO_INFER), GR_E_BOUND_LATE);
	ck_assert_uint_eq(rig_fault(&rig).port, ECHO_TABLE);
	ck_assert(!gr_replay(rig.gr, ECHO_INIT) && !gr_replay(rig.gr, ECHO_INFER));
	ck_assert(!gr_bind_input(rig.gr, ECHO_TABLE, &same, 1) && !gr_replay(rig.gr, ECHO_INFER));
	ck_assert(!gr_bind_input(rig.gr, ECHO_TABLE, NULL, 0) && !gr_replay(rig.gr, ECHO_INFER));
	rig_stop(&rig);
}
END_TEST

void add_conditions_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_port_tells_its_domain, 0, COUNT_OF(domains));
	tcase_add_loop_test(tests, a_refused_input_changes_nothing, 0, 2);
	tcase_add_loop_test(tests, only_a_finished_entry_has_results, 0, 2);
	tcase_add_test(tests, needs_survive_preemption_and_checkpoints);
	tcase_add_test(tests, a_weight_that_is_bound_late_is_not_ignored);
}
