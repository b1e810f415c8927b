/* The initialisers of libgr's tables: legal registers, and the page tables that each GPU takes. */
#include "gpu/generate/generate.h"

/* A run of registers, four bytes apart, that allow the same things. */
struct rule {
	uint64_t first, count, bits;
	bool readable, writable, exact;
};

static void write_rule(struct description *description, const struct rule *rule)
{
	if (rule->count && (rule->readable || rule->writable))
		fprintf(description->out,
			"\t{ 0x%" PRIx64 ", %" PRIu64 ", 0%s%s%s, 0x%" PRIx64 " }, \\\n",
			rule->first, rule->count, rule->readable ? " | GR_MAY_READ" : "",
			rule->writable ? " | GR_MAY_WRITE" : "",
			rule->exact ? " | GR_EXACT_VALUE" : "", rule->bits);
}

static void write_register_rules(struct description *description)
{
	struct yamldoc *doc = description->doc;
	struct rule run = { 0 };

	fprintf(description->out, "#define %s_REGISTER_RULES \\\n", description->prefix.text);
	ARRAY_FOR_EACH(reg, description->registers) {
		yaml_node_t *write = yamldoc_get(doc, reg->node, "write");
		yaml_node_t *only = yamldoc_get(doc, reg->node, "only");
		struct rule rule = { .first = reg->id,
				     .count = 1,
				     .bits = value_of(description, only ? only : write),
				     .readable = yamldoc_get(doc, reg->node, "read"),
				     .writable = write || only,
				     .exact = only };

		/* libgr judges a later slot's registers by the first slot's rules. */
		if (reg->copy && reg->stride > sizeof(uint32_t))
			continue;

		if (rule.first == run.first + run.count * sizeof(uint32_t) &&
		    rule.bits == run.bits && rule.readable == run.readable &&
		    rule.writable == run.writable && rule.exact == run.exact) {
			run.count++;
			continue;
		}
		write_rule(description, &run);
		run = rule;
	}
	write_rule(description, &run);
	fputc('\n', description->out);
}

static void write_formats(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *formats = section(doc, "page_table_formats");

	fprintf(description->out, "#define %s_FORMATS \\\n", description->prefix.text);
	FOR_EACH_PAIR(i, doc, formats) {
		yaml_node_t *format = yamldoc_value(doc, formats, i);

		fputs("\t{", description->out);
		FOR_EACH_PAIR(j, doc, format)
			fprintf(description->out, " .%s = 0x%" PRIx64 ",", key_at(doc, format, j),
				value_of(description, yamldoc_value(doc, format, j)));
		fputs(" }, \\\n", description->out);
	}
	fputc('\n', description->out);
}

static void write_job_words(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *words = job_words(description);

	if (!words)
		return;
	fprintf(description->out, "#define %s_WORD_REGISTERS", description->prefix.text);
	FOR_EACH_PAIR(i, doc, words)
		fprintf(description->out, " %s_%s,", description->prefix.text,
			yamldoc_string(doc, yamldoc_value(doc, words, i), ""));
	fprintf(description->out, "\n#define %s_WORD_BITS", description->prefix.text);
	FOR_EACH_PAIR(i, doc, words) {
		const struct reg *reg =
			find_register(description, doc, yamldoc_value(doc, words, i));

		fprintf(description->out, " 0x%" PRIx64 "U,",
			reg ? value_of(description, yamldoc_require(doc, reg->node, "write")) : 0);
	}
	fputc('\n', description->out);
}

void write_runtime_tables(struct description *description, struct yamldoc *skus, size_t sku_count)
{
	write_register_rules(description);
	write_formats(description);
	write_job_words(description);
	fprintf(description->out, "#define %s_PAGE_TABLES \\\n", description->prefix.text);
	for (size_t i = 0; i < sku_count; i++) {
		char *product =
			xasprintf("0x%" PRIx64 ", ", sku_product(description, skus, sku_count, i));

		write_page_tables(description, &skus[i], product, " \\");
		free(product);
	}
	fputc('\n', description->out);
}
