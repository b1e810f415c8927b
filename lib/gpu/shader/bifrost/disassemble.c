#include <inttypes.h>
#include <string.h>

#include "gpu/shader/bifrost/shader.h"

struct listing {
	FILE *stream;
	const struct mali_shader *shader;
	const struct mali_clause *clause;
};

static void print_label(const struct listing *listing, uint64_t address)
{
	fprintf(listing->stream, "clause_%" PRId64,
		(int64_t)(address - listing->shader->entry) / MALI_WORD_SIZE);
}

static void print_register(const struct listing *listing, uint64_t number)
{
	fprintf(listing->stream, "r%" PRIu64, number);
	if (mali_clause_is_wide(listing->clause))
		fprintf(listing->stream, "r%" PRIu64, number + 1);
}

static void print_constant(const struct listing *listing, uint64_t value)
{
	uint32_t bits = (uint32_t)value;
	float real;

	memcpy(&real, &bits, sizeof(real));
	if (mali_clause_is_wide(listing->clause))
		fprintf(listing->stream, "0x%016" PRIx64, value);
	else if (__builtin_isnormal(real))
		fprintf(listing->stream, "0x%08" PRIx32 " /* %g */", bits, (double)real);
	else
		fprintf(listing->stream, "0x%08" PRIx32, bits);
}

static void print_address(const struct listing *listing, uint64_t value)
{
	uint64_t address = mali_branch_address(listing->clause, (uint32_t)value);

	if (mali_shader_find(listing->shader, address))
		print_label(listing, address);
	else
		fprintf(listing->stream, "0x%08" PRIx64 " /* from pc */", value);
}

static void print_operand(const struct listing *listing, const struct mali_operand *operand)
{
	static const char *const plain[] = {
		[MALI_OPERAND_ZERO] = "#0",     [MALI_OPERAND_FMA] = "t",
		[MALI_OPERAND_LAST_FMA] = "t0", [MALI_OPERAND_LAST_ADD] = "t1",
		[MALI_OPERAND_UNDEFINED] = "?",
	};
	uint64_t pair = operand->value / 2, word = operand->value % 2;

	switch (operand->kind) {
	case MALI_OPERAND_REGISTER:
		print_register(listing, operand->value);
		break;
	case MALI_OPERAND_UNIFORM:
		fprintf(listing->stream, "u%" PRIu64, pair);
		if (!mali_clause_is_wide(listing->clause))
			fprintf(listing->stream, ".w%" PRIu64, word);
		break;
	case MALI_OPERAND_CONSTANT:
		print_constant(listing, operand->value);
		break;
	case MALI_OPERAND_ADDRESS:
		print_address(listing, operand->value);
		break;
	case MALI_OPERAND_SPECIAL:
		if (pair < MALI_FAU_COUNT)
			fprintf(listing->stream, "%s.%c", mali_fau_names[pair], "xy"[word]);
		else
			fprintf(listing->stream, "fau_%" PRIu64 ".%c", pair, "xy"[word]);
		break;
	default:
		fputs(plain[operand->kind], listing->stream);
	}
}

static void print_source(const struct listing *listing, const struct mali_operation *operation,
			 int source)
{
	const uint8_t *values = operation->instruction.with.slots;

	fputs(", ", listing->stream);
	print_operand(listing, &operation->sources[source]);
	for (unsigned i = 0; i < MALI_MODIFIER_SLOTS; i++)
		if (values[i] && mali_modifier_slots[i].source == source)
			fprintf(listing->stream, ".%s", mali_modifier_slots[i].values[values[i]]);
}

static void print_immediates(FILE *stream, const struct mali_instruction *instruction)
{
	for (unsigned i = 0; i < instruction->form->field_count; i++) {
		const struct mali_form_field *field = &instruction->form->fields[i];

		if (!field->choices)
			fprintf(stream, ", %s:%u", mali_modifier_slots[field->slot].name,
				instruction->with.slots[field->slot]);
	}
}

static void print_operation(const struct listing *listing, const struct mali_operation *operation)
{
	const struct mali_instruction *instruction = &operation->instruction;
	FILE *stream = listing->stream;

	fprintf(stream, "    %s ", mali_instruction_mnemonic(instruction).text);
	if (operation->writes) {
		print_register(listing, operation->destination);
		fputc(':', stream);
	}
	fputs(mali_unit_is_fma(instruction->unit) ? "t0" : "t1", stream);
	if (operation->part)
		fprintf(stream, ".%s", mali_part_names[operation->part]);
	for (int i = 0; i < instruction->source_count; i++)
		print_source(listing, operation, i);
	if (instruction->form)
		print_immediates(stream, instruction);
	else
		fprintf(stream, ", encoding:0x%" PRIx32, instruction->bits);
	if (instruction->with.staging)
		fprintf(stream, ", @r%u", mali_clause_staging(listing->clause));
	fputc('\n', stream);
}

static void print_message(FILE *stream, const char *prefix, uint64_t message)
{
	if (message >= MALI_MESSAGE_COUNT || mali_message_names[message][0] == '-')
		fprintf(stream, " %smessage_%" PRIu64, prefix, message);
	else if (message != MALI_MESSAGE_NONE)
		fprintf(stream, " %s%s", prefix, mali_message_names[message]);
}

static void print_header(FILE *stream, uint64_t header)
{
	const struct {
		struct mali_bits bits;
		const char *name;
	} flags[] = {
		{ MALI_BITS_HEADER_STAGING_BARRIER, "osrb" },
		{ MALI_BITS_HEADER_SUPPRESS_INF, "inf_suppress" },
		{ MALI_BITS_HEADER_SUPPRESS_NAN, "nan_suppress" },
		{ MALI_BITS_HEADER_TERMINATE_DISCARDED, "td" },
		{ MALI_BITS_HEADER_PREFETCH, "ncph" },
	};
	uint64_t flush = mali_bits_get(header, MALI_BITS_HEADER_FLUSH_TO_ZERO);
	uint64_t exceptions = mali_bits_get(header, MALI_BITS_HEADER_EXCEPTIONS);
	uint64_t wait = mali_bits_get(header, MALI_BITS_HEADER_WAIT);

	fprintf(stream, "ds(%" PRIu64 ") %s", mali_bits_get(header, MALI_BITS_HEADER_SLOT),
		mali_flow_names[mali_bits_get(header, MALI_BITS_HEADER_FLOW)]);
	print_message(stream, "", mali_bits_get(header, MALI_BITS_HEADER_MESSAGE));
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (mali_bits_get(header, flags[i].bits))
			fprintf(stream, " %s", flags[i].name);
	if (flush)
		fprintf(stream, " ftz_%s", mali_flush_names[flush]);
	if (exceptions)
		fprintf(stream, " fpe_%" PRIu64, exceptions);
	print_message(stream, "next_", mali_bits_get(header, MALI_BITS_HEADER_NEXT_MESSAGE));
	for (const char *before = " dwb("; wait; before = ", ") {
		fprintf(stream, "%s%d", before, __builtin_ctzll(wait));
		wait &= wait - 1;
		fputs(wait ? "" : ")", stream);
	}
}

static void print_clause(const struct listing *listing)
{
	const struct mali_clause *clause = listing->clause;

	print_label(listing, clause->address);
	fputc(':', listing->stream);
	if (clause->tuple_count) {
		fputc(' ', listing->stream);
		print_header(listing->stream, clause->header);
	}
	fputc('\n', listing->stream);
	if (clause->problem)
		fprintf(listing->stream, "    /* not understood: %s */\n", clause->problem);
	for (unsigned i = 0; i < clause->tuple_count; i++) {
		print_operation(listing, &clause->tuples[i].fma);
		print_operation(listing, &clause->tuples[i].add);
	}
}

void mali_shader_print(FILE *stream, const struct mali_shader *shader)
{
	ARRAY_FOR_EACH(clause, shader->clauses)
		print_clause(&(struct listing){ stream, shader, clause });
}
