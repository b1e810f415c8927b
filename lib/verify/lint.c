#include "verify/lint.h"

#include <inttypes.h>

#include "analysis/activity.h"
#include "analysis/uncertain.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/progress.h"
#include "recording/sequence.h"
#include "recording/verify.h"

enum {
	STEPS_PER_UNCERTAIN_ACTION = 4
};

struct linter {
	const struct policy *policy;
	const struct recording *recording;
	struct verdict *verdict;
	struct walk walk;
	struct gpu_memory snapshot; /* the walk's own, which `walk.memory` wraps */
	struct uncertain_bytes uncertain;
	struct keymap reported;
	size_t findings;
	bool missed; /* the decoder asked for bytes that are not mapped */
	uint64_t missed_address;
};

static bool read_noting_misses(void *context, uint64_t address, void *bytes, size_t size)
{
	struct linter *linter = context;
	bool mapped = linter->snapshot.read(linter->snapshot.context, address, bytes, size);

	if (!mapped && !linter->missed) {
		linter->missed = true;
		linter->missed_address = address;
	}
	return mapped;
}

static bool is_spent(const struct linter *linter)
{
	return linter->walk.steps > linter->walk.most_steps ||
	       linter->findings >= LIMIT_LINT_FINDINGS;
}

/*
 * The bytes that led the decoder to a job and to its descriptors. A job that already has a status
 * may be passed over.
 */
static bool is_certain(struct linter *linter, size_t job, struct ranges *basis)
{
	const struct gpu_chain *chain = &linter->walk.chain;
	const struct gpu_job *found = job < chain->jobs.count ? &chain->jobs.items[job] : NULL;

	ARRAY_FOR_EACH(pointer, chain->pointers) {
		bool leads_there =
			pointer->kind == GPU_TARGET_JOB
				? pointer->job <= job
				: pointer->job == job && pointer->kind == GPU_TARGET_DESCRIPTOR;

		if (leads_there && pointer->place)
			ranges_add(basis, pointer->place,
				   linter->recording->sku->interface->pointer_size);
		if (chain->is_steered && pointer->kind == GPU_TARGET_UNIFORMS &&
		    pointer->job <= job && !chain->jobs.items[pointer->job].shader)
			ranges_add(basis, pointer->target, pointer->size);
	}
	return !uncertain_bytes_touch(&linter->uncertain, &linter->walk, job, basis) &&
	       (!found || !found->type ||
		snapshot_is_zero(&linter->walk.snapshot, found->address, found->status_size));
}

struct problem {
	const struct diag_rule *rule;
	uint64_t address; /* of what is wrong; each is reported once at each level */
	size_t job;       /* in the chain */
	bool fatal;       /* if the bytes that it rests on are as the recording left them */
	struct range basis[2];
	struct diag cause;
};

static void report(struct linter *linter, const struct problem *problem)
{
	const struct diag_rule *rule = problem->rule;
	enum level *worst =
		keymap_get(&linter->reported, problem->address * MOST_RULES + rule_index(rule),
			   sizeof(*worst));
	struct ranges basis = { 0 };
	struct diag message;

	if (*worst >= policy_level(linter->policy, rule,
				   problem->fatal ? LEVEL_ERROR : LEVEL_WARNING) ||
	    is_spent(linter))
		return;
	for (size_t i = 0; i < COUNT_OF(problem->basis); i++)
		ranges_add(&basis, problem->basis[i].start,
			   problem->basis[i].end - problem->basis[i].start);
	bool certain = problem->fatal && is_certain(linter, problem->job, &basis);
	enum level level =
		policy_level(linter->policy, rule, certain ? LEVEL_ERROR : LEVEL_WARNING);

	ranges_free(&basis);
	if (problem->fatal)
		linter->walk.steps +=
			linter->verdict->summary.actions * STEPS_PER_UNCERTAIN_ACTION +
			linter->walk.chain.pointers.count;
	if (*worst >= level)
		return;
	*worst = level;
	diag_set_rule(&message, rule, "%s", problem->cause.text);
	if (problem->fatal && !certain)
		diag_append(&message, ", unless a job, a port or another entry changes that first");
	diag_set_action(&message, file_display_name(linter->verdict->path), linter->recording,
			linter->walk.entry, linter->walk.action_number);
	message.level = level == LEVEL_ERROR ? DIAG_ERROR : DIAG_WARNING;
	verdict_add(linter->verdict, &message);
	linter->findings++;
}

static struct problem pointer_problem(const struct linter *linter, const struct diag_rule *rule,
				      const struct gpu_pointer *pointer, const char *what)
{
	uint64_t width = pointer->place ? linter->recording->sku->interface->pointer_size : 0;
	struct problem problem = { .rule = rule,
				   .address = pointer->target,
				   .job = pointer->job,
				   .fatal = true,
				   .basis = { { pointer->place, pointer->place + width } } };

	diag_set(&problem.cause, "job at 0x%" PRIx64 ": its %s at 0x%" PRIx64 " %s",
		 linter->walk.chain.jobs.items[pointer->job].address, pointer->name,
		 pointer->target, what);
	return problem;
}

static void check_shader(struct linter *linter, const struct gpu_pointer *pointer)
{
	const struct region *mapping = regions_find(&linter->recording->mappings, pointer->target);

	if (linter->recording->sku->decoder->has_execute_bit &&
	    !(mapping->access & GR_ACCESS_EXECUTE)) {
		struct problem problem = pointer_problem(linter, &rule_shader_not_executable,
							 pointer, "is not in executable memory");

		report(linter, &problem);
		return;
	}
	const struct walk_shader *shader =
		walk_shader(&linter->walk, &linter->walk.chain.jobs.items[pointer->job]);

	if (shader->decodes)
		return;
	struct problem problem =
		pointer_problem(linter, &rule_shader_invalid, pointer, "does not decode");

	diag_append(&problem.cause, ": %s", shader->problem);
	problem.fatal = shader->measured.sure_to_fail;
	problem.basis[1] = (struct range){ shader->measured.start,
					   shader->measured.start +
						   MAX(shader->bytes.count, sizeof(uint64_t)) };
	report(linter, &problem);
}

static void check_store(struct linter *linter, const struct gpu_pointer *pointer)
{
	if (regions_find(&linter->recording->mappings, pointer->target)->access & GR_ACCESS_WRITE)
		return;
	struct problem problem = pointer_problem(linter, &rule_pointer_unmapped, pointer,
						 "is not mapped for writing");

	report(linter, &problem);
}

/* Whether the GPU follows a pointer for the job itself. It follows the rest if the shader asks. */
static bool is_always_followed(const struct gpu_job *job, const struct gpu_pointer *descriptor,
			       const struct gpu_pointer *pointer)
{
	if (pointer->kind == GPU_TARGET_SHADER || !job->shader)
		return true;
	return pointer->size && (pointer->kind != GPU_TARGET_UNIFORMS ||
				 pointer->place - descriptor->target < descriptor->size);
}

/* True if it finds a pointer that would have stopped the decoder. */
static bool check_job(struct linter *linter, const struct gpu_pointer *pointers, size_t count)
{
	const struct gpu_job *job = &linter->walk.chain.jobs.items[pointers->job];
	bool unmapped = false;

	for (const struct gpu_pointer *pointer = pointers;
	     pointer < pointers + count && !is_spent(linter); pointer++) {
		/* Descriptors state the most uniforms that a shader may read, not what is there. */
		uint64_t size = pointer->kind == GPU_TARGET_UNIFORMS ? 1 : MAX(pointer->size, 1);

		if (!range_within(pointer->target, size, UINT64_MAX) ||
		    !ranges_cover(&linter->walk.snapshot.mapped, pointer->target, size)) {
			struct problem problem = pointer_problem(linter, &rule_pointer_unmapped,
								 pointer, "is not mapped");

			problem.fatal = is_always_followed(job, pointers, pointer);
			unmapped = unmapped || problem.fatal ||
				   pointer->target == linter->missed_address;
			report(linter, &problem);
		} else if (pointer->kind == GPU_TARGET_SHADER) {
			check_shader(linter, pointer);
		} else if (pointer->is_stored_to) {
			check_store(linter, pointer);
		}
	}
	return unmapped;
}

/* Why the decoder gave up, at the last job that it lists. */
static void check_failure(struct linter *linter, bool missed)
{
	const struct gpu_decoder *decoder = linter->recording->sku->decoder;
	const struct gpu_chain *chain = &linter->walk.chain;
	const struct gpu_job *last = &chain->jobs.items[chain->jobs.count - 1];
	const struct gpu_job *before = chain->jobs.count > 1 ? last - 1 : NULL;
	uint64_t header_size =
		decoder->next_job_offset + linter->recording->sku->interface->pointer_size;
	struct problem problem = { .rule = chain->endless ? &rule_chain_endless
					   : missed       ? &rule_pointer_unmapped
							  : &rule_job_invalid,
				   .address = last->address,
				   .job = chain->endless ? chain->jobs.count
							 : chain->jobs.count - 1,
				   .fatal = true,
				   .basis = { { last->address, last->address + header_size } },
				   .cause = linter->walk.problem };

	if (before)
		problem.basis[1] = (struct range){ before->address + decoder->next_job_offset,
						   before->address + header_size };
	report(linter, &problem);
}

enum obstacle {
	OPAQUE_JOB,
	NO_BRACKET,
	LIMIT_REACHED
};

static void report_unchecked(struct linter *linter, enum obstacle obstacle, const char *cause)
{
	struct problem problem = { .rule = &rule_unchecked, .address = obstacle };

	diag_set(&problem.cause, "%s", cause);
	report(linter, &problem);
}

static void check_chain(struct linter *linter)
{
	const struct walk *walk = &linter->walk;
	const struct gpu_chain *chain = &walk->chain;
	bool missed = linter->missed, explained = false;

	if (!chain->jobs.count) {
		report_unchecked(linter, OPAQUE_JOB, walk->problem.text);
		return;
	}
	for (size_t first = 0, end = 0; first < chain->pointers.count && !is_spent(linter);
	     first = end) {
		const struct gpu_pointer *pointers = &chain->pointers.items[first];
		bool is_last = pointers->job == chain->jobs.count - 1;

		while (end < chain->pointers.count &&
		       chain->pointers.items[end].job == pointers->job)
			end++;
		explained = check_job(linter, pointers, end - first) && is_last && missed;
	}
	if (!walk->decoded && !explained)
		check_failure(linter, missed);
	uncertain_bytes_after_chain(&linter->uncertain);
}

void lint_check(const struct policy *policy, const struct recording *recording,
		struct verdict *verdict)
{
	struct linter linter = { .policy = policy, .recording = recording, .verdict = verdict };
	struct walk *walk = &linter.walk;
	size_t bracket_end = 0;

	uncertain_bytes_start(&linter.uncertain, recording);
	walk_start(walk, recording);
	linter.snapshot = walk->memory;
	walk->memory = (struct gpu_memory){ read_noting_misses, &linter };
	progress_begin("checking jobs", recording_action_count(recording));
	while (!is_spent(&linter) && walk_next(walk)) {
		uncertain_bytes_after_action(&linter.uncertain, walk);
		if (walk->job_length) {
			bracket_end = walk->action_number + walk->job_length;
			check_chain(&linter);
		} else if (action_starts_job(recording->sku->interface, walk->action)) {
			if (walk->action_number >= bracket_end)
				report_unchecked(
					&linter, NO_BRACKET,
					"this job has no begin-job and end-job of its own");
			bracket_end = 0;
		}
		linter.missed = false;
	}
	progress_end();
	if (is_spent(&linter)) {
		walk->steps = linter.findings = 0;
		report_unchecked(&linter, LIMIT_REACHED,
				 "the lint rules stop here, at their limit on work or findings");
	}
	keymap_free(&linter.reported);
	uncertain_bytes_free(&linter.uncertain);
	walk_free(walk);
}
