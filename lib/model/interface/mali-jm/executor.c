/*
 * The job manager. Jobs run one at a time in the chain's order, which meets every dependency on an
 * earlier job. Work may get ahead of the clock, but a job is seen to end only at its own time.
 */
#include "model/interface/mali-jm/executor.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "gpu/interface/mali-jm/mali.h"
#include "model/engine/observer.h"

enum {
	HEADER_NS = 1000
};

enum phase {
	PHASE_FETCH,
	PHASE_START,
	PHASE_COMPUTE,
	PHASE_FINISH,
	PHASE_SKIP
};

/* This has a bit for each of a job's 16-bit indices. */
typedef uint64_t index_set[(UINT16_MAX + 1) / 64];

struct mali_executor {
	const struct shader_engine *engine;
	void *shader_cores;
	uint64_t compute_start_ns;
	mali_flusher *flush;
	struct guest_memory *memory;
	uint32_t cores;
	enum job_state state;
	bool states_pointer_size; /* Valhall's headers lack that bit. */
	bool pauses_at_links, is_at_link;

	uint64_t address;
	enum phase phase;
	/* The clock, the job's start and the time that its work has reached run across chains. */
	uint64_t now_ns, job_start_ns, worked_ns;

	index_set seen, awaited;
	size_t used_words; /* Both sets are zero from this word on. */
	uint8_t job[];
};

struct mali_executor *mali_executor_new(const struct shader_engine *engine,
					const struct gpu_sku *sku,
					const struct model_options *options,
					struct model_counters *counters)
{
	struct mali_executor *executor = xcalloc(
		1, sizeof(*executor) + MAX(engine->descriptor_size, MALI_WRITE_VALUE_JOB_SIZE));

	executor->engine = engine;
	executor->states_pointer_size = sku->architecture < MALI_FIRST_VALHALL;
	executor->compute_start_ns = sku->timing.start_ns;
	executor->shader_cores = engine->create(sku, options, counters);
	executor->state = JOB_DONE;
	return executor;
}

void mali_executor_free(struct mali_executor *executor)
{
	if (executor)
		executor->engine->destroy(executor->shader_cores);
	free(executor);
}

void mali_executor_start(struct mali_executor *executor, uint64_t head, uint32_t cores)
{
	executor->address = head;
	executor->cores = cores;
	executor->state = JOB_RUNNING;
	executor->phase = PHASE_FETCH;
	executor->worked_ns = executor->now_ns;
	memset(executor->seen, 0, executor->used_words * sizeof(uint64_t));
	memset(executor->awaited, 0, executor->used_words * sizeof(uint64_t));
	executor->used_words = 0;
}

void mali_executor_pause_at_links(struct mali_executor *executor)
{
	executor->pauses_at_links = true;
}

static bool has_index(const index_set set, uint64_t index)
{
	return set[index / 64] >> index % 64 & 1;
}

static void add_index(struct mali_executor *executor, index_set set, uint64_t index)
{
	set[index / 64] |= UINT64_C(1) << index % 64;
	executor->used_words = MAX(executor->used_words, index / 64 + 1);
}

/* A dependency on a job that is not in the chain is met; one on a later job would never be. */
static bool check_dependencies(struct mali_executor *executor)
{
	uint64_t index = gpu_field_get(executor->job, MALI_JOB_INDEX);
	const uint64_t needs[] = { gpu_field_get(executor->job, MALI_JOB_DEPENDENCY_1),
				   gpu_field_get(executor->job, MALI_JOB_DEPENDENCY_2) };

	for (size_t i = 0; i < COUNT_OF(needs); i++)
		if (needs[i] && !has_index(executor->seen, needs[i]))
			add_index(executor, executor->awaited, needs[i]);
	add_index(executor, executor->seen, index);
	return !has_index(executor->awaited, index) ||
	       guest_fault(executor->memory, FAULT_BAD_JOB,
			   "it has index %" PRIu64 ", which it or an earlier job depends on",
			   index);
}

static bool read_body(struct mali_executor *executor, size_t size)
{
	return guest_read_descriptor(executor->memory, executor->address + MALI_JOB_SIZE,
				     executor->job + MALI_JOB_SIZE, size - MALI_JOB_SIZE);
}

static bool write_value(struct mali_executor *executor)
{
	uint64_t type = gpu_field_get(executor->job, MALI_WRITE_VALUE_JOB_TYPE);
	uint64_t value = gpu_field_get(executor->job, MALI_WRITE_VALUE_JOB_IMMEDIATE);
	uint64_t address = gpu_field_get(executor->job, MALI_WRITE_VALUE_JOB_ADDRESS);
	bool is_time = type == MALI_WRITE_VALUE_CYCLE_COUNTER || type == MALI_WRITE_VALUE_TIMESTAMP;
	uint8_t bytes[sizeof(value)];
	size_t size = sizeof(bytes);

	if (type >= MALI_WRITE_VALUE_IMMEDIATE_8 && type <= MALI_WRITE_VALUE_IMMEDIATE_64)
		size = (size_t)1 << (type - MALI_WRITE_VALUE_IMMEDIATE_8);
	else if (is_time)
		value = executor->job_start_ns;
	else if (type == MALI_WRITE_VALUE_ZERO)
		value = 0;
	else
		return guest_fault(executor->memory, FAULT_BAD_JOB,
				   "it writes a value of unknown type %" PRIu64, type);
	store_le(bytes, size, value);
	if (executor->memory->observer)
		observer_write(executor->memory->observer, address, size, true,
			       is_time && !executor->memory->observer->is_concrete);
	return guest_write(executor->memory, address, bytes, size);
}

static bool refuse_kind(struct mali_executor *executor, uint64_t kind)
{
	static const struct {
		uint32_t value;
		const char *name;
	} kinds[] = { MALI_JOB_KIND_NAMES };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].value == kind)
			return guest_fault(executor->memory, FAULT_BAD_JOB,
					   "it is a %s job, and the software GPU does not draw",
					   kinds[i].name);
	return guest_fault(executor->memory, FAULT_BAD_JOB, "it has unknown type %" PRIu64, kind);
}

static bool flush_caches(struct mali_executor *executor)
{
	const struct guest_translator *translator = executor->memory->translator;

	if (executor->flush) {
		executor->flush(translator->context,
				gpu_field_get(executor->job, MALI_CACHE_FLUSH_JOB_L2_CLEAN),
				gpu_field_get(executor->job, MALI_CACHE_FLUSH_JOB_L2_INVALIDATE));
		executor->memory = executor->engine->attach(executor->shader_cores, translator);
	}
	return true;
}

static bool start_job(struct mali_executor *executor)
{
	uint64_t kind = gpu_field_get(executor->job, MALI_JOB_TYPE);

	switch (kind) {
	case MALI_JOB_KIND_NULL:
		return true;
	case MALI_JOB_KIND_CACHE_FLUSH:
		return read_body(executor, MALI_CACHE_FLUSH_JOB_SIZE) && flush_caches(executor);
	case MALI_JOB_KIND_WRITE_VALUE:
		return read_body(executor, MALI_WRITE_VALUE_JOB_SIZE) && write_value(executor);
	case MALI_JOB_KIND_COMPUTE:
		executor->phase = PHASE_COMPUTE;
		executor->worked_ns += executor->compute_start_ns;
		return read_body(executor, executor->engine->descriptor_size) &&
		       executor->engine->start(executor->shader_cores,
					       &(struct shader_job){ executor->job, executor->cores,
								     executor->worked_ns });
	default:
		return refuse_kind(executor, kind);
	}
}

/* A job that says it is done is passed over, so a driver must clear the status to run it again. */
static bool fetch_job(struct mali_executor *executor)
{
	uint64_t status;

	executor->job_start_ns = executor->worked_ns;
	executor->worked_ns += HEADER_NS;
	executor->phase = PHASE_SKIP;
	if (executor->address % MALI_JOB_ALIGNMENT)
		return guest_fault(executor->memory, FAULT_BAD_JOB, "it is not aligned to %u bytes",
				   MALI_JOB_ALIGNMENT);
	if (!guest_read_descriptor(executor->memory, executor->address, executor->job,
				   MALI_JOB_SIZE))
		return false;
	status = gpu_field_get(executor->job, MALI_JOB_STATUS);
	if (status == MALI_EXCEPTION_DONE)
		return true;
	executor->phase = PHASE_FINISH;
	if (status != MALI_EXCEPTION_NOT_STARTED)
		return guest_fault(executor->memory, FAULT_BAD_JOB,
				   "its status is 0x%" PRIx64 " before it has run", status);
	if (executor->states_pointer_size && !gpu_field_get(executor->job, MALI_JOB_IS_64_BIT))
		return guest_fault(executor->memory, FAULT_BAD_JOB,
				   "it has 32-bit pointers, which this GPU lacks");
	uint64_t before = gpu_field_get(executor->job, MALI_JOB_DEPENDENCY_1);

	executor->is_at_link = executor->pauses_at_links &&
			       gpu_field_get(executor->job, MALI_JOB_BARRIER) && before &&
			       has_index(executor->seen, before);
	executor->phase = PHASE_START;
	return check_dependencies(executor);
}

static bool compute(struct mali_executor *executor, uint64_t until_ns)
{
	uint64_t start_ns = executor->job_start_ns + HEADER_NS + executor->compute_start_ns;
	struct shader_progress progress =
		executor->engine->run(executor->shader_cores, until_ns - start_ns + 1);

	if (progress.state != JOB_RUNNING && progress.state != JOB_DONE)
		return false;
	executor->worked_ns = start_ns + progress.worked_ns;
	if (progress.state == JOB_DONE)
		executor->phase = PHASE_FINISH;
	return true;
}

static bool write_status(struct mali_executor *executor, uint32_t status, uint64_t fault_pointer)
{
	uint8_t header[MALI_JOB_WRITE_BACK_SIZE] = { 0 };

	gpu_field_set(header, MALI_JOB_STATUS, status);
	gpu_field_set(header, MALI_JOB_FAULT_POINTER, fault_pointer);
	return guest_write(executor->memory, executor->address, header, sizeof(header));
}

static bool finish_job(struct mali_executor *executor)
{
	uint64_t next = gpu_field_get(executor->job, MALI_JOB_NEXT);

	if (executor->phase == PHASE_FINISH && !write_status(executor, MALI_EXCEPTION_DONE, 0))
		return false;
	executor->phase = PHASE_FETCH;
	if (next)
		executor->address = next;
	else
		executor->state = JOB_DONE;
	return true;
}

static bool step(struct mali_executor *executor, uint64_t until_ns)
{
	switch (executor->phase) {
	case PHASE_FETCH:
		return fetch_job(executor);
	case PHASE_START:
		executor->phase = PHASE_FINISH;
		return start_job(executor);
	case PHASE_COMPUTE:
		return compute(executor, until_ns);
	default:
		return finish_job(executor);
	}
}

static void report_fault(struct mali_executor *executor, struct mali_chain_progress *progress)
{
	static const uint32_t exceptions[FAULT_KINDS] = {
		[FAULT_BAD_JOB] = MALI_EXCEPTION_JOB_CONFIG_FAULT,
		[FAULT_NO_CORES] = MALI_EXCEPTION_JOB_AFFINITY_FAULT,
		[FAULT_BAD_INSTRUCTION] = MALI_EXCEPTION_INSTR_INVALID_ENC,
		[FAULT_BAD_JUMP] = MALI_EXCEPTION_INSTR_INVALID_PC,
		[FAULT_BAD_REGISTER] = MALI_EXCEPTION_INSTR_OPERAND_FAULT,
		[FAULT_BAD_DATA] = MALI_EXCEPTION_DATA_INVALID_FAULT,
	};
	struct job_fault *fault = &progress->fault;

	*fault = executor->memory->fault;
	executor->state = fault->state;
	progress->exception = fault->state == JOB_FAULT ? exceptions[fault->kind] : 0;
	diag_prepend(&fault->cause, "job at 0x%" PRIx64 ": ", executor->address);
	if (fault->state == JOB_FAULT && executor->phase != PHASE_SKIP)
		write_status(executor, progress->exception, fault->address);
}

void mali_executor_advance(struct mali_executor *executor,
			   const struct guest_translator *translator, mali_flusher *flush,
			   uint64_t slice_ns, struct mali_chain_progress *progress)
{
	uint64_t start_ns = executor->now_ns, until_ns = start_ns + MIN(slice_ns, UINT64_MAX / 4);

	executor->memory = executor->engine->attach(executor->shader_cores, translator);
	executor->flush = flush;
	progress->exception = MALI_EXCEPTION_DONE;
	executor->is_at_link = false;
	while (executor->state == JOB_RUNNING && !executor->is_at_link &&
	       (executor->worked_ns <= until_ns || executor->phase == PHASE_START))
		if (!step(executor, until_ns))
			report_fault(executor, progress);
	executor->now_ns = MIN(executor->worked_ns, until_ns);
	progress->state = executor->state;
	progress->elapsed_ns = executor->now_ns - start_ns;
	progress->is_at_link = executor->is_at_link;
	progress->job_address = executor->address;
}
