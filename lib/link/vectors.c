/* Test vectors from the command line. */
#include "base/file.h"
#include "base/number.h"
#include "link/link.h"
#include "replay/player.h"
#include "replay/tensor/folder.h"

static const struct player_options testing = { .runtime.memory_cap = UINT64_MAX,
					       .progress = "test vectors, job" };

struct reader {
	const struct recording *recording;
	struct vector *vector;
};

static bool is_wanted(void *context, const struct port *port)
{
	(void)context;
	return port->role == GR_ROLE_OUTPUT || port->binding != GR_BY_VALUE;
}

static bool read_value(void *context, const struct port *port, struct tensor_file *file,
		       struct diag *diag)
{
	const struct reader *reader = context;
	byte_array data;

	if (!is_wanted(context, port))
		return diag_fail_in(diag, file->path, 0,
				    "port '%s' is recorded by value, and cannot be supplied",
				    port->name);
	if (!tensor_file_take(file, port, &data, diag))
		return false;
	ARRAY_PUSH(reader->vector->values,
		   (struct vector_value){ (uint64_t)(port - reader->recording->ports.items),
					  port->role == GR_ROLE_OUTPUT, data.count,
					  .bytes = data.items });
	return true;
}

static int compare_ports(const void *a, const void *b)
{
	return COMPARE(((const struct vector_value *)a)->port,
		       ((const struct vector_value *)b)->port);
}

static bool read_vector(const char *text, const struct recording *recording, struct vector *vector,
			diag_listener *listener, struct diag *diag)
{
	const struct tensor_folder folder = { .path = text,
					      .listener = listener,
					      .recording = recording,
					      .wants = is_wanted,
					      .take = read_value,
					      .context = &(struct reader){ recording, vector } };

	if (number_parse(text, &vector->seed))
		return true;
	if (!folder_check(text, diag))
		return diag_add(diag, "; --vector takes a seed or a folder");
	if (!tensor_folder_read(&folder, diag))
		return false;
	ARRAY_SORT(vector->values, compare_ports);
	return vector->values.count ||
	       diag_fail_in(diag, text, 0,
			    "no file here is named after a port, as PORT.bin or PORT.npy");
}

static bool expects_something(const struct vector *vector)
{
	ARRAY_FOR_EACH(value, vector->values)
		if (value->expected)
			return true;
	return false;
}

bool vectors_add(const struct link_options *options, const char *name, struct recording *recording,
		 struct diag *diag)
{
	struct player player = { 0 };
	bool ok = !options->vectors.count ||
		  player_open_recording(&player, name, recording, &testing, diag);

	for (size_t i = 0; i < options->vectors.count && ok; i++) {
		ARRAY_PUSH(recording->vectors, (struct vector){ 0 });
		struct vector *vector = &recording->vectors.items[recording->vectors.count - 1];

		ok = read_vector(options->vectors.items[i], recording, vector, options->listener,
				 diag) &&
		     vector_store_outputs(&player.runner, recording, vector, diag) &&
		     (expects_something(vector) ||
		      diag_fail_in(diag, name, 0,
				   "it has no output port, so a test vector would check nothing"));
	}
	player_close(&player);
	/* Those that came as XML are checked too. */
	return ok && (vectors_check_values(recording, diag) || diag_in_file(diag, name));
}

bool vectors_check(const struct link_options *options, const struct recording *recording,
		   size_t first, struct diag *diag)
{
	struct player player = { 0 };
	bool ok = first == recording->vectors.count ||
		  player_open_recording(&player, options->output, recording, &testing, diag);

	for (size_t i = first; i < recording->vectors.count && ok; i++)
		ok = vector_check(&player.runner, recording, &recording->vectors.items[i],
				  options->tolerance, diag);
	player_close(&player);
	return ok;
}
