/* Reads Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research, 2017). Needs no GPU. */
#ifndef EXAMPLES_FASHION_H
#define EXAMPLES_FASHION_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

#define FASHION_FOLDER "/usr/share/datasets/fashion-mnist"

enum {
	FASHION_SIDE = 28,
	FASHION_PIXELS = FASHION_SIDE * FASHION_SIDE,
	FASHION_CLASSES = 10,
	FASHION_TRAINING_IMAGES = 60000,
	FASHION_TEST_IMAGES = 10000,
	/* The training recipe: this many steps, each on the next batch of the training set. */
	FASHION_BATCH = 4,
	FASHION_STEPS = 4000,
	FASHION_RECIPE_IMAGES = FASHION_STEPS * FASHION_BATCH
};

enum fashion_part {
	FASHION_TRAINING,
	FASHION_TEST
};

struct fashion {
	size_t count;
	uint8_t *pixels, *classes;
};

/* Reads the first `count` images of a part. */
bool fashion_read(const char *folder, enum fashion_part part, size_t count, struct fashion *set,
		  struct diag *diag);
void fashion_free(struct fashion *set);
/* As the networks take it: FASHION_PIXELS values. */
void fashion_image(const struct fashion *set, size_t index, float *image);
/*
 * One-hot, FASHION_CLASSES values. The hot value scales the training step, and falls from 1 towards
 * 0 over the set: that lowers the learning rate without changing the recorded program.
 */
void fashion_label(const struct fashion *set, size_t index, float *label);
bool fashion_is_right(const struct fashion *set, size_t index, const float *probabilities);

#endif
