/* Decides whether a job's shader means the same on the target, and has it rewritten if it must. */
#include <inttypes.h>
#include <string.h>

#include "base/keymap.h"
#include "gpu/shader/bifrost/retarget/job.h"
#include "gpu/shader/bifrost/retarget/rewrite.h"
#include "gpu/shader/bifrost/retarget/steps.h"

/* Jobs share shaders, and addresses are reused, so a shader is known by its bytes too. */
struct known_shader {
	uint64_t usable;
	gpu_spans runs; /* of clauses, each within a page's length */
	byte_array bytes;
	bool relies_on_lockstep;
	size_t area;
};

/* Those that one address has held. A keymap has one of these for each. */
typedef ARRAY(struct known_shader) known_array;

void free_shaders(void *data)
{
	struct keymap *by_entry = data;

	ARRAY_FOR_EACH(entry, by_entry->keys) {
		known_array *known = keymap_find(by_entry, *entry);

		ARRAY_FOR_EACH(shader, *known) {
			ARRAY_FREE(shader->runs);
			ARRAY_FREE(shader->bytes);
		}
		ARRAY_FREE(*known);
	}
	keymap_free(by_entry);
	free(by_entry);
}

static bool reads_special(const struct mali_operation *operation, enum mali_fau which)
{
	MALI_FOR_EACH_SOURCE(source, operation)
		if (source->kind == MALI_OPERAND_SPECIAL && source->value / 2 == which)
			return true;
	return false;
}

/* Why an instruction would mean something else on the target, even if it has it; or NULL. */
static const char *obstacle(const struct conversion *conversion,
			    const struct mali_operation *operation)
{
	const struct mali_instruction *instruction = &operation->instruction;
	enum mali_op op = instruction->op;

	if (conversion->from->warp_width != conversion->to->warp_width &&
	    (reads_special(operation, MALI_FAU_LANE_ID) ||
	     instruction->with.subgroup > MALI_SUBGROUP_SUBGROUP4))
		return "depends on the width of a warp, which differs";
	if (reads_special(operation, MALI_FAU_CORE_ID) ||
	    reads_special(operation, MALI_FAU_WARP_ID))
		return "depends on the number of cores or of their threads, which differs";
	if (conversion->from->architecture == conversion->to->architecture)
		return NULL;
	if (!registers_are_known(instruction))
		return "is not known to mean the same on both architectures";
	if ((op == MALI_OP_LD_CVT || op == MALI_OP_ST_CVT) &&
	    (operation->sources[2].kind == MALI_OPERAND_CONSTANT ||
	     operation->sources[2].kind == MALI_OPERAND_UNIFORM))
		return "has a pixel format of its own, which is not converted";
	return NULL;
}

static bool check_instructions(struct conversion *conversion, const struct mali_shader *shader)
{
	size_t before = conversion->refusals->count;

	ARRAY_FOR_EACH(clause, shader->clauses) {
		for (unsigned i = 0; i < 2 * clause->tuple_count; i++) {
			const struct mali_operation *operation =
				mali_operation_at(clause->tuples, i);
			const char *cause = obstacle(conversion, operation);

			if (cause)
				conversion_refuse(
					conversion, "clause at 0x%" PRIx64 ": tuple %u: %s %s",
					clause->address, i / 2,
					mali_instruction_mnemonic(&operation->instruction).text,
					cause);
		}
	}
	return conversion->refusals->count == before;
}

/* Mesa keeps every barrier, but another compiler might drop those of a workgroup of one warp. */
static bool relies_on_lockstep(const struct mali_shader *shader)
{
	bool shares = false, waits = false;

	ARRAY_FOR_EACH(clause, shader->clauses) {
		for (unsigned i = 0; i < clause->tuple_count; i++) {
			const struct mali_instruction *add = &clause->tuples[i].add.instruction;

			shares |= add->op == MALI_OP_STORE && add->with.segment == MALI_SEGMENT_WLS;
			waits |= add->op == MALI_OP_BARRIER;
		}
	}
	return shares && !waits;
}

static void check_lockstep(struct conversion *conversion, uint64_t entry)
{
	if (conversion->group_threads > conversion->to->warp_width &&
	    conversion->group_threads <= conversion->from->warp_width)
		conversion_refuse(conversion,
				  "its shader at 0x%" PRIx64
				  " uses workgroup memory and no barrier; its %" PRIu64
				  " threads were one warp, and would not run in step on %s",
				  entry, conversion->group_threads, conversion->to->name);
}

static char *describe(const struct mali_rewrite *rewrite)
{
	char *note = xstrdup(rewrite->replaced.count ? "replaces" : "rescheduled");

	ARRAY_FOR_EACH(name, rewrite->replaced)
		text_append(&note, " %s", *name);
	return note;
}

static size_t rewrite_shader(struct conversion *conversion, const struct mali_shader *shader,
			     uint64_t usable)
{
	struct gpu_retargeting *retargeting = conversion->retargeting;
	struct mali_rewrite rewrite = { .features = conversion->to->shader_features,
					.usable = usable,
					.lane_hazards = conversion->from->architecture <
							conversion->to->architecture };
	size_t area = GPU_NO_AREA;

	if (mali_shader_rewrite(shader, &rewrite) && rewrite.code.count) {
		area = retargeting->areas.count;
		ARRAY_PUSH(retargeting->areas,
			   (struct gpu_area){ .old_address = shader->entry,
					      .old_size = shader->end - shader->entry,
					      .size = rewrite.code.count,
					      .code = rewrite.code,
					      .note = describe(&rewrite) });
		rewrite.code = (byte_array){ 0 };
		retargeting->approximate |= rewrite.approximate;
	}
	ARRAY_FOR_EACH(refusal, rewrite.refusals)
		conversion_refuse(conversion, "%s", *refusal);
	mali_rewrite_free(&rewrite);
	return area;
}

static size_t examine(struct conversion *conversion, const struct mali_shader *shader,
		      uint64_t usable)
{
	bool understood = true;

	ARRAY_FOR_EACH(clause, shader->clauses) {
		if (clause->problem)
			conversion_refuse(conversion, "clause at 0x%" PRIx64 ": %s",
					  clause->address, clause->problem);
		understood = understood && !clause->problem;
	}
	if (understood && !shader->extent_known)
		conversion_refuse(conversion,
				  "its shader at 0x%" PRIx64
				  " computes addresses of code, so not all of it can be found",
				  shader->entry);
	if (!shader->extent_known || !check_instructions(conversion, shader) ||
	    !gpu_rule_applies(conversion->retargeting, GPU_RULE_SHADER))
		return GPU_NO_AREA;
	return rewrite_shader(conversion, shader, usable);
}

static bool is_in_memory(const struct gpu_memory *memory, const struct known_shader *shader)
{
	uint8_t now[GPU_PAGE_SIZE];
	size_t at = 0;

	ARRAY_FOR_EACH(run, shader->runs) {
		if (!memory->read(memory->context, run->address, now, run->size) ||
		    memcmp(now, shader->bytes.items + at, run->size) != 0)
			return false;
		at += run->size;
	}
	return true;
}

static void keep_clause(struct known_shader *shader, const struct mali_clause *clause)
{
	struct gpu_span *last =
		shader->runs.count ? &shader->runs.items[shader->runs.count - 1] : NULL;

	if (last && last->address + last->size == clause->address &&
	    last->size + clause->size <= GPU_PAGE_SIZE)
		last->size += clause->size;
	else
		ARRAY_PUSH(shader->runs, (struct gpu_span){ clause->address, clause->size });
	bytes_append(&shader->bytes, clause->bytes, clause->size);
}

static struct known_shader learn_shader(struct conversion *conversion, uint64_t entry,
					uint64_t usable)
{
	struct mali_shader shader;
	struct diag unused; /* each clause has its own problem */

	mali_shader_decode(conversion->memory, entry, &shader, &unused);
	struct known_shader learnt = { .usable = usable,
				       .relies_on_lockstep = relies_on_lockstep(&shader),
				       .area = examine(conversion, &shader, usable) };

	ARRAY_FOR_EACH(clause, shader.clauses)
		if (clause->size)
			keep_clause(&learnt, clause);
	mali_shader_free(&shader);
	return learnt;
}

static const struct known_shader *know_shader(struct conversion *conversion, uint64_t entry)
{
	uint64_t gap = (uint64_t)UINT32_MAX << MALI_HALF_REGISTERS_GAP;
	uint64_t usable = has_half_registers(conversion) ? ~gap : UINT64_MAX;

	if (!conversion->retargeting->data)
		conversion->retargeting->data = xcalloc(1, sizeof(struct keymap));
	known_array *known = keymap_get(conversion->retargeting->data, entry, sizeof(*known));

	for (size_t i = known->count; i--;)
		if (known->items[i].usable == usable &&
		    is_in_memory(conversion->memory, &known->items[i]))
			return &known->items[i];
	ARRAY_PUSH(*known, learn_shader(conversion, entry, usable));
	return &known->items[known->count - 1];
}

void convert_shader(struct conversion *conversion)
{
	uint64_t entry = gpu_field_get(conversion->state.bytes, MALI_STATE_SHADER);

	/* An empty shader has no code. */
	if (!entry)
		return;
	const struct known_shader *shader = know_shader(conversion, entry);
	struct gpu_edit edit = { .rule = GPU_RULE_SHADER,
				 .name = "SHADER",
				 .field = MALI_STATE_SHADER,
				 .area = shader->area };

	if (shader->relies_on_lockstep)
		check_lockstep(conversion, entry);
	if (edit.area != GPU_NO_AREA &&
	    gpu_field_get(conversion->state.bytes, MALI_STATE_PRELOAD_PC))
		conversion_refuse(conversion,
				  "its shader at 0x%" PRIx64
				  " is given its own address, so it cannot be moved",
				  entry);
	else if (edit.area != GPU_NO_AREA)
		conversion_edit(conversion, &conversion->state, edit);
}
