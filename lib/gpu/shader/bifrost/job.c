#include "gpu/shader/bifrost/job.h"

#include <inttypes.h>

struct walk {
	const struct gpu_memory *memory;
	struct gpu_chain *chain;
	struct diag *diag;
};

/* A descriptor's bytes, with the address that they came from. */
struct descriptor {
	uint64_t address;
	uint8_t bytes[MALI_COMPUTE_JOB_SIZE];
};

static bool fetch(struct walk *walk, const char *name, uint64_t address, size_t size,
		  struct descriptor *descriptor)
{
	descriptor->address = address;
	return walk->memory->read(walk->memory->context, address, descriptor->bytes, size) ||
	       diag_fail(walk->diag, "its %s at 0x%" PRIx64 " is not in GPU memory", name, address);
}

static void list_pointer(struct walk *walk, struct gpu_pointer pointer)
{
	pointer.job = walk->chain->jobs.count - 1;
	if (pointer.target)
		ARRAY_PUSH(walk->chain->pointers, pointer);
}

static struct gpu_pointer *last_pointer(const struct walk *walk)
{
	return &walk->chain->pointers.items[walk->chain->pointers.count - 1];
}

/* Lists a plain 64-bit pointer, unless it is null, and returns it. */
static uint64_t follow(struct walk *walk, const struct descriptor *from, struct gpu_field field,
		       const char *name, enum gpu_target kind, uint64_t size)
{
	uint64_t target = gpu_field_get(from->bytes, field);

	list_pointer(walk, (struct gpu_pointer){ .name = name,
						 .kind = kind,
						 .place = from->address + field.bit / 8,
						 .target = target,
						 .size = size });
	return target;
}

/* For a table of descriptors whose length is not stated. */
static uint64_t follow_table(struct walk *walk, const struct descriptor *from,
			     struct gpu_field field, const char *name)
{
	uint64_t target = follow(walk, from, field, name, GPU_TARGET_DATA, 0);

	if (target)
		last_pointer(walk)->is_table = true;
	return target;
}

/* For a pointer that shares its word with other fields, and counts in units of `unit` bytes. */
static void follow_packed(struct walk *walk, const struct descriptor *from, struct gpu_field field,
			  unsigned unit, struct gpu_pointer pointer)
{
	pointer.place = from->address;
	pointer.shift = field.bit - (unsigned)__builtin_ctz(unit);
	pointer.target = gpu_field_get(from->bytes, field) * unit;
	list_pointer(walk, pointer);
}

static bool read_uniform_buffers(struct walk *walk, const struct descriptor *job, uint64_t count)
{
	struct descriptor entry;
	uint64_t table = follow(walk, job, MALI_COMPUTE_JOB_UNIFORM_BUFFERS, "uniform buffer table",
				GPU_TARGET_DESCRIPTOR, count * MALI_UNIFORM_BUFFER_SIZE);

	for (uint64_t i = 0; table && i < count; i++) {
		if (!fetch(walk, "uniform buffer table", table + i * MALI_UNIFORM_BUFFER_SIZE,
			   MALI_UNIFORM_BUFFER_SIZE, &entry))
			return false;
		uint64_t entries = gpu_field_get(entry.bytes, MALI_UNIFORM_BUFFER_LAST_ENTRY) + 1;

		follow_packed(walk, &entry, MALI_UNIFORM_BUFFER_POINTER, MALI_UNIFORM_ENTRY_SIZE,
			      (struct gpu_pointer){ .name = "uniform buffer",
						    .kind = GPU_TARGET_UNIFORMS,
						    .size = entries * MALI_UNIFORM_ENTRY_SIZE });
	}
	return true;
}

/* Images. The table of buffers has no stated length, so it counts as data. */
static bool read_attributes(struct walk *walk, const struct descriptor *job, uint64_t count)
{
	struct descriptor attribute, buffer;
	uint64_t attributes = follow(walk, job, MALI_COMPUTE_JOB_ATTRIBUTES, "attribute table",
				     GPU_TARGET_DESCRIPTOR, count * MALI_ATTRIBUTE_SIZE);
	uint64_t buffers = follow_table(walk, job, MALI_COMPUTE_JOB_ATTRIBUTE_BUFFERS,
					"attribute buffer table");

	for (uint64_t i = 0; attributes && buffers && i < count; i++) {
		if (!fetch(walk, "attribute table", attributes + i * MALI_ATTRIBUTE_SIZE,
			   MALI_ATTRIBUTE_SIZE, &attribute))
			return false;
		uint64_t index = gpu_field_get(attribute.bytes, MALI_ATTRIBUTE_BUFFER_INDEX);

		if (!fetch(walk, "attribute buffer", buffers + index * MALI_ATTRIBUTE_BUFFER_SIZE,
			   MALI_ATTRIBUTE_BUFFER_SIZE, &buffer))
			return false;
		follow_packed(walk, &buffer, MALI_ATTRIBUTE_BUFFER_POINTER,
			      MALI_ATTRIBUTE_BUFFER_UNIT,
			      (struct gpu_pointer){ .name = "image", .kind = GPU_TARGET_DATA });
	}
	return true;
}

uint64_t mali_stack_size(const uint8_t *storage)
{
	return (uint64_t)MALI_TLS_UNIT << gpu_field_get(storage, MALI_LOCAL_STORAGE_TLS_SIZE);
}

uint64_t mali_workgroup_memory_size(const uint8_t *storage)
{
	uint64_t odd = 2 * gpu_field_get(storage, MALI_LOCAL_STORAGE_WLS_SIZE_BASE) + 1;
	uint64_t group = (odd << gpu_field_get(storage, MALI_LOCAL_STORAGE_WLS_SIZE_SCALE)) / 2;

	return group << gpu_field_get(storage, MALI_LOCAL_STORAGE_WLS_INSTANCES);
}

static bool read_local_storage(struct walk *walk, const struct descriptor *job)
{
	struct descriptor storage;
	uint64_t address = follow(walk, job, MALI_COMPUTE_JOB_LOCAL_STORAGE, "local storage",
				  GPU_TARGET_DESCRIPTOR, MALI_LOCAL_STORAGE_SIZE);

	if (!address)
		return true;
	if (!fetch(walk, "local storage", address, MALI_LOCAL_STORAGE_SIZE, &storage))
		return false;
	if (follow(walk, &storage, MALI_LOCAL_STORAGE_TLS_BASE, "thread stacks", GPU_TARGET_DATA,
		   0))
		last_pointer(walk)->thread_bytes = mali_stack_size(storage.bytes);
	if (follow(walk, &storage, MALI_LOCAL_STORAGE_WLS_BASE, "workgroup memory", GPU_TARGET_DATA,
		   0))
		last_pointer(walk)->core_bytes = mali_workgroup_memory_size(storage.bytes);
	return true;
}

bool mali_job_sizes(const uint8_t *job, uint64_t group_size[3], uint64_t groups[3])
{
	const uint64_t shifts[] = {
		0,
		gpu_field_get(job, MALI_COMPUTE_JOB_SIZE_Y_SHIFT),
		gpu_field_get(job, MALI_COMPUTE_JOB_SIZE_Z_SHIFT),
		gpu_field_get(job, MALI_COMPUTE_JOB_GROUPS_X_SHIFT),
		gpu_field_get(job, MALI_COMPUTE_JOB_GROUPS_Y_SHIFT),
		gpu_field_get(job, MALI_COMPUTE_JOB_GROUPS_Z_SHIFT),
		MALI_COMPUTE_JOB_INVOCATIONS.width,
	};
	uint64_t packed = gpu_field_get(job, MALI_COMPUTE_JOB_INVOCATIONS);
	bool ordered = true;

	for (unsigned i = 0; i < 6; i++) {
		uint64_t *size = i < 3 ? &group_size[i] : &groups[i - 3];

		ordered = ordered && shifts[i] <= shifts[i + 1];
		*size = ordered ? ((packed & ((UINT64_C(1) << shifts[i + 1]) - 1)) >> shifts[i]) + 1
				: 0;
	}
	return ordered;
}

static bool read_compute_job(struct walk *walk, const struct descriptor *job,
			     struct gpu_job *summary)
{
	struct descriptor state;
	uint64_t address = follow(walk, job, MALI_COMPUTE_JOB_STATE, "shader state",
				  GPU_TARGET_DESCRIPTOR, MALI_STATE_SIZE);

	/* An indirect dispatch has no sizes until an earlier job writes them. */
	mali_job_sizes(job->bytes, summary->group_size, summary->groups);
	if (!fetch(walk, "shader state", address, MALI_STATE_SIZE, &state))
		return false;
	summary->shader = follow(walk, &state, MALI_STATE_SHADER, "shader", GPU_TARGET_SHADER, 0);
	follow(walk, job, MALI_COMPUTE_JOB_PUSH_UNIFORMS, "push uniforms", GPU_TARGET_UNIFORMS,
	       gpu_field_get(state.bytes, MALI_STATE_UNIFORM_PAIRS) * MALI_UNIFORM_PAIR_SIZE);
	/* Mesa 25 gives every job one sampler, though without a texture there is nothing to sample.
	 */
	if (follow_table(walk, job, MALI_COMPUTE_JOB_TEXTURES, "texture table"))
		follow_table(walk, job, MALI_COMPUTE_JOB_SAMPLERS, "sampler table");
	else
		follow(walk, job, MALI_COMPUTE_JOB_SAMPLERS, "sampler table", GPU_TARGET_DESCRIPTOR,
		       0);
	return read_uniform_buffers(walk, job,
				    gpu_field_get(state.bytes, MALI_STATE_UNIFORM_BUFFER_COUNT)) &&
	       read_attributes(walk, job, gpu_field_get(state.bytes, MALI_STATE_ATTRIBUTE_COUNT)) &&
	       read_local_storage(walk, job);
}

/* Mesa 26 leaves an indirect dispatch with no type, for the job that it depends on to write. */
static uint64_t kind_of(const struct descriptor *job, bool follows_another)
{
	uint64_t kind = gpu_field_get(job->bytes, MALI_JOB_TYPE);

	return !kind && follows_another && gpu_field_get(job->bytes, MALI_JOB_DEPENDENCY_1)
		       ? MALI_JOB_KIND_COMPUTE
		       : kind;
}

static bool read_job(struct walk *walk, uint64_t place, struct descriptor *job)
{
	static const struct {
		const char *name;
		size_t size;
	} kinds[] = {
		[MALI_JOB_KIND_NULL] = { "null", MALI_JOB_SIZE },
		[MALI_JOB_KIND_WRITE_VALUE] = { "write-value", MALI_WRITE_VALUE_JOB_SIZE },
		[MALI_JOB_KIND_CACHE_FLUSH] = { "cache-flush", MALI_CACHE_FLUSH_JOB_SIZE },
		[MALI_JOB_KIND_COMPUTE] = { "compute", MALI_COMPUTE_JOB_SIZE },
	};
	struct gpu_job *summary = &walk->chain->jobs.items[walk->chain->jobs.count - 1];

	if (summary->address % MALI_JOB_ALIGNMENT)
		return diag_fail(walk->diag, "its address is not a multiple of %d",
				 MALI_JOB_ALIGNMENT);
	if (!fetch(walk, "header", summary->address, MALI_JOB_SIZE, job))
		return false;
	uint64_t kind = kind_of(job, walk->chain->jobs.count > 1);

	if (!gpu_field_get(job->bytes, MALI_JOB_IS_64_BIT) || !kind ||
	    kind > MALI_JOB_KIND_INDEXED_VERTEX)
		return diag_fail(walk->diag, "these bytes are not a job header");
	if (kind >= COUNT_OF(kinds))
		return diag_fail(walk->diag,
				 "type %" PRIu64 " is a graphics job, not a compute job", kind);
	summary->type = kinds[kind].name;
	summary->waits_for_earlier = gpu_field_get(job->bytes, MALI_JOB_BARRIER);
	list_pointer(walk, (struct gpu_pointer){ .name = "job",
						 .kind = GPU_TARGET_JOB,
						 .place = place,
						 .target = summary->address,
						 .size = kinds[kind].size });
	if (!fetch(walk, "descriptor", summary->address, kinds[kind].size, job))
		return false;
	if (kind == MALI_JOB_KIND_WRITE_VALUE)
		follow(walk, job, MALI_WRITE_VALUE_JOB_ADDRESS, "value", GPU_TARGET_DATA, 0);
	return kind != MALI_JOB_KIND_COMPUTE || read_compute_job(walk, job, summary);
}

bool mali_read_chain(const struct gpu_memory *memory, uint64_t head, struct gpu_chain *chain,
		     struct diag *diag)
{
	struct walk walk = { memory, chain, diag };
	struct descriptor job;
	uint64_t address = head, place = 0;

	*chain = (struct gpu_chain){ 0 };
	do {
		size_t count = chain->jobs.count;

		/* Comparing with the job half-way back finds any loop within two rounds. */
		chain->endless = count == MALI_LONGEST_CHAIN ||
				 (count && chain->jobs.items[count / 2].address == address);
		if (chain->endless)
			return diag_fail(diag, "job at 0x%" PRIx64 ": the chain never ends",
					 address);
		ARRAY_PUSH(chain->jobs,
			   (struct gpu_job){ .address = address,
					     .status_size = MALI_JOB_WRITE_BACK_SIZE });
		if (!read_job(&walk, place, &job))
			return diag_wrap(diag, "job at 0x%" PRIx64 ": ", address);
		place = address + MALI_JOB_NEXT_OFFSET;
		address = gpu_field_get(job.bytes, MALI_JOB_NEXT);
	} while (address);
	return true;
}

void mali_link_job(uint8_t *job, size_t index, uint64_t next)
{
	gpu_field_set(job, MALI_JOB_BARRIER, 1);
	gpu_field_set(job, MALI_JOB_INDEX, index + 1);
	gpu_field_set(job, MALI_JOB_DEPENDENCY_1, index);
	gpu_field_set(job, MALI_JOB_DEPENDENCY_2, 0);
	gpu_field_set(job, MALI_JOB_NEXT, next);
}
