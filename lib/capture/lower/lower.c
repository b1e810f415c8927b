#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/round.h"
#include "capture/import.h"
#include "capture/lower/plan.h"
#include "recording/edit.h"
#include "recording/operands.h"
#include "recording/sequence.h"

enum {
	/* Such an upload holds weights, which hardly deflate. grlink finds the parts that do. */
	SMALLEST_UNPACKED = 1 << 20
};

static void choose_runs(struct plan *plan)
{
	const struct capture *capture = plan->capture;

	for (size_t i = 0; i < capture->trace_count; i++)
		if (trace_is_real(&capture->traces[i]))
			plan->runs[plan->run_count++] = &capture->traces[i];
	plan->real_runs = plan->run_count;
	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture->traces[i].kind == TRACE_PROBE)
			plan->runs[plan->run_count++] = &capture->traces[i];
	plan->user = &capture->traces[0];
	plan->moved = capture_find_trace(capture, TRACE_MOVED);
	plan->unmoved = plan->moved ? plan->moved - 1 : NULL;
}

static bool add_ports(struct plan *plan)
{
	const struct capture *capture = plan->capture;

	ARRAY_FOR_EACH(tensor, capture->tensors) {
		struct port port = tensor->port;

		port.name = xstrdup(port.name);
		port.stored_type = port.type;
		port.domain = (struct domain){ 0 };
		port.binding = port.binding == GR_BY_VALUE ? GR_BY_EITHER : port.binding;
		ARRAY_PUSH(plan->recording->ports, port);
	}
	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct tensor_value *value = &plan->user->values.items[i];
		const struct tensor *tensor = &capture->tensors.items[i];
		size_t size = tensor_is_in(tensor) ? value->in.count : value->out.count;

		if (size % type_size(tensor->port.type))
			return diag_fail(plan->diag,
					 "port '%s': its %zu bytes are not a whole number of %s "
					 "elements; give its type in a manifest",
					 tensor->port.name, size, type_names[tensor->port.type]);
		if (tensor->port.role == GR_ROLE_STATE && value->out.count != size)
			return diag_fail(plan->diag,
					 "port '%s': it has %zu bytes going in, but %zu coming "
					 "out; give the input and the output different names",
					 tensor->port.name, size, value->out.count);
		ARRAY_PUSH(plan->placements,
			   (struct placement){ .tensor = tensor,
					       .size = size,
					       .port = &plan->recording->ports.items[i] });
	}
	return true;
}

/* Goes as far as knowing which jobs are `init`. */
static bool plan_start(struct plan *plan, const struct capture *capture, struct lowered *lowered,
		       struct diag *diag)
{
	struct recording *recording = &lowered->recording;

	*plan = (struct plan){ capture, lowered, recording, diag, .failure = LOWER_REFUSED };
	recording_start(recording, capture->gpu);
	recording->product = capture->product;
	recording->cores = capture->cores;
	choose_runs(plan);
	recording->relocatable = plan->moved != NULL;
	plan->steps = xcalloc(plan->user->jobs.count, sizeof(*plan->steps));
	return check_sequences(plan) && add_ports(plan) && find_declarations(plan) &&
	       find_arrivals(plan) && choose_entries(plan);
}

static void plan_free(struct plan *plan)
{
	for (size_t job = 0; job < plan->user->jobs.count; job++) {
		entry_free(&plan->steps[job].writes);
		entry_free(&plan->steps[job].copies);
		entry_free(&plan->steps[job].before);
		entry_free(&plan->steps[job].after);
	}
	ARRAY_FOR_EACH(placement, plan->placements) {
		forms_free(&placement->in);
		forms_free(&placement->out);
		ARRAY_FREE(placement->arrivals);
		ARRAY_FREE(placement->jobs);
	}
	entry_free(&plan->last_of_init);
	free(plan->steps);
	ARRAY_FREE(plan->placements);
	ARRAY_FREE(plan->entries);
	ARRAY_FREE(plan->mapped);
	ARRAY_FREE(plan->inferences.later);
	ARRAY_FREE(plan->unknowns);
	ranges_free(&plan->recurring);
}

static int compare_addresses(const void *a, const void *b, void *plan)
{
	return COMPARE(plan_buffer(plan, *(const uint32_t *)a)->address,
		       plan_buffer(plan, *(const uint32_t *)b)->address);
}

static bool runs_shader_in(const struct plan *plan, size_t job, const struct trace_buffer *buffer)
{
	struct gpu_chain chain;
	struct diag unused;

	read_chain(plan->user, plan->capture->gpu, job, &chain, &unused);
	bool runs = has_shader_in(&chain, buffer);

	gpu_chain_free(&chain);
	return runs;
}

/* A program need not say that a buffer is only data, so what the GPU does with it decides. */
static bool choose_access(struct plan *plan, uint32_t id, uint64_t *access)
{
	const struct trace_buffer *buffer = plan_buffer(plan, id);

	*access = GR_ACCESS_WRITE;
	if (!(buffer->flags & DRM_BUFFER_EXECUTABLE))
		return true;
	for (size_t i = 0; *access == GR_ACCESS_WRITE && i < buffer->listings.count; i++)
		if (runs_shader_in(plan, buffer->listings.items[i].job, buffer))
			*access = GR_ACCESS_EXECUTE;
	for (size_t run = 0; run < plan->real_runs; run++)
		ARRAY_FOR_EACH(when, plan->runs[run]->buffers.items[id].changes)
			if (!MOMENT_IS_CPUS(*when) && *access == GR_ACCESS_EXECUTE)
				return diag_fail(plan->diag,
						 "%s: it writes to the buffer at 0x%" PRIx64
						 ", which holds shaders; a replay maps those "
						 "read-only, so keep them apart",
						 plan_job_name(plan, JOB_OF_MOMENT(*when)).text,
						 buffer->address);
	return true;
}

/* Pointers are found by how they change, so one to a buffer that stayed put would be missed. */
static void check_moved(struct plan *plan, uint32_t id)
{
	uint64_t address = plan_buffer(plan, id)->address;

	if (!plan->moved || plan->moved->buffers.items[id].address != address)
		return;
	plan->recording->relocatable = false;
	diag_set(&plan->lowered->why_fixed,
		 "the driver put the buffer at 0x%" PRIx64 " there in every run, so pointers to it "
		 "can't be found; record again while no other program uses the GPU",
		 address);
}

static bool add_buffers(struct plan *plan)
{
	for (uint32_t id = 0; id < plan->user->buffers.count; id++)
		if (trace_find_listing(plan_buffer(plan, id), plan->end_job))
			ARRAY_PUSH(plan->mapped, id);
	qsort_r(plan->mapped.items, plan->mapped.count, sizeof(*plan->mapped.items),
		compare_addresses, plan);
	ARRAY_FOR_EACH(id, plan->mapped) {
		struct region region = { plan_buffer(plan, *id)->address,
					 plan_buffer(plan, *id)->size, 0 };

		if (!choose_access(plan, *id, &region.access))
			return false;
		check_moved(plan, *id);
		ARRAY_PUSH(plan->recording->buffers, region);
		plan->staging_start = plan->staging_end = region.address + region.size;
	}
	return true;
}

/* A word that is 0 in both runs points nowhere. */
static void relocate_job(struct plan *plan, size_t job, struct action *action)
{
	unsigned count = plan->capture->gpu->interface->address_words;

	for (unsigned i = 0; i < count && plan->recording->relocatable; i++) {
		uint64_t word = plan->user->jobs.items[job].job.words[i];
		uint64_t moved = plan->moved->jobs.items[job].job.words[i];
		struct relocation relocation = { .place = i };

		if (relocate(plan, word, moved - word, &relocation)) {
			ARRAY_PUSH(action->relocations, relocation);
		} else if (word || moved) {
			plan->recording->relocatable = false;
			diag_set(&plan->lowered->why_fixed,
				 "%s: it is elsewhere in its buffer in a second run",
				 plan_job_name(plan, job).text);
		}
	}
}

static void add_job(struct plan *plan, struct entry *entry, size_t job)
{
	const struct trace_job *traced = &plan->user->jobs.items[job];
	struct step *step = &plan->steps[job];
	const char *label = trace_label(plan->user, job);
	uint64_t longest_ns = 0;

	for (size_t run = 0; run < plan->real_runs; run++)
		longest_ns = MAX(longest_ns, plan->runs[run]->jobs.items[job].duration_ns);
	struct action action = sequence_job(plan->recording, traced->job.words,
					    sequence_job_timeout_us(longest_ns));

	action.origin = job;
	action.label = label ? xstrdup(label) : NULL;
	relocate_job(plan, job, &action);
	entry_take_actions(entry, &step->writes);
	entry_take_actions(entry, &step->copies);
	step->actions_before = entry->actions.count;
	entry_take_actions(entry, &step->before);
	sequence_add_job(plan->recording, entry, action);
	entry_take_actions(entry, &step->after);
}

static void add_entries(struct plan *plan)
{
	struct recording *recording = plan->recording;
	struct entry *entry = recording_add_entry(recording, INIT_ENTRY);
	uint64_t staging_pages = divide_up(plan->staging_end - plan->staging_start, GPU_PAGE_SIZE);

	if (staging_pages)
		ARRAY_PUSH(recording->buffers,
			   (struct region){ plan->staging_start, staging_pages * GPU_PAGE_SIZE,
					    GR_ACCESS_WRITE });
	ARRAY_FOR_EACH(buffer, recording->buffers)
		entry_add(entry, import_map(buffer));
	sequence_add_start(recording, entry);
	for (size_t job = 0, next = 0; job < plan->end_job; job++) {
		if (next < plan->entries.count && plan->entries.items[next].first_job == job) {
			entry_take_actions(entry, &plan->last_of_init);
			entry = recording_add_entry(recording, plan->entries.items[next++].name);
		}
		add_job(plan, entry, job);
	}
}

static void choose_packing(struct recording *recording)
{
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (upload_size(action) >= SMALLEST_UNPACKED)
				action->packing = GR_PACKING_NONE;
}

static bool add_actions(struct plan *plan)
{
	plan->lowered->first_job = plan->first_job;
	plan->lowered->end_job = plan->end_job;
	add_entries(plan);
	if (!plan->recording->relocatable)
		recording_fix_addresses(plan->recording);
	choose_packing(plan->recording);
	return recording_check(plan->recording, plan->diag) && settle_carried_bytes(plan) &&
	       check_sample_is_absent(plan);
}

/* `may_stage` says if the failure was one that staging more ports could mend. */
static enum lower_result lower(const struct capture *capture, unsigned staged_roles,
			       struct lowered *lowered, bool *may_stage, struct diag *diag)
{
	struct plan plan;
	bool placed = plan_start(&plan, capture, lowered, diag) && add_buffers(&plan) &&
		      place_inputs(&plan, staged_roles);
	bool updated = placed && plan_updates(&plan);
	bool ok = updated && place_outputs(&plan) && add_actions(&plan);

	*may_stage = placed && !ok && (!updated || plan.unknowns.count);
	plan_free(&plan);
	return ok ? LOWER_OK : plan.failure;
}

/* An input that is whole in one buffer may also be wanted in another, as among the uniforms. */
enum lower_result lower_capture(const struct capture *capture, struct lowered *lowered,
				struct diag *diag)
{
	static const unsigned stagings[] = { ROLE_BIT(GR_ROLE_INPUT), ROLE_BIT(GR_ROLE_WEIGHT),
					     ROLE_BIT(GR_ROLE_INPUT) | ROLE_BIT(GR_ROLE_WEIGHT) };

	bool may_stage, unused;
	enum lower_result result = lower(capture, 0, lowered, &may_stage, diag);

	for (size_t i = 0; may_stage && i < COUNT_OF(stagings); i++) {
		struct diag later;

		if (stagings[i] & ~capture_roles(capture))
			continue;
		lowered_free(lowered);
		if (lower(capture, stagings[i], lowered, &unused, &later) == LOWER_OK)
			return LOWER_OK;
	}
	return result;
}

struct ranges lowered_all_state(const struct lowered *lowered)
{
	struct ranges state = { 0 };

	ranges_add_all(&state, &lowered->state);
	ARRAY_FOR_EACH(port, lowered->recording.ports)
		if (port->role == GR_ROLE_STATE)
			ranges_add(&state, port->address, port_span(port));
	return state;
}

void lowered_free(struct lowered *lowered)
{
	recording_free(&lowered->recording);
	footprints_free(&lowered->footprints);
	ranges_free(&lowered->state);
	ranges_free(&lowered->written);
	*lowered = (struct lowered){ 0 };
}

enum lower_result lower_first_live_job(const struct capture *capture, size_t *job,
				       struct diag *diag)
{
	struct lowered lowered = { 0 };
	struct plan plan;
	bool ok = plan_start(&plan, capture, &lowered, diag);

	*job = plan.first_job;
	ARRAY_FOR_EACH(placement, plan.placements)
		if (!capture->warm_up && placement->tensor->port.role == GR_ROLE_WEIGHT)
			*job = placement->arrivals.count
				       ? MIN(*job, placement->arrivals.items[0].job)
				       : 0;
	plan_free(&plan);
	lowered_free(&lowered);
	return ok ? LOWER_OK : plan.failure;
}
