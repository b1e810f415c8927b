/*
 * audit FILE SAMPLE: prints the domain of the first port, whose sample that is, and the footprint
 * of each job of the last entry. It then holds them to ordinary replays on other inputs.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/index_domain.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/random.h"
#include "recording/domain.h"
#include "recording/element.h"
#include "recording/file.h"
#include "recording/operands.h"
#include "recording/sequence.h"
#include "replay/player.h"

enum {
	TRIALS = 6
};

/* Entries that are added to the recording. Each is the last entry, up to one of its jobs. */
enum variant {
	BEFORE,
	AFTER,
	SCRAMBLED_BEFORE,
	SCRAMBLED_AFTER,
	VARIANTS
};

struct audit {
	struct recording recording;
	size_t entry_count; /* without the variants */
	struct footprint *footprint;
	struct ranges reach; /* the job's static bound */
	byte_array inputs[2], memory[VARIANTS], first_results;
	uint64_t random;
};

static uint64_t size_of(const struct ranges *ranges)
{
	uint64_t size = 0;

	ARRAY_FOR_EACH(range, ranges->list)
		size += range->end - range->start;
	return size;
}

static void print_touched(const char *name, struct touched *touched)
{
	printf("%s %s %" PRIu64 ", ", name, touched->is_exact ? "exact" : "bound",
	       size_of(touched_at_most(touched)));
}

static void add_scrambling(struct audit *it, struct entry *entry)
{
	struct action upload = { .opcode = GR_OP_UPLOAD };
	struct ranges kept = { 0 };

	ranges_add_all(&kept, touched_at_most(&it->footprint->reads));
	ranges_add_all(&kept, &it->footprint->control);
	ARRAY_FOR_EACH(range, it->reach.list) {
		RANGES_FOR_EACH(part, ranges_first_outside, &kept, range->start, range->end) {
			uint8_t *junk = xcalloc(part.end - part.start, 1);

			for (uint64_t at = part.start; at < part.end; at++)
				junk[at - part.start] = (uint8_t)(at % 251 + 1);
			upload_append(&upload, part.start, junk, part.end - part.start);
			free(junk);
		}
	}
	if (upload.extents.count)
		entry_add(entry, upload);
	ranges_free(&kept);
}

static void add_variants(struct audit *it, const struct entry *last, const struct action *job)
{
	struct action described;
	size_t length = sequence_read_job(&it->recording, last, job, &described);

	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		struct entry *entry = recording_add_entry(
			&it->recording, (char[]){ 'v', (char)('a' + variant), 0 });

		for (const struct action *action = last->actions.items; action < job; action++)
			entry_add(entry, action_copy(action));
		if (variant >= SCRAMBLED_BEFORE)
			add_scrambling(it, entry);
		for (size_t i = 0; i < length && (variant == AFTER || variant == SCRAMBLED_AFTER);
		     i++)
			entry_add(entry, action_copy(job + i));
	}
}

/* Any bits, small whole numbers or small floats; and an end of the domain for what is outside. */
static void choose_input(struct audit *it, unsigned trial, byte_array *input)
{
	const struct port *port = it->recording.ports.items;
	size_t size = type_size(port->type);

	input->count = 0;
	while (input->count < port_size(port)) {
		uint8_t *element = bytes_extend(input, size);
		uint64_t bits = random_next(&it->random);

		store_le(element, size, trial % 3 ? bits % 16 : bits);
		if (trial % 3 == 2)
			element_set(element, port->type, 16 * random_unit(&it->random) - 8);
		if (!domain_holds(port, element))
			store_le(element, size,
				 bits % 2 ? domain_low_bits(port) : domain_high_bits(port));
	}
}

/* In later trials a whole inference comes first, and leaves its state. */
static bool replay(struct audit *it, struct player *player, unsigned trial, enum variant variant,
		   struct diag *diag)
{
	size_t count = trial < TRIALS / 2 ? it->entry_count - 1 : it->entry_count;
	byte_array *memory = &it->memory[variant];

	gr_bind_input(player->gr, 0, it->inputs[0].items, it->inputs[0].count);
	for (uint32_t entry = 0; entry < count; entry++)
		if (!player_replay(player, entry, diag))
			return false;
	gr_bind_input(player->gr, 0, it->inputs[1].items, it->inputs[1].count);
	if (!player_replay(player, (uint32_t)it->entry_count + variant, diag))
		return false;
	memory->count = 0;
	ARRAY_FOR_EACH(range, it->reach.list)
		if (gr_read_memory(player->gr, range->start,
				   bytes_extend(memory, range->end - range->start),
				   range->end - range->start))
			return diag_fail(diag, "0x%" PRIx64 " is not mapped", range->start);
	return true;
}

static const char *check_byte(struct audit *it, uint64_t address, size_t at)
{
	struct footprint *footprint = it->footprint;
	uint8_t after = it->memory[AFTER].items[at], other = it->memory[SCRAMBLED_AFTER].items[at];
	bool stays = after == it->memory[BEFORE].items[at] &&
		     other == it->memory[SCRAMBLED_BEFORE].items[at];

	if (!ranges_touch(touched_at_most(&footprint->writes), address, 1))
		return stays || ranges_touch(&footprint->status, address, 1)
			       ? NULL
			       : "changed, and is not among the writes";
	if (after != other && (footprint->writes.is_exact || !stays))
		return "was not written, or follows a byte that is not among the reads";
	if (after != it->first_results.items[at] &&
	    !ranges_touch(&footprint->dependent, address, 1))
		return "follows the input, and is not dependent";
	return NULL;
}

static bool run_trial(struct audit *it, struct player *player, unsigned trial, struct diag *diag)
{
	size_t at = 0;

	choose_input(it, trial, &it->inputs[0]);
	choose_input(it, trial, &it->inputs[1]);
	for (enum variant variant = 0; variant < VARIANTS; variant++)
		if (!replay(it, player, trial, variant, diag))
			return false;
	if (!trial) {
		it->first_results.count = 0;
		bytes_append(&it->first_results, it->memory[AFTER].items, it->memory[AFTER].count);
	}
	ARRAY_FOR_EACH(range, it->reach.list) {
		for (uint64_t address = range->start; address < range->end; address++) {
			const char *problem = check_byte(it, address, at++);

			if (problem)
				return diag_fail(diag, "trial %u: 0x%" PRIx64 " %s", trial, address,
						 problem);
		}
	}
	return true;
}

static bool audit_job(struct audit *it, const struct action *job, struct footprint *bound,
		      struct diag *diag)
{
	struct entry last = it->recording.entries.items[it->entry_count - 1];
	struct player player;

	print_touched("reads", &it->footprint->reads);
	print_touched("writes", &it->footprint->writes);
	printf("dependent %" PRIu64 "%s\n", size_of(&it->footprint->dependent),
	       it->footprint->is_steered ? ", steered" : "");
	ranges_add_all(&it->reach, touched_at_most(&bound->reads));
	ranges_add_all(&it->reach, touched_at_most(&bound->writes));
	ranges_merge(&it->reach);
	add_variants(it, &last, job);
	bool ok = player_open_recording(&player, "variants", &it->recording, NULL, diag);

	for (unsigned trial = 0; ok && trial < TRIALS; trial++)
		ok = run_trial(it, &player, trial, diag);
	player_close(&player);
	while (it->recording.entries.count > it->entry_count)
		entry_free(&it->recording.entries.items[--it->recording.entries.count]);
	ranges_free(&it->reach);
	return ok;
}

static bool audit_jobs(struct audit *it, footprint_array *footprints, footprint_array *bounds,
		       struct diag *diag)
{
	struct entry last = it->recording.entries.items[it->entry_count - 1];
	size_t job = footprints->count - entry_job_count(&last);
	const struct port *port = it->recording.ports.items;

	printf("domain %s\n", port->domain.is_limited ? domain_describe(port).text : "all");
	ARRAY_FOR_EACH(action, last.actions) {
		if (!action_is_job(action))
			continue;
		it->footprint = &footprints->items[job];
		if (!audit_job(it, action, &bounds->items[job++], diag))
			return diag_wrap(diag, "job %zu: ", job - 1);
	}
	return true;
}

int main(int argc, char **argv)
{
	static struct audit it;
	static byte_array samples[2];
	footprint_array footprints = { 0 }, bounds = { 0 };
	struct diag diag;
	bool ok = (argc == 3 || diag_fail(&diag, "takes a recording and a sample")) &&
		  recording_read(argv[1], &it.recording, &diag) &&
		  (it.recording.ports.count == COUNT_OF(samples) ||
		   diag_fail(&diag, "it needs an input and an output")) &&
		  file_read(argv[2], GR_MAX_PORT_SIZE, samples, &diag);

	if (ok) {
		it.entry_count = it.recording.entries.count;
		it.recording.ports.items->domain = (struct domain){ 0 };
	}
	ok = ok && footprints_bound(&it.recording, &bounds, &diag) &&
	     footprints_find(&it.recording, NULL, &footprints, &diag) &&
	     index_domains_find(&it.recording, &footprints, samples, &diag) &&
	     audit_jobs(&it, &footprints, &bounds, &diag);
	if (!ok)
		fprintf(stderr, "audit: %s\n", diag_message(&diag).text);
	footprints_free(&footprints);
	footprints_free(&bounds);
	return !ok;
}
