#include "examples/classifier.h"

#include "examples/fashion.h"
#include "examples/layers.h"
#include "examples/shaders.h"

enum {
	FILTER_SIZE = 5,
	FILTER_STRIDE = 2,
	FILTERS = 8,
	POOL_SIZE = 2
};

struct classifier classifier_forward(struct net *net, unsigned batch)
{
	struct classifier classifier;

	classifier.images = net_tensor(net, batch, FASHION_SIDE, FASHION_SIDE, 1);
	classifier.convolution =
		layer_convolution(net, classifier.images, FILTER_SIZE, FILTER_STRIDE, FILTERS);
	classifier.pool = layer_max_pool(net, classifier.convolution.out, POOL_SIZE);
	classifier.dense = layer_dense(net, classifier.pool.out, FASHION_CLASSES);
	return classifier;
}

static size_t buffer_like(struct net *net, struct tensor tensor)
{
	return net_tensor(net, tensor.batch, tensor.height, tensor.width, tensor.channels).buffer;
}

/* Each takes the buffer of the gradient by its output, and returns that by its input. */
static size_t learn_dense(struct net *net, const struct layer *layer, size_t by_output)
{
	size_t by_input = buffer_like(net, layer->in);

	NET_DISPATCH(net, layer, shader_dense_backward, tensor_floats(layer->in) / QUAD, by_output,
		     by_input, NET_WEIGHTS);
	NET_DISPATCH(net, layer, shader_dense_update, layer->end - layer->weights, layer->in.buffer,
		     by_output, NET_WEIGHTS);
	return by_input;
}

static size_t learn_max_pool(struct net *net, const struct layer *layer, size_t by_output)
{
	size_t by_input = buffer_like(net, layer->in);

	NET_DISPATCH(net, layer, shader_pool_backward, tensor_floats(layer->out) / QUAD,
		     layer->in.buffer, layer->out.buffer, by_output, by_input);
	return by_input;
}

/* The first layer: nothing needs the gradient by the images. */
static void learn_convolution(struct net *net, const struct layer *layer, size_t by_output)
{
	unsigned batch = layer->in.batch, quads = layer->end - layer->weights;
	size_t shares = net_tensor(net, batch, 1, quads, QUAD).buffer;

	NET_DISPATCH(net, layer, shader_convolution_gradient,
		     batch * layer->size * layer->in.channels * layer->out.channels / QUAD,
		     layer->in.buffer, by_output, shares);
	NET_DISPATCH(net, layer, shader_convolution_update, quads, shares, NET_WEIGHTS);
}

struct tensor classifier_learn(struct net *net, struct classifier classifier, struct tensor labels,
			       double rate)
{
	struct tensor scores = classifier.dense.out, loss = net_tensor(net, scores.batch, 1, 1, 1);
	size_t gradient = buffer_like(net, scores);

	classifier.dense.rate = classifier.convolution.rate = rate;
	NET_DISPATCH(net, &classifier.dense, shader_cross_entropy, scores.batch, scores.buffer,
		     labels.buffer, loss.buffer, gradient);
	gradient = learn_dense(net, &classifier.dense, gradient);
	gradient = learn_max_pool(net, &classifier.pool, gradient);
	learn_convolution(net, &classifier.convolution, gradient);
	return loss;
}
