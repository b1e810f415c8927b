/* Test vectors from the command line. */
#include "ports/model/vectors.h"
#include "cli/file.h"
#include "cli/number.h"
#include "recording/tensor.h"
#include "src/grlink/link.h"

static const struct player_options testing = { .runtime.memory_cap = UINT64_MAX,
					       .progress = "test vectors, job" };

static bool read_value(const char *folder, const struct recording *recording, size_t index,
		       struct vector *vector, struct diag *diag)
{
	const struct port *port = &recording->ports.items[index];
	bool is_output = port->role == GR_ROLE_OUTPUT;
	byte_array data;

	if (!is_output && port->binding == GR_BY_VALUE)
		return true;
	if (!tensor_read_from_folder(folder, port, &data, diag))
		return false;
	if (data.items)
		ARRAY_PUSH(vector->values,
			   (struct vector_value){ index, is_output, data.count, data.items });
	return true;
}

static bool read_vector(const char *text, const struct recording *recording, struct vector *vector,
			struct diag *diag)
{
	if (number_parse(text, &vector->seed))
		return true;
	if (!folder_check(text, diag))
		return diag_fail(diag, "%s; --vector takes a seed or a folder", diag->text);
	for (size_t i = 0; i < recording->ports.count; i++)
		if (!read_value(text, recording, i, vector, diag))
			return false;
	return vector->values.count ||
	       diag_fail(diag, "%s: no file here is named after a port, as PORT.bin or PORT.npy",
			 text);
}

static bool expects_something(const struct vector *vector)
{
	ARRAY_FOR_EACH(value, vector->values)
		if (value->expected)
			return true;
	return false;
}

bool vectors_add(const struct options *options, const char *name, struct recording *recording,
		 struct diag *diag)
{
	struct player player = { 0 };
	bool ok = !options->vectors.count ||
		  player_open_recording(&player, name, recording, &testing, diag);

	for (size_t i = 0; i < options->vectors.count && ok; i++) {
		ARRAY_PUSH(recording->vectors, (struct vector){ 0 });
		struct vector *vector = &recording->vectors.items[recording->vectors.count - 1];

		ok = read_vector(options->vectors.items[i], recording, vector, diag) &&
		     vector_complete(&player, recording, vector, diag) &&
		     (expects_something(vector) ||
		      diag_fail(diag,
				"%s: it has no output port, so a test vector would check nothing",
				name));
	}
	player_close(&player);
	return ok;
}

bool vectors_check(const struct options *options, const struct recording *recording, size_t first,
		   struct diag *diag)
{
	struct player player = { 0 };
	bool ok = first == recording->vectors.count ||
		  player_open_recording(&player, options->output, recording, &testing, diag);

	for (size_t i = first; i < recording->vectors.count && ok; i++)
		ok = vector_check(&player, recording, &recording->vectors.items[i],
				  options->tolerance, diag);
	player_close(&player);
	return ok;
}
