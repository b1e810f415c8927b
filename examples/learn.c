/*
 * Learns Fashion-MNIST with libgr and no GPU driver. The container holds the training step and the
 * classifier, which share their weights: those never leave the GPU.
 */
#include "base/file.h"
#include "cli/tool.h"
#include "examples/fashion.h"
#include "recording/file.h"
#include "replay/player.h"

enum {
	OPTION_STEPS = 256,
	OPTION_TESTS,
	REPORTS = 10
};

struct options {
	const char *container;
	size_t steps, tests;
};

/* libgr reads and writes these whenever an entry that uses them is replayed. */
struct tensors {
	float images[FASHION_BATCH][FASHION_PIXELS], labels[FASHION_BATCH][FASHION_CLASSES];
	float losses[FASHION_BATCH];
	float image[FASHION_PIXELS], probabilities[FASHION_CLASSES];
};

static bool bind_ports(struct gr *gr, struct tensors *t)
{
	return !gr_bind_input(gr, gr_find_port(gr, "images"), t->images, sizeof(t->images)) &&
	       !gr_bind_input(gr, gr_find_port(gr, "labels"), t->labels, sizeof(t->labels)) &&
	       !gr_bind_output(gr, gr_find_port(gr, "losses"), t->losses, sizeof(t->losses)) &&
	       !gr_bind_input(gr, gr_find_port(gr, "image"), t->image, sizeof(t->image)) &&
	       !gr_bind_output(gr, gr_find_port(gr, "probabilities"), t->probabilities,
			       sizeof(t->probabilities));
}

/* player_replay() is gr_replay(), with a failure put into words. */
static bool replay(struct player *player, const char *name, struct diag *diag)
{
	uint32_t entry = gr_find_entry(player->gr, name);

	if (entry == GR_NONE)
		return diag_fail(diag, "%s: there is no entry '%s'", player->name, name);
	return player_replay(player, entry, diag);
}

static bool time_to_report(size_t done, size_t total)
{
	return done * REPORTS / total != (done - 1) * REPORTS / total;
}

static bool train(struct player *player, struct tensors *t, const struct fashion *set,
		  struct diag *diag)
{
	size_t steps = set->count / FASHION_BATCH;
	double loss = 0, scale = 0; /* a label's hot value scales its loss */

	for (size_t step = 0; step < steps; step++) {
		for (size_t i = 0; i < FASHION_BATCH; i++) {
			fashion_image(set, step * FASHION_BATCH + i, t->images[i]);
			fashion_label(set, step * FASHION_BATCH + i, t->labels[i]);
		}
		if (!replay(player, "train", diag))
			return false;
		for (size_t i = 0; i < FASHION_BATCH; i++) {
			loss += t->losses[i];
			scale += t->labels[i][set->classes[step * FASHION_BATCH + i]];
		}
		if (time_to_report(step + 1, steps)) {
			printf("training step %zu of %zu: loss %.3f\n", step + 1, steps,
			       loss / scale);
			loss = scale = 0;
		}
	}
	return true;
}

static bool test(struct player *player, struct tensors *t, const struct fashion *set,
		 struct diag *diag)
{
	size_t right = 0;

	for (size_t i = 0; i < set->count; i++) {
		fashion_image(set, i, t->image);
		if (!replay(player, "classify", diag))
			return false;
		right += fashion_is_right(set, i, t->probabilities);
		if (time_to_report(i + 1, set->count))
			printf("test image %zu of %zu: %zu right\n", i + 1, set->count, right);
	}
	printf("accuracy %.1f%%\n", 100.0 * (double)right / (double)set->count);
	return true;
}

static bool load(struct player *player, const char *path, struct tensors *t, struct diag *diag)
{
	byte_array container;

	/* The player calls gr_init() and gr_load() with the software GPU as the platform. */
	if (!file_read(path, RECORDING_MAX_FILE_SIZE, &container, diag) ||
	    !player_open(player, file_display_name(path), container, NULL, diag))
		return false;
	if (!bind_ports(player->gr, t))
		return diag_fail(diag, "%s: link it from the training step and the classifier",
				 player->name);
	return replay(player, "init", diag);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == OPTION_STEPS)
		options->steps = tool_number(state, "--steps", argument, 1,
					     FASHION_TRAINING_IMAGES / FASHION_BATCH);
	else if (key == OPTION_TESTS)
		options->tests = tool_number(state, "--tests", argument, 1, FASHION_TEST_IMAGES);
	else if (key == ARGP_KEY_ARG && !options->container)
		options->container = argument;
	else if (key == ARGP_KEY_NO_ARGS)
		tool_usage_error(state, "name the container");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "steps", OPTION_STEPS, "N", 0, "Train for N steps (default 4000)", 0 },
	{ "tests", OPTION_TESTS, "N", 0, "Classify the first N test images (default: all)", 0 },
	{ 0 }
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "CONTAINER",
	.doc = "Train the classifier on Fashion-MNIST by replay, and test it on held-out images."
};

int main(int argc, char **argv)
{
	struct options options = { .steps = FASHION_STEPS, .tests = FASHION_TEST_IMAGES };
	struct fashion lessons = { 0 }, exam = { 0 };
	struct player player = { 0 };
	struct tensors tensors;
	struct diag diag;

	setlinebuf(stdout);
	tool_start("learn", &argp, argc, argv, &options);
	bool ok = load(&player, options.container, &tensors, &diag) &&
		  fashion_read(FASHION_FOLDER, FASHION_TRAINING, options.steps * FASHION_BATCH,
			       &lessons, &diag) &&
		  fashion_read(FASHION_FOLDER, FASHION_TEST, options.tests, &exam, &diag) &&
		  train(&player, &tensors, &lessons, &diag) &&
		  test(&player, &tensors, &exam, &diag);

	player_close(&player);
	fashion_free(&lessons);
	fashion_free(&exam);
	return tool_finish(ok, &diag);
}
