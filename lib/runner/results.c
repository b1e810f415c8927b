#include "runner/results.h"

#include <inttypes.h>
#include <string.h>

#include "recording/tensor.h"
#include "replay/tensor/read.h"
#include "replay/vectors.h"

/* The outputs of this run, narrowed to those that the labels fit unless those are NULL. */
static size_t find_outputs(const struct port_files *files, struct labels *labels,
			   const struct port **last)
{
	size_t count = 0;

	ARRAY_FOR_EACH(port, files->recording->ports) {
		if (port->role == GR_ROLE_OUTPUT && port_files_gives_out(files, port) &&
		    (!labels || labels_fit(labels, port_elements(port)))) {
			*last = port;
			count++;
		}
	}
	return count;
}

/* Takes PORT= off the front of an argument. A file's own name may have '=' too. */
static const struct port *take_port(const struct recording *recording, const char **argument)
{
	size_t length = strcspn(*argument, "=");
	char *name = xasprintf("%.*s", (int)length, *argument);
	const struct port *port = (*argument)[length] ? recording_find_port(recording, name) : NULL;

	free(name);
	*argument += port ? length + 1 : 0;
	return port;
}

static bool choose_port(const struct port_files *files, const char *option, const char *path,
			const struct port **port, struct diag *diag)
{
	size_t count = *port ? 1 : find_outputs(files, NULL, port);

	return count == 1 || diag_fail_in(diag, file_display_name(path), 0,
					  "this run has %zu outputs; name one of those that grdump "
					  "--ports lists, as in %s PORT=FILE",
					  count, option);
}

static bool open_labels(struct results *results, struct port_files *files, struct diag *diag)
{
	const char *path = results->options->labels;
	const struct port *port = take_port(files->recording, &path), *fitting;

	if (!labels_read(path, &results->labels, diag))
		return false;
	if (!port && find_outputs(files, &results->labels, &fitting) == 1)
		port = fitting;
	if (!choose_port(files, "--labels", path, &port, diag))
		return false;
	if (!labels_fit(&results->labels, port_elements(port)))
		return diag_fail_in(diag, file_display_name(path), 0,
				    "it has %zu labels, but port '%s' is %s; give one a line, for "
				    "each of its %" PRIu64 " elements",
				    results->labels.names.count, port->name,
				    tensor_describe(port).text, port_elements(port));
	results->scored = port;
	return port_files_collect(files, port, diag);
}

static bool open_expectation(struct results *results, struct port_files *files, const char *path,
			     struct diag *diag)
{
	struct expectation expectation = { .port = take_port(files->recording, &path) };

	expectation.path = path;
	if (!choose_port(files, "--expect", path, &expectation.port, diag) ||
	    !port_files_collect(files, expectation.port, diag) ||
	    !tensor_read(path, expectation.port, &expectation.value, results->options->listener,
			 diag))
		return false;
	ARRAY_PUSH(results->expectations, expectation);
	return true;
}

bool results_open(struct results *results, const struct results_options *options,
		  struct port_files *files, struct diag *diag)
{
	*results = (struct results){ .options = options };
	ARRAY_FOR_EACH(argument, options->expected)
		if (!open_expectation(results, files, *argument, diag))
			return false;
	return !options->labels || open_labels(results, files, diag);
}

bool results_take(struct results *results, struct port_files *files, struct diag *diag)
{
	ARRAY_FOR_EACH(expected, results->expectations)
		if (!port_compare(expected->port, expected->value.items,
				  port_files_result(files, expected->port),
				  results->options->tolerance, diag))
			return diag_in_file(diag, file_display_name(expected->path));
	if (results->scored)
		results->scores = xmemdup(port_files_result(files, results->scored),
					  port_size(results->scored));
	return true;
}

void results_write(const struct results *results, FILE *stream, struct json *json)
{
	if (results->scores)
		labels_write(&results->labels, results->scored, results->scores,
			     results->options->top, stream, json);
}

void results_free(struct results *results)
{
	ARRAY_FOR_EACH(expectation, results->expectations)
		ARRAY_FREE(expectation->value);
	ARRAY_FREE(results->expectations);
	labels_free(&results->labels);
	free(results->scores);
}
