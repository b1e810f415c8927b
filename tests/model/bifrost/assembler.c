#include "tests/model/bifrost/assembler.h"

#include <string.h>

#include "base/bytes.h"
#include "base/text.h"

enum {
	MAX_LINES = 256,
	NO_REGISTER = MALI_REGISTERS
};

struct parsed {
	struct mali_instruction instruction;
	unsigned registers[MALI_MAX_SOURCES]; /* of the sources, or NO_REGISTER */
	struct mali_port write;
	unsigned destination;
};

struct tuple {
	struct parsed units[2];
	uint64_t fau;
	bool has_fau, uses_constant;
};

struct assembly {
	size_t line_offsets[MAX_LINES], offset;
	struct packed_clause packed;
	struct tuple tuples[MALI_MAX_TUPLES];
	bool wide;
};

static int find_name(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (!strcmp(names[i], name))
			return i;
	return -1;
}

static unsigned number(const char *text)
{
	return (unsigned)strtoul(text, NULL, 0);
}

/* A name that two modifiers share goes to one that the operation has. */
static bool has_setting(enum mali_op op, unsigned slot, int value)
{
	for (const struct mali_form *form = mali_forms; form < mali_forms + MALI_FORM_COUNT; form++)
		for (unsigned i = 0; form->op == op && i < form->field_count; i++)
			for (unsigned j = 0;
			     form->fields[i].choices && j < 1U << form->fields[i].bits.width; j++)
				for (unsigned k = 0; k < form->fields[i].choices[j].count; k++)
					if (form->fields[i].choices[j].settings[k].slot == slot &&
					    form->fields[i].choices[j].settings[k].value == value)
						return true;
	return false;
}

static bool set_modifier(struct mali_instruction *instruction, const char *name, int source)
{
	for (unsigned i = 0; i < MALI_MODIFIER_SLOTS; i++) {
		const struct mali_modifier_slot *slot = &mali_modifier_slots[i];
		int value =
			slot->values && slot->source == source ? find_name(slot->values, name) : -1;

		if (value > 0 && has_setting(instruction->op, i, value)) {
			instruction->with.slots[i] = (uint8_t)value;
			return true;
		}
	}
	return false;
}

static bool set_modifiers(struct mali_instruction *instruction, char *names, int source)
{
	while (names)
		if (!set_modifier(instruction, strsep(&names, "."), source))
			return false;
	return true;
}

static bool use_fau(struct tuple *tuple, uint64_t fau)
{
	bool fits = !tuple->has_fau || tuple->fau == fau;

	tuple->has_fau = true;
	tuple->fau = fau;
	return fits;
}

static bool use_constant(struct assembly *assembly, struct tuple *tuple, const char *text)
{
	struct packed_clause *packed = &assembly->packed;
	uint64_t offset = assembly->line_offsets[number(text + 1) % MAX_LINES] - assembly->offset;
	uint64_t value = *text == 'L' ? offset << 4 >> 4 : strtoull(text, NULL, 0);
	bool fits = !packed->has_constant || packed->constant == value;

	packed->constant = value;
	packed->has_constant = tuple->uses_constant = true;
	packed->constant_is_relative = *text == 'L';
	return fits && use_fau(tuple, UINT64_MAX);
}

static bool parse_source(struct assembly *assembly, struct tuple *tuple, struct parsed *parsed,
			 char *modifiers)
{
	unsigned index = parsed->instruction.source_count++;
	uint8_t *selector = &parsed->instruction.selectors[index];
	const char *text = strsep(&modifiers, ".");
	bool is_zero = !strcmp(text, "#0");

	*selector = MALI_SELECTOR_FAU_LOW;
	parsed->registers[index] = *text == 'r' ? number(text + 1) : NO_REGISTER;
	if (!set_modifiers(&parsed->instruction, modifiers, (int)index))
		return false;
	if (*text == 't' || (is_zero && mali_unit_is_fma(parsed->instruction.unit))) {
		*selector = *text == 't' && text[1]
				    ? (uint8_t)(MALI_SELECTOR_LAST_FMA + number(text + 1))
				    : MALI_SELECTOR_STAGE;
	} else if (*text == 'u') {
		*selector = number(text + 1) % 2 ? MALI_SELECTOR_FAU_HIGH : MALI_SELECTOR_FAU_LOW;
		return use_fau(tuple,
			       mali_bits_put(1, MALI_BITS_FAU_IS_UNIFORM) | number(text + 1) / 2);
	} else if (*text == 'L' || *text == '0') {
		return use_constant(assembly, tuple, text);
	} else if (*text != 'r') {
		return use_fau(tuple,
			       is_zero ? MALI_FAU_ZERO : (uint64_t)find_name(mali_fau_names, text));
	}
	return true;
}

static bool parse_operands(struct assembly *assembly, struct tuple *tuple, struct parsed *parsed,
			   char *rest)
{
	struct mali_instruction *instruction = &parsed->instruction;
	char *part = text_trim(strsep(&rest, ",")), *destination = strsep(&part, ".");

	if (*destination == 'r') {
		parsed->destination = number(destination + 1);
		parsed->write.use =
			mali_unit_is_fma(instruction->unit) ? MALI_PORT_FMA : MALI_PORT_ADD;
		parsed->write.part = part ? (uint8_t)find_name(mali_part_names, part) : 0;
	}
	while (rest) {
		char *operand = text_trim(strsep(&rest, ","));

		if (*operand == '@') {
			instruction->with.staging = MALI_STAGING_STAGED;
			assembly->packed.header |=
				mali_bits_put(number(operand + 2), MALI_BITS_HEADER_STAGING);
		} else if (!strncmp(operand, "shift:", strlen("shift:"))) {
			instruction->with.shift = (uint8_t)number(operand + strlen("shift:"));
		} else if (!parse_source(assembly, tuple, parsed, operand)) {
			return false;
		}
	}
	return true;
}

static bool parse_tuple(struct assembly *assembly, struct tuple *tuple, char *text)
{
	for (unsigned unit = 0; unit < 2; unit++)
		tuple->units[unit] = (struct parsed){
			.instruction = { .op = MALI_OP_NOP,
					 .unit = unit + (assembly->wide ? MALI_UNIT_FMA64 : 0) },
			.write.use = MALI_PORT_IDLE
		};
	while (text) {
		char *operands = text_trim(strsep(&text, ";"));
		char *modifiers = strsep(&operands, " ");
		struct parsed *parsed = &tuple->units[*modifiers == '+'];
		int op = find_name(mali_op_names, strsep(&modifiers, ".") + 1);

		parsed->instruction.op = (enum mali_op)op;
		if (op < 0 || !set_modifiers(&parsed->instruction, modifiers, -1) ||
		    (operands && !parse_operands(assembly, tuple, parsed, operands)))
			return false;
	}
	return true;
}

/* Ports go to the registers in rising order. Returns how many are read. */
static unsigned assign_ports(struct tuple *tuple, uint64_t ports[MALI_REGISTERS])
{
	unsigned count = 0;

	for (unsigned reg = 0; reg < MALI_REGISTERS; reg++) {
		bool read = false;

		for (struct parsed *parsed = tuple->units; parsed < tuple->units + 2; parsed++) {
			for (unsigned i = 0; i < parsed->instruction.source_count; i++) {
				if (parsed->registers[i] == reg)
					parsed->instruction.selectors[i] = (uint8_t)count;
				read |= parsed->registers[i] == reg;
			}
		}
		if (read)
			ports[count++] = reg;
	}
	return count;
}

static bool find_control(const struct mali_port wanted[2], bool first, bool same, uint64_t *control)
{
	for (*control = 1; *control < 16; ++*control) {
		uint64_t index =
			first ? (*control & 7) | (*control & 8) << 1 : *control + (same ? 16 : 0);

		if (!memcmp(mali_port_controls[index], wanted, 2 * sizeof(*wanted)))
			return true;
	}
	return false;
}

static uint64_t encode_reads(const uint64_t *ports, unsigned reads, uint64_t control)
{
	uint64_t flip = ports[0] >= MALI_REGISTERS / 2 ? MALI_REGISTERS - 1 : 0;

	if (reads > 1)
		return mali_bits_put(ports[0] ^ flip, MALI_BITS_PORTS_PORT0) |
		       mali_bits_put(ports[1] ^ flip, MALI_BITS_PORTS_PORT1) |
		       mali_bits_put(control, MALI_BITS_PORTS_CONTROL);
	return mali_bits_put(ports[0], MALI_BITS_PORTS_PORT0) |
	       mali_bits_put(flip != 0, MALI_BITS_ONE_PORT_PORT0_HIGH) |
	       mali_bits_put(!reads, MALI_BITS_ONE_PORT_PORT0_OFF) |
	       mali_bits_put(control, MALI_BITS_ONE_PORT_CONTROL);
}

static bool encode_ports(const uint64_t *ports, unsigned reads, const struct tuple *writer,
			 bool first, uint64_t *block)
{
	const struct parsed *fma = &writer->units[0], *add = &writer->units[1];
	const struct parsed *last = add->write.use == MALI_PORT_IDLE ? fma : add;
	bool both = last == add && fma->write.use != MALI_PORT_IDLE;
	struct mali_port wanted[2] = { { reads > 2 ? MALI_PORT_READ : MALI_PORT_IDLE, 0 },
				       last->write };
	uint64_t port2 = both ? fma->destination : reads > 2 ? ports[2] : last->destination;
	uint64_t port3 = last->write.use == MALI_PORT_IDLE ? port2 : last->destination, control;

	if (both)
		wanted[0] = fma->write;
	if (reads > (both ? 2 : 3) || !find_control(wanted, first, port2 == port3, &control))
		return false;
	*block = encode_reads(ports, reads, control) | mali_bits_put(port2, MALI_BITS_PORTS_PORT2) |
		 mali_bits_put(port3, MALI_BITS_PORTS_PORT3);
	return true;
}

static bool encode_pair_ports(const uint64_t *ports, unsigned reads, const struct tuple *writer,
			      uint64_t *block)
{
	const struct parsed *fma = &writer->units[0];
	bool writes = fma->write.use != MALI_PORT_IDLE;
	uint64_t code = writes ? MALI_PAIRS_B_WRITE : MALI_PAIRS_B_IDLE;

	*block = mali_bits_put(UINT64_MAX, MALI_BITS_PAIRS_ONES) |
		 mali_bits_put(ports[0] / 2, MALI_BITS_PAIRS_PORT0) |
		 mali_bits_put(ports[reads > 1] / 2, MALI_BITS_PAIRS_PORT1) |
		 mali_bits_put((reads > 2 ? ports[2] : fma->destination) / 2, MALI_BITS_PAIRS_A) |
		 mali_bits_put(reads > 2 ? fma->destination / 2 : code, MALI_BITS_PAIRS_B) |
		 mali_bits_put(reads > 2 ? MALI_PAIRS_READ_AND_WRITE : MALI_PAIRS_BY_B,
			       MALI_BITS_PAIRS_CONTROL);
	return (reads < 3 || writes) && ports[0] < MALI_REGISTERS / 2;
}

/* Test shaders may use what the model must refuse. */
static bool encode_instruction(struct mali_instruction instruction, uint64_t *word)
{
	uint32_t bits;

	for (; instruction.with.opaque < MALI_OPAQUE_COUNT; instruction.with.opaque++) {
		if (mali_instruction_encode(&instruction, ~0U, &bits)) {
			*word = bits;
			return true;
		}
	}
	return false;
}

static bool encode_tuple(struct assembly *assembly, unsigned index)
{
	struct tuple *tuple = &assembly->tuples[index];
	const struct tuple *writer =
		&assembly->tuples[(index ? index : assembly->packed.count) - 1];
	struct packed_tuple *packed = &assembly->packed.tuples[index];
	uint64_t ports[MALI_REGISTERS] = { 0 };
	unsigned reads = assign_ports(tuple, ports);

	if (assembly->wide ? !encode_pair_ports(ports, reads, writer, &packed->registers)
			   : !encode_ports(ports, reads, writer, !index, &packed->registers))
		return false;
	packed->registers |=
		tuple->uses_constant ? pack_constant_selector(&assembly->packed) : tuple->fau;
	return encode_instruction(tuple->units[0].instruction, &packed->fma) &&
	       encode_instruction(tuple->units[1].instruction, &packed->add);
}

static bool take_prefix(char **line, const char *prefix)
{
	bool found = !strncmp(*line, prefix, strlen(prefix));

	*line += found ? strlen(prefix) : 0;
	return found;
}

static bool assemble_clause(struct assembly *assembly, char *line, byte_array *code)
{
	struct packed_clause *packed = &assembly->packed;
	bool end = take_prefix(&line, "end:"), flush = take_prefix(&line, "ftz:");

	assembly->wide = take_prefix(&line, "wide:");
	memset(assembly->tuples, 0, sizeof(assembly->tuples));
	*packed = (struct packed_clause){
		.header =
			mali_bits_put(end ? MALI_FLOW_EOS : MALI_FLOW_NBB, MALI_BITS_HEADER_FLOW) |
			mali_bits_put(flush ? MALI_FLUSH_HSA : 0, MALI_BITS_HEADER_FLUSH_TO_ZERO) |
			mali_bits_put(assembly->wide ? MALI_MESSAGE_WIDE : 0,
				      MALI_BITS_HEADER_MESSAGE)
	};
	while (line)
		if (packed->count == MALI_MAX_TUPLES ||
		    !parse_tuple(assembly, &assembly->tuples[packed->count++], strsep(&line, "|")))
			return false;
	for (unsigned i = 0; i < packed->count; i++)
		if (!encode_tuple(assembly, i))
			return false;
	pack_clause(packed, code);
	return true;
}

/* The first pass finds where the lines start. */
bool assemble(const char *text, byte_array *code)
{
	struct assembly assembly = { 0 };
	size_t start = code->count;
	bool ok = true;

	for (unsigned pass = 0; ok && pass < 2; pass++) {
		char *copy = xstrdup(text), *rest = text_trim(copy);

		code->count = start;
		for (size_t line = 0; ok && rest; line++) {
			assembly.offset = assembly.line_offsets[line % MAX_LINES] = code->count;
			ok = assemble_clause(&assembly, text_trim(strsep(&rest, "\n")), code);
		}
		free(copy);
	}
	return ok;
}
