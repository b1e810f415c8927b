#include "capture/lower/forms.h"

#include "base/bytes.h"
#include "gr/half.h"
#include "recording/element.h"

/* Returns true only for a float32 that float16 holds exactly. */
static bool convert(const uint8_t *from, enum gr_type type, uint8_t *to)
{
	if (type == GR_TYPE_FLOAT16) {
		store_le(to, sizeof(float),
			 gr_half_to_float((uint16_t)load_le(from, sizeof(uint16_t))));
		return false;
	}
	uint32_t single = (uint32_t)load_le(from, sizeof(float));

	store_le(to, sizeof(uint16_t), gr_float_to_half(single));
	return gr_half_to_float(gr_float_to_half(single)) == single;
}

static void form_free(struct form *form)
{
	for (size_t run = 0; run < COUNT_OF(form->bytes); run++)
		free(form->bytes[run]);
	*form = (struct form){ 0 };
}

static void add_converted(const struct runs *runs, struct forms *forms, bool must_be_exact)
{
	const struct form *plain = &forms->items[0];
	struct form *other = &forms->items[1];
	size_t count = plain->size / type_size(plain->type);
	bool exact = true;

	other->type = plain->type == GR_TYPE_FLOAT32 ? GR_TYPE_FLOAT16 : GR_TYPE_FLOAT32;
	other->size = count * type_size(other->type);
	for (size_t run = 0; run < runs->count; run++) {
		other->bytes[run] = xcalloc(other->size, 1);
		for (size_t i = 0; i < count; i++)
			exact &=
				convert(plain->bytes[run] + i * type_size(plain->type), plain->type,
					other->bytes[run] + i * type_size(other->type));
	}
	if (exact || !must_be_exact)
		forms->count++;
	else
		form_free(other);
}

struct forms forms_plain(const struct runs *runs, const struct tensor *tensor, bool is_input,
			 size_t size)
{
	size_t index = (size_t)(tensor - runs->capture->tensors.items);
	struct forms forms = {
		tensor, is_input, { { .type = tensor->port.type, .size = size } }, 1
	};

	for (size_t run = 0; run < runs->count; run++) {
		const struct tensor_value *value = &runs->items[run]->values.items[index];
		const byte_array *bytes = is_input ? &value->in : &value->out;

		forms.items[0].bytes[run] = bytes->items + bytes->count - size;
	}
	return forms;
}

struct forms forms_all(const struct runs *runs, const struct tensor *tensor, bool is_input,
		       size_t size)
{
	struct forms forms = forms_plain(runs, tensor, is_input, size);

	if (type_is_float(tensor->port.type))
		add_converted(runs, &forms, !is_input);
	return forms;
}

void forms_free(struct forms *forms)
{
	form_free(&forms->items[1]);
	forms->count = 0;
}
