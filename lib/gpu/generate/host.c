/* The tools' tables: one struct gpu_family. */
#include <limits.h>
#include <string.h>

#include "gpu/generate/generate.h"
#include "gpu/gpu.h"

/* Its values must fit in a 64-bit set. */
enum {
	WIDEST_RULED_FIELD = 6
};

/* These lists are in the order of the enums in gpu/gpu.h. */
static const char *const read_kinds[] = { "none", "constant", "state", "counter", NULL };
static const char *const step_kinds[] = { "read",           "save",          "wait",
					  "write",          "interrupt",     "reset",
					  "set-page-table", "end-interrupt", NULL };
static const char *const arguments[] = { "none",     "head-low", "head-high", "cores", "flags",
					 "slot-bit", "saved",    "word",      NULL };

static uint64_t register_id(struct description *description, yaml_node_t *mapping, const char *key)
{
	const struct reg *reg = find_register(description, description->doc,
					      yamldoc_require(description->doc, mapping, key));

	return reg ? reg->id : 0;
}

static unsigned choice_of(struct description *description, yaml_node_t *mapping, const char *key,
			  const char *const *choices)
{
	return yamldoc_choice(description->doc, yamldoc_get(description->doc, mapping, key),
			      choices, 0);
}

static unsigned unit_of(struct description *description, yaml_node_t *mapping, const char *key)
{
	static const char *const names[] = { "none", "power", "job", "cache", "any", NULL };
	static const enum gpu_unit units[] = { GPU_UNIT_NONE, GPU_UNIT_POWER, GPU_UNIT_JOB,
					       GPU_UNIT_CACHE, GPU_UNIT_ANY };

	return units[choice_of(description, mapping, key, names)];
}

static void write_registers(struct description *description)
{
	fputs("static const struct gpu_register registers[] = {\n", description->out);
	ARRAY_FOR_EACH(reg, description->registers)
		fprintf(description->out,
			"\t{ \"%s\", 0x%" PRIx64 ", 0x%" PRIx64 ", %u, %u, %d, %u },\n", reg->name,
			reg->id, reg->stride, choice_of(description, reg->node, "read", read_kinds),
			unit_of(description, reg->node, "unit"),
			yamldoc_bool(description->doc,
				     yamldoc_get(description->doc, reg->node, "driver"), false),
			unit_of(description, reg->node, "cores"));
	fputs("};\n", description->out);
}

static void write_interrupts(struct description *description, yaml_node_t *lines)
{
	fputs("static const struct gpu_interrupt interrupts[] = {\n", description->out);
	FOR_EACH_PAIR(i, description->doc, lines) {
		yaml_node_t *line = yamldoc_value(description->doc, lines, i);

		fprintf(description->out,
			"\t{ \"%s\", 0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 " },\n",
			key_at(description->doc, lines, i),
			register_id(description, line, "status"),
			register_id(description, line, "clear"),
			register_id(description, line, "last"));
	}
	fputs("};\n", description->out);
}

static void write_operations(struct description *description, yaml_node_t *operations)
{
	static const char *const ends[] = { "cleared", "set", NULL };
	struct yamldoc *doc = description->doc;

	if (yamldoc_length(doc, operations) > GPU_MAX_OPERATIONS)
		yamldoc_fail(doc, operations, "more than the limit of %d operations",
			     GPU_MAX_OPERATIONS);
	fputs("static const struct gpu_operation operations[] = {\n", description->out);
	for (size_t i = 0; i < yamldoc_length(doc, operations); i++) {
		yaml_node_t *node = yamldoc_item(doc, operations, i),
			    *line = yamldoc_get(doc, node, "line");
		const char *opaque = yamldoc_string(doc, yamldoc_get(doc, node, "opaque"), NULL);

		fprintf(description->out,
			"\t{ %u, 0x%" PRIx64 ", 0x%" PRIx64 ", 0x%x, 0x%" PRIx64 ", %u, 0x%" PRIx64
			", ",
			unit_of(description, node, "unit"), register_id(description, node, "start"),
			register_id(description, node, "status"),
			line ? (unsigned)index_in(description, doc, "interrupts", line) : UINT_MAX,
			value_of(description, yamldoc_get(doc, node, "bits")),
			choice_of(description, node, "until", ends),
			value_of(description, yamldoc_get(doc, node, "when")));
		if (opaque)
			fprintf(description->out, "\"%s\" },\n", opaque);
		else
			fputs("NULL },\n", description->out);
	}
	fputs("};\n", description->out);
}

static size_t word_written_to(struct description *description, yaml_node_t *step, uint64_t id)
{
	yaml_node_t *words = job_words(description);

	FOR_EACH_PAIR(i, description->doc, words)
		if (register_id(description, words, key_at(description->doc, words, i)) == id)
			return i;
	yamldoc_fail(description->doc, step, "the register takes none of a job's words");
	return 0;
}

static void write_sequence(struct description *description, yaml_node_t *sequences,
			   const char *name)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *steps = yamldoc_require(doc, sequences, name);

	fprintf(description->out, "static const struct gpu_step %s_sequence[] = {\n", name);
	for (size_t i = 0; i < yamldoc_length(doc, steps); i++) {
		yaml_node_t *step = yamldoc_item(doc, steps, i), *verb = yamldoc_key(doc, step, 0);
		const char *key = key_at(doc, step, 0);
		uint64_t target = 0;

		if (!strcmp(key, "do"))
			verb = yamldoc_value(doc, step, 0);
		else if (!strcmp(key, "interrupt"))
			target = index_in(description, doc, "interrupts",
					  yamldoc_value(doc, step, 0));
		else
			target = register_id(description, step, key);
		unsigned argument = choice_of(description, step, "argument", arguments);

		fprintf(description->out,
			"\t{ %u, 0x%" PRIx64 ", %u, 0x%" PRIx64 ", 0x%" PRIx64 " },\n",
			yamldoc_choice(doc, verb, step_kinds, 0), target, argument,
			argument == GPU_ARGUMENT_WORD
				? word_written_to(description, step, target)
				: value_of(description, yamldoc_get(doc, step, "value")),
			value_of(description, yamldoc_get(doc, step, "mask")));
	}
	fputs("};\n", description->out);
}

static void write_sku_lists(struct description *description, struct yamldoc *skus, size_t count,
			    size_t index)
{
	static const char *const keys[] = {
		"name",           "like",         "architecture", "warp_width",
		"driver_product", "page_tables",  "registers",    "full_lane_permutes",
		"settings",       "state_fields", "cores",        NULL
	};
	struct yamldoc *doc = &skus[index];
	yaml_node_t *values = section(doc, "registers");

	yamldoc_allow_keys(doc, yamldoc_root(doc), keys);
	FOR_EACH_PAIR(i, doc, values)
		find_register(description, doc, yamldoc_key(doc, values, i));
	fprintf(description->out, "static const struct gpu_page_table page_tables_%zu[] = {\n",
		index);
	write_page_tables(description, doc, "", "");
	fprintf(description->out,
		"};\nstatic const struct gpu_register_value constants_%zu[] = {\n", index);
	ARRAY_FOR_EACH(reg, description->registers) {
		uint64_t value = sku_register(description, skus, count, index, reg->name);

		if (value)
			fprintf(description->out, "\t{ 0x%" PRIx64 ", 0x%" PRIx64 " },\n", reg->id,
				value);
	}
	fputs("};\n", description->out);
}

static void write_settings(struct description *description, struct yamldoc *sku, size_t index)
{
	yaml_node_t *settings = yamldoc_get(sku, yamldoc_root(sku), "settings");

	if (!settings)
		return;
	fprintf(description->out, "static const struct gpu_register_value settings_%zu[] = {\n",
		index);
	FOR_EACH_PAIR(i, sku, settings) {
		const struct reg *reg =
			find_register(description, sku, yamldoc_key(sku, settings, i));

		fprintf(description->out, "\t{ 0x%" PRIx64 ", 0x%" PRIx64 " },\n",
			reg ? reg->id : 0, yamldoc_number(sku, yamldoc_value(sku, settings, i), 0));
	}
	fputs("};\n", description->out);
}

static void write_state_fields(struct description *description, struct yamldoc *sku, size_t index)
{
	struct yamldoc *doc = description->descriptors;
	yaml_node_t *rules = section(sku, "state_fields");
	yaml_node_t *state = yamldoc_require(doc, section(doc, "descriptors"), "STATE");

	fprintf(description->out, "static const struct gpu_field_rule state_fields_%zu[] = {\n",
		index);
	FOR_EACH_PAIR(i, sku, rules) {
		const char *name = key_at(sku, rules, i);
		struct gpu_field field = descriptor_field(
			doc, yamldoc_require(doc, yamldoc_require(doc, state, "fields"), name));
		yaml_node_t *values = yamldoc_value(sku, rules, i);
		uint64_t takes = 0;

		if (field.width > WIDEST_RULED_FIELD)
			yamldoc_fail(sku, values, "%s is too wide to list its values", name);
		for (size_t j = 0; j < yamldoc_length(sku, values) && !sku->failed; j++) {
			uint64_t value = number_at(sku, values, j);

			if (value >> field.width)
				yamldoc_fail(sku, values, "%" PRIu64 " does not fit in %s", value,
					     name);
			else
				takes |= UINT64_C(1) << value;
		}
		fprintf(description->out, "\t{ \"%s\", %u, %u, 0x%" PRIx64 ", %" PRIu64 " },\n",
			name, field.bit, field.width, takes, number_at(sku, values, 0));
	}
	fputs("};\n", description->out);
}

static void write_sku(struct description *description, struct yamldoc *skus, size_t count,
		      size_t index)
{
	static const char *const tables[] = { "page_tables", "constants", "settings",
					      "state_fields" };
	struct yamldoc *doc = &skus[index];
	yaml_node_t *root = yamldoc_root(doc);
	uint64_t product = sku_product(description, skus, count, index);

	fprintf(description->out,
		"\t{ \"%s\", &%s_family, 0x%" PRIx64 ", 0x%" PRIx64 ", %" PRIu64 ", %" PRIu64
		", %d, %" PRIu64 ", 0x%" PRIx64 ",",
		yamldoc_string(doc, yamldoc_require(doc, root, "name"), ""), description->name,
		product, yamldoc_number(doc, yamldoc_get(doc, root, "driver_product"), product),
		yamldoc_number(doc, yamldoc_require(doc, root, "architecture"), 0),
		yamldoc_number(doc, yamldoc_require(doc, root, "warp_width"), 0),
		yamldoc_bool(doc, yamldoc_get(doc, root, "full_lane_permutes"), false),
		sku_register(description, skus, count, index, "THREAD_MAX_THREADS"),
		yamldoc_number(doc, yamldoc_get(doc, root, "cores"),
			       sku_register(description, skus, count, index, "SHADER_PRESENT_LO")));
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (!strcmp(tables[i], "constants") || yamldoc_get(doc, root, tables[i]))
			fprintf(description->out, " .%1$s = TABLE(%1$s_%2$zu),", tables[i], index);
	fputs(" },\n", description->out);
}

static void write_names(struct description *description, const char *table, yaml_node_t *mapping)
{
	if (!mapping)
		return;
	fprintf(description->out, "static const gpu_name %s[] = {\n", table);
	FOR_EACH_PAIR(i, description->doc, mapping)
		fprintf(description->out, "\t\"%s\",\n", key_at(description->doc, mapping, i));
	fputs("};\n", description->out);
}

static void write_member(struct description *description, const char *member, yaml_node_t *node,
			 uint64_t fallback)
{
	fprintf(description->out, "\t.%s = 0x%" PRIx64 ",\n", member,
		node ? value_of(description, node) : fallback);
}

static void write_family(struct description *description, yaml_node_t *jobs)
{
	static const char *const tables[] = {
		"registers",      "interrupts",   "operations", "page_table_formats",
		"start_sequence", "job_sequence", "skus"
	};
	struct yamldoc *doc = description->doc;
	yaml_node_t *root = yamldoc_root(doc);

	fprintf(description->out,
		"const struct gpu_family %1$s_family = {\n\t.name = \"%1$s\",\n\t.decoder = "
		"&%1$s_decoder,\n"
		"\t.number = %2$s_FAMILY_NUMBER,\n\t.address_bits = %2$s_ADDRESS_BITS,\n"
		"\t.product_mask = %2$s_PRODUCT_MASK,\n",
		description->name, description->prefix.text);
	write_member(description, "pointer_size", yamldoc_require(doc, root, "pointer_size"), 0);
	write_member(description, "slot_count", yamldoc_get(doc, jobs, "slots"), 1);
	write_member(description, "job_slot", yamldoc_get(doc, jobs, "slot"), 0);
	write_member(description, "job_flags", yamldoc_get(doc, jobs, "flags"), 0);
	write_member(description, "flushing_flags", yamldoc_get(doc, jobs, "flushing_flags"), 0);
	write_member(description, "address_words", yamldoc_get(doc, jobs, "address_words"), 1);
	if (job_words(description))
		fputs("\t.job_words = TABLE(job_words),\n", description->out);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		fprintf(description->out, "\t.%1$s = TABLE(%1$s),\n", tables[i]);
	fputs("};\n", description->out);
}

void write_host_tables(struct description *description, struct yamldoc *skus, size_t sku_count)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *root = yamldoc_root(doc);

	fprintf(description->out, "#include \"gpu/interface/%s/%s.h\"\n",
		yamldoc_string(doc, yamldoc_require(doc, root, "interface"), ""),
		description->name);
	fputs("#define TABLE(array) { array, sizeof(array) / sizeof(array[0]) }\n",
	      description->out);
	write_registers(description);
	write_interrupts(description, yamldoc_require(doc, root, "interrupts"));
	write_operations(description, yamldoc_require(doc, root, "operations"));
	write_sequence(description, yamldoc_require(doc, root, "sequences"), "start");
	write_sequence(description, yamldoc_require(doc, root, "sequences"), "job");
	write_names(description, "page_table_formats",
		    yamldoc_require(doc, root, "page_table_formats"));
	write_names(description, "job_words", job_words(description));
	if (job_words(description) &&
	    (yamldoc_pair_count(doc, job_words(description)) + 1) / 2 != GPU_JOB_WORDS / 2)
		yamldoc_fail(doc, job_words(description),
			     "the words must fill the four numbers that files have for them");
	for (size_t i = 0; i < sku_count; i++) {
		write_sku_lists(description, skus, sku_count, i);
		write_settings(description, &skus[i], i);
		if (description->descriptors)
			write_state_fields(description, &skus[i], i);
	}
	fputs("static const struct gpu_sku skus[] = {\n", description->out);
	for (size_t i = 0; i < sku_count; i++)
		write_sku(description, skus, sku_count, i);
	fputs("};\n", description->out);
	write_family(description, yamldoc_require(doc, root, "jobs"));
}
