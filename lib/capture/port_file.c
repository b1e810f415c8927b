#include "capture/port_file.h"

#include <limits.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "recording/element.h"
#include "replay/tensor/array.h"

static void take_description(const struct capture *capture, struct tensor *tensor,
			     const struct npy_header *header)
{
	if (!tensor->has_type && !npy_port_type(header, &tensor->port.type))
		tensor->port.type = GR_TYPE_FLOAT32;
	tensor->has_type = true;
	/* After a warm-up, the port may be only the end of the file. */
	if (tensor->has_shape || capture->warm_up || header->rank > GR_MAX_RANK)
		return;
	tensor->has_shape = true;
	tensor->port.rank = header->rank;
	memcpy(tensor->port.shape, header->shape, header->rank * sizeof(*header->shape));
}

static bool convert(const struct tensor *tensor, const struct npy_header *header,
		    byte_array *contents, struct diag *diag)
{
	const struct port flat = { .name = tensor->port.name,
				   .type = tensor->port.type,
				   .rank = 1,
				   .shape = { header->elements } };
	byte_array elements = { 0 };
	bool ok = array_convert(contents, &flat, &elements, diag);

	ARRAY_FREE(*contents);
	*contents = elements;
	return ok;
}

bool port_file_unpack(const struct capture *capture, struct tensor *tensor, bool in,
		      byte_array *contents, struct diag *diag)
{
	const char *name = file_display_name(in ? tensor->in_path : tensor->out_path);
	struct npy_header header;

	if (!npy_recognise(contents->items, contents->count))
		return true;
	if (!npy_read_header(contents->items, contents->count, &header, diag))
		return diag_wrap(diag, "%s: ", name);
	if (!header.elements)
		return diag_fail(diag, "%s: the array of port '%s' is empty", name,
				 tensor->port.name);
	take_description(capture, tensor, &header);
	if (in) {
		tensor->npy = header;
		bytes_append(&tensor->npy_bytes, contents->items, header.size);
	}
	return convert(tensor, &header, contents, diag) || diag_wrap(diag, "%s: ", name);
}

static uint64_t place_in_file(const struct npy_header *header, uint64_t index)
{
	uint64_t place = 0;

	if (!header->is_fortran)
		return index;
	for (size_t axis = header->rank; axis--; index /= header->shape[axis])
		place = place * header->shape[axis] + index % header->shape[axis];
	return place;
}

static void pack_element(const struct npy_header *header, enum gr_type type, const uint8_t *element,
			 uint8_t *packed)
{
	double value = element_get(element, type);
	enum gr_type packed_type;

	if (!npy_port_type(header, &packed_type))
		memcpy(packed, &value, sizeof(value));
	else if (packed_type == type)
		memcpy(packed, element, header->element_size);
	else
		element_set(packed, packed_type, value);
	if (header->is_big_endian)
		store_le(packed, header->element_size,
			 __builtin_bswap64(load_le(packed, header->element_size)) >>
				 CHAR_BIT * (sizeof(uint64_t) - header->element_size));
}

byte_array port_file_pack(const struct tensor *tensor, const byte_array *elements)
{
	const struct npy_header *header = &tensor->npy;
	const byte_array *start = header->size ? &tensor->npy_bytes : elements;
	byte_array file = { 0 };

	bytes_append(&file, start->items, start->count);
	uint8_t *packed = bytes_extend(&file, header->elements * header->element_size);

	for (uint64_t i = 0; i < header->elements; i++)
		pack_element(header, tensor->port.type,
			     elements->items + i * type_size(tensor->port.type),
			     packed + place_in_file(header, i) * header->element_size);
	return file;
}
