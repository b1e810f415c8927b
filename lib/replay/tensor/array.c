#include "replay/tensor/array.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text.h"
#include "recording/element.h"
#include "recording/operands.h"
#include "recording/tensor.h"
#include "replay/tensor/npy.h"

/* Visits an array's elements with the last index changing fastest, however they are stored. */
struct walk {
	const struct npy_header *header;
	const uint8_t *next;
	uint64_t indices[NPY_MAX_RANK], strides[NPY_MAX_RANK];
};

static void walk_start(struct walk *walk, const struct npy_header *header, const uint8_t *file)
{
	uint64_t stride = header->element_size;

	*walk = (struct walk){ .header = header, .next = file + header->size };
	for (size_t i = 0; i < header->rank; i++) {
		size_t axis = header->is_fortran ? i : header->rank - 1 - i;

		walk->strides[axis] = stride;
		stride *= header->shape[axis];
	}
}

static uint64_t walk_take_bits(struct walk *walk)
{
	const struct npy_header *header = walk->header;
	uint64_t bits = load_le(walk->next, header->element_size);

	for (size_t axis = header->rank; axis--;) {
		if (++walk->indices[axis] < header->shape[axis]) {
			walk->next += walk->strides[axis];
			break;
		}
		walk->next -= (header->shape[axis] - 1) * walk->strides[axis];
		walk->indices[axis] = 0;
	}
	if (!header->is_big_endian)
		return bits;
	return __builtin_bswap64(bits) >> CHAR_BIT * (sizeof(bits) - header->element_size);
}

/* A long double holds every 64-bit integer. */
static long double value_of(uint64_t bits, enum npy_kind kind, size_t size)
{
	uint64_t sign = UINT64_C(1) << (CHAR_BIT * MAX(size, 1) - 1);
	uint8_t bytes[sizeof(bits)];
	double wide;

	if (kind != NPY_FLOAT)
		return kind == NPY_SIGNED ? (long double)(int64_t)((bits ^ sign) - sign)
					  : (long double)bits;
	memcpy(&wide, &bits, sizeof(wide));
	store_le(bytes, sizeof(bytes), bits);
	return size == sizeof(wide) ? wide
				    : element_get(bytes, size == sizeof(float) ? GR_TYPE_FLOAT32
									       : GR_TYPE_FLOAT16);
}

/* An inexact float that is odd never lies on a tie, so float16 is then rounded only once. */
static double round_to_odd_float(double value)
{
	float nearest = (float)value;
	uint32_t bits;

	memcpy(&bits, &nearest, sizeof(bits));
	if (nearest == value || !isfinite(nearest) || bits & 1)
		return nearest;
	return nextafterf(nearest, value > nearest ? INFINITY : -INFINITY);
}

static bool store_float(uint8_t *element, enum gr_type type, long double value, bool may_round)
{
	element_set(element, type,
		    type == GR_TYPE_FLOAT16 ? round_to_odd_float((double)value) : (double)value);
	double stored = element_get(element, type);

	return may_round ? !isfinite(value) || isfinite(stored) : stored == value;
}

static bool store_integer(uint8_t *element, enum gr_type type, long double value)
{
	if (!(value >= INT64_MIN && value <= UINT64_MAX))
		return false;
	store_le(element, type_size(type), value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
	return value_of(load_le(element, type_size(type)), npy_kind_of(type), type_size(type)) ==
		       value &&
	       (type != GR_TYPE_BOOL || value <= 1);
}

static bool convert_elements(struct walk *walk, const struct port *port, uint8_t *data,
			     struct diag *diag)
{
	const struct npy_header *header = walk->header;

	for (uint64_t i = 0; i < header->elements; i++, data += type_size(port->type)) {
		long double value =
			value_of(walk_take_bits(walk), header->kind, header->element_size);

		if (!(type_is_float(port->type)
			      ? store_float(data, port->type, value, header->kind == NPY_FLOAT)
			      : store_integer(data, port->type, value)))
			return diag_fail(diag,
					 "element %" PRIu64 " is %.*Lg, which port '%s' can't hold "
					 "as %s; round, scale or clip the values",
					 i, header->kind == NPY_FLOAT ? 9 : 20, value, port->name,
					 type_names[port->type]);
	}
	return true;
}

static void copy_elements(struct walk *walk, uint8_t *data)
{
	const struct npy_header *header = walk->header;

	if (!header->is_fortran && !header->is_big_endian) {
		memcpy(data, walk->next, header->elements * header->element_size);
		return;
	}
	for (uint64_t i = 0; i < header->elements; i++)
		store_le(data + i * header->element_size, header->element_size,
			 walk_take_bits(walk));
}

static size_t drop_ones(uint64_t *kept, const uint64_t *shape, size_t rank)
{
	size_t count = 0;

	for (size_t i = 0; i < rank; i++)
		if (shape[i] != 1)
			kept[count++] = shape[i];
	return count;
}

/* Dimensions of 1 do not change the order of elements, and a flat array fits any shape. */
static bool shape_fits(const struct npy_header *header, const struct port *port)
{
	uint64_t given[NPY_MAX_RANK], wanted[GR_MAX_RANK];
	size_t given_rank = drop_ones(given, header->shape, header->rank);
	size_t wanted_rank = drop_ones(wanted, port->shape, port->rank);

	if (port->type == GR_TYPE_BYTES)
		return header->elements * header->element_size == port_size(port);
	return header->elements == port_elements(port) &&
	       (given_rank <= 1 || wanted_rank <= 1 ||
		(given_rank == wanted_rank && !memcmp(given, wanted, given_rank * sizeof(*given))));
}

static bool fail_for_shape(const struct npy_header *header, const struct port *port,
			   struct diag *diag)
{
	char *shape = xstrdup("");

	for (size_t i = 0; i < header->rank; i++)
		text_append(&shape, "%s%" PRIu64, i ? ", " : "", header->shape[i]);
	diag_set(diag, "its shape is (%s), but port '%s' takes %s%s", shape, port->name,
		 tensor_describe(port).text,
		 header->elements == port_elements(port) ? "; transpose or reshape it" : "");
	free(shape);
	return false;
}

uint64_t array_largest_file(const struct port *port)
{
	return LIMIT_NPY_HEADER_SIZE + port_elements(port) * NPY_WIDEST_ELEMENT;
}

bool array_convert(const byte_array *file, const struct port *port, byte_array *data,
		   struct diag *diag)
{
	struct npy_header header;
	struct walk walk;
	enum gr_type type;

	if (!npy_read_header(file->items, file->count, &header, diag))
		return false;
	if (!shape_fits(&header, port))
		return fail_for_shape(&header, port, diag);
	uint8_t *elements = bytes_extend(data, port_size(port));

	walk_start(&walk, &header, file->items);
	if (port->type != GR_TYPE_BYTES && !(npy_port_type(&header, &type) && type == port->type))
		return convert_elements(&walk, port, elements, diag);
	copy_elements(&walk, elements);
	return true;
}
