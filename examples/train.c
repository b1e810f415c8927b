#include "examples/classifier.h"
#include "examples/fashion.h"
#include "examples/program.h"

enum {
	OPTION_RATE = 512
};

static const double default_rate = 0.5, highest_rate = 1000;

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	double *rate = state->input;
	char *end;

	if (key != OPTION_RATE)
		return ARGP_ERR_UNKNOWN;
	*rate = strtod(argument, &end);
	if (*end || !(*rate > 0 && *rate <= highest_rate))
		tool_usage_error(state, "--rate takes a number above 0 and up to %g, not '%s'",
				 highest_rate, argument);
	return 0;
}

static const struct argp_option options[] = {
	{ "rate", OPTION_RATE, "RATE", 0, "Set the learning rate (default 0.5)", 0 }, { 0 }
};
static const struct argp rate_parser = { .options = options, .parser = parse_option };
static const struct argp_child children[] = { { .argp = &rate_parser }, { 0 } };
static const struct argp help = {
	.args_doc = "IMAGES LABELS NEW-WEIGHTS LOSSES",
	.doc = "Train the classifier on the GPU, with a step of gradient descent for every 4 "
	       "images and their one-hot labels. Every file holds float32 values.",
	.children = children
};

int main(int argc, char **argv)
{
	struct program program;
	double rate = default_rate;

	program_start(&program, "train", 4, help, &rate, argc, argv);
	struct classifier classifier = classifier_forward(&program.net, FASHION_BATCH);
	struct tensor labels = net_tensor(&program.net, FASHION_BATCH, 1, 1, FASHION_CLASSES);
	struct tensor losses = classifier_learn(&program.net, classifier, labels, rate);

	program_bind(&program, FILE_INPUT, classifier.images.buffer);
	program_bind(&program, FILE_INPUT, labels.buffer);
	program_bind(&program, FILE_FINAL, NET_WEIGHTS);
	program_bind(&program, FILE_OUTPUT, losses.buffer);
	return program_run(&program);
}
