/* Macros for constants, registers and their fields, and descriptors. */
#include <string.h>

#include "gpu/generate/description.h"
#include "gr/format.h"

/* Takes over `name`. */
static void define(struct description *description, char *name, uint64_t value)
{
	fprintf(description->out, "#define %s_%s 0x%" PRIx64 "%s\n", description->prefix.text, name,
		value, value > UINT32_MAX ? "ULL" : "U");
	symbol_add(description, name, value);
}

struct gpu_field descriptor_field(struct yamldoc *doc, yaml_node_t *node)
{
	return (struct gpu_field){ (unsigned)(number_at(doc, node, 0) * 32 +
					      number_at(doc, node, 1)),
				   (unsigned)number_at(doc, node, 2) };
}

static void write_constants_and_values(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *constants = yamldoc_get(doc, yamldoc_root(doc), "constants");
	yaml_node_t *groups = yamldoc_get(doc, yamldoc_root(doc), "values");

	FOR_EACH_PAIR(i, doc, constants)
		define(description, xstrdup(key_at(doc, constants, i)),
		       value_of(description, yamldoc_value(doc, constants, i)));
	FOR_EACH_PAIR(i, doc, groups) {
		const char *group = key_at(doc, groups, i);
		yaml_node_t *values = yamldoc_value(doc, groups, i);

		FOR_EACH_PAIR(j, doc, values)
			define(description, xasprintf("%s_%s", group, key_at(doc, values, j)),
			       value_of(description, yamldoc_value(doc, values, j)));
		fprintf(description->out, "#define %s_%s_NAMES", description->prefix.text, group);
		FOR_EACH_PAIR(j, doc, values)
			fprintf(description->out, " \\\n\t{ %s_%s_%s, \"%s\" },",
				description->prefix.text, group, key_at(doc, values, j),
				key_at(doc, values, j));
		fputc('\n', description->out);
	}
}

static void write_fields(struct description *description, const char *group, yaml_node_t *fields)
{
	struct yamldoc *doc = description->doc;
	uint64_t all = 0;

	FOR_EACH_PAIR(i, doc, fields) {
		yaml_node_t *field = yamldoc_value(doc, fields, i);
		bool one_bit = field->type == YAML_SCALAR_NODE;
		uint64_t shift = one_bit ? yamldoc_number(doc, field, 0) : number_at(doc, field, 0);
		uint64_t width = one_bit ? 1 : number_at(doc, field, 1);

		if (!width || width > 64 || shift > 64 - width) {
			yamldoc_fail(doc, field, "the field does not fit in 64 bits");
			return;
		}
		uint64_t mask = UINT64_MAX >> (64 - width) << shift;

		define(description, xasprintf("%s_%s", group, key_at(doc, fields, i)), mask);
		define(description, xasprintf("%s_%s_SHIFT", group, key_at(doc, fields, i)), shift);
		all |= mask;
	}
	symbol_add(description, xstrdup(group), all);
	define(description, xasprintf("%s_ALL_FIELDS", group), all);
}

static void add_register(struct description *description, struct reg reg)
{
	static const char *const keys[] = { "at",   "read",   "unit",  "write",
					    "only", "driver", "cores", NULL };

	yamldoc_allow_keys(description->doc, reg.node, keys);
	ARRAY_PUSH(description->registers, reg);
}

static void write_block(struct description *description, yaml_node_t *block)
{
	struct yamldoc *doc = description->doc;
	const char *prefix = yamldoc_string(doc, yamldoc_get(doc, block, "prefix"), NULL);
	uint64_t base = GR_REGISTER_ID(value_of(description, yamldoc_get(doc, block, "group")),
				       value_of(description, yamldoc_require(doc, block, "base")));
	uint64_t stride = value_of(description, yamldoc_get(doc, block, "stride"));
	uint64_t count = value_of(description, yamldoc_get(doc, block, "count"));
	yaml_node_t *registers = yamldoc_require(doc, block, "registers");

	if (prefix) {
		define(description, xasprintf("%s_BASE", prefix), base);
		define(description, xasprintf("%s_STRIDE", prefix), stride);
		define(description, xasprintf("%s_COUNT", prefix), count);
	}
	FOR_EACH_PAIR(i, doc, registers) {
		const char *name = key_at(doc, registers, i);
		yaml_node_t *node = yamldoc_value(doc, registers, i);
		uint64_t id = base + value_of(description, yamldoc_require(doc, node, "at"));

		if (!prefix) {
			fprintf(description->out, "#define %s_%s 0x%" PRIx64 "U\n",
				description->prefix.text, name, id);
			add_register(description, (struct reg){ xstrdup(name), id, 0, 0, node });
			continue;
		}
		fprintf(description->out,
			"#define %s_%s_%s(n) (0x%" PRIx64 "U + 0x%" PRIx64 "U * (n))\n",
			description->prefix.text, prefix, name, id, stride);
		for (uint64_t n = 0; n < count; n++)
			add_register(description,
				     (struct reg){ xasprintf("%s%" PRIu64 "_%s", prefix, n, name),
						   id + n * stride, stride, n, node });
	}
}

static int compare_registers(const void *a, const void *b)
{
	return COMPARE(((const struct reg *)a)->id, ((const struct reg *)b)->id);
}

static void write_positions(struct description *description, yaml_node_t *mapping,
			    const char *prefix)
{
	FOR_EACH_PAIR(i, description->doc, mapping)
		define(description,
		       xasprintf("%s_%s", prefix,
				 macro_name(key_at(description->doc, mapping, i)).text),
		       i);
	define(description, xasprintf("%s_COUNT", prefix),
	       yamldoc_pair_count(description->doc, mapping));
}

static void write_job_shape(struct description *interface)
{
	struct yamldoc *doc = interface->doc;
	yaml_node_t *words = job_words(interface);
	uint64_t size =
		yamldoc_number(doc, yamldoc_require(doc, section(doc, "jobs"), "word_size"), 0);
	size_t count = yamldoc_pair_count(doc, words), addresses = 0;

	while (addresses < count &&
	       !strcmp(yamldoc_string(
			       doc, yamldoc_get(doc, yamldoc_value(doc, words, addresses), "kind"),
			       ""),
		       "address"))
		addresses++;
	if (!addresses)
		yamldoc_fail(doc, words, "the first word must be an address");
	if ((size != sizeof(uint32_t) && size != sizeof(uint64_t)) ||
	    (count * size + sizeof(uint32_t)) / sizeof(uint64_t) != GR_JOB_OPERANDS)
		yamldoc_fail(
			doc, words,
			"words of 4 or 8 bytes must fill the %d numbers that files have for them",
			GR_JOB_OPERANDS);
	write_positions(interface, words, "WORD");
	define(interface, xstrdup("JOB_WORD_SIZE"), size);
	define(interface, xstrdup("ADDRESS_WORDS"), addresses);
}

void write_register_names(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *root = yamldoc_root(doc);
	yaml_node_t *fields = yamldoc_get(doc, root, "fields"),
		    *sets = yamldoc_get(doc, root, "sets");
	yaml_node_t *blocks = yamldoc_require(doc, root, "blocks");

	define(description, xstrdup("INTERFACE_NUMBER"),
	       value_of(description, yamldoc_require(doc, root, "number")));
	define(description, xstrdup("ADDRESS_BITS"),
	       value_of(description, yamldoc_require(doc, root, "address_bits")));
	define(description, xstrdup("POINTER_SIZE"), number_of(doc, "pointer_size"));
	write_constants_and_values(description);
	FOR_EACH_PAIR(i, doc, fields)
		write_fields(description, key_at(doc, fields, i), yamldoc_value(doc, fields, i));
	FOR_EACH_PAIR(i, doc, sets)
		define(description, xstrdup(key_at(doc, sets, i)),
		       value_of(description, yamldoc_value(doc, sets, i)));
	FOR_EACH_PAIR(i, doc, blocks)
		write_block(description, yamldoc_value(doc, blocks, i));
	write_positions(description, yamldoc_require(doc, root, "interrupts"), "LINE");
	write_positions(description, yamldoc_require(doc, root, "page_table_formats"), "FORMAT");
	write_job_shape(description);

	ARRAY_SORT(description->registers, compare_registers);
	ARRAY_FOR_EACH(reg, description->registers)
		if (reg != description->registers.items && reg->id == reg[-1].id)
			yamldoc_fail(doc, reg->node, "%s has the offset of %s", reg->name,
				     reg[-1].name);
}

static void write_descriptor_field(struct description *description, const char *descriptor,
				   uint64_t size, const char *name, yaml_node_t *node)
{
	struct gpu_field field = descriptor_field(description->doc, node);

	if (!field.width || gpu_field_bytes(field) > sizeof(uint64_t) ||
	    field.bit + field.width > size * 8)
		yamldoc_fail(description->doc, node, "the field does not fit in its descriptor");
	fprintf(description->out, "#define %s_%s_%s ((struct gpu_field){ %u, %u })\n",
		description->prefix.text, descriptor, name, field.bit, field.width);
	if (field.width == 64)
		define(description, xasprintf("%s_%s_OFFSET", descriptor, name), field.bit / 8);
}

void write_descriptor_names(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *descriptors = section(doc, "descriptors");

	write_constants_and_values(description);
	FOR_EACH_PAIR(i, doc, descriptors) {
		const char *name = key_at(doc, descriptors, i);
		yaml_node_t *descriptor = yamldoc_value(doc, descriptors, i);
		yaml_node_t *fields = yamldoc_require(doc, descriptor, "fields");
		uint64_t size = value_of(description, yamldoc_require(doc, descriptor, "size"));

		define(description, xasprintf("%s_SIZE", name), size);
		FOR_EACH_PAIR(j, doc, fields)
			write_descriptor_field(description, name, size, key_at(doc, fields, j),
					       yamldoc_value(doc, fields, j));
	}
}
