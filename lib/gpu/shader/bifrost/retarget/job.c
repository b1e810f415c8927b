#include "gpu/shader/bifrost/retarget/job.h"

#include <inttypes.h>
#include <string.h>

#include "gpu/shader/bifrost/job.h"

void conversion_fetch(const struct conversion *conversion, uint64_t address, size_t size,
		      struct descriptor *descriptor)
{
	*descriptor = (struct descriptor){ .address = address };
	conversion->memory->read(conversion->memory->context, address, descriptor->bytes, size);
}

void conversion_edit(struct conversion *conversion, struct descriptor *descriptor,
		     struct gpu_edit edit)
{
	if (!gpu_rule_applies(conversion->retargeting, edit.rule))
		return;
	edit.job = conversion->job.address;
	edit.descriptor = descriptor->address;
	edit.old_value = gpu_field_get(descriptor->bytes, edit.field);
	gpu_field_set(descriptor->bytes, edit.field, edit.new_value);
	ARRAY_PUSH(*conversion->edits, edit);
}

void conversion_refuse(struct conversion *conversion, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *cause = xvasprintf(format, arguments);

	va_end(arguments);
	ARRAY_PUSH(*conversion->refusals,
		   xasprintf("job at 0x%" PRIx64 ": %s", conversion->job.address, cause));
	free(cause);
}

static const struct gpu_field_rule *find_rule(const struct gpu_sku *sku, const char *name)
{
	ARRAY_FOR_EACH(rule, sku->state_fields)
		if (!strcmp(rule->name, name))
			return rule;
	return NULL;
}

static void convert_state(struct conversion *conversion)
{
	ARRAY_FOR_EACH(rule, conversion->to->state_fields) {
		const struct gpu_field_rule *source = find_rule(conversion->from, rule->name);
		struct gpu_field field = { rule->bit, rule->width };
		uint64_t value = gpu_field_get(conversion->state.bytes, field);

		if (rule->takes >> value & 1)
			continue;
		if (source && source->takes >> value & 1)
			conversion_edit(conversion, &conversion->state,
					(struct gpu_edit){ .rule = GPU_RULE_DESCRIPTOR,
							   .name = rule->name,
							   .field = field,
							   .new_value = rule->fallback,
							   .area = GPU_NO_AREA });
		else
			conversion_refuse(conversion,
					  "%s is %" PRIu64 " in its shader state at 0x%" PRIx64
					  ", which neither %s nor %s is known to take",
					  rule->name, value, conversion->state.address,
					  conversion->from->name, conversion->to->name);
	}
	if (gpu_field_get(conversion->state.bytes, MALI_STATE_SECONDARY_SHADER))
		conversion_refuse(conversion, "it has a secondary shader, which is not converted");
	if (conversion->from->architecture != conversion->to->architecture &&
	    gpu_field_get(conversion->state.bytes, MALI_STATE_TEXTURE_COUNT) &&
	    gpu_field_get(conversion->job.bytes, MALI_COMPUTE_JOB_TEXTURES))
		conversion_refuse(conversion,
				  "it has textures, whose descriptors are not converted; use "
				  "buffers or images");
}

/* Where threads can have half of the registers, a core holds its full count only of those. */
static void check_group_size(struct conversion *conversion)
{
	const struct gpu_sku *to = conversion->to;
	bool halved = to->architecture >= 7 && !has_half_registers(conversion);
	uint64_t limit = MIN(gpu_sku_constant(to, MALI_THREAD_MAX_WORKGROUP_SIZE),
			     to->threads_per_core >> halved);

	if (conversion->group_threads > limit)
		conversion_refuse(conversion,
				  "its workgroups have %" PRIu64
				  " threads, and the limit on %s is %" PRIu64
				  "; record it with smaller ones",
				  conversion->group_threads, to->name, limit);
}

/* Jobs that shared the old memory share the new. */
static size_t scratch_area(struct gpu_retargeting *retargeting, uint64_t base)
{
	ARRAY_FOR_EACH(area, retargeting->areas)
		if (!area->code.count && area->old_address == base)
			return (size_t)(area - retargeting->areas.items);
	ARRAY_PUSH(retargeting->areas, (struct gpu_area){ .old_address = base });
	return retargeting->areas.count - 1;
}

static void grow_scratch(struct conversion *conversion, struct descriptor *storage,
			 struct gpu_edit edit, uint64_t old_per_core, uint64_t new_per_core)
{
	struct gpu_retargeting *retargeting = conversion->retargeting;
	uint64_t base = gpu_field_get(storage->bytes, edit.field),
		 limit = bifrost_retargeter.area_boundary;
	/* The fields can ask for more than 64 bits will hold. */
	uint64_t old_size = MIN(old_per_core, limit) * gpu_core_range(retargeting->from_cores);
	uint64_t size = MIN(new_per_core, limit) * gpu_core_range(conversion->to->cores);

	if (!base || size <= old_size || !gpu_rule_applies(retargeting, GPU_RULE_SCRATCH))
		return;
	if (size >= limit) {
		conversion_refuse(conversion,
				  "%s would need %" PRIu64 " bytes on %s, and the limit is 4 GiB",
				  edit.name, size, conversion->to->name);
		return;
	}
	edit.rule = GPU_RULE_SCRATCH;
	edit.area = scratch_area(retargeting, base);
	struct gpu_area *area = &retargeting->areas.items[edit.area];

	area->old_size = MAX(area->old_size, old_size);
	area->size = MAX(area->size, size);
	conversion_edit(conversion, storage, edit);
}

static void convert_storage(struct conversion *conversion)
{
	uint64_t address = gpu_field_get(conversion->job.bytes, MALI_COMPUTE_JOB_LOCAL_STORAGE);
	struct descriptor storage;

	if (!address)
		return;
	conversion_fetch(conversion, address, MALI_LOCAL_STORAGE_SIZE, &storage);
	uint64_t stack = mali_stack_size(storage.bytes),
		 shared = mali_workgroup_memory_size(storage.bytes);

	grow_scratch(conversion, &storage,
		     (struct gpu_edit){ .name = "TLS_BASE", .field = MALI_LOCAL_STORAGE_TLS_BASE },
		     stack * conversion->from->threads_per_core,
		     stack * conversion->to->threads_per_core);
	grow_scratch(conversion, &storage,
		     (struct gpu_edit){ .name = "WLS_BASE", .field = MALI_LOCAL_STORAGE_WLS_BASE },
		     shared, shared);
}

static void convert_chain(struct gpu_retargeting *retargeting, const struct gpu_memory *memory,
			  const struct gpu_chain *chain, gpu_edit_array *edits,
			  text_array *refusals)
{
	struct conversion conversion = { .retargeting = retargeting,
					 .from = retargeting->from,
					 .to = retargeting->to,
					 .memory = memory,
					 .edits = edits,
					 .refusals = refusals };

	ARRAY_FOR_EACH(job, chain->jobs) {
		if (!job->shader)
			continue;
		conversion.group_threads =
			job->group_size[0] * job->group_size[1] * job->group_size[2];
		conversion_fetch(&conversion, job->address, MALI_COMPUTE_JOB_SIZE, &conversion.job);
		conversion_fetch(&conversion,
				 gpu_field_get(conversion.job.bytes, MALI_COMPUTE_JOB_STATE),
				 MALI_STATE_SIZE, &conversion.state);
		convert_state(&conversion);
		check_group_size(&conversion);
		convert_storage(&conversion);
		convert_images(&conversion);
		convert_shader(&conversion);
	}
}

static unsigned address_bits(const struct gpu_sku *sku)
{
	return GPU_BITS(gpu_sku_constant(sku, MALI_MMU_FEATURES), MALI_MMU_FEATURES_VA_BITS);
}

const struct gpu_retargeter bifrost_retargeter = {
	.convert_chain = convert_chain,
	.free_data = free_shaders,
	.address_bits = address_bits,
	.identity_register = MALI_GPU_ID,
	.identity_mask = MALI_PRODUCT_MASK << MALI_GPU_ID_PRODUCT_SHIFT,
	.cores_register = MALI_SHADER_PRESENT_LO,
	.code_alignment = MALI_SHADER_ALIGNMENT,
	.code_padding = MALI_SHADER_PREFETCH,
	.area_boundary = UINT64_C(1) << 32,
};
