/* Runs one layer of any shape: one_layer KIND BATCH H W C SIZE STRIDE UNITS [options] IN OUT. */
#include <string.h>

#include "examples/layers.h"
#include "examples/program.h"

enum {
	BATCH,
	HEIGHT,
	WIDTH,
	CHANNELS,
	SIZE,
	STRIDE,
	UNITS,
	NUMBERS
};

static struct layer add_layer(struct net *net, const char *kind, struct tensor in,
			      const unsigned *numbers)
{
	if (!strcmp(kind, "convolution"))
		return layer_convolution(net, in, numbers[SIZE], numbers[STRIDE], numbers[UNITS]);
	if (!strcmp(kind, "depthwise"))
		return layer_depthwise(net, in, numbers[SIZE], numbers[STRIDE]);
	if (!strcmp(kind, "max_pool"))
		return layer_max_pool(net, in, numbers[SIZE]);
	if (!strcmp(kind, "average_pool"))
		return layer_average_pool(net, in, numbers[SIZE]);
	if (!strcmp(kind, "dense"))
		return layer_dense(net, in, numbers[UNITS]);
	return layer_softmax(net, in);
}

int main(int argc, char **argv)
{
	struct program program;
	unsigned numbers[NUMBERS];

	if (argc < NUMBERS + 2)
		return EXIT_USAGE;
	for (int i = 0; i < NUMBERS; i++)
		numbers[i] = (unsigned)strtoul(argv[i + 2], NULL, 10);
	program_start(&program, "one_layer", 2, (struct argp){ 0 }, NULL, argc - NUMBERS - 1,
		      argv + NUMBERS + 1);
	struct tensor in = net_tensor(&program.net, numbers[BATCH], numbers[HEIGHT], numbers[WIDTH],
				      numbers[CHANNELS]);

	program_bind(&program, FILE_INPUT, in.buffer);
	program_bind(&program, FILE_OUTPUT,
		     add_layer(&program.net, argv[1], in, numbers).out.buffer);
	return program_run(&program);
}
