#include "examples/classifier.h"
#include "examples/layers.h"
#include "examples/program.h"

static const struct argp help = {
	.args_doc = "IMAGES PROBABILITIES",
	.doc = "Classify 28x28 float32 images on the GPU, giving 10 float32 probabilities for each."
};

int main(int argc, char **argv)
{
	struct program program;

	program_start(&program, "classify", 2, help, NULL, argc, argv);
	struct classifier classifier = classifier_forward(&program.net, 1);
	struct layer softmax = layer_softmax(&program.net, classifier.dense.out);

	program_bind(&program, FILE_INPUT, classifier.images.buffer);
	program_bind(&program, FILE_OUTPUT, softmax.out.buffer);
	return program_run(&program);
}
