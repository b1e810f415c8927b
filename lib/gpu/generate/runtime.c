/* The initialisers of libgr's tables: legal registers, and the page tables that each GPU takes. */
#include "gpu/generate/generate.h"

/* A run of registers, four bytes apart, that allow the same things. */
struct rule {
	uint64_t first, count, bits;
	bool readable, writable, exact;
};

static void write_rule(struct family *family, const struct rule *rule)
{
	if (rule->count && (rule->readable || rule->writable))
		fprintf(family->out,
			"\t{ 0x%" PRIx64 ", %" PRIu64 ", 0%s%s%s, 0x%" PRIx64 " }, \\\n",
			rule->first, rule->count, rule->readable ? " | GR_MAY_READ" : "",
			rule->writable ? " | GR_MAY_WRITE" : "",
			rule->exact ? " | GR_EXACT_VALUE" : "", rule->bits);
}

static void write_register_rules(struct family *family)
{
	struct yamldoc *doc = family->doc;
	struct rule run = { 0 };

	fprintf(family->out, "#define %s_REGISTER_RULES \\\n", family->prefix.text);
	ARRAY_FOR_EACH(reg, family->registers) {
		yaml_node_t *write = yamldoc_get(doc, reg->node, "write");
		yaml_node_t *only = yamldoc_get(doc, reg->node, "only");
		struct rule rule = { .first = reg->id,
				     .count = 1,
				     .bits = value_of(family, only ? only : write),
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
		write_rule(family, &run);
		run = rule;
	}
	write_rule(family, &run);
	fputc('\n', family->out);
}

static void write_formats(struct family *family)
{
	struct yamldoc *doc = family->doc;
	yaml_node_t *formats = section(doc, "page_table_formats");

	fprintf(family->out, "#define %s_FORMATS \\\n", family->prefix.text);
	FOR_EACH_PAIR(i, doc, formats) {
		yaml_node_t *format = yamldoc_value(doc, formats, i);

		fputs("\t{", family->out);
		FOR_EACH_PAIR(j, doc, format)
			fprintf(family->out, " .%s = 0x%" PRIx64 ",", key_at(doc, format, j),
				value_of(family, yamldoc_value(doc, format, j)));
		fputs(" }, \\\n", family->out);
	}
	fputc('\n', family->out);
}

static void write_job_words(struct family *family)
{
	struct yamldoc *doc = family->doc;
	yaml_node_t *words = job_words(family);

	if (!words)
		return;
	fprintf(family->out, "#define %s_WORD_REGISTERS", family->prefix.text);
	FOR_EACH_PAIR(i, doc, words)
		fprintf(family->out, " %s_%s,", family->prefix.text,
			yamldoc_string(doc, yamldoc_value(doc, words, i), ""));
	fprintf(family->out, "\n#define %s_WORD_BITS", family->prefix.text);
	FOR_EACH_PAIR(i, doc, words) {
		const struct reg *reg = find_register(family, doc, yamldoc_value(doc, words, i));

		fprintf(family->out, " 0x%" PRIx64 "U,",
			reg ? value_of(family, yamldoc_require(doc, reg->node, "write")) : 0);
	}
	fputc('\n', family->out);
}

void write_runtime_tables(struct family *family, struct yamldoc *skus, size_t sku_count)
{
	write_register_rules(family);
	write_formats(family);
	write_job_words(family);
	fprintf(family->out, "#define %s_PAGE_TABLES \\\n", family->prefix.text);
	for (size_t i = 0; i < sku_count; i++) {
		char *product =
			xasprintf("0x%" PRIx64 ", ", sku_product(family, skus, sku_count, i));

		write_page_tables(family, &skus[i], product, " \\");
		free(product);
	}
	fputc('\n', family->out);
}
