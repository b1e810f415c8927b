/* Two struct gr on one GPU. Each has state, and the same GPU addresses as the other. */
#include <string.h>

#include "base/bytes.h"
#include "gpu/interface/mali-jm/mali.h"
#include "tests/gr/suites.h"

enum variant {
	ON_V3D = 1,
	FIRST_SUPERVISED = 2,
	SECOND_SUPERVISED = 4,
	VARIANTS = 8
};

enum {
	MOST_WORDS = 128,
	TABLE_START = 100, /* of the V3D fixture, whose job gives 100 + x % 16 */
	TABLE_SIZE = 16
};

static struct rig rig;
static struct user {
	struct gr *gr;
	uint32_t words[MOST_WORDS], result[MOST_WORDS];
} users[2];
static size_t size;
static bool on_v3d;

static struct action *find_action(const struct entry *entry, enum gr_opcode opcode)
{
	ARRAY_FOR_EACH(action, entry->actions)
		if (action->opcode == opcode)
			return action;
	ck_abort_msg("the fixture lacks an action");
	return NULL;
}

/* The input becomes state, which `init` supplies, and which each run brings to the job. */
static void keep_input_as_state(struct recording *recording)
{
	struct port *port = &recording->ports.items[ECHO_IN];
	struct action *copy_in = find_action(&recording->entries.items[ECHO_INFER], GR_OP_COPY_IN);
	uint64_t home = recording->ports.items[ECHO_OUT].address + GR_PAGE_SIZE / 2;

	entry_add(&recording->entries.items[ECHO_INIT], *copy_in);
	*copy_in = (struct action){
		.opcode = GR_OP_COPY, .address = port->address, .source = home, .size = size
	};
	port->role = GR_ROLE_STATE;
	port->address = home;
}

static void start_user(struct user *user, uint32_t first_word, bool supervised)
{
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision) };

	for (uint32_t i = 0; i < MOST_WORDS; i++)
		user->words[i] = first_word + i;
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	user->gr = rig.gr;
	ck_assert(!supervised || !gr_supervise(user->gr, &supervision));
	ck_assert_int_eq(gr_bind_input(user->gr, ECHO_IN, user->words, size), GR_OK);
	ck_assert_int_eq(gr_bind_output(user->gr, ECHO_OUT, user->result, size), GR_OK);
}

static void start(int variant)
{
	struct recording recording;

	on_v3d = variant & ON_V3D;
	read_fixture(on_v3d ? "tests/support/lookup.xml" : "tests/data/v1/echo.xml", &recording);
	size = port_size(&recording.ports.items[ECHO_IN]);
	keep_input_as_state(&recording);
	rig_start(&rig, &recording,
		  &(struct model_platform_options){ .model.strict_caches = true });
	start_user(&users[0], 1, variant & FIRST_SUPERVISED);
	start_user(&users[1], 6, variant & SECOND_SUPERVISED);
	for (size_t i = 0; i < COUNT_OF(users); i++)
		ck_assert_int_eq(gr_replay(users[i].gr, ECHO_INIT), GR_OK);
}

static void expect_own_answer(struct user *user)
{
	memset(user->result, 0, size);
	ck_assert_int_eq(gr_replay(user->gr, ECHO_INFER), GR_OK);
	for (size_t i = 0; i < size / sizeof(uint32_t); i++)
		ck_assert_uint_eq(user->result[i],
				  on_v3d ? TABLE_START + user->words[i] % TABLE_SIZE
					 : user->words[i]);
	ck_assert_ptr_null(model_take_fault(rig.platform.model));
}

START_TEST(each_gives_its_own_answer)
{
	start(_i);
	for (const char *turn = "0101100"; *turn; turn++)
		expect_own_answer(&users[*turn - '0']);
	if (_i & SECOND_SUPERVISED)
		ck_assert_int_eq(gr_yield(users[1].gr), GR_OK);
	expect_own_answer(&users[0]);
	expect_own_answer(&users[1]);
	gr_cleanup(users[0].gr);
	expect_own_answer(&users[1]);
	rig_stop(&rig);
}
END_TEST

START_TEST(one_may_fail_while_the_other_lives)
{
	start(_i);
	expect_own_answer(&users[1]);
	model_inject(rig.platform.model,
		     &(struct model_injection){ MODEL_INTERRUPT_LOST, 1, 1, 0 });
	ck_assert_int_eq(gr_replay(users[0].gr, ECHO_INFER), GR_E_TIMEOUT);
	expect_own_answer(&users[1]);
	if (!(_i & FIRST_SUPERVISED)) {
		/* Nothing has undone what the job did to its state. */
		ck_assert_int_eq(gr_replay(users[0].gr, ECHO_INFER), GR_E_NEEDS_INIT);
		ck_assert_int_eq(gr_replay(users[0].gr, ECHO_INIT), GR_OK);
	}
	expect_own_answer(&users[0]);
	gr_cleanup(users[0].gr);
	rig_stop(&rig);
}
END_TEST

/* The job leaves its result in the GPU's cache, and a later entry copies it out. */
START_TEST(a_reset_by_the_other_loses_nothing)
{
	struct recording recording;

	read_echo(&recording);
	size = ECHO_SIZE;
	struct entry *fetch = recording_add_entry(&recording, "fetch"), *infer = fetch - 1;

	find_action(infer, GR_OP_RUN_JOB)->words[MALI_WORD_FLAGS] &=
		~(uint64_t)MALI_JS_CONFIG_END_FLUSH;
	entry_add(fetch, (struct action){ .opcode = GR_OP_FLUSH, .scope = GR_FLUSH_CACHES });
	entry_add(fetch, infer->actions.items[--infer->actions.count]);
	rig_start(&rig, &recording,
		  &(struct model_platform_options){ .model.strict_caches = true });
	start_user(&users[0], 1, _i);
	ck_assert(!gr_replay(users[0].gr, ECHO_INIT) && !gr_replay(users[0].gr, ECHO_INFER));
	start_user(&users[1], 6, false);
	ck_assert_int_eq(gr_replay(users[0].gr, ECHO_INFER + 1), GR_OK);
	ck_assert_mem_eq(users[0].result, users[0].words, size);
	gr_cleanup(users[0].gr);
	rig_stop(&rig);
}
END_TEST

void add_sharing_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_gives_its_own_answer, 0, VARIANTS);
	tcase_add_loop_test(tests, one_may_fail_while_the_other_lives, 0, VARIANTS);
	tcase_add_loop_test(tests, a_reset_by_the_other_loses_nothing, 0, 2);
}
