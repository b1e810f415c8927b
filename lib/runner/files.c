#include "runner/files.h"

#include "base/output.h"
#include "replay/tensor/write.h"
#include "runner/inputs.h"
#include "runner/order.h"

static uint32_t index_of(const struct port_files *files, const struct port *port)
{
	return (uint32_t)(port - files->recording->ports.items);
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
		return diag_fail(diag, "no entry of this run gives it out; grdump --ports lists "
				       "the outputs") ||
		       diag_at(diag, "port '%s'", port->name) ||
		       diag_in_file(diag, files->container);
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

static bool add_output(struct port_files *files, const struct run_request *request,
		       const struct port_file *wanted, struct diag *diag)
{
	const struct port *port = request_find_port(request, files->recording, wanted->port, diag);

	if (!port || !port_files_collect(files, port, diag) ||
	    !tensor_check_output(wanted->path, port, diag))
		return false;
	ARRAY_FOR_EACH(other, files->outputs)
		if (other->port == port)
			return diag_fail_in(diag, wanted->path, 0, "-O names port '%s' twice",
					    port->name);
	ARRAY_PUSH(files->outputs, (struct saved_port){ .port = port, .path = wanted->path });
	return true;
}

bool port_files_open(struct port_files *files, const struct run_request *request,
		     const struct recording *recording, struct gr *gr, const bool *entries,
		     struct diag *diag)
{
	size_t count = recording->ports.count;

	*files = (struct port_files){ .recording = recording,
				      .gr = gr,
				      .container = file_display_name(request->container),
				      .inputs = xcalloc(count, sizeof(*files->inputs)),
				      .results = xcalloc(count, sizeof(*files->results)),
				      .produced = recording_ports_moved(recording, entries,
									GR_OP_COPY_OUT) };
	if (request->repeat > 1 && entries_are_only_init(recording, entries))
		return diag_fail_in(diag, files->container, 0,
				    "this run has only init, which --repeat does not repeat");
	bool ok = inputs_load(request, recording, entries, files->inputs, diag);

	for (uint32_t i = 0; i < recording->ports.count; i++)
		if (gr && files->inputs[i].items)
			gr_bind_input(gr, i, files->inputs[i].items, files->inputs[i].count);
	ARRAY_FOR_EACH(wanted, request->outputs)
		ok = ok && add_output(files, request, wanted, diag);
	ARRAY_FOR_EACH(saved, files->outputs)
		ok = ok && output_open(&saved->output, saved->path, diag);
	return ok;
}

bool port_files_save(struct port_files *files, struct diag *diag)
{
	ARRAY_FOR_EACH(saved, files->outputs) {
		if (!tensor_write(saved->output.stream, saved->path, saved->port,
				  port_files_result(files, saved->port), diag) ||
		    !output_flush(&saved->output, diag))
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
