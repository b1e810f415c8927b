#include "gpu/generate/files.h"

#include <err.h>
#include <glob.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"

static _Noreturn void give_up(const struct generator *generator)
{
	errx(EXIT_FAILURE, "%s", diag_message(&generator->diag).text);
}

static struct yamldoc *load(struct generator *generator, const char *path)
{
	struct yamldoc *doc = xcalloc(1, sizeof(*doc));
	char *name = xstrdup(path);

	ARRAY_PUSH(generator->input_paths, name);
	if (!yamldoc_load(doc, name, &generator->diag))
		give_up(generator);
	ARRAY_PUSH(generator->inputs, doc);
	return doc;
}

static char *path_below(const char *folder, const char *format, va_list arguments)
{
	char *rest = xvasprintf(format, arguments), *path = xasprintf("%s/%s", folder, rest);

	free(rest);
	return path;
}

yamldoc_list generator_load_all(struct generator *generator, const char *pattern)
{
	/* The folder's own name must not be read as a pattern. */
	char *whole = xstrdup("");
	yamldoc_list docs = { 0 };
	glob_t found;

	for (const char *letter = generator->source; *letter; letter++)
		text_append(&whole, *letter == '/' ? "%c" : "\\%c", *letter);
	text_append(&whole, "/%s", pattern);
	if (!glob(whole, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			ARRAY_PUSH(docs, load(generator, found.gl_pathv[i]));
	globfree(&found);
	free(whole);
	return docs;
}

struct yamldoc *generator_find(struct generator *generator, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *path = path_below(generator->source, format, arguments);
	va_end(arguments);
	struct yamldoc *doc = access(path, F_OK) ? NULL : load(generator, path);

	free(path);
	return doc;
}

FILE *generator_output(struct generator *generator, const char *format, ...)
{
	struct generated_file *file = xcalloc(1, sizeof(*file));
	va_list arguments;

	va_start(arguments, format);
	file->path = path_below(generator->target, format, arguments);
	va_end(arguments);
	ARRAY_PUSH(generator->outputs, file);
	FILE *stream = text_stream_open(&file->text);

	fputs("/* Generated from the YAML files in lib/gpu. Edit those instead. */\n", stream);
	return stream;
}

void generator_check(struct generator *generator)
{
	ARRAY_FOR_EACH(doc, generator->inputs)
		if ((*doc)->failed)
			give_up(generator);
}

void generator_finish(struct generator *generator)
{
	generator_check(generator);
	ARRAY_FOR_EACH(output, generator->outputs) {
		struct generated_file *file = *output;
		char *text = text_stream_close(&file->text);

		if (!file_write(file->path, text, strlen(text), &generator->diag))
			give_up(generator);
		free(text);
		free(file->path);
		free(file);
	}
	ARRAY_FOR_EACH(doc, generator->inputs) {
		yamldoc_free(*doc);
		free(*doc);
	}
	ARRAY_FREE(generator->outputs);
	ARRAY_FREE(generator->inputs);
	texts_free(&generator->input_paths);
}
