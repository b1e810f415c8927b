/* A two-layer perceptron on Vulkan. */
#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "examples/fashion.h"
#include "examples/vulkan/compute.h"
#include "examples/vulkan/dense.h"
#include "examples/vulkan/softmax.h"

enum {
	HIDDEN = 32,
	QUAD = 4,
	GROUP_SIZE = 16,
	FIRST_LAYER_WEIGHTS = (FASHION_PIXELS + 1) * HIDDEN,
	WEIGHTS = FIRST_LAYER_WEIGHTS + HIDDEN * FASHION_CLASSES +
		  (FASHION_CLASSES + QUAD - 1) / QUAD * QUAD,
	FILE_LIMIT = 1 << 30
};

enum {
	WEIGHTS_PATH,
	IMAGES_PATH,
	PROBABILITIES_PATH,
	PATH_COUNT
};

enum {
	IMAGE,
	FEATURES,
	SCORES,
	PROBABILITIES,
	TENSOR_COUNT
};

static const size_t weights_size = WEIGHTS * sizeof(float);
static const size_t sizes[TENSOR_COUNT] = { FASHION_PIXELS * sizeof(float), HIDDEN * sizeof(float),
					    FASHION_CLASSES * sizeof(float),
					    FASHION_CLASSES * sizeof(float) };

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	const char **paths = state->input;

	if (key == ARGP_KEY_ARG && state->arg_num < PATH_COUNT)
		paths[state->arg_num] = text;
	else if (key == ARGP_KEY_END && state->arg_num < PATH_COUNT)
		tool_usage_error(state, "name the weights, the images and the output");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static bool read_inputs(const char *const *paths, byte_array *weights, byte_array *images,
			struct diag *diag)
{
	if (!file_read(paths[WEIGHTS_PATH], FILE_LIMIT, weights, diag) ||
	    !file_read(paths[IMAGES_PATH], FILE_LIMIT, images, diag))
		return false;
	if (weights->count != weights_size)
		return diag_fail(diag, "%s: has %zu bytes, but this network's weights take %zu",
				 file_display_name(paths[WEIGHTS_PATH]), weights->count,
				 weights_size);
	return (images->count && images->count % sizes[IMAGE] == 0) ||
	       diag_fail(diag, "%s: has %zu bytes; give one or more images of %zu bytes each",
			 file_display_name(paths[IMAGES_PATH]), images->count, sizes[IMAGE]);
}

static void add_layers(const struct compute *compute, VkBuffer weights,
		       const struct compute_buffer *tensors)
{
	VkPipeline dense = compute_compile(compute, dense_code, sizeof(dense_code));
	VkPipeline softmax = compute_compile(compute, softmax_code, sizeof(softmax_code));

	compute_dispatch(compute, dense, HIDDEN / GROUP_SIZE,
			 (VkBuffer[]){ tensors[IMAGE].name, tensors[FEATURES].name, weights },
			 (uint32_t[]){ FASHION_PIXELS, HIDDEN, 0, true });
	compute_dispatch(compute, dense, 1,
			 (VkBuffer[]){ tensors[FEATURES].name, tensors[SCORES].name, weights },
			 (uint32_t[]){ HIDDEN, FASHION_CLASSES, FIRST_LAYER_WEIGHTS, false });
	compute_dispatch(compute, softmax, 1,
			 (VkBuffer[]){ tensors[SCORES].name, tensors[PROBABILITIES].name, weights },
			 (uint32_t[COMPUTE_CONSTANTS]){ FASHION_CLASSES });
	compute_end(compute);
}

static void classify(const byte_array *weights, const byte_array *images, byte_array *results)
{
	struct compute_buffer stored_weights, tensors[TENSOR_COUNT];
	struct compute compute;

	compute_start(&compute);
	compute_allocate(&compute, 1, &weights_size, &stored_weights);
	compute_allocate(&compute, TENSOR_COUNT, sizes, tensors);
	memcpy(stored_weights.bytes, weights->items, weights_size);
	add_layers(&compute, stored_weights.name, tensors);
	for (size_t at = 0; at < images->count; at += sizes[IMAGE]) {
		memcpy(tensors[IMAGE].bytes, images->items + at, sizes[IMAGE]);
		compute_run(&compute);
		bytes_append(results, tensors[PROBABILITIES].bytes, sizes[PROBABILITIES]);
	}
}

int main(int argc, char **argv)
{
	static const struct argp argp = { .parser = parse_option,
					  .args_doc = "WEIGHTS IMAGES PROBABILITIES",
					  .doc = "Classify 28x28 float32 images through Vulkan, "
						 "giving 10 float32 probabilities "
						 "for each." };
	const char *paths[PATH_COUNT];
	byte_array weights = { 0 }, images = { 0 }, results = { 0 };
	struct diag diag;

	tool_start("perceptron", &argp, argc, argv, paths);
	bool ok = read_inputs(paths, &weights, &images, &diag);

	if (ok)
		classify(&weights, &images, &results);
	ok = ok && file_write(paths[PROBABILITIES_PATH], results.items, results.count, &diag);
	ARRAY_FREE(weights);
	ARRAY_FREE(images);
	ARRAY_FREE(results);
	return tool_finish(ok, &diag);
}
