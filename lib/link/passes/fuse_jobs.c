/*
 * Links consecutive jobs into one chain, with a barrier before each. Drivers reuse the memory of
 * descriptors from job to job, so each job's are cloned into a new buffer.
 */
#include <string.h>

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/text.h"
#include "link/passes/pass.h"
#include "recording/sequence.h"

enum {
	DESCRIPTOR_ALIGNMENT = 64,
	LARGEST_BUFFER = 1 << 30
};

struct fuser {
	const struct gpu_decoder *decoder;
	footprint_array footprints;
	struct ranges changeable; /* by a shader, the caller or the order of the entries */
	uint64_t base, used;      /* of the new buffer */
	action_array *out;

	/* The chain being built. */
	struct action job, first_job; /* the fused one, and the first as it was */
	char *last_label;             /* of the later jobs */
	size_t chains;
	byte_array clones;     /* they go at base + used */
	ARRAY(size_t) headers; /* offsets in `clones` */
	struct byteset in_use; /* what its jobs may use, and was not cloned */
	action_array deferred; /* the writes between its jobs */
};

#define LABEL_GAP " ... "

/* Of the most whole characters that fit in so many bytes. */
static int fitting_length(const char *text, size_t room)
{
	uint32_t character;
	size_t length = 0;

	while (text[length] && length + text_decode(text + length, &character) <= room)
		length += text_decode(text + length, &character);
	return (int)length;
}

/* Either may be NULL, and if both are, so is the result. */
static char *join_labels(const char *first, const char *last)
{
	size_t room = (GR_MAX_NAME - strlen(LABEL_GAP)) / 2;

	if (!last || (first && !strcmp(first, last)))
		return first ? xstrdup(first) : NULL;
	if (!first)
		return xstrdup(last);
	return xasprintf("%.*s" LABEL_GAP "%.*s", fitting_length(first, room), first,
			 fitting_length(last, room), last);
}

static void finish_chain(struct fuser *fuser)
{
	uint64_t start = fuser->base + fuser->used;
	struct action upload = { .opcode = GR_OP_UPLOAD,
				 .origin = fuser->job.origin,
				 .packing = GR_PACKING_ZLIB };

	if (fuser->chains == 1) {
		ARRAY_PUSH(*fuser->out, fuser->first_job);
	} else {
		fuser->job.label = join_labels(fuser->first_job.label, fuser->last_label);
		action_free(&fuser->first_job);
	}
	ARRAY_FOR_EACH(action, fuser->deferred)
		ARRAY_PUSH(*fuser->out, *action);
	if (fuser->chains > 1) {
		for (size_t i = 0; i < fuser->headers.count; i++)
			fuser->decoder->link_job(fuser->clones.items + fuser->headers.items[i], i,
						 i + 1 < fuser->headers.count
							 ? start + fuser->headers.items[i + 1]
							 : 0);
		upload_append(&upload, start, fuser->clones.items, fuser->clones.count);
		fuser->job.address = start + fuser->headers.items[0];
		ARRAY_PUSH(*fuser->out, upload);
		ARRAY_PUSH(*fuser->out, fuser->job);
		fuser->used += fuser->clones.count;
	}
	free(fuser->last_label);
	fuser->last_label = NULL;
	fuser->first_job = (struct action){ 0 };
	fuser->chains = fuser->clones.count = fuser->headers.count = fuser->deferred.count = 0;
	byteset_free(&fuser->in_use);
}

/* What a shader or the caller may change cannot be cloned: the clone would miss the change. */
static bool find_cloneable(struct fuser *fuser, const struct gpu_chain *chain,
			   struct ranges *cloneable)
{
	ARRAY_FOR_EACH(pointer, chain->pointers) {
		if (!ranges_touch(&fuser->changeable, pointer->target, pointer->size))
			ranges_add(cloneable, pointer->target, pointer->size);
		else if (pointer->kind != GPU_TARGET_UNIFORMS)
			return false;
	}
	ranges_merge(cloneable);
	return true;
}

/* The offset in `clones` of a byte that was cloned, or SIZE_MAX. */
static size_t clone_of(const struct ranges *cloned, const size_t *offsets, uint64_t address)
{
	size_t low = 0, high = cloned->list.count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct range *range = &cloned->list.items[middle];

		if (address < range->start)
			high = middle;
		else if (address >= range->end)
			low = middle + 1;
		else
			return offsets[middle] + (address - range->start);
	}
	return SIZE_MAX;
}

static void clone_chain(struct fuser *fuser, const struct walk *walk, struct ranges *cloned)
{
	struct footprint *footprint = &fuser->footprints.items[walk->job_number];
	size_t *offsets = xcalloc(cloned->list.count, sizeof(*offsets));
	uint64_t start = fuser->base + fuser->used;

	for (size_t i = 0; i < cloned->list.count; i++) {
		const struct range *range = &cloned->list.items[i];

		bytes_extend(&fuser->clones,
			     (range->start - start - fuser->clones.count) % DESCRIPTOR_ALIGNMENT);
		offsets[i] = fuser->clones.count;
		snapshot_read(&walk->snapshot, range->start,
			      bytes_extend(&fuser->clones, range->end - range->start),
			      range->end - range->start);
	}
	ARRAY_FOR_EACH(pointer, walk->chain.pointers) {
		size_t place = clone_of(cloned, offsets, pointer->place),
		       target = clone_of(cloned, offsets, pointer->target);
		uint8_t word[sizeof(uint64_t)];

		if (pointer->kind == GPU_TARGET_JOB)
			ARRAY_PUSH(fuser->headers, target);
		if (place == SIZE_MAX || target == SIZE_MAX || !pointer->size)
			continue;
		snapshot_read(&walk->snapshot, pointer->place, word, sizeof(word));
		store_le(fuser->clones.items + place, sizeof(word),
			 load_le(word, sizeof(word)) +
				 ((start + target - pointer->target) << pointer->shift));
	}
	ARRAY_FOR_EACH(range, footprint->control.list)
		RANGES_FOR_EACH(part, ranges_first_outside, cloned, range->start, range->end)
			byteset_add(&fuser->in_use, part);
	byteset_add_all(&fuser->in_use, touched_at_most(&footprint->reads));
	byteset_add_all(&fuser->in_use, touched_at_most(&footprint->writes));
	free(offsets);
}

static bool add_job(struct fuser *fuser, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	const struct gpu_interface *interface = recording->sku->interface;
	int flags_word = gpu_word_index(interface, GPU_WORD_FLAGS);
	const struct action *job = walk->action;
	struct ranges cloneable = { 0 };
	bool ok = fuser->used + fuser->clones.count < LARGEST_BUFFER / 2 &&
		  find_cloneable(fuser, &walk->chain, &cloneable);

	if (ok) {
		if (job_slot(recording, job) != job_slot(recording, &fuser->job) ||
		    job_cores(recording, job) != job_cores(recording, &fuser->job) ||
		    job->delay_ns ||
		    fuser->headers.count + walk->chain.jobs.count > fuser->decoder->longest_chain)
			finish_chain(fuser);
		if (!fuser->chains++) {
			fuser->first_job = *job;
			fuser->job = walk->job;
		} else {
			fuser->job.timeout_us =
				MIN(fuser->job.timeout_us + job->timeout_us, GR_MAX_TIMEOUT_US);
			/* The chain flushes wherever any of its jobs did. */
			if (flags_word >= 0)
				fuser->job.words[flags_word] |=
					job->words[flags_word] & interface->flushing_flags;
			if (job->label) {
				free(fuser->last_label);
				fuser->last_label = xstrdup(job->label);
			}
			action_free(walk->action);
		}
		clone_chain(fuser, walk, &cloneable);
	}
	ranges_free(&cloneable);
	return ok;
}

/* A write between two jobs can go before both if the earlier ones cannot tell. */
static bool defer(struct fuser *fuser, const struct action *action)
{
	struct ranges written = { 0 };
	bool ok = fuser->chains && !action->delay_ns &&
		  (action->opcode == GR_OP_UPLOAD || action->opcode == GR_OP_FILL);

	ranges_add_written(&written, action);
	ARRAY_FOR_EACH(range, written.list)
		ok = ok && !byteset_touches(&fuser->in_use, *range);
	ranges_free(&written);
	if (ok)
		ARRAY_PUSH(fuser->deferred, *action);
	return ok;
}

bool entry_is_to_be_fused(const struct pass_context *context, const struct entry *entry)
{
	if (context->manifest)
		ARRAY_FOR_EACH(named, context->manifest->entries)
			if (named->fuse && !strcmp(named->name, entry->name))
				return true;
	return context->fuse_everything && !entry_is_init(entry);
}

static void fuse(struct fuser *fuser, const struct pass_context *context)
{
	struct recording *recording = context->recording;
	action_array *rebuilt = xcalloc(recording->entries.count, sizeof(*rebuilt));
	struct walk walk;
	bool wanted = false;

	for (walk_start(&walk, recording); walk_next(&walk);) {
		fuser->out = &rebuilt[walk.entry - recording->entries.items];
		if (walk.action == walk.entry->actions.items)
			wanted = entry_is_to_be_fused(context, walk.entry);
		if (!wanted ||
		    !(walk.action->opcode == GR_OP_RUN_JOB ? add_job(fuser, &walk)
							   : defer(fuser, walk.action))) {
			finish_chain(fuser);
			ARRAY_PUSH(*fuser->out, *walk.action);
		}
		if (walk.next_action == walk.entry->actions.count)
			finish_chain(fuser);
	}
	walk_free(&walk);
	recording_replace_actions(recording, rebuilt);
}

/* A copy passes on whatever its source holds by then, unless only `init` uploads there. */
static void add_changeable_copies(struct fuser *fuser, const struct recording *recording,
				  struct ranges *rewritten)
{
	ranges_add_all(rewritten, &fuser->changeable);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY)
				ranges_add_written(rewritten, action);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY &&
			    ranges_touch(rewritten, action->source, action->size))
				ranges_add_written(&fuser->changeable, action);
}

static void find_changeable(struct fuser *fuser, const struct recording *recording)
{
	struct entry_flow *flows = flows_find(recording, &fuser->footprints);
	struct ranges rewritten = ranges_repeatedly_written(recording);

	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add(&fuser->changeable, port->address, port_span(port));
	ARRAY_FOR_EACH(footprint, fuser->footprints)
		ranges_add_all(&fuser->changeable, touched_at_most(&footprint->writes));
	for (size_t i = 0; i < recording->entries.count; i++)
		ranges_add_common(&fuser->changeable, &flows[i].inherited, &rewritten);
	add_changeable_copies(fuser, recording, &rewritten);
	ranges_free(&rewritten);
	flows_free(flows, recording->entries.count);
}

void pass_fuse_jobs(const struct pass_context *context)
{
	struct recording *recording = context->recording;
	struct fuser fuser = { .decoder = recording->sku->decoder,
			       .base = spare_address(recording, LARGEST_BUFFER) };
	struct diag unused;

	if (fuser.decoder->link_job && fuser.base &&
	    footprints_bound(recording, &fuser.footprints, &unused)) {
		find_changeable(&fuser, recording);
		fuse(&fuser, context);
	}
	if (fuser.used) {
		add_buffer(recording, fuser.base, fuser.used, GR_ACCESS_WRITE);
		/* The clones have no relocations. */
		recording_fix_addresses(recording);
	}
	footprints_free(&fuser.footprints);
	ranges_free(&fuser.changeable);
	ARRAY_FREE(fuser.clones);
	ARRAY_FREE(fuser.headers);
	ARRAY_FREE(fuser.deferred);
}
