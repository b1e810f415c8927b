#include "gpu/generate/common.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/output.h"

/* As the tools' EXIT_USAGE, whose header needs argp. The build machine may lack that. */
enum {
	WRONG_CALL = 2
};

static bool write_outputs(const struct generator_call *call, struct generator *generator,
			  void (*write)(const struct generator *), struct diag *diag)
{
	struct output outputs[GENERATOR_MAX_OUTPUTS] = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < call->output_count; i++) {
		ok = output_open(&outputs[i], call->outputs[i], diag);
		generator->outputs[i] = outputs[i].stream;
	}
	if (ok)
		write(generator);
	for (size_t i = 0; i < generator->doc_count; i++)
		ok = ok && !generator->docs[i].failed;
	for (size_t i = 0; i < call->output_count; i++) {
		ok = ok && output_commit(&outputs[i], diag);
		output_discard(&outputs[i]);
	}
	return ok;
}

int generator_run(const struct generator_call *call, void (*write)(const struct generator *))
{
	struct yamldoc *docs = xcalloc(call->input_count, sizeof(*docs));
	struct diag diag;
	size_t loaded = 0;

	while (loaded < call->input_count &&
	       yamldoc_load(&docs[loaded], call->inputs[loaded], &diag))
		loaded++;
	struct generator generator = { .docs = docs, .doc_count = loaded, .mode = call->mode };
	bool ok = loaded == call->input_count && write_outputs(call, &generator, write, &diag);

	if (!ok)
		fprintf(stderr, "%s\n", diag_message(&diag).text);
	while (loaded)
		yamldoc_free(&docs[--loaded]);
	free(docs);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int generator_usage(const char *arguments)
{
	fprintf(stderr, "the generator takes %s\n", arguments);
	return WRONG_CALL;
}

yaml_node_t *section(struct yamldoc *doc, const char *name)
{
	return yamldoc_require(doc, yamldoc_root(doc), name);
}

const char *key_at(struct yamldoc *doc, yaml_node_t *mapping, size_t index)
{
	return yamldoc_string(doc, yamldoc_key(doc, mapping, index), "");
}

const char *word_at(struct yamldoc *doc, yaml_node_t *list, size_t index)
{
	const char *word = yamldoc_string(doc, yamldoc_item(doc, list, index), "");

	return strcmp(word, "~") != 0 ? word : "";
}

uint64_t number_at(struct yamldoc *doc, yaml_node_t *list, size_t index)
{
	if (index >= yamldoc_length(doc, list))
		yamldoc_fail(doc, list, "the list needs at least %zu numbers", index + 1);
	return yamldoc_number(doc, yamldoc_item(doc, list, index), 0);
}

struct macro_name macro_name(const char *name)
{
	struct macro_name macro = { "" };

	assert(strlen(name) < sizeof(macro.text));
	for (char *letter = macro.text; *name; name++)
		*letter++ = (char)(*name == '-' ? '_' : toupper((uint8_t)*name));
	return macro;
}
