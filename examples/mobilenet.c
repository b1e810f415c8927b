/* MobileNet v1 (Howard and others, 2017), with batch normalisation taken as folded in. */
#include "examples/layers.h"
#include "examples/program.h"

enum {
	SIDE = 224,
	COLOURS = 3,
	FIRST_FILTERS = 32,
	CLASSES = 1000
};

static const struct argp help = {
	.args_doc = "IMAGES PROBABILITIES",
	.doc = "Run MobileNet v1 on the GPU, from 224x224x3 float32 images to 1000 float32 "
	       "probabilities for each."
};

static const struct {
	unsigned stride, filters;
} blocks[] = { { 1, 64 },  { 2, 128 }, { 1, 128 }, { 2, 256 }, { 1, 256 },  { 2, 512 }, { 1, 512 },
	       { 1, 512 }, { 1, 512 }, { 1, 512 }, { 1, 512 }, { 2, 1024 }, { 1, 1024 } };

static struct tensor mobilenet(struct net *net, struct tensor image)
{
	struct tensor x = layer_convolution(net, image, 3, 2, FIRST_FILTERS).out;

	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		x = layer_depthwise(net, x, 3, blocks[i].stride).out;
		x = layer_convolution(net, x, 1, 1, blocks[i].filters).out;
	}
	x = layer_average_pool(net, x, x.width).out;
	x = layer_dense(net, x, CLASSES).out;
	return layer_softmax(net, x).out;
}

int main(int argc, char **argv)
{
	struct program program;

	program_start(&program, "mobilenet", 2, help, NULL, argc, argv);
	struct tensor image = net_tensor(&program.net, 1, SIDE, SIDE, COLOURS);

	program_bind(&program, FILE_INPUT, image.buffer);
	program_bind(&program, FILE_OUTPUT, mobilenet(&program.net, image).buffer);
	return program_run(&program);
}
