/*
 * Usage: faults CONTAINER FIRST-SEED COUNT
 * Replays with random inputs and one random fault each. A transient fault must be recovered. A
 * lasting one must be reported or harmless, and once it is gone the same step must give what it
 * would have given: so the GPU is usable, and state was rolled back.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/random.h"
#include "tests/gr/subject.h"

enum {
	RETRIES = 2,
	ROUNDS = 2,
	LONGEST_TIME_SHIFT = 36 /* about a minute, in nanoseconds */
};

struct tally {
	uint64_t harmless, recovered, reported, missed;
};

static bool one_in(uint64_t *random, uint64_t odds)
{
	return random_between(random, 1, odds) == 1;
}

static struct model_injection draw_fault(uint64_t *random, const struct subject *subject,
					 uint64_t jobs)
{
	struct model_injection fault = { .kind = (enum model_fault_kind)random_between(
						 random, 0, MODEL_FAULT_KINDS - 1) };

	fault.at = random_between(
		random, 1,
		fault.kind == MODEL_OUT_OF_PAGES ? subject->recording.mappings.count + 1 : jobs);
	fault.count = one_in(random, 4) ? MODEL_ALWAYS : random_between(random, 1, RETRIES);
	/* Half are past any timeout; the others may be of any length. */
	fault.time_ns = UINT64_C(1)
			<< (one_in(random, 2) ? LONGEST_TIME_SHIFT
					      : random_between(random, 0, LONGEST_TIME_SHIFT));
	return fault;
}

static struct gr_supervision draw_supervision(uint64_t *random)
{
	struct gr_supervision supervision = { .retries = RETRIES };

	if (one_in(random, 3))
		supervision.checkpoint_jobs = (uint32_t)random_between(random, 1, 5);
	if (one_in(random, 4))
		supervision.flags = GR_CHECKPOINT_ENTRIES;
	return supervision;
}

static void check_report(const struct user *user, uint64_t seed, enum gr_status status,
			 const struct model_injection *fault)
{
	struct gr_fault report = { .struct_size = sizeof(report) };

	gr_get_fault(user->gr, &report);
	if (fault->count != MODEL_ALWAYS)
		give_up("seed %" PRIu64 ": a passing %s ended in %s at action %" PRIu32, seed,
			model_fault_name(fault->kind), gr_status_name(status), report.action);
	if (report.status != status || (status != GR_E_NO_MEMORY && report.action == GR_NONE))
		give_up("seed %" PRIu64 ": %s was reported with no place", seed,
			gr_status_name(status));
}

/* Returns whether a failure was reported on the way. */
static bool run_steps(struct user *user, const struct subject *subject, uint64_t seed,
		      struct model_platform *platform, const struct model_injection *fault,
		      const byte_array *expected)
{
	byte_array results = { 0 };
	bool reported = false;

	ARRAY_FOR_EACH(step, subject->steps) {
		enum gr_status status = user_replay(user, subject, *step);

		if (status) {
			check_report(user, seed, status, fault);
			reported = true;
			model_platform_inject(platform,
					      &(struct model_injection){ .kind = fault->kind });
			status = user_replay(user, subject, *step);
		}
		if (status)
			give_up("seed %" PRIu64 ": %s, after the fault had gone", seed,
				gr_status_name(status));
		user_collect(user, subject, &results);
	}
	if (!results_match(&results, expected))
		give_up("seed %" PRIu64 ": %s at job %" PRIu64 " gave a wrong output", seed,
			model_fault_name(fault->kind), fault->at);
	ARRAY_FREE(results);
	return reported;
}

static void run_one(const struct subject *subject, uint64_t seed, struct tally *tallies)
{
	struct model_platform_options options = { .model = { seed, .host_threads = 1 },
						  .page_seed = seed };
	struct model_platform platform;
	uint64_t random = seed, jobs;
	byte_array expected = subject_reference(subject, seed, &jobs);
	struct model_injection fault = draw_fault(&random, subject, jobs);
	struct tally *tally = &tallies[fault.kind];
	struct user user;

	options.polled = one_in(&random, 8);
	options.model.strict_caches = one_in(&random, 4);
	options.dirty_pages = one_in(&random, 8);
	unsigned style = draw_style(seed, &options.model);

	model_platform_start(&platform, subject->recording.sku, &options);
	model_platform_inject(&platform, &fault);
	enum gr_status status =
		user_start(&user, subject, &platform.callbacks, draw_supervision(&random), seed);

	user.style = style;
	if (status)
		check_report(&user, seed, status, &fault);
	if (status || run_steps(&user, subject, seed, &platform, &fault, &expected))
		tally->reported++;
	else if (user_statistics(&user).retries || platform.refusals)
		tally->recovered++;
	else if (model_counters(platform.model)->injections)
		tally->harmless++;
	else
		tally->missed++;
	user_stop(&user, subject);
	platform_finish(&platform);
	ARRAY_FREE(expected);
}

int main(int argc, char **argv)
{
	struct tally tallies[MODEL_FAULT_KINDS] = { 0 };
	struct subject subject;

	if (argc != 4)
		give_up("usage: faults CONTAINER FIRST-SEED COUNT");
	uint64_t first = strtoull(argv[2], NULL, 0), count = strtoull(argv[3], NULL, 0);

	subject_open(&subject, argv[1], ROUNDS);
	for (uint64_t seed = first; seed < first + count; seed++)
		run_one(&subject, seed, tallies);
	for (unsigned kind = 0; kind < MODEL_FAULT_KINDS; kind++)
		printf("{\"fault\": \"%s\", \"recovered\": %" PRIu64 ", \"reported\": %" PRIu64
		       ", \"harmless\": %" PRIu64 ", \"missed\": %" PRIu64 "}\n",
		       model_fault_name(kind), tallies[kind].recovered, tallies[kind].reported,
		       tallies[kind].harmless, tallies[kind].missed);
	subject_close(&subject);
	return 0;
}
