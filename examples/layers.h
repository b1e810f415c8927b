/*
 * Each function appends a layer to the network; the result's `out` feeds the next one.
 *
 * A layer multiplies its weights by sqrt(6 / inputs per output) and its biases by 0.1, so any
 * numbers between -1 and 1 make a well-scaled network. Weights come first in the buffer, then
 * biases, padded to a multiple of four.
 */
#ifndef EXAMPLES_LAYERS_H
#define EXAMPLES_LAYERS_H

#include "examples/net.h"

/*
 * Zero-padded, then ReLU6. Weights are [size][size][in channels][filters]; `filters` is a multiple
 * of four.
 */
struct layer layer_convolution(struct net *net, struct tensor in, unsigned size, unsigned stride,
			       unsigned filters);
/* The rest, except softmax, need a multiple of four channels. */

/* Zero-padded, then ReLU6. Weights are [size][size][channels]. */
struct layer layer_depthwise(struct net *net, struct tensor in, unsigned size, unsigned stride);
/* Windows do not overlap, and must tile the image. */
struct layer layer_max_pool(struct net *net, struct tensor in, unsigned size);
struct layer layer_average_pool(struct net *net, struct tensor in, unsigned size);
/* No activation. Weights are [units][height][width][channels]. */
struct layer layer_dense(struct net *net, struct tensor in, unsigned units);
struct layer layer_softmax(struct net *net, struct tensor in);

#endif
