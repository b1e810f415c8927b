#include <math.h>
#include <string.h>

#include "gr/half.h"
#include "tests/capture/habits/perform.h"

enum {
	MOST_TENSORS = 64
};

static const struct {
	const char *name;
	size_t size;
} elements[] = { [FLOAT32] = { "float32", 4 },
		 [FLOAT16] = { "float16", 2 },
		 [UINT8] = { "uint8", 1 },
		 [INT16] = { "int16", 2 },
		 [INT32] = { "int32", 4 } };

static struct tensor tensors[MOST_TENSORS];
static size_t tensor_count;

union bits {
	float float32;
	uint32_t word;
	uint16_t half;
	uint8_t uint8;
	int16_t int16;
	int32_t int32;
};

struct tensor *tensor_add(const char *name, const char *element, size_t count)
{
	size_t kind = 0;

	while (kind < COUNT_OF(elements) && strcmp(elements[kind].name, element) != 0)
		kind++;
	require((kind < COUNT_OF(elements) && tensor_count < MOST_TENSORS) ||
		diag_fail(&diag, "cannot make '%s' of %s", name, element));
	tensors[tensor_count] = (struct tensor){ .name = name,
						 .element = (enum element)kind,
						 .count = count,
						 .size = count * elements[kind].size,
						 .bytes = xcalloc(count, elements[kind].size) };
	return &tensors[tensor_count++];
}

struct tensor *tensor_find(const char *name)
{
	struct tensor *tensor = tensors;

	while (tensor < tensors + tensor_count && strcmp(tensor->name, name) != 0)
		tensor++;
	require(tensor < tensors + tensor_count || diag_fail(&diag, "there is no '%s'", name));
	return tensor;
}

double tensor_get(const struct tensor *tensor, size_t index)
{
	size_t size = elements[tensor->element].size;
	union bits bits = { .word = 0 };

	memcpy(&bits, tensor->bytes + index * size, size);
	switch (tensor->element) {
	case FLOAT16:
		bits.word = gr_half_to_float(bits.half);
		return bits.float32;
	case UINT8:
		return bits.uint8;
	case INT16:
		return bits.int16;
	case INT32:
		return bits.int32;
	default:
		return bits.float32;
	}
}

void tensor_set(struct tensor *tensor, size_t index, double value)
{
	size_t size = elements[tensor->element].size;
	union bits bits = { .float32 = (float)value };

	if (tensor->element == FLOAT16)
		bits.half = gr_float_to_half(bits.word);
	else if (tensor->element != FLOAT32)
		bits.word = (uint32_t)llrint(value);
	memcpy(tensor->bytes + index * size, &bits, size);
}
