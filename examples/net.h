/* A network as buffers and a fixed list of compute dispatches. layers.h fills it. */
#ifndef EXAMPLES_NET_H
#define EXAMPLES_NET_H

#include "base/alloc.h"
#include "gles/gles.h"

enum {
	QUAD = 4 /* the floats of a vec4 */
};

enum {
	NET_WEIGHTS,         /* the buffer that holds every layer's weights and biases */
	NET_MAX_BINDINGS = 4 /* all that OpenGL ES 3.1 promises */
};

/* Dense float32, [batch][height][width][channels], alone in its buffer. */
struct tensor {
	unsigned batch, height, width, channels;
	size_t buffer;
};

/* What a shader is told when it is compiled. */
struct layer {
	struct tensor in, out;
	unsigned size, stride, tile;
	unsigned weights, biases, end; /* places in the weights buffer, in fours */
	double gain, rate;
	bool average;
};

struct net_buffer {
	size_t size;
	GLuint name;
};

struct net_kernel {
	char *source;
	unsigned invocations;
	size_t bindings[NET_MAX_BINDINGS], binding_count;
	GLuint program;
};

struct net {
	ARRAY(struct net_buffer) buffers;
	ARRAY(struct net_kernel) kernels;
};

/* Describing a network needs no GPU. */
struct net net_new(void);
void net_free(struct net *net);
struct tensor net_tensor(struct net *net, unsigned batch, unsigned height, unsigned width,
			 unsigned channels);
unsigned tensor_floats(struct tensor tensor);
/* Appends a dispatch of `shader`, with the buffers that follow at bindings 0, 1 and so on. */
#define NET_DISPATCH(net, layer, shader, invocations, ...)                                         \
	net_dispatch(net, layer, shader, invocations, (size_t[]){ __VA_ARGS__ },                   \
		     sizeof((size_t[]){ __VA_ARGS__ }) / sizeof(size_t))
void net_dispatch(struct net *net, const struct layer *layer, const char *shader,
		  unsigned invocations, const size_t *bindings, size_t binding_count);

/* Makes the buffers and compiles the shaders. Call gles_start first. */
bool net_compile(struct net *net, struct diag *diag);
/* Fills the weights with numbers between -1 and 1. */
bool net_seed_weights(const struct net *net, uint64_t seed, struct diag *diag);
/* Runs every dispatch and waits for the last. */
bool net_run(struct net *net, struct diag *diag);

#endif
