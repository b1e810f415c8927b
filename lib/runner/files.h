/* The files behind a replay's ports. */
#ifndef RUNNER_FILES_H
#define RUNNER_FILES_H

#include "base/file.h"
#include "base/output.h"
#include "runner/request.h"

struct port_files {
	const struct recording *recording;
	struct gr *gr;
	const char *container;
	/* One of each per port. */
	byte_array *inputs;
	uint8_t **results;
	bool *produced;
	ARRAY(struct saved_port {
		const struct port *port;
		const char *path;
		struct output output;
	})
	outputs;
};

/*
 * Reads and binds the inputs, and opens the outputs, so that a bad one is known before the replay.
 * `entries` are those that will run. With no `gr`, the caller moves the data. Free the files even
 * if this fails.
 */
bool port_files_open(struct port_files *files, const struct run_request *request,
		     const struct recording *recording, struct gr *gr, const bool *entries,
		     struct diag *diag);
bool port_files_gives_out(const struct port_files *files, const struct port *port);
/* Has the replay give a port out, to where port_files_result points. */
bool port_files_collect(struct port_files *files, const struct port *port, struct diag *diag);
const uint8_t *port_files_result(const struct port_files *files, const struct port *port);
bool port_files_save(struct port_files *files, struct diag *diag);
void port_files_free(struct port_files *files);

#endif
