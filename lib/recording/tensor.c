#include "recording/tensor.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/bytes.h"
#include "cli/file.h"
#include "cli/limits.h"
#include "cli/number.h"
#include "cli/round.h"
#include "cli/text.h"
#include "recording/element.h"
#include "recording/operands.h"

#define NPY_MAGIC "\x93NUMPY"

enum {
	MAGIC_SIZE = sizeof(NPY_MAGIC) - 1,
	VERSION_SIZE = 2,
	NPY_ALIGNMENT = 64
};

/* NumPy's codes, in the order of enum gr_type. */
static const char *const codes[] = { "u1", "f4", "f2", "i1", "u1", "i2",
				     "u2", "i4", "u4", "i8", "u8", "b1" };

struct tensor_text tensor_describe(const struct port *port)
{
	struct tensor_text out;
	char *next = out.text + sprintf(out.text, "%s[", type_names[port->type]);

	for (size_t i = 0; i < port->rank; i++)
		next += sprintf(next, "%s%" PRIu64, i ? ", " : "", port->shape[i]);
	sprintf(next, "]");
	return out;
}

/* What follows 'key': in the header's Python dictionary. */
static const char *find_value(const char *header, const char *key)
{
	const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;

	return colon ? colon + 1 + strspn(colon + 1, " '\"(") : "";
}

/* Dimensions of 1 do not change the order of elements, and a flat array fits any shape. */
static bool same_shape(const char *text, const struct port *port)
{
	uint64_t given[GR_MAX_RANK + 1], wanted[GR_MAX_RANK];
	size_t given_count = 0, wanted_count = 0;

	for (char *end; given_count <= GR_MAX_RANK && *text >= '0' && *text <= '9';
	     text = end + strspn(end, "L, ")) {
		given[given_count] = strtoull(text, &end, 10);
		given_count += given[given_count] != 1;
	}
	for (size_t i = 0; i < port->rank; i++)
		if (port->shape[i] != 1)
			wanted[wanted_count++] = port->shape[i];
	return given_count <= 1 || wanted_count <= 1 ||
	       (given_count == wanted_count &&
		!memcmp(given, wanted, given_count * sizeof(given[0])));
}

static bool check_npy_header(const char *header, const struct port *port, struct diag *diag)
{
	const char *type = find_value(header, "descr"), *shape = find_value(header, "shape");
	int type_length = (int)strcspn(type, "'\""), shape_length = (int)strcspn(shape, ")");

	if (type_length < 3 || !strchr("<|=", type[0]) || !strchr("fiub", type[1]))
		return diag_fail(diag,
				 "its elements ('%.*s') are not little-endian numbers; convert "
				 "them with astype()",
				 type_length, type);
	if (strncmp(find_value(header, "fortran_order"), "False", strlen("False")) != 0)
		return diag_fail(diag,
				 "it is in Fortran order; save numpy.ascontiguousarray() of it");
	if (port->type == GR_TYPE_BYTES)
		return true;
	if (type_length != 3 || strncmp(type + 1, codes[port->type], 2) != 0)
		return diag_fail(diag,
				 "its elements are '%.*s', but port '%s' takes %s; convert them "
				 "with astype()",
				 type_length, type, port->name, type_names[port->type]);
	return same_shape(shape, port) ||
	       diag_fail(diag,
			 "its shape is (%.*s), but port '%s' takes %s; transpose or reshape it",
			 shape_length, shape, port->name, tensor_describe(port).text);
}

static bool strip_npy_header(byte_array *data, const struct port *port, struct diag *diag)
{
	size_t start = MAGIC_SIZE + VERSION_SIZE;

	if (data->count < start + sizeof(uint32_t) ||
	    memcmp(data->items, NPY_MAGIC, MAGIC_SIZE) != 0)
		return diag_fail(diag, "not a NumPy file; write it with numpy.save(), or give raw "
				       "bytes another ending");
	size_t length_size = data->items[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
	size_t length = load_le(data->items + start, length_size);

	start += length_size;
	if (!range_within(start, length, data->count))
		return diag_fail(diag, "the file ends in its header; it is truncated");
	if (start + length > LIMIT_NPY_HEADER_SIZE)
		return diag_fail(
			diag,
			"its header is longer than the limit of %s; write it with numpy.save()",
			number_format_size(LIMIT_NPY_HEADER_SIZE).text);
	char *header = xasprintf("%.*s", (int)length, data->items + start);
	bool ok = check_npy_header(header, port, diag);

	free(header);
	data->count -= start + length;
	memmove(data->items, data->items + start + length, data->count);
	return ok;
}

static bool fail_for_size(const struct port *port, uint64_t size, struct diag *diag)
{
	return diag_fail(diag, "it holds %" PRIu64 " bytes, but port '%s' takes %" PRIu64 ", as %s",
			 size, port->name, port_size(port), tensor_describe(port).text);
}

struct expected_file {
	uint64_t limit;
	tensor_recogniser *is_other_kind;
};

static size_t limit_for(const byte_array *start, const void *context)
{
	const struct expected_file *expected = context;

	return expected->is_other_kind && expected->is_other_kind(start) ? GR_MAX_PORT_SIZE
									 : expected->limit;
}

bool tensor_read_bytes(const char *path, const struct port *port, tensor_recogniser *is_other_kind,
		       byte_array *data, struct diag *diag)
{
	const struct expected_file expected = { port_size(port) + LIMIT_NPY_HEADER_SIZE,
						is_other_kind };
	struct stat status;

	if (file_read_sniffing(path, SIZE_MAX, limit_for, &expected, data, diag))
		return true;
	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size <= expected.limit)
		return false;
	return fail_for_size(port, (uint64_t)status.st_size, diag) || diag_wrap(diag, "%s: ", path);
}

bool tensor_parse(const char *path, const struct port *port, byte_array *data, struct diag *diag)
{
	bool ok = !text_ends_with(path, ".npy") || strip_npy_header(data, port, diag);

	if (ok && data->count != port_size(port))
		ok = fail_for_size(port, data->count, diag);
	ok = ok && elements_check(port, data, diag);
	if (!ok)
		ARRAY_FREE(*data);
	return ok || diag_wrap(diag, "%s: ", file_display_name(path));
}

bool tensor_read(const char *path, const struct port *port, byte_array *data, struct diag *diag)
{
	return tensor_read_bytes(path, port, NULL, data, diag) &&
	       tensor_parse(path, port, data, diag);
}

bool tensor_read_from_folder(const char *folder, const struct port *port, byte_array *data,
			     struct diag *diag)
{
	*data = (byte_array){ 0 };
	/* The recording chose the name, so one with a slash must not lead out of the folder. */
	if (strchr(port->name, '/'))
		return true;
	const char *slash = text_ends_with(folder, "/") ? "" : "/";
	char *raw = xasprintf("%s%s%s.bin", folder, slash, port->name),
	     *numpy = xasprintf("%s%s%s.npy", folder, slash, port->name);
	bool has_raw = !access(raw, F_OK), has_numpy = !access(numpy, F_OK), ok = true;

	if (has_raw && has_numpy)
		ok = diag_fail(diag, "%s: %s is there too; remove one", raw, numpy);
	else if (has_raw || has_numpy)
		ok = tensor_read(has_raw ? raw : numpy, port, data, diag);
	free(raw);
	free(numpy);
	return ok;
}

static void write_npy_header(FILE *stream, const struct port *port)
{
	uint8_t start[MAGIC_SIZE + VERSION_SIZE + sizeof(uint16_t)] = NPY_MAGIC "\1";
	struct tensor_text shape = tensor_describe(port);
	const char *numbers = strchr(shape.text, '[') + 1;
	char *header = xasprintf("{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
				 type_size(port->type) == 1 ? '|' : '<', codes[port->type],
				 (int)strlen(numbers) - 1, numbers, port->rank == 1 ? "," : "");
	size_t length = round_up(sizeof(start) + strlen(header) + strlen("\n"), NPY_ALIGNMENT) -
			sizeof(start);

	store_le(start + MAGIC_SIZE + VERSION_SIZE, sizeof(uint16_t), length);
	fwrite(start, 1, sizeof(start), stream);
	fprintf(stream, "%-*s\n", (int)length - 1, header);
	free(header);
}

void tensor_write(FILE *stream, const char *path, const struct port *port, const uint8_t *data)
{
	if (text_ends_with(path, ".npy"))
		write_npy_header(stream, port);
	fwrite(data, 1, port_size(port), stream);
}
