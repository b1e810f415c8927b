/* The initialisers of libgr's tables: legal registers, and the page tables that each GPU takes. */
#include "gpu/generate/description.h"

/* A run of registers, four bytes apart, that allow the same things. */
struct rule {
	uint64_t first, count, bits;
	bool readable, writable, exact, names_cores;
};

static void write_rule(struct description *interface, const struct rule *rule)
{
	if (rule->count && (rule->readable || rule->writable))
		fprintf(interface->out,
			"\t{ 0x%" PRIx64 ", %" PRIu64 ", 0%s%s%s%s, 0x%" PRIx64 " }, \\\n",
			rule->first, rule->count, rule->readable ? " | GR_MAY_READ" : "",
			rule->writable ? " | GR_MAY_WRITE" : "",
			rule->exact ? " | GR_EXACT_VALUE" : "",
			rule->names_cores ? " | GR_NAMES_CORES" : "", rule->bits);
}

static void write_register_rules(struct description *interface)
{
	struct yamldoc *doc = interface->doc;
	struct rule run = { 0 };

	fprintf(interface->out, "#define %s_REGISTER_RULES \\\n", interface->prefix.text);
	ARRAY_FOR_EACH(reg, interface->registers) {
		yaml_node_t *write = yamldoc_get(doc, reg->node, "write");
		yaml_node_t *only = yamldoc_get(doc, reg->node, "only");
		struct rule rule = { .first = reg->id,
				     .count = 1,
				     .bits = value_of(interface, only ? only : write),
				     .readable = yamldoc_get(doc, reg->node, "read"),
				     .writable = write || only,
				     .exact = only,
				     .names_cores = yamldoc_get(doc, reg->node, "cores") };

		/* libgr judges a later slot's registers by the first slot's rules. */
		if (reg->copy && reg->stride > sizeof(uint32_t))
			continue;

		if (rule.first == run.first + run.count * sizeof(uint32_t) &&
		    rule.bits == run.bits && rule.readable == run.readable &&
		    rule.writable == run.writable && rule.exact == run.exact &&
		    rule.names_cores == run.names_cores) {
			run.count++;
			continue;
		}
		write_rule(interface, &run);
		run = rule;
	}
	write_rule(interface, &run);
	fputc('\n', interface->out);
}

static void write_formats(struct description *interface)
{
	struct yamldoc *doc = interface->doc;
	yaml_node_t *formats = section(doc, "page_table_formats");

	fprintf(interface->out, "#define %s_FORMATS \\\n", interface->prefix.text);
	FOR_EACH_PAIR(i, doc, formats) {
		yaml_node_t *format = yamldoc_value(doc, formats, i);

		fputs("\t{", interface->out);
		FOR_EACH_PAIR(j, doc, format)
			fprintf(interface->out, " .%s = 0x%" PRIx64 ",", key_at(doc, format, j),
				value_of(interface, yamldoc_value(doc, format, j)));
		fputs(" }, \\\n", interface->out);
	}
	fputc('\n', interface->out);
}

static yaml_node_t *word_register(struct description *interface, size_t index)
{
	struct yamldoc *doc = interface->doc;

	return yamldoc_get(doc, yamldoc_value(doc, job_words(interface), index), "register");
}

/* Where each word of a job is one register's value, libgr checks and writes them in a loop. */
static void write_word_registers(struct description *interface)
{
	struct yamldoc *doc = interface->doc;
	yaml_node_t *words = job_words(interface);

	FOR_EACH_PAIR(i, doc, words)
		if (!word_register(interface, i))
			return;
	fprintf(interface->out, "#define %s_WORD_REGISTERS", interface->prefix.text);
	FOR_EACH_PAIR(i, doc, words)
		fprintf(interface->out, " %s_%s,", interface->prefix.text,
			yamldoc_string(doc, word_register(interface, i), ""));
	fprintf(interface->out, "\n#define %s_WORD_BITS", interface->prefix.text);
	FOR_EACH_PAIR(i, doc, words) {
		const struct reg *reg = find_register(interface, doc, word_register(interface, i));

		fprintf(interface->out, " 0x%" PRIx64 "U,",
			reg ? value_of(interface, yamldoc_require(doc, reg->node, "write")) : 0);
	}
	fputc('\n', interface->out);
}

void write_runtime_tables(struct description *interface)
{
	write_register_rules(interface);
	write_formats(interface);
	write_word_registers(interface);
	fprintf(interface->out, "#define %s_PAGE_TABLES \\\n", interface->prefix.text);
	ARRAY_FOR_EACH(sku, interface->skus) {
		char *product = xasprintf("0x%" PRIx64 ", ", sku_product(interface, sku));

		write_page_tables(interface, sku, product, " \\");
		free(product);
	}
	fputc('\n', interface->out);
}
