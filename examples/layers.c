#include "examples/layers.h"

#include <assert.h>
#include <math.h>

#include "examples/shaders.h"

enum {
	MAX_TILE = 7 /* its sums and one tap's weights fit a Mali's 64 registers */
};

static unsigned divide_up(unsigned value, unsigned divisor)
{
	return (value + divisor - 1) / divisor;
}

static void add_weights(struct net *net, struct layer *layer, unsigned inputs_per_output)
{
	size_t *size = &net->buffers.items[NET_WEIGHTS].size;

	layer->gain = sqrt(6.0 / inputs_per_output);
	layer->weights = (unsigned)(*size / (QUAD * sizeof(float)));
	layer->biases = layer->weights + inputs_per_output * layer->out.channels / QUAD;
	layer->end = layer->biases + divide_up(layer->out.channels, QUAD);
	*size = sizeof(float) * QUAD * layer->end;
}

static struct layer windowed(struct net *net, struct tensor in, unsigned size, unsigned stride,
			     unsigned channels)
{
	assert(channels % QUAD == 0);
	return (struct layer){ .in = in,
			       .out = net_tensor(net, in.batch, divide_up(in.height, stride),
						 divide_up(in.width, stride), channels),
			       .size = size,
			       .stride = stride };
}

struct layer layer_convolution(struct net *net, struct tensor in, unsigned size, unsigned stride,
			       unsigned filters)
{
	struct layer layer = windowed(net, in, size, stride, filters);

	layer.tile = MAX_TILE;
	while (layer.out.width % layer.tile)
		layer.tile--;
	add_weights(net, &layer, size * size * in.channels);
	NET_DISPATCH(net, &layer, shader_convolution, tensor_floats(layer.out) / QUAD / layer.tile,
		     in.buffer, layer.out.buffer, NET_WEIGHTS);
	return layer;
}

struct layer layer_depthwise(struct net *net, struct tensor in, unsigned size, unsigned stride)
{
	struct layer layer = windowed(net, in, size, stride, in.channels);

	add_weights(net, &layer, size * size);
	NET_DISPATCH(net, &layer, shader_depthwise, tensor_floats(layer.out) / QUAD, in.buffer,
		     layer.out.buffer, NET_WEIGHTS);
	return layer;
}

static struct layer pool(struct net *net, struct tensor in, unsigned size, bool average)
{
	struct layer layer = windowed(net, in, size, size, in.channels);

	assert(in.height % size == 0 && in.width % size == 0);
	layer.average = average;
	NET_DISPATCH(net, &layer, shader_pool, tensor_floats(layer.out) / QUAD, in.buffer,
		     layer.out.buffer);
	return layer;
}

struct layer layer_max_pool(struct net *net, struct tensor in, unsigned size)
{
	return pool(net, in, size, false);
}

struct layer layer_average_pool(struct net *net, struct tensor in, unsigned size)
{
	return pool(net, in, size, true);
}

struct layer layer_dense(struct net *net, struct tensor in, unsigned units)
{
	struct layer layer = { .in = in, .out = net_tensor(net, in.batch, 1, 1, units) };

	assert(in.channels % QUAD == 0);
	add_weights(net, &layer, in.height * in.width * in.channels);
	NET_DISPATCH(net, &layer, shader_dense, tensor_floats(layer.out), in.buffer,
		     layer.out.buffer, NET_WEIGHTS);
	return layer;
}

struct layer layer_softmax(struct net *net, struct tensor in)
{
	struct layer layer = { .in = in,
			       .out = net_tensor(net, in.batch, in.height, in.width, in.channels) };

	NET_DISPATCH(net, &layer, shader_softmax, in.batch * in.height * in.width, in.buffer,
		     layer.out.buffer);
	return layer;
}
