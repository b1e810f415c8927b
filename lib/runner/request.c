#include "runner/request.h"

#include "base/file.h"

const struct port *request_find_port(const struct run_request *request,
				     const struct recording *recording, const char *name,
				     struct diag *diag)
{
	const struct port *port = recording_find_port(recording, name);

	if (!port) {
		diag_set(diag, "there is no port '%s'; grdump --ports lists them", name);
		diag_set_file(diag, file_display_name(request->container), 0);
	}
	return port;
}

void request_free(struct run_request *request)
{
	ARRAY_FREE(request->inputs);
	ARRAY_FREE(request->outputs);
	ARRAY_FREE(request->entries);
	ARRAY_FREE(request->other_files);
}
