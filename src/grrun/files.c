#include "src/grrun/files.h"

#include <string.h>

#include "recording/operands.h"
#include "recording/tensor.h"
#include "src/grrun/input.h"

static const struct port *find_port(const struct options *options,
				    const struct recording *recording, const char *name,
				    struct diag *diag)
{
	const struct port *port = recording_find_port(recording, name);

	if (!port)
		diag_set(diag, "%s: there is no port '%s'; grdump --ports lists them",
			 file_display_name(options->container), name);
	return port;
}

static uint32_t index_of(const struct port_files *files, const struct port *port)
{
	return (uint32_t)(port - files->recording->ports.items);
}

static bool takes_input(const struct port *port)
{
	return port->role != GR_ROLE_OUTPUT && port->binding != GR_BY_VALUE;
}

static bool load(struct port_files *files, const struct port *port, const char *path,
		 struct diag *diag)
{
	byte_array *data = &files->inputs[index_of(files, port)];

	if (!takes_input(port))
		return diag_fail(diag, "%s: port '%s' %s", path, port->name,
				 port->role == GR_ROLE_OUTPUT
					 ? "is an output; use -O"
					 : "is recorded by value, and cannot be supplied");
	if (data->items)
		return diag_fail(diag, "%s: port '%s' is already supplied; give it once", path,
				 port->name);
	return input_read(path, port, data, diag);
}

static bool load_inputs(struct port_files *files, const struct options *options, struct diag *diag)
{
	ARRAY_FOR_EACH(input, options->inputs) {
		const struct port *port = find_port(options, files->recording, input->port, diag);

		if (!port || !load(files, port, input->path, diag))
			return false;
	}
	if (!options->input_folder)
		return true;
	if (!folder_check(options->input_folder, diag))
		return false;
	ARRAY_FOR_EACH(port, files->recording->ports) {
		byte_array *data = &files->inputs[index_of(files, port)];

		if (takes_input(port) && !data->items &&
		    !tensor_read_from_folder(options->input_folder, port, data, diag))
			return false;
	}
	return true;
}

static bool check_supplied(const struct port_files *files, const struct options *options,
			   const bool *entries, struct diag *diag)
{
	const struct recording *recording = files->recording;

	for (size_t i = 0; i < recording->entries.count; i++) {
		ARRAY_FOR_EACH(action, recording->entries.items[i].actions) {
			if (!entries[i] || !action_names_port(action))
				continue;
			const struct port *port = &recording->ports.items[action->port];

			if (action->opcode == GR_OP_COPY_OUT)
				files->produced[action->port] = true;
			else if (port->binding == GR_BY_ADDRESS &&
				 !files->inputs[action->port].items)
				return diag_fail(
					diag,
					"%1$s: port '%2$s': it needs %3$s, and none was supplied; "
					"give -i %2$s=FILE, or put %2$s.bin in %4$s",
					file_display_name(options->container), port->name,
					tensor_describe(port).text,
					options->input_folder ? options->input_folder
							      : "a folder for --input-dir");
		}
	}
	return true;
}

bool port_files_gives_out(const struct port_files *files, const struct port *port)
{
	return files->produced[index_of(files, port)] &&
	       (port->role == GR_ROLE_OUTPUT || port->role == GR_ROLE_STATE);
}

bool port_files_collect(struct port_files *files, const struct port *port, struct diag *diag)
{
	uint8_t **result = &files->results[index_of(files, port)];

	if (!port_files_gives_out(files, port))
		return diag_fail(diag,
				 "%s: port '%s': no entry of this run gives it out; grdump --ports "
				 "lists the outputs",
				 files->container, port->name);
	if (!*result)
		*result = xcalloc(port_size(port), 1);
	if (files->gr)
		gr_bind_output(files->gr, index_of(files, port), *result, port_size(port));
	return true;
}

const uint8_t *port_files_result(const struct port_files *files, const struct port *port)
{
	return files->results[index_of(files, port)];
}

static bool add_output(struct port_files *files, const struct options *options,
		       const struct port_file *wanted, struct diag *diag)
{
	const struct port *port = find_port(options, files->recording, wanted->port, diag);

	if (!port || !port_files_collect(files, port, diag))
		return false;
	ARRAY_FOR_EACH(other, files->outputs)
		if (other->port == port)
			return diag_fail(diag, "%s: -O names port '%s' twice", wanted->path,
					 port->name);
	ARRAY_PUSH(files->outputs, (struct saved_port){ .port = port, .path = wanted->path });
	return true;
}

bool port_files_open(struct port_files *files, const struct options *options,
		     const struct recording *recording, struct gr *gr, const bool *entries,
		     struct diag *diag)
{
	size_t count = recording->ports.count;

	*files = (struct port_files){ .recording = recording,
				      .gr = gr,
				      .container = file_display_name(options->container),
				      .inputs = xcalloc(count, sizeof(*files->inputs)),
				      .results = xcalloc(count, sizeof(*files->results)),
				      .produced = xcalloc(count, sizeof(*files->produced)) };
	bool ok =
		load_inputs(files, options, diag) && check_supplied(files, options, entries, diag);

	for (uint32_t i = 0; i < recording->ports.count; i++)
		if (gr && files->inputs[i].items)
			gr_bind_input(gr, i, files->inputs[i].items, files->inputs[i].count);
	ARRAY_FOR_EACH(wanted, options->outputs)
		ok = ok && add_output(files, options, wanted, diag);
	ARRAY_FOR_EACH(saved, files->outputs)
		ok = ok && output_open(&saved->output, saved->path, diag);
	return ok;
}

bool port_files_save(struct port_files *files, struct diag *diag)
{
	ARRAY_FOR_EACH(saved, files->outputs) {
		tensor_write(saved->output.stream, saved->path, saved->port,
			     port_files_result(files, saved->port));
		if (!output_flush(&saved->output, diag))
			return false;
	}
	ARRAY_FOR_EACH(saved, files->outputs)
		if (!output_commit(&saved->output, diag))
			return false;
	return true;
}

void port_files_free(struct port_files *files)
{
	for (size_t i = 0; files->inputs && i < files->recording->ports.count; i++) {
		ARRAY_FREE(files->inputs[i]);
		free(files->results[i]);
	}
	ARRAY_FOR_EACH(saved, files->outputs)
		output_discard(&saved->output);
	ARRAY_FREE(files->outputs);
	free(files->inputs);
	free(files->results);
	free(files->produced);
}
