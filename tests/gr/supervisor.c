/* libgr's supervisor and signature check, and replays that broke other tools. */
#include <check.h>
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/random.h"
#include "base/round.h"
#include "gpu/interface/mali-jm/mali.h"
#include "recording/file.h"
#include "recording/sign/signature.h"
#include "tests/gr/subject.h"
#include "tests/suite.h"

enum {
	CPU_PAGE_SIZE = 16384
};

static struct subject subject;
static struct model_platform platform;
static struct gr_platform callbacks;
static struct user user;
static uint64_t last_job; /* the GPU is asked for while this one runs */

static int preempt_requested(void *unused)
{
	(void)unused;
	return last_job && model_counters(platform.model)->chains == last_job;
}

static void prepare(const char *path)
{
	subject_open(&subject, path, 1);
	model_platform_start(&platform, subject.recording.sku,
			     &(struct model_platform_options){ .dirty_pages = true });
	callbacks = platform.callbacks;
	callbacks.preempt_requested = preempt_requested;
	callbacks.read = read_hiding_events;
	last_job = hidden_events = 0;
}

static void start(void)
{
	ck_assert_int_eq(
		user_start(&user, &subject, &callbacks, (struct gr_supervision){ .retries = 2 }, 1),
		GR_OK);
	memcpy(user.inputs[0], (const uint64_t[]){ 1, 2, 3 }, SIZE);
	ck_assert_int_eq(gr_replay(user.gr, INIT), GR_OK);
}

static void finish(void)
{
	user_stop(&user, &subject);
	platform_finish(&platform);
	subject_close(&subject);
}

static void inject(enum model_fault_kind kind, uint64_t at, uint64_t count)
{
	model_inject(platform.model, &(struct model_injection){ kind, at, count, 0 });
}

/* Three small words as the digits of a number. */
static uint64_t digits(const void *words)
{
	const uint8_t *bytes = words;

	return 100 * load_le(bytes, 8) + 10 * load_le(bytes + 8, 8) + load_le(bytes + 16, 8);
}

START_TEST(a_job_that_overwrites_its_descriptor_gives_a_b_a)
{
	static const uint64_t inputs[][3] = { { 1, 2, 3 }, { 4, 5, 6 }, { 1, 2, 3 } };
	uint64_t target;

	prepare("itself.gr");
	start();
	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		gr_bind_input(user.gr, PORT_IN, inputs[i], SIZE);
		ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_OK);
		ck_assert_uint_eq(digits(user.outputs[PORT_OUT]), 10 * inputs[i][0] + inputs[i][1]);
		ck_assert_int_eq(gr_read_memory(user.gr, 0x10020, &target, sizeof(target)), GR_OK);
		ck_assert_uint_eq(target, inputs[i][2]);
	}
	ck_assert_uint_eq(user_statistics(&user).retries, 0);
	finish();
}
END_TEST

/* The output is the input, or starts half-way through it. In some rounds the last job fails. */
START_TEST(an_output_is_fed_back_five_times)
{
	size_t shift = _i & 1 ? SIZE / 2 : 0;
	uint8_t buffer[SIZE + SIZE / 2], expected[sizeof(buffer)], rotated[SIZE];

	prepare(_i & 2 ? "early-output.gr" : "ports.gr");
	start();
	for (size_t i = 0; i < sizeof(buffer); i++)
		buffer[i] = expected[i] = (uint8_t)i;
	gr_bind_input(user.gr, PORT_IN, buffer, SIZE);
	gr_bind_output(user.gr, PORT_OUT, buffer + shift, SIZE);
	for (unsigned round = 0; round < 5; round++) {
		inject(MODEL_HANG, 3, round % 2);
		ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_OK);
		for (size_t i = 0; i < SIZE; i++)
			rotated[(i + sizeof(uint64_t)) % SIZE] = expected[i];
		memcpy(expected + shift, rotated, SIZE);
		ck_assert_mem_eq(buffer, expected, sizeof(buffer));
	}
	ck_assert_uint_eq(user_statistics(&user).retries, 2);
	finish();
}
END_TEST

START_TEST(there_is_no_retry_once_the_input_is_gone)
{
	prepare("late-failure.gr");
	start();
	if (_i)
		gr_bind_output(user.gr, PORT_OUT, user.inputs[PORT_IN], SIZE);
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_E_DIVERGED);
	ck_assert_uint_eq(user_statistics(&user).retries, _i ? 0 : 2);
	finish();
}
END_TEST

START_TEST(a_job_that_never_ends_fails_and_the_next_replay_works)
{
	prepare("state.gr");
	start();
	inject(MODEL_HANG, 3, MODEL_ALWAYS);
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_E_TIMEOUT);
	inject(MODEL_HANG, 1, 0);
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_OK);
	ck_assert_uint_eq(digits(user.outputs[PORT_WORDS]), 312);
	finish();
}
END_TEST

START_TEST(state_is_read_between_entries_and_stays_as_it_was_bound)
{
	uint8_t state[SIZE];

	prepare("state.gr");
	start();
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_OK);
	uint64_t first = digits(user.outputs[PORT_WORDS]);

	ck_assert_int_eq(gr_read_state(user.gr, PORT_WORDS, state, SIZE), GR_OK);
	ck_assert_uint_eq(digits(state), first);
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_OK);
	ck_assert_uint_eq(digits(state), first);
	ck_assert_uint_ne(digits(user.outputs[PORT_WORDS]), first);
	ck_assert_int_eq(gr_read_state(user.gr, PORT_WORDS, state, SIZE - 1), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_read_state(user.gr, PORT_WORDS, NULL, SIZE), GR_E_ARGUMENT);
	ck_assert_int_eq(gr_read_state(user.gr, PORT_WORDS + 1, state, SIZE), GR_E_ARGUMENT);
	last_job = model_counters(platform.model)->chains + 1;
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_E_PREEMPTED);
	ck_assert_int_eq(gr_read_state(user.gr, PORT_WORDS, state, SIZE), GR_E_ARGUMENT);
	finish();
}
END_TEST

static int allocate_large_pages(void *context, struct gr_allocation *allocation)
{
	struct gr_allocation rounded = *allocation;

	rounded.size = round_up(allocation->size, CPU_PAGE_SIZE);
	int status = platform.callbacks.allocate(context, &rounded);

	rounded.size = allocation->size;
	*allocation = rounded;
	return status;
}

static void release_large_pages(void *context, void *cpu, size_t size)
{
	platform.callbacks.release(context, cpu, round_up(size, CPU_PAGE_SIZE));
}

/* All three targets lie within 16 KB of GPU addresses. */
START_TEST(gpu_pages_keep_their_own_rights_in_large_cpu_pages)
{
	static const char *const paths[] = { "ports.gr", "read-only.gr", "unmapped.gr" };
	static const uint32_t exceptions[] = { 0, MALI_EXCEPTION_PERMISSION_FAULT_0 + 3,
					       MALI_EXCEPTION_TRANSLATION_FAULT_0 + 3 };
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	prepare(paths[_i]);
	callbacks.allocate = allocate_large_pages;
	callbacks.release = release_large_pages;
	start();
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), _i ? GR_E_MMU_FAULT : GR_OK);
	gr_get_fault(user.gr, &fault);
	ck_assert_uint_eq(GPU_BITS(fault.actual, MALI_AS_FAULTSTATUS_EXCEPTION), exceptions[_i]);
	finish();
}
END_TEST

static void expect_gpu_empty(void)
{
	static const uint32_t traces[] = { MALI_AS_TRANSTAB_LO(0), MALI_AS_TRANSTAB_HI(0),
					   MALI_JS_HEAD_LO(1),     MALI_JS_TAIL_LO(1),
					   MALI_JOB_IRQ_JS_STATE,  MALI_JOB_IRQ_RAWSTAT,
					   MALI_SHADER_READY_LO,   MALI_L2_READY_LO };

	for (size_t i = 0; i < COUNT_OF(traces); i++)
		ck_assert_uint_eq(model_read(platform.model, 0, traces[i]), 0);
}

static void preempt_last_job(void)
{
	last_job = model_counters(platform.model)->chains + 3;
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_E_PREEMPTED);
	expect_gpu_empty();
}

START_TEST(a_gpu_that_was_handed_over_is_left_alone)
{
	prepare("state.gr");
	start();
	if (_i) {
		preempt_last_job();
	} else {
		ck_assert_int_eq(gr_yield(user.gr), GR_OK);
		expect_gpu_empty();
	}
	uint64_t accesses = model_counters(platform.model)->register_accesses;

	ck_assert_int_eq(gr_resume(user.gr), _i ? GR_E_PREEMPTED : GR_E_ARGUMENT);
	ck_assert_int_eq(gr_yield(user.gr), GR_OK);
	gr_cleanup(user.gr);
	user.gr = NULL;
	ck_assert_uint_eq(model_counters(platform.model)->register_accesses, accesses);
	finish();
}
END_TEST

START_TEST(a_preempted_step_is_applied_once)
{
	prepare("state.gr");
	start();
	preempt_last_job();
	last_job = 0;
	ck_assert_int_eq(_i ? gr_resume(user.gr) : gr_replay(user.gr, ROTATE), GR_OK);
	ck_assert_uint_eq(digits(user.outputs[PORT_WORDS]), 312);
	finish();
}
END_TEST

static uint32_t hidden_in_handover;

static int wanted_after_two_jobs(void *unused)
{
	struct gr_statistics statistics = user_statistics(&user);

	(void)unused;
	if (statistics.finished_jobs != 2 || statistics.preemptions)
		return false;
	hidden_events = hidden_in_handover;
	return true;
}

/* The reset may have lost what the two jobs wrote, so they run again. */
START_TEST(a_failed_flush_in_a_handover_rolls_back)
{
	prepare("state.gr");
	callbacks.preempt_requested = wanted_after_two_jobs;
	hidden_in_handover = _i ? MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED : 0;
	start();
	ck_assert_int_eq(gr_replay(user.gr, ROTATE), GR_E_PREEMPTED);
	expect_gpu_empty();
	hidden_events = 0;
	ck_assert_int_eq(gr_resume(user.gr), GR_OK);
	ck_assert_uint_eq(digits(user.outputs[PORT_WORDS]), 312);
	ck_assert_uint_eq(user_statistics(&user).jobs, _i ? 5 : 3);
	finish();
}
END_TEST

/* Between entries nothing can mend memory but init, or else a stored checkpoint. */
START_TEST(a_failed_flush_between_entries_loses_memory)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	uint32_t rotate = _i ? 0 : ROTATE;

	prepare(_i ? "no-init.gr" : "state.gr");
	start();
	size_t size = gr_checkpoint_size(user.gr);
	uint8_t *checkpoint = xcalloc(size, 1);

	ck_assert_int_eq(gr_store_checkpoint(user.gr, checkpoint, size), GR_OK);
	ck_assert_int_eq(gr_replay(user.gr, rotate), GR_OK);
	hidden_events = MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED;
	ck_assert_int_eq(gr_yield(user.gr), GR_E_TIMEOUT);
	gr_get_fault(user.gr, &fault);
	ck_assert(fault.reg == MALI_GPU_IRQ_RAWSTAT && fault.mask == hidden_events);
	hidden_events = 0;
	expect_gpu_empty();
	ck_assert_int_eq(gr_replay(user.gr, rotate), GR_E_NEEDS_INIT);
	if (_i)
		ck_assert_int_eq(gr_store_checkpoint(user.gr, checkpoint, size), GR_E_CHECKPOINT);
	ck_assert_int_eq(_i ? gr_restore_checkpoint(user.gr, checkpoint, size)
			    : gr_replay(user.gr, INIT),
			 GR_OK);
	ck_assert_int_eq(gr_replay(user.gr, rotate), GR_OK);
	ck_assert_uint_eq(digits(user.outputs[PORT_WORDS]), 312);
	free(checkpoint);
	finish();
}
END_TEST

/* The checksum is mended, so that any position and any memory get through. */
START_TEST(a_forged_checkpoint_stays_in_its_pages)
{
	uint64_t random = (uint64_t)_i;

	prepare("state.gr");
	start();
	preempt_last_job();
	last_job = 0;
	size_t size = gr_checkpoint_size(user.gr);
	uint8_t *checkpoint = xcalloc(size, 1);
	unsigned accepted = 0;

	ck_assert_int_eq(gr_store_checkpoint(user.gr, checkpoint, size), GR_OK);
	for (unsigned round = 0; round < 100; round++) {
		uint8_t *checksum = checkpoint + GR_CHECKPOINT_CHECKSUM_WORD * sizeof(uint32_t);
		uint64_t word =
			random_between(&random, GR_CHECKPOINT_ENTRY_WORD, GR_CHECKPOINT_FLAGS_WORD);

		store_le(checkpoint + word * sizeof(uint32_t), sizeof(uint32_t),
			 random_between(&random, 0, word == GR_CHECKPOINT_ENTRY_WORD ? 3 : 16) - 1);
		store_le(checksum, sizeof(uint32_t), 0);
		store_le(checksum, sizeof(uint32_t), crc32_z(0, checkpoint, size));
		if (gr_restore_checkpoint(user.gr, checkpoint, size) == GR_E_PREEMPTED)
			accepted += gr_resume(user.gr) == GR_OK;
	}
	ck_assert_uint_gt(accepted, 0);
	free(checkpoint);
	finish();
}
END_TEST

/* One entry repeats an action, over pages that are each a mapping and together a port. */
static byte_array encode_repeated(uint64_t pages, struct action action, uint64_t count)
{
	struct recording recording;
	byte_array container;
	struct diag diag;

	recording_start(&recording, gpu_sku_by_name("mali-g52"));
	recording.kind = GR_KIND_CONTAINER;
	struct entry *entry = recording_add_entry(&recording, "repeated");

	for (uint64_t i = 0; i < pages; i++)
		ARRAY_PUSH(recording.mappings,
			   (struct region){ i * GR_PAGE_SIZE, GR_PAGE_SIZE, i % 2 });
	ARRAY_PUSH(recording.ports, (struct port){ .name = xstrdup("all"),
						   .rank = 1,
						   .shape = { pages * GR_PAGE_SIZE } });
	while (count--)
		entry_add(entry, action);
	ck_assert(elf_encode(&recording, true, &container, &diag));
	recording_free(&recording);
	return container;
}

/* Each fill crosses every mapping, so the verifier's work would be their product. */
START_TEST(verifying_takes_bounded_work)
{
	const uint64_t count = 2052;
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	byte_array container = encode_repeated(
		count, (struct action){ .opcode = GR_OP_FILL, .size = count * GR_PAGE_SIZE },
		count);

	ck_assert_int_eq(gr_verify(gr_mali, container.items, container.count, NULL, NULL, &fault),
			 GR_E_MALFORMED);
	ck_assert_uint_eq(fault.expected, GR_MAX_MAPPINGS_CROSSED);
	ck_assert_uint_eq(fault.action, GR_MAX_MAPPINGS_CROSSED / (count - 1) - 1);
	ARRAY_FREE(container);
}
END_TEST

/* To follow the port at each copy would take minutes, and a service holds the GPU meanwhile. */
START_TEST(supervising_takes_bounded_work)
{
	const uint64_t pages = 1 << 15, copies = 1 << 18;
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision) };
	byte_array container =
		encode_repeated(pages, (struct action){ .opcode = GR_OP_COPY_IN }, copies);
	struct gr *gr;

	model_platform_start(&platform, gpu_sku_by_name("mali-g52"),
			     &(struct model_platform_options){ .model.host_threads = 1 });
	ck_assert_int_eq(gr_init(&gr, gr_mali, &platform.callbacks, NULL), GR_OK);
	ck_assert_int_eq(gr_load(gr, container.items, container.count), GR_OK);
	ck_assert_int_eq(gr_supervise(gr, &supervision), GR_OK);
	gr_cleanup(gr);
	platform_finish(&platform);
	ARRAY_FREE(container);
}
END_TEST

static struct public_key key;

static int check_signature(void *unused, const void *message, size_t size, const uint8_t *signature)
{
	(void)unused;
	return !signature_matches(&key, message, size, signature);
}

START_TEST(only_signed_bytes_load)
{
	struct diag diag;
	struct gr *gr;

	prepare("signed.gr");
	callbacks.check_signature = check_signature;
	ck_assert(public_key_read("key.pub", &key, &diag));
	ck_assert_int_eq(gr_init(&gr, gr_mali, &callbacks, NULL), GR_OK);
	uint8_t *bytes = subject.container.items;
	size_t size = subject.container.count;

	for (size_t i = 0; i < size; i++) {
		bytes[i] ^= 1;
		ck_assert_int_eq(gr_load(gr, bytes, size),
				 i < size - sizeof(uint32_t) ? GR_E_SIGNATURE : GR_E_CHECKSUM);
		bytes[i] ^= 1;
		if (i < 2 * GR_UNSIGNED_TAIL_SIZE || size - i < 2 * GR_UNSIGNED_TAIL_SIZE)
			ck_assert_int_eq(gr_load(gr, bytes, i), GR_E_SIGNATURE);
	}
	ck_assert_uint_eq(model_counters(platform.model)->register_accesses, 0);
	gr_cleanup(gr);
	start();
	finish();
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("trust");
	TCase *tests = tcase_create("library");

	tcase_add_test(tests, a_job_that_overwrites_its_descriptor_gives_a_b_a);
	tcase_add_loop_test(tests, an_output_is_fed_back_five_times, 0, 4);
	tcase_add_loop_test(tests, there_is_no_retry_once_the_input_is_gone, 0, 2);
	tcase_add_test(tests, a_job_that_never_ends_fails_and_the_next_replay_works);
	tcase_add_test(tests, state_is_read_between_entries_and_stays_as_it_was_bound);
	tcase_add_loop_test(tests, gpu_pages_keep_their_own_rights_in_large_cpu_pages, 0, 3);
	tcase_add_loop_test(tests, a_gpu_that_was_handed_over_is_left_alone, 0, 2);
	tcase_add_loop_test(tests, a_preempted_step_is_applied_once, 0, 2);
	tcase_add_loop_test(tests, a_failed_flush_in_a_handover_rolls_back, 0, 2);
	tcase_add_loop_test(tests, a_failed_flush_between_entries_loses_memory, 0, 2);
	tcase_add_loop_test(tests, a_forged_checkpoint_stays_in_its_pages, 0, 2);
	tcase_add_test(tests, verifying_takes_bounded_work);
	tcase_add_test(tests, supervising_takes_bounded_work);
	tcase_add_test(tests, only_signed_bytes_load);
	tcase_set_timeout(tests, SECONDS_PER_TEST);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
