/* A tensor's values in each run, in the types in which GPU memory may hold them. */
#ifndef CAPTURE_LOWER_FORMS_H
#define CAPTURE_LOWER_FORMS_H

#include "capture/lower/runs.h"
#include "recording/operands.h"

struct form {
	enum gr_type type;
	size_t size;
	uint8_t *bytes[CAPTURE_MAX_TRACES]; /* A form owns these only if it is converted. */
};

/* The first form has the tensor's own type. A second has the other of float32 and float16. */
struct forms {
	const struct tensor *tensor;
	bool is_input;
	struct form items[2];
	size_t count;
};

/* Each takes the last `size` bytes of the tensor's values. The first converts nothing. */
struct forms forms_plain(const struct runs *runs, const struct tensor *tensor, bool is_input,
			 size_t size);
struct forms forms_all(const struct runs *runs, const struct tensor *tensor, bool is_input,
		       size_t size);
void forms_free(struct forms *forms);

/* Gives the size in the tensor's own type, which is the size of its port. */
static inline size_t forms_size(const struct forms *forms)
{
	return forms->items[0].size;
}

static inline size_t forms_elements(const struct forms *forms)
{
	return forms_size(forms) / type_size(forms->items[0].type);
}

#endif
