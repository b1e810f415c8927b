/* The sessions of the Linux and OP-TEE ports, on a GPU that others use or that fails. */
#include <check.h>
#include <string.h>

#include "gpu/interface/mali-jm/mali.h"
#include "ports/service/session.h"
#include "tests/gr/subject.h"
#include "tests/suite.h"

static struct subject subject;
static struct model_platform platform;
static struct service service;
static struct session session;

static bool take_gpu(struct session *unused)
{
	(void)unused;
	return true;
}

static void give_gpu(struct session *unused)
{
	(void)unused;
}

static bool receive(struct session *unused, const struct gr_request *request, void *data)
{
	(void)unused;
	memcpy(data, (const void *)(uintptr_t)request->data, request->size);
	return true;
}

static void *allocate_zeroed(size_t size)
{
	return calloc(1, size);
}

static enum gr_status ask(enum gr_operation operation, uint32_t index, void *data, size_t size)
{
	struct gr_request request = { operation, index, size, .data = (uintptr_t)data };
	const void *answer = session_serve(&session, &request);

	if (answer && data)
		memcpy(data, answer, size);
	return (enum gr_status)request.fault.status;
}

static void start(void)
{
	subject_open(&subject, "ports.gr", 1);
	model_platform_start(&platform, subject.recording.sku,
			     &(struct model_platform_options){ .model.host_threads = 1 });
	service = (struct service){ .backend = gr_mali,
				    .platform = platform.callbacks,
				    .memory_cap = GR_DEFAULT_MEMORY_CAP,
				    .take_gpu = take_gpu,
				    .give_gpu = give_gpu,
				    .receive = receive,
				    .allocate_zeroed = allocate_zeroed,
				    .release = free };
	service.platform.read = read_hiding_events;
	hidden_events = 0;
	session = (struct session){ .service = &service };
}

static void load(void)
{
	ck_assert_int_eq(ask(GR_SERVICE_LOAD, 0, subject.container.items, subject.container.count),
			 GR_OK);
}

static void finish(void)
{
	session_end(&session);
	platform_finish(&platform);
	subject_close(&subject);
}

static void expect_rotation(void)
{
	uint64_t words[] = { 1, 2, 3 };

	ck_assert_int_eq(ask(GR_SERVICE_SET_INPUT, PORT_IN, words, SIZE), GR_OK);
	ck_assert_int_eq(ask(GR_SERVICE_KEEP_OUTPUT, PORT_OUT, NULL, 0), GR_OK);
	ck_assert_int_eq(ask(GR_SERVICE_REPLAY, INIT, NULL, 0), GR_OK);
	ck_assert_int_eq(ask(GR_SERVICE_GET_OUTPUT, PORT_OUT, words, SIZE), GR_E_NO_RESULT);
	ck_assert_int_eq(ask(GR_SERVICE_REPLAY, ROTATE, NULL, 0), GR_OK);
	ck_assert_int_eq(ask(GR_SERVICE_GET_OUTPUT, PORT_OUT, words, SIZE), GR_OK);
	ck_assert(words[0] == 3 && words[1] == 1 && words[2] == 2);
}

static void write_expecting_no_tables(void *context, unsigned group, uint32_t offset,
				      uint32_t value)
{
	if (offset == MALI_AS_TRANSTAB_LO(0))
		ck_assert_uint_eq(model_read(platform.model, group, offset), 0);
	platform.callbacks.write(context, group, offset, value);
}

/* As a stock driver would, the other user leaves its page tables set. */
START_TEST(the_gpu_is_reset_between_a_load_and_the_first_replay)
{
	struct user other;

	start();
	service.platform.write = write_expecting_no_tables;
	load();
	ck_assert_int_eq(
		user_start(&other, &subject, &platform.callbacks, (struct gr_supervision){ 0 }, 1),
		GR_OK);
	ck_assert_int_eq(gr_replay(other.gr, INIT), GR_OK);
	ck_assert_uint_ne(model_read(platform.model, 0, MALI_AS_TRANSTAB_LO(0)), 0);
	expect_rotation();
	user_stop(&other, &subject);
	finish();
}
END_TEST

START_TEST(two_sessions_keep_their_own_data)
{
	struct session waiting;
	uint64_t words[] = { 7, 8, 9 };

	start();
	load();
	expect_rotation();
	waiting = session;
	session = (struct session){ .service = &service };
	load();
	expect_rotation();
	ck_assert_int_eq(ask(GR_SERVICE_SET_INPUT, PORT_IN, words, SIZE), GR_OK);
	for (unsigned turn = 0; turn < 4; turn++) {
		struct session served = session;

		ck_assert_int_eq(ask(GR_SERVICE_REPLAY, ROTATE, NULL, 0), GR_OK);
		ck_assert_int_eq(ask(GR_SERVICE_GET_OUTPUT, PORT_OUT, words, SIZE), GR_OK);
		ck_assert_uint_eq(words[0], turn % 2 ? 3 : 9);
		session = waiting;
		waiting = served;
	}
	session_end(&waiting);
	expect_rotation();
	finish();
}
END_TEST

/* The reset that follows the flush works, so the pages can be freed, or used again. */
START_TEST(a_failed_flush_fails_the_request_and_keeps_no_pages)
{
	start();
	load();
	hidden_events = MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED;
	ck_assert_int_eq(ask(GR_SERVICE_REPLAY, INIT, NULL, 0), GR_E_TIMEOUT);
	hidden_events = 0;
	if (_i) {
		struct gr_request why = { .operation = GR_SERVICE_GET_REASON };

		ck_assert_int_eq(ask(GR_SERVICE_REPLAY, ROTATE, NULL, 0), GR_E_NEEDS_INIT);
		session_serve(&session, &why);
		ck_assert_int_eq(why.index, GR_REASON_INIT_NOT_RUN);
		expect_rotation();
	}
	finish();
}
END_TEST

START_TEST(a_gpu_that_ignores_its_reset_keeps_its_pages)
{
	start();
	load();
	expect_rotation();
	hidden_events = MALI_GPU_IRQ_RESET_COMPLETED;
	ck_assert_int_eq(ask(GR_SERVICE_REPLAY, ROTATE, NULL, 0), GR_E_TIMEOUT);
	struct gr *kept = session.gr;
	uint64_t bytes = platform.live_bytes;
	uint64_t accesses = model_counters(platform.model)->register_accesses;

	session_end(&session);
	ck_assert_uint_eq(platform.live_bytes, bytes);
	ck_assert_uint_eq(model_counters(platform.model)->register_accesses, accesses);
	hidden_events = 0;
	gr_cleanup(kept);
	finish();
}
END_TEST

START_TEST(a_port_of_the_wrong_role_gets_no_buffer)
{
	uint8_t data[SIZE] = { 0 };

	start();
	load();
	uint64_t bytes = session.own_bytes;

	ck_assert_int_eq(ask(GR_SERVICE_KEEP_OUTPUT, PORT_IN, NULL, 0), GR_E_ARGUMENT);
	ck_assert_int_eq(ask(GR_SERVICE_GET_OUTPUT, PORT_IN, data, SIZE), GR_E_UNBOUND);
	ck_assert_int_eq(ask(GR_SERVICE_SET_INPUT, PORT_OUT, data, SIZE), GR_E_ARGUMENT);
	ck_assert_uint_eq(session.own_bytes, bytes);
	finish();
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("trust");
	TCase *tests = tcase_create("sessions");

	tcase_add_test(tests, two_sessions_keep_their_own_data);
	tcase_add_test(tests, the_gpu_is_reset_between_a_load_and_the_first_replay);
	tcase_add_loop_test(tests, a_failed_flush_fails_the_request_and_keeps_no_pages, 0, 2);
	tcase_add_test(tests, a_gpu_that_ignores_its_reset_keeps_its_pages);
	tcase_add_test(tests, a_port_of_the_wrong_role_gets_no_buffer);
	tcase_set_timeout(tests, SECONDS_PER_TEST);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
