#include "runner/inputs.h"

#include <string.h>

#include "base/file.h"
#include "recording/tensor.h"
#include "replay/tensor/folder.h"
#include "runner/order.h"

struct loader {
	const struct run_request *request;
	const struct recording *recording;
	byte_array *values;
	bool *is_read; /* for each port: a chosen entry copies it in */
	bool only_init, folder_has_port;
	ARRAY(struct spare {
		const char *path;
		const struct port *port;
	})
	spares; /* the arrays, in the .npz files of -i, that are named after ports */
};

static size_t index_of(const struct loader *loader, const struct port *port)
{
	return (size_t)(port - loader->recording->ports.items);
}

static bool takes_input(const struct port *port)
{
	return port->role != GR_ROLE_OUTPUT && port->binding != GR_BY_VALUE;
}

static bool is_wanted(void *context, const struct port *port)
{
	const struct loader *loader = context;
	size_t index = index_of(loader, port);

	return takes_input(port) && loader->is_read[index] && !loader->values[index].items;
}

static bool supply(struct loader *loader, const struct port *port, struct tensor_file *file,
		   struct diag *diag)
{
	size_t index = index_of(loader, port);
	const char *refusal = NULL;

	if (port->role == GR_ROLE_OUTPUT)
		refusal = "is an output; use -O";
	else if (!takes_input(port))
		refusal = "is recorded by value, and cannot be supplied";
	else if (loader->values[index].items)
		refusal = "is already supplied; give it once";
	else if (!loader->is_read[index])
		refusal = "is read by no entry of this run; leave it out, or run its entry too";
	if (refusal)
		return diag_fail_in(diag, file_display_name(file->path), 0, "port '%s' %s",
				    port->name, refusal);
	return tensor_file_take(file, port, &loader->values[index], diag);
}

static bool is_among(const char *path, const struct port_file *files, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (file_is_same(path, files[i].path))
			return true;
	return false;
}

/* An output replaces the whole file, with one array. */
static bool check_not_replaced(const struct loader *loader, const struct tensor_file *file,
			       struct diag *diag)
{
	const struct run_request *request = loader->request;

	return file->arrays.count < 2 ||
	       !is_among(file->path, request->outputs.items, request->outputs.count) ||
	       diag_fail_in(diag, file->path, 0,
			    "-O would lose its other arrays; name another file");
}

static bool load_named(struct loader *loader, const struct port_file *input, struct diag *diag)
{
	const struct port *port =
		request_find_port(loader->request, loader->recording, input->port, diag);
	struct tensor_file file = { .path = input->path, .listener = loader->request->listener };
	bool ok = port && supply(loader, port, &file, diag) &&
		  check_not_replaced(loader, &file, diag);

	for (size_t i = 0; ok && file.arrays.count > 1 && i < file.arrays.count; i++) {
		const struct port *other =
			recording_find_port(loader->recording, file.arrays.items[i]);

		if (other)
			ARRAY_PUSH(loader->spares, (struct spare){ input->path, other });
	}
	tensor_file_free(&file);
	return ok;
}

/* The argument is [PORT=]FILE. */
static bool argument_names(const char *argument, const char *path)
{
	const char *equals = strchr(argument, '=');

	return file_is_same(argument, path) || (equals && file_is_same(equals + 1, path));
}

/* A port's own file still supplies it when the run is to save the port there. */
static bool is_spoken_for(void *context, const char *path, const struct port *port)
{
	const struct run_request *request = ((const struct loader *)context)->request;

	if (port && is_wanted(context, port))
		return false;
	if (argument_names(request->container, path))
		return true;
	ARRAY_FOR_EACH(other, request->other_files)
		if (argument_names(*other, path))
			return true;
	return is_among(path, request->inputs.items, request->inputs.count) ||
	       is_among(path, request->outputs.items, request->outputs.count);
}

static bool take_from_folder(void *context, const struct port *port, struct tensor_file *file,
			     struct diag *diag)
{
	struct loader *loader = context;
	size_t index = index_of(loader, port);

	loader->folder_has_port = true;
	/* An earlier run may have saved it there, or the folder is a test vector's. */
	if (port->role == GR_ROLE_OUTPUT) {
		diag_notify(loader->request->listener, DIAG_NOTE, file->path,
			    "not an input, since port '%s' is an output", port->name);
		return true;
	}
	/* The folder is for the ports that -i does not name. A run of init alone reads no input. */
	if (loader->values[index].items ||
	    (loader->only_init && takes_input(port) && !loader->is_read[index]))
		return true;
	return check_not_replaced(loader, file, diag) && supply(loader, port, file, diag);
}

static bool load_folder(struct loader *loader, struct diag *diag)
{
	const struct tensor_folder folder = { .path = loader->request->input_folder,
					      .recording = loader->recording,
					      .is_spoken_for = is_spoken_for,
					      .wants = is_wanted,
					      .take = take_from_folder,
					      .context = loader,
					      .allows_extra_files = true,
					      .listener = loader->request->listener };

	return !folder.path || tensor_folder_read(&folder, diag);
}

static bool fail_for_missing(const struct loader *loader, const struct port *port,
			     struct diag *diag)
{
	const struct run_request *request = loader->request;
	char *stem = tensor_folder_stem(port);

	diag_set(diag, "it needs %s, and none was supplied; give -i %s=FILE, or put %s.bin in %s",
		 tensor_describe(port).text, port->name, stem,
		 request->input_folder ? request->input_folder : "a folder for --input-dir");
	free(stem);
	return diag_at(diag, "port '%s'", port->name) ||
	       diag_in_file(diag, file_display_name(request->container));
}

static bool check_complete(struct loader *loader, struct diag *diag)
{
	const struct run_request *request = loader->request;

	ARRAY_FOR_EACH(spare, loader->spares)
		if (is_wanted(loader, spare->port))
			return diag_fail(diag,
					 "%1$s: it has an array for port '%2$s' too; give -i "
					 "%2$s=%1$s as well, or take the array out",
					 file_display_name(spare->path), spare->port->name);
	/* A checkpoint may be past the last use of an input. libgr says so if it is not. */
	ARRAY_FOR_EACH(port, loader->recording->ports)
		if (is_wanted(loader, port) && port->binding == GR_BY_ADDRESS &&
		    !(request->restores_checkpoint && port->role == GR_ROLE_INPUT))
			return fail_for_missing(loader, port, diag);
	ARRAY_FOR_EACH(port, loader->recording->ports)
		if (is_wanted(loader, port) && request->input_folder && !loader->folder_has_port)
			return diag_fail_in(diag, request->input_folder, 0,
					    "no file here is named after a port, such as '%s'",
					    port->name);
	return true;
}

bool inputs_load(const struct run_request *request, const struct recording *recording,
		 const bool *chosen, byte_array *values, struct diag *diag)
{
	struct loader loader = { .request = request,
				 .recording = recording,
				 .values = values,
				 .is_read = recording_ports_moved(recording, chosen, GR_OP_COPY_IN),
				 .only_init = entries_are_only_init(recording, chosen) };
	bool ok = true;

	ARRAY_FOR_EACH(input, request->inputs)
		ok = ok && load_named(&loader, input, diag);
	ok = ok && load_folder(&loader, diag) && check_complete(&loader, diag);
	ARRAY_FREE(loader.spares);
	free(loader.is_read);
	return ok;
}
