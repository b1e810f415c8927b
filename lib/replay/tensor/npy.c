#include "replay/tensor/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/round.h"
#include "base/text.h"

#define NPY_MAGIC "\x93NUMPY"
#define DAMAGED "its header is damaged; write it again with numpy.save()"

enum {
	MAGIC_SIZE = sizeof(NPY_MAGIC) - 1,
	LENGTH_OFFSET = MAGIC_SIZE + 2,
	LATEST_VERSION = 3,
	ALIGNMENT = 64
};

/* In the order of enum gr_type. */
static const enum npy_kind kinds[] = { NPY_UNSIGNED, NPY_FLOAT,  NPY_FLOAT,    NPY_SIGNED,
				       NPY_UNSIGNED, NPY_SIGNED, NPY_UNSIGNED, NPY_SIGNED,
				       NPY_UNSIGNED, NPY_SIGNED, NPY_UNSIGNED, NPY_BOOL };

bool npy_recognise(const uint8_t *file, size_t size)
{
	return size >= MAGIC_SIZE && !memcmp(file, NPY_MAGIC, MAGIC_SIZE);
}

/* What follows 'key': in the header's Python dictionary. */
static const char *find_value(const char *text, const char *key)
{
	const char *found = strstr(text, key), *colon = found ? strchr(found, ':') : NULL;

	return colon ? colon + 1 + strspn(colon + 1, " '\"") : "";
}

static bool parse_type(const char *text, struct npy_header *header, struct diag *diag)
{
	static const char *const codes[] = { "b1", "f2", "f4", "f8", "i1", "i2",
					     "i4", "i8", "u1", "u2", "u4", "u8" };
	size_t length = strcspn(text, "'\""), order = *text && strchr("<>|=", *text);

	for (size_t i = 0; i < COUNT_OF(codes); i++) {
		if (length - order != strlen(codes[i]) ||
		    strncmp(text + order, codes[i], length - order) != 0)
			continue;
		header->kind = (enum npy_kind)codes[i][0];
		header->element_size = (size_t)(codes[i][1] - '0');
		header->is_big_endian = *text == '>' && header->element_size > 1;
		return true;
	}
	return diag_fail(diag,
			 "its elements ('%.*s') are not real numbers of up to 64 bits; convert "
			 "them with astype()",
			 (int)length, text);
}

static bool parse_shape(const char *text, struct npy_header *header)
{
	if (*text++ != '(')
		return false;
	header->elements = 1;
	for (char *end; isdigit((uint8_t)*text); text = end + strspn(end, "L, ")) {
		uint64_t count = strtoull(text, &end, 10);

		if (header->rank == NPY_MAX_RANK ||
		    __builtin_mul_overflow(header->elements, count, &header->elements))
			return false;
		header->shape[header->rank++] = count;
	}
	return *text == ')';
}

static bool parse_order(const char *text, struct npy_header *header)
{
	bool is_true = !strncmp(text, "True", strlen("True"));
	size_t long_axes = 0;

	for (size_t i = 0; i < header->rank; i++)
		long_axes += header->shape[i] > 1;
	header->is_fortran = is_true && long_axes > 1;
	return is_true || !strncmp(text, "False", strlen("False"));
}

static bool parse_dictionary(const char *text, struct npy_header *header, struct diag *diag)
{
	if (!parse_shape(find_value(text, "shape"), header) ||
	    !parse_order(find_value(text, "fortran_order"), header))
		return diag_fail(diag, DAMAGED);
	return parse_type(find_value(text, "descr"), header, diag);
}

static bool check_length(const struct npy_header *header, size_t size, struct diag *diag)
{
	size_t left = size - header->size;

	if (header->elements > left / header->element_size)
		return diag_fail(diag, "the file ends before its elements do; it is truncated");
	left -= header->elements * header->element_size;
	return !left || diag_fail(diag, "%zu bytes follow its array; save one array a file", left);
}

bool npy_read_header(const uint8_t *file, size_t size, struct npy_header *header, struct diag *diag)
{
	*header = (struct npy_header){ 0 };
	if (!npy_recognise(file, size))
		return diag_fail(diag, "not a NumPy file; write it with numpy.save(), or give raw "
				       "bytes another ending");
	uint8_t version = size > MAGIC_SIZE ? file[MAGIC_SIZE] : 1;
	size_t length_size = version == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
	size_t start = LENGTH_OFFSET + length_size;
	size_t length = size < start ? 0 : load_le(file + LENGTH_OFFSET, length_size);

	if (!version || version > LATEST_VERSION)
		return diag_fail(diag, DAMAGED);
	if (!range_within(start, length, size))
		return diag_fail(diag, "the file ends in its header; it is truncated");
	header->size = start + length;
	if (header->size > LIMIT_NPY_HEADER_SIZE)
		return diag_fail(
			diag,
			"its header is longer than the limit of %s; write it with numpy.save()",
			number_format_size(LIMIT_NPY_HEADER_SIZE).text);
	char *text = xcalloc(length + 1, 1);
	bool ok = parse_dictionary(memcpy(text, file + start, length), header, diag);

	free(text);
	return ok && check_length(header, size, diag);
}

bool npy_port_type(const struct npy_header *header, enum gr_type *type)
{
	for (*type = GR_TYPE_BYTES + 1; *type <= LAST_TYPE; ++*type)
		if (kinds[*type] == header->kind && type_size(*type) == header->element_size)
			return true;
	return false;
}

enum npy_kind npy_kind_of(enum gr_type type)
{
	return kinds[type];
}

void npy_append_header(byte_array *file, const struct port *port)
{
	uint8_t start[LENGTH_OFFSET + sizeof(uint16_t)] = NPY_MAGIC "\1";
	size_t element_size = type_size(port->type);
	char *text = xasprintf("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
			       element_size == 1 ? '|' : '<', kinds[port->type], element_size);

	for (size_t i = 0; i < port->rank; i++)
		text_append(&text, "%s%" PRIu64, i ? ", " : "", port->shape[i]);
	text_append(&text, "%s), }", port->rank == 1 ? "," : "");
	size_t used = sizeof(start) + strlen(text) + strlen("\n");

	text_append(&text, "%*s\n", (int)(round_up(used, ALIGNMENT) - used), "");
	store_le(start + LENGTH_OFFSET, sizeof(uint16_t), strlen(text));
	bytes_append(file, start, sizeof(start));
	bytes_append(file, text, strlen(text));
	free(text);
}
