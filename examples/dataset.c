/* Turns Fashion-MNIST into the example programs' files, and marks their answers. */
#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "examples/fashion.h"

enum {
	OPTION_COUNT = 256,
	OPTION_FOLDER
};

struct command {
	const char *name;
	unsigned file_count;
	enum fashion_part part;
	size_t default_count;
	bool (*run)(const struct fashion *set, char **paths, struct diag *diag);
};

struct options {
	const struct command *command;
	const char *folder;
	size_t count;
	char **paths;
};

static bool write_all(const struct fashion *set, struct output *output, size_t floats,
		      void (*convert)(const struct fashion *, size_t, float *), struct diag *diag)
{
	float values[FASHION_PIXELS];

	for (size_t i = 0; i < set->count; i++) {
		convert(set, i, values);
		fwrite(values, sizeof(float), floats, output->stream);
	}
	return output_flush(output, diag);
}

static bool write_images(const struct fashion *set, char **paths, struct diag *diag)
{
	struct output images;

	return output_open(&images, paths[0], diag) &&
	       write_all(set, &images, FASHION_PIXELS, fashion_image, diag) &&
	       output_commit(&images, diag);
}

static bool write_labelled(const struct fashion *set, char **paths, struct diag *diag)
{
	struct output labels;
	bool ok = output_open(&labels, paths[1], diag) &&
		  write_all(set, &labels, FASHION_CLASSES, fashion_label, diag) &&
		  write_images(set, paths, diag) && output_commit(&labels, diag);

	output_discard(&labels);
	return ok;
}

static bool score(const struct fashion *set, char **paths, struct diag *diag)
{
	float answer[FASHION_CLASSES];
	byte_array answers;
	size_t right = 0;

	if (!file_read(paths[0], FASHION_TRAINING_IMAGES * sizeof(answer), &answers, diag))
		return false;
	bool ok = answers.count == set->count * sizeof(answer) ||
		  diag_fail(diag, "%s: has %zu bytes, but %zu answers take %zu; check --count",
			    file_display_name(paths[0]), answers.count, set->count,
			    set->count * sizeof(answer));

	for (size_t i = 0; ok && i < set->count; i++) {
		memcpy(answer, answers.items + i * sizeof(answer), sizeof(answer));
		right += fashion_is_right(set, i, answer);
	}
	if (ok)
		printf("%zu of %zu right (%.1f%%)\n", right, set->count,
		       100.0 * (double)right / (double)set->count);
	ARRAY_FREE(answers);
	return ok;
}

static const struct command commands[] = {
	{ "training", 2, FASHION_TRAINING, FASHION_RECIPE_IMAGES, write_labelled },
	{ "test", 1, FASHION_TEST, FASHION_TEST_IMAGES, write_images },
	{ "score", 1, FASHION_TEST, FASHION_TEST_IMAGES, score },
};

static void parse_command(struct options *options, const struct argp_state *state)
{
	const char *name = state->argv[state->next];

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (!strcmp(name, commands[i].name))
			options->command = &commands[i];
	if (!options->command)
		tool_usage_error(state, "'%s' is not training, test or score", name);
	if (state->argc - state->next - 1 != (int)options->command->file_count)
		tool_usage_error(state, "%s takes %s", name,
				 options->command->file_count == 1 ? "one file" : "two files");
	options->paths = state->argv + state->next + 1;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case OPTION_COUNT:
		options->count =
			tool_number(state, "--count", argument, 1, FASHION_TRAINING_IMAGES);
		return 0;
	case OPTION_FOLDER:
		options->folder = argument;
		return 0;
	case ARGP_KEY_ARGS:
		parse_command(options, state);
		return 0;
	case ARGP_KEY_NO_ARGS:
		tool_usage_error(state, "needs a command: training, test or score");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ "count", OPTION_COUNT, "N", 0,
	  "Take the first N images (default: the training recipe's, or every test image)", 0 },
	{ "folder", OPTION_FOLDER, "DIR", 0, "Read the dataset from DIR, not " FASHION_FOLDER, 0 },
	{ 0 }
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "training IMAGES LABELS\ntest IMAGES\nscore PROBABILITIES",
	.doc = "Write Fashion-MNIST as float32 files, or mark the classifier's answers to the test."
};

int main(int argc, char **argv)
{
	struct options options = { .folder = FASHION_FOLDER };
	struct fashion set;
	struct diag diag;

	tool_start("dataset", &argp, argc, argv, &options);
	const struct command *command = options.command;
	bool ok =
		fashion_read(options.folder, command->part,
			     options.count ? options.count : command->default_count, &set, &diag) &&
		command->run(&set, options.paths, &diag);

	fashion_free(&set);
	return tool_finish(ok, &diag);
}
