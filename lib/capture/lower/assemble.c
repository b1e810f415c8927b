#include "capture/lower/assemble.h"

#include "base/bytes.h"
#include "base/round.h"
#include "recording/edit.h"
#include "recording/regions.h"
#include "recording/sequence.h"

enum {
	/* Such an upload holds weights, which hardly deflate. grlink finds the parts that do. */
	SMALLEST_UNPACKED = 1 << 20,
	/* A large network may have its weights in many small buffers. */
	LARGE_RECORDING = 32 << 20,
	SMALLEST_UNPACKED_IF_LARGE = 16 << 10
};

/* A word that is 0 in both runs points nowhere. */
static void relocate_job(const struct runs *runs, const struct buffer_map *map, size_t job,
			 struct action *action, struct relocatability *relocatability)
{
	unsigned count = runs->capture->gpu->interface->address_words;

	for (unsigned i = 0; i < count && relocatability->holds; i++) {
		uint64_t word = runs->user->jobs.items[job].job.words[i];
		uint64_t moved = runs->moved->jobs.items[job].job.words[i];
		struct relocation relocation = { .place = i };

		if (buffers_relocate(runs, map, word, moved - word, &relocation)) {
			ARRAY_PUSH(action->relocations, relocation);
		} else if (word || moved) {
			relocatability->holds = false;
			diag_set(&relocatability->why_not,
				 "%s: it is elsewhere in its buffer in a second run",
				 runs_job_name(runs, job).text);
		}
	}
}

static struct action job_action(const struct runs *runs, const struct recording *recording,
				size_t job)
{
	const char *label = trace_label(runs->user, job);
	uint64_t longest_ns = 0;

	for (size_t run = 0; run < runs->real_count; run++)
		longest_ns = MAX(longest_ns, runs->items[run]->jobs.items[job].duration_ns);
	struct action action = sequence_job(recording, runs->user->jobs.items[job].job.words,
					    sequence_job_timeout_us(longest_ns));

	action.facts.time_us = sequence_job_time_us(longest_ns);
	action.origin = job;
	action.label = label ? xstrdup(label) : NULL;
	return action;
}

static void take_both(struct entry *entry, struct entry *earlier, struct entry *later)
{
	entry_take_actions(entry, earlier);
	entry_take_actions(entry, later);
}

static void add_job(struct assembly *assembly, struct entry *entry, struct action job,
		    struct job_actions *earlier, struct job_actions *later)
{
	take_both(entry, &earlier->writes, &later->writes);
	take_both(entry, &earlier->copies, &later->copies);
	assembly->actions_before[job.origin] = entry->actions.count;
	take_both(entry, &earlier->before, &later->before);
	sequence_add_job(&assembly->recording, entry, job);
	take_both(entry, &earlier->after, &later->after);
}

/* The recording has its ports and buffers, and an `init` that maps the buffers. */
static struct recording start_recording(const struct capture *capture, const struct buffer_map *map,
					const struct action_draft *draft)
{
	uint64_t staging_size = round_up(draft->staging_end - map->end, GPU_PAGE_SIZE);
	struct recording recording;

	recording_start(&recording, capture->gpu);
	recording.product = capture->product;
	recording.cores = capture->cores;
	ARRAY_FOR_EACH(port, draft->ports)
		ARRAY_PUSH(recording.ports, *port);
	ARRAY_FOR_EACH(port, recording.ports)
		port->name = xstrdup(port->name);
	ARRAY_FOR_EACH(region, map->regions)
		ARRAY_PUSH(recording.buffers, *region);
	if (staging_size)
		ARRAY_PUSH(recording.buffers,
			   (struct region){ map->end, staging_size, GR_ACCESS_WRITE });
	struct entry *init = recording_add_entry(&recording, INIT_ENTRY);

	ARRAY_FOR_EACH(buffer, recording.buffers)
		entry_add(init, region_map_action(buffer));
	sequence_add_start(&recording, init);
	return recording;
}

static void choose_packing(struct recording *recording)
{
	uint64_t smallest = recording_upload_size(recording) < LARGE_RECORDING
				    ? SMALLEST_UNPACKED
				    : SMALLEST_UNPACKED_IF_LARGE;

	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (upload_size(action) >= smallest)
				action->packing = GR_PACKING_NONE;
}

struct assembly assemble(const struct runs *runs, const struct partition *partition,
			 const struct buffer_map *map, struct updates *updates,
			 struct action_draft *outputs)
{
	struct assembly assembly = { start_recording(runs->capture, map, outputs),
				     xcalloc(partition->end_job, sizeof(size_t)),
				     updates->relocatability };
	struct recording *recording = &assembly.recording;
	struct entry *entry = recording->entries.items;

	for (size_t job = 0, next = 0; job < partition->end_job; job++) {
		struct action action = job_action(runs, recording, job);

		if (next < partition->entries.count &&
		    partition->entries.items[next].first_job == job) {
			take_both(entry, &updates->draft.last_of_init, &outputs->last_of_init);
			entry = recording_add_entry(recording,
						    partition->entries.items[next++].name);
		}
		relocate_job(runs, map, job, &action, &assembly.relocatability);
		add_job(&assembly, entry, action, &updates->draft.jobs.items[job],
			&outputs->jobs.items[job]);
	}
	recording->relocatable = assembly.relocatability.holds;
	if (!recording->relocatable)
		recording_fix_addresses(recording);
	choose_packing(recording);
	return assembly;
}

void assembly_free(struct assembly *assembly)
{
	recording_free(&assembly->recording);
	free(assembly->actions_before);
}
