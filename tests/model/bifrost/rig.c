#include "tests/model/bifrost/rig.h"

#include <string.h>

static uint8_t *translate(void *rig, uint64_t address, enum guest_access access)
{
	bool is_code = address < RIG_JOB;

	if (address < RIG_BASE || address >= RIG_END ||
	    access == (is_code ? GUEST_WRITE : GUEST_EXECUTE))
		return NULL;
	return rig_at(rig, address);
}

struct gpu_memory rig_memory(struct rig *rig)
{
	rig->block = (struct gpu_block){ RIG_BASE, rig->memory, sizeof(rig->memory) };
	return (struct gpu_memory){ gpu_block_read, &rig->block };
}

uint8_t *rig_at(struct rig *rig, uint64_t address)
{
	return rig->memory + (address - RIG_BASE);
}

uint32_t rig_get(struct rig *rig, uint64_t address, size_t index)
{
	return (uint32_t)load_le(rig_at(rig, address + 4 * index), 4);
}

void rig_put(struct rig *rig, uint64_t address, size_t index, uint32_t word)
{
	store_le(rig_at(rig, address + 4 * index), 4, word);
}

void rig_set(struct rig *rig, uint64_t address, struct gpu_field field, uint64_t value)
{
	gpu_field_set(rig_at(rig, address), field, value);
}

void rig_add_job(struct rig *rig, uint64_t address, uint32_t kind, uint64_t next)
{
	rig_set(rig, address, MALI_JOB_IS_64_BIT, 1);
	rig_set(rig, address, MALI_JOB_TYPE, kind);
	rig_set(rig, address, MALI_JOB_NEXT, next);
}

static void describe_job(struct rig *rig)
{
	rig_add_job(rig, RIG_JOB, MALI_JOB_KIND_COMPUTE, 0);
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_STATE, RIG_STATE);
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_LOCAL_STORAGE, RIG_STORAGE);
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_PUSH_UNIFORMS, RIG_UNIFORMS);
	rig_set(rig, RIG_STATE, MALI_STATE_SHADER, RIG_CODE);
	rig_set(rig, RIG_STATE, MALI_STATE_PRELOAD, UINT64_MAX);
	rig_set(rig, RIG_STATE, MALI_STATE_UNIFORM_PAIRS, 8);
	rig_set(rig, RIG_STORAGE, MALI_LOCAL_STORAGE_TLS_BASE, RIG_TLS);
	rig_set(rig, RIG_STORAGE, MALI_LOCAL_STORAGE_TLS_SIZE, 1);
	rig_set(rig, RIG_STORAGE, MALI_LOCAL_STORAGE_WLS_BASE, RIG_WLS);
	rig_set(rig, RIG_STORAGE, MALI_LOCAL_STORAGE_WLS_SIZE_SCALE, 12);
	rig_set(rig, RIG_STORAGE, MALI_LOCAL_STORAGE_WLS_INSTANCES, 2);
	store_le(rig_at(rig, RIG_UNIFORMS), 8, RIG_INPUT);
	store_le(rig_at(rig, RIG_UNIFORMS + 8), 8, RIG_OUTPUT);
	rig_line(rig, 1, 1);
}

struct rig *rig_new(const char *gpu, int engine, unsigned host_threads)
{
	const struct model_options options = { .host_threads = host_threads,
					       .reference_engine = engine == RIG_REFERENCE,
					       .portable_vectors = engine == RIG_PORTABLE };
	struct rig *rig = xcalloc(1, sizeof(*rig));

	rig->executor =
		mali_executor_new(&bifrost_engine, gpu_sku_by_name(gpu), &options, &rig->counters);
	rig->cores = gpu_sku_by_name(gpu)->cores;
	rig->slice_ns = rig->timeout_ns = 20000000;
	describe_job(rig);
	return rig;
}

void rig_free(struct rig *rig)
{
	mali_executor_free(rig->executor);
	free(rig);
}

size_t rig_load(struct rig *rig, const char *shader)
{
	byte_array code = { 0 };
	size_t size;

	ck_assert_msg(assemble(shader, &code), "cannot assemble %.1000s", shader);
	size = code.count;
	memcpy(rig_at(rig, RIG_CODE), code.items, size);
	ARRAY_FREE(code);
	return size;
}

void rig_grid(struct rig *rig, const uint32_t sizes[6])
{
	const struct gpu_field shifts[] = { MALI_COMPUTE_JOB_SIZE_Y_SHIFT,
					    MALI_COMPUTE_JOB_SIZE_Z_SHIFT,
					    MALI_COMPUTE_JOB_GROUPS_X_SHIFT,
					    MALI_COMPUTE_JOB_GROUPS_Y_SHIFT,
					    MALI_COMPUTE_JOB_GROUPS_Z_SHIFT };
	uint64_t packed = 0, shift = 0;

	for (size_t i = 0; i < 6; i++) {
		packed |= (uint64_t)(sizes[i] - 1) << shift;
		shift += sizes[i] > 1 ? 32 - (unsigned)__builtin_clz(sizes[i] - 1) : 0;
		if (i < COUNT_OF(shifts))
			rig_set(rig, RIG_JOB, shifts[i], shift);
	}
	rig_set(rig, RIG_JOB, MALI_COMPUTE_JOB_INVOCATIONS, packed);
}

void rig_line(struct rig *rig, uint32_t group_size, uint32_t groups)
{
	rig_grid(rig, (const uint32_t[]){ group_size, 1, 1, groups, 1, 1 });
}

enum job_state rig_resubmit(struct rig *rig)
{
	const struct guest_translator translator = { .page = translate, .context = rig };

	mali_executor_start(rig->executor, RIG_JOB, rig->cores);
	rig->elapsed_ns = 0;
	do {
		mali_executor_advance(rig->executor, &translator, NULL, rig->slice_ns,
				      &rig->progress);
		rig->elapsed_ns += rig->progress.elapsed_ns;
	} while (rig->progress.state == JOB_RUNNING && rig->elapsed_ns < rig->timeout_ns);
	return rig->progress.state;
}

enum job_state rig_submit(struct rig *rig)
{
	memset(rig_at(rig, RIG_JOB), 0, MALI_JOB_WRITE_BACK_SIZE);
	return rig_resubmit(rig);
}

void rig_run(struct rig *rig)
{
	ck_assert_msg(rig_submit(rig) == JOB_DONE, "state %d: %s", rig->progress.state,
		      rig->progress.fault.cause.text);
}

void rig_expect_fault(struct rig *rig, uint32_t exception, const char *words)
{
	ck_assert_int_eq(rig_submit(rig), JOB_FAULT);
	ck_assert_uint_eq(rig->progress.exception, exception);
	ck_assert_uint_eq(rig_get(rig, rig->progress.job_address, 0), exception);
	ck_assert_msg(strstr(rig->progress.fault.cause.text, words), "'%s' lacks '%s'",
		      rig->progress.fault.cause.text, words);
}

uint32_t float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

float bits_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}
