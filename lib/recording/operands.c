#include "recording/operands.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/number.h"
#include "recording/rules.h"

const char *const access_names[] = { [GR_ACCESS_READ] = "r",
				     [GR_ACCESS_WRITE] = "rw",
				     [GR_ACCESS_EXECUTE] = "rx",
				     [GR_ACCESS_WRITE | GR_ACCESS_EXECUTE] = "rwx",
				     NULL };
const char *const role_names[] = { [GR_ROLE_INPUT] = "input",
				   [GR_ROLE_OUTPUT] = "output",
				   [GR_ROLE_WEIGHT] = "weight",
				   [GR_ROLE_STATE] = "state",
				   NULL };
const char *const binding_names[] = {
	[GR_BY_ADDRESS] = "address", [GR_BY_VALUE] = "value", [GR_BY_EITHER] = "both", NULL
};
const char *const directness_names[] = { [GR_PORT_COPIED] = "no",
					 [GR_PORT_MAPPABLE] = "mappable",
					 [GR_PORT_ALONE] = "alone",
					 [GR_PORT_SWAPPABLE] = "swappable",
					 NULL };
const char *const type_names[] = { [GR_TYPE_BYTES] = "bytes",
				   [GR_TYPE_FLOAT32] = "float32",
				   [GR_TYPE_FLOAT16] = "float16",
				   [GR_TYPE_INT8] = "int8",
				   [GR_TYPE_UINT8] = "uint8",
				   [GR_TYPE_INT16] = "int16",
				   [GR_TYPE_UINT16] = "uint16",
				   [GR_TYPE_INT32] = "int32",
				   [GR_TYPE_UINT32] = "uint32",
				   [GR_TYPE_INT64] = "int64",
				   [GR_TYPE_UINT64] = "uint64",
				   [GR_TYPE_BOOL] = "bool",
				   NULL };

_Static_assert(COUNT_OF(type_names) == LAST_TYPE + 2, "the last type has a name");

static const char *const read_uses[] = { "check", "save", "changes-state", "save changes-state",
					 NULL };
static const char *const write_sources[] = { "value", "saved", NULL };
static const char *const scopes[] = { "translations", "memory", "caches", NULL };
static const char *const packings[] = { "none", "zlib", "best-zlib", NULL };

#define NEEDED(name, field, kind)                                                                  \
	{                                                                                          \
		name, offsetof(struct action, field), OPERAND_##kind, NULL, false, 0, false        \
	}
#define OPTIONAL(name, field, kind, fallback)                                                      \
	{                                                                                          \
		name, offsetof(struct action, field), OPERAND_##kind, NULL, true, fallback, false  \
	}
#define CHOICE(name, field, choices, optional)                                                     \
	{                                                                                          \
		name, offsetof(struct action, field), OPERAND_CHOICE, choices, optional, 0, false  \
	}

#define REGISTER                                                                                   \
	NEEDED("register", reg, REGISTER), NEEDED("value", value, HEX32),                          \
		OPTIONAL("mask", mask, HEX32, UINT32_MAX)
#define RANGE NEEDED("address", address, HEX64), NEEDED("size", size, HEX64)
#define TIMEOUT NEEDED("timeout-us", timeout_us, DECIMAL)

const struct opcode opcodes[GR_OP_COUNT] = {
	[GR_OP_READ] = { "read", { REGISTER, CHOICE("use", flags, read_uses, true) } },
	[GR_OP_WAIT] = { "wait", { REGISTER, TIMEOUT } },
	[GR_OP_WRITE] = { "write", { REGISTER, CHOICE("from", flags, write_sources, true) } },
	[GR_OP_WAIT_INTERRUPT] = { "wait-interrupt", { NEEDED("line", line, LINE), TIMEOUT } },
	[GR_OP_END_INTERRUPT] = { .name = "end-interrupt" },
	[GR_OP_BEGIN_JOB] = { .name = "begin-job" },
	[GR_OP_END_JOB] = { .name = "end-job" },
	[GR_OP_RUN_JOB] = { .name = "run-job" }, /* The interface gives its operands. */
	[GR_OP_RESET] = { .name = "reset" },
	[GR_OP_SET_PAGE_TABLE] = { "set-page-table",
				   { NEEDED("format", format, FORMAT),
				     NEEDED("config", config, HEX64) } },
	[GR_OP_FLUSH] = { "flush", { CHOICE("scope", scope, scopes, false) } },
	[GR_OP_MAP] = { "map", { RANGE, CHOICE("access", access, access_names, false) } },
	[GR_OP_UNMAP] = { "unmap", { RANGE } },
	[GR_OP_UPLOAD] = { "upload", { CHOICE("packing", packing, packings, true) } },
	[GR_OP_FILL] = { "fill", { RANGE } },
	[GR_OP_COPY] = { "copy",
			 { NEEDED("address", address, HEX64), NEEDED("source", source, HEX64),
			   NEEDED("size", size, HEX64) } },
	[GR_OP_COPY_IN] = { "copy-in", { NEEDED("port", port, PORT) } },
	[GR_OP_COPY_OUT] = { "copy-out", { NEEDED("port", port, PORT) } },
};

static enum operand_kind word_operand_kind(const struct gpu_interface *interface,
					   enum gpu_word_kind kind)
{
	if (kind == GPU_WORD_SLOT)
		return OPERAND_DECIMAL;
	return interface->job_word_size == sizeof(uint64_t) && gpu_word_is_given(kind)
		       ? OPERAND_HEX64
		       : OPERAND_HEX32;
}

const struct operand *opcode_operands(const struct recording *recording, enum gr_opcode opcode,
				      struct opcode *room)
{
	const struct gpu_interface *interface = recording->sku->interface;
	const struct gpu_job_word *words = interface->job_words.items;
	size_t count = interface->job_words.count;

	if (opcode != GR_OP_RUN_JOB)
		return opcodes[opcode].operands;
	for (size_t i = 0; i < count; i++)
		room->operands[i] = (struct operand){
			.name = words[i].name,
			.offset = offsetof(struct action, words) + i * sizeof(uint64_t),
			.kind = word_operand_kind(interface, words[i].kind),
			.high_half = interface->job_word_size == sizeof(uint32_t) && i % 2
		};
	room->operands[count] = (struct operand)TIMEOUT;
	room->operands[count + 1] = (struct operand){ 0 };
	return room->operands;
}

uint64_t operand_get(const struct action *action, const struct operand *operand)
{
	return *(const uint64_t *)((const char *)action + operand->offset);
}

void operand_set(struct action *action, const struct operand *operand, uint64_t value)
{
	*(uint64_t *)((char *)action + operand->offset) = value;
}

bool operand_is_named(const struct operand *operand)
{
	return operand->kind != OPERAND_DECIMAL && operand->kind != OPERAND_HEX32 &&
	       operand->kind != OPERAND_HEX64;
}

bool operand_is_shown(const struct action *action, const struct operand *operand)
{
	return !operand->optional || operand_get(action, operand) != operand->fallback;
}

uint64_t operand_limit(const struct operand *operand)
{
	return operand->kind == OPERAND_HEX32 ? UINT32_MAX : UINT64_MAX;
}

const char *operand_name(const struct recording *recording, const struct operand *operand,
			 uint64_t value)
{
	const struct gpu_interface *interface = recording->sku->interface;
	const char *const *choice = operand->choices;
	const struct gpu_register *reg;

	switch (operand->kind) {
	case OPERAND_CHOICE:
		for (; *choice && value; value--)
			choice++;
		return *choice;
	case OPERAND_REGISTER:
		reg = gpu_register_by_id(interface, value);
		return reg ? reg->name : NULL;
	case OPERAND_LINE:
		return value < interface->interrupts.count ? interface->interrupts.items[value].name
							   : NULL;
	case OPERAND_FORMAT:
		return value < interface->page_table_formats.count
			       ? interface->page_table_formats.items[value]
			       : NULL;
	case OPERAND_PORT:
		return value < recording->ports.count ? recording->ports.items[value].name : NULL;
	default:
		return NULL;
	}
}

struct operand_text operand_format(const struct recording *recording, const struct operand *operand,
				   uint64_t value)
{
	const char *name = operand_name(recording, operand, value);
	struct operand_text out;

	if (name)
		snprintf(out.text, sizeof(out.text), "%s", name);
	else
		snprintf(out.text, sizeof(out.text),
			 operand->kind == OPERAND_DECIMAL ? "%" PRIu64 : "0x%" PRIx64, value);
	return out;
}

static bool parse_choice(const struct recording *recording, const struct operand *operand,
			 const char *text, uint64_t *value, struct diag *diag)
{
	const char *name;

	for (*value = 0; (name = operand_name(recording, operand, *value)); ++*value)
		if (!strcasecmp(name, text))
			return true;
	diag_set(diag, "%s '%s' is not known; use one of:", operand->name, text);
	for (uint64_t i = 0; (name = operand_name(recording, operand, i)); i++)
		diag_append(diag, "%s %s", i ? "," : "", name);
	return false;
}

bool operand_parse(const struct recording *recording, const struct operand *operand,
		   const char *text, uint64_t *value, struct diag *diag)
{
	if (operand->kind == OPERAND_REGISTER) {
		const struct gpu_register *reg =
			gpu_register_by_name(recording->sku->interface, text);

		*value = reg ? reg->id : 0;
		return reg || diag_fail_rule(diag, status_rule(GR_E_REGISTER_ILLEGAL),
					     "%s has no register '%s'", recording->sku->name, text);
	}
	if (operand_is_named(operand))
		return parse_choice(recording, operand, text, value, diag);
	return (number_parse(text, value) && *value <= operand_limit(operand)) ||
	       diag_fail(diag, "%s '%s' is not a number of at most %d bits, such as 4096 or 0x1000",
			 operand->name, text, operand->kind == OPERAND_HEX32 ? 32 : 64);
}
