/*
 * Marks the jobs that libgr may link to the next. Within a chain the GPU keeps order, but does not
 * empty its caches; docs/internals/batches.md gives the grounds for each condition.
 */
#include "analysis/byteset.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/keymap.h"
#include "link/passes/pass.h"

/*
 * panfrost ends a submission after 500 ms. A GPU may run at a quarter of its top speed, and its
 * variant may have only one core.
 */
enum {
	LONGEST_CHAIN_US = 50000,
	LONGEST_ON_ONE_CORE_US = 100000
};

struct chainer {
	struct keymap users; /* By a header's address, this counts the actions that run it. */
	struct action *last; /* This job ends the chain so far, unless it is NULL. */
	uint64_t time_us;
	struct byteset written; /* The chain's jobs may write this. */
};

static void count_users(struct chainer *chainer, const struct recording *recording)
{
	struct walk walk;

	for (walk_start(&walk, recording); walk_next(&walk);)
		ARRAY_FOR_EACH(job, walk.chain.jobs)
			++*(size_t *)keymap_get(&chainer->users, job->address, sizeof(size_t));
	walk_free(&walk);
}

/* libgr writes its links into the header, where no other action may come upon them. */
static bool can_be_linked(const struct chainer *chainer, const struct walk *walk)
{
	const struct gpu_job *job = walk->chain.jobs.items;

	return walk->action->opcode == GR_OP_RUN_JOB && walk->decoded &&
	       walk->chain.jobs.count == 1 && job->shader && job->waits_for_earlier &&
	       walk->action->facts.time_us &&
	       *(const size_t *)keymap_find(&chainer->users, job->address) == 1;
}

static bool can_follow(const struct chainer *chainer, const struct walk *walk,
		       const struct footprint *footprint)
{
	const struct gpu_interface *interface = walk->recording->sku->interface;
	const struct action *job = walk->action;
	struct range stale = byteset_first_among(&chainer->written, &footprint->control);
	uint64_t cores = (uint64_t)MAX(1, __builtin_popcount(walk->recording->cores));
	bool ok = !job->delay_ns && stale.start == stale.end &&
		  add_saturating(chainer->time_us, job->facts.time_us) <=
			  MIN(LONGEST_CHAIN_US, LONGEST_ON_ONE_CORE_US / cores);

	for (size_t i = interface->address_words; ok && i < interface->job_words.count; i++)
		ok = job->words[i] == chainer->last->words[i];
	return ok;
}

/* Textures and images go through caches that only the start or end of a submission empties. */
static bool has_tables(const struct gpu_chain *chain)
{
	ARRAY_FOR_EACH(pointer, chain->pointers)
		if (pointer->is_table)
			return true;
	return false;
}

static void add_job(struct chainer *chainer, const struct walk *walk, struct footprint *footprint)
{
	if (chainer->last && can_follow(chainer, walk, footprint)) {
		chainer->last->facts.is_chained = true;
	} else {
		chainer->time_us = 0;
		byteset_free(&chainer->written);
	}
	chainer->last = walk->action;
	chainer->time_us = add_saturating(chainer->time_us, walk->action->facts.time_us);
	byteset_add_all(&chainer->written, touched_at_most(&footprint->writes));
}

void pass_chain_jobs(const struct pass_context *context)
{
	footprint_array *footprints =
		context->recording->sku->decoder->link_job ? footprints_of(context) : NULL;
	struct chainer chainer = { 0 };
	struct walk walk;

	if (!footprints)
		return;
	count_users(&chainer, context->recording);
	for (walk_start(&walk, context->recording); walk_next(&walk);) {
		if (walk.action == walk.entry->actions.items)
			chainer.last = NULL;
		if (can_be_linked(&chainer, &walk) && !has_tables(&walk.chain))
			add_job(&chainer, &walk, &footprints->items[walk.job_number]);
		else
			chainer.last = NULL;
	}
	walk_free(&walk);
	keymap_free(&chainer.users);
	byteset_free(&chainer.written);
}
