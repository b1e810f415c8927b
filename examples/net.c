#include "examples/net.h"

#include <assert.h>
#include <string.h>

#include "base/random.h"
#include "examples/shaders.h"

enum {
	GROUP_SIZE = 64
};

static const double bias_gain = 0.1;

struct net net_new(void)
{
	struct net net = { 0 };

	ARRAY_PUSH(net.buffers, (struct net_buffer){ 0 });
	return net;
}

void net_free(struct net *net)
{
	ARRAY_FOR_EACH(kernel, net->kernels)
		free(kernel->source);
	ARRAY_FREE(net->kernels);
	ARRAY_FREE(net->buffers);
}

unsigned tensor_floats(struct tensor tensor)
{
	return tensor.batch * tensor.height * tensor.width * tensor.channels;
}

struct tensor net_tensor(struct net *net, unsigned batch, unsigned height, unsigned width,
			 unsigned channels)
{
	struct tensor tensor = { batch, height, width, channels, net->buffers.count };

	ARRAY_PUSH(net->buffers,
		   (struct net_buffer){ .size = tensor_floats(tensor) * sizeof(float) });
	return tensor;
}

/* As in TensorFlow's "same" padding, an odd row or column goes after the image. */
static unsigned padding_before(const struct layer *layer, unsigned in, unsigned out)
{
	unsigned covered = (out - 1) * layer->stride + layer->size;

	return covered > in ? (covered - in) / 2 : 0;
}

static char *shader_source(const struct layer *layer, const char *shader, unsigned invocations)
{
	const struct tensor *in = &layer->in, *out = &layer->out;

	return xasprintf("#version 310 es\n"
			 "#define GROUP_SIZE %d\n"
			 "#define IN_C %u\n"
			 "const int INVOCATIONS = %u, BATCH = %u, IN_H = %u, IN_W = %u;\n"
			 "const int OUT_H = %u, OUT_W = %u, OUT_C = %u;\n"
			 "const int SIZE = %u, STRIDE = %u, PAD_TOP = %u, PAD_LEFT = %u;\n"
			 "const int TILE = %u, WEIGHTS = %u, BIASES = %u;\n"
			 "const float GAIN = %.9e, BIAS_GAIN = %.9e, RATE = %.9e;\n"
			 "const bool AVERAGE = %s;\n"
			 "%s%s",
			 GROUP_SIZE, in->channels, invocations, in->batch, in->height, in->width,
			 out->height, out->width, out->channels, layer->size, layer->stride,
			 padding_before(layer, in->height, out->height),
			 padding_before(layer, in->width, out->width), layer->tile, layer->weights,
			 layer->biases, layer->gain, bias_gain, layer->rate,
			 layer->average ? "true" : "false", shader_common, shader);
}

void net_dispatch(struct net *net, const struct layer *layer, const char *shader,
		  unsigned invocations, const size_t *bindings, size_t binding_count)
{
	struct net_kernel kernel = { .source = shader_source(layer, shader, invocations),
				     .invocations = invocations,
				     .binding_count = binding_count };

	assert(binding_count <= NET_MAX_BINDINGS);
	memcpy(kernel.bindings, bindings, binding_count * sizeof(*bindings));
	ARRAY_PUSH(net->kernels, kernel);
}

bool net_compile(struct net *net, struct diag *diag)
{
	ARRAY_FOR_EACH(buffer, net->buffers)
		buffer->name = gles_buffer(buffer->size);
	ARRAY_FOR_EACH(kernel, net->kernels)
		if (!gles_compile(kernel->source, &kernel->program, diag))
			return false;
	return gles_check(diag);
}

bool net_seed_weights(const struct net *net, uint64_t seed, struct diag *diag)
{
	const struct net_buffer *buffer = &net->buffers.items[NET_WEIGHTS];

	if (!buffer->size)
		return true;
	float *weights = gles_map(buffer->name, buffer->size, GL_MAP_WRITE_BIT, diag);

	if (!weights)
		return false;
	for (size_t i = 0; i < buffer->size / sizeof(float); i++)
		weights[i] = (float)(2 * random_unit(&seed) - 1);
	gles_unmap();
	return true;
}

bool net_run(struct net *net, struct diag *diag)
{
	ARRAY_FOR_EACH(kernel, net->kernels) {
		glUseProgram(kernel->program);
		for (GLuint i = 0; i < NET_MAX_BINDINGS; i++)
			glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i,
					 i < kernel->binding_count
						 ? net->buffers.items[kernel->bindings[i]].name
						 : 0);
		glDispatchCompute((kernel->invocations + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
		glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
	}
	glFinish();
	return gles_check(diag);
}
