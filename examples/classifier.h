/* The network that `classify` runs and `train` trains. */
#ifndef EXAMPLES_CLASSIFIER_H
#define EXAMPLES_CLASSIFIER_H

#include "examples/net.h"

struct classifier {
	struct tensor images;
	struct layer convolution, pool, dense;
};

/* Appends the layers up to the scores, which are `dense.out`. */
struct classifier classifier_forward(struct net *net, unsigned batch);
/* Appends one step of gradient descent on the mean cross-entropy. Returns each image's loss. */
struct tensor classifier_learn(struct net *net, struct classifier classifier, struct tensor labels,
			       double rate);

#endif
