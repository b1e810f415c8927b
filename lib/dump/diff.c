/* Runs diff(1) on the two files' listings. */
#include "dump/diff.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	DIFFERENT = 1 /* diff's status */
};

static bool refuse_temporary(struct diag *diag)
{
	return diag_fail(diag, "cannot write a temporary file: %s", strerror(errno));
}

static bool write_listing(const struct report *report, FILE *stream, struct diag *diag)
{
	struct report plain = { "File", report->file, report->recording, stream, NULL };

	if (!listing_write(&plain, diag))
		return diag_in_file(diag, report->name);
	if (fflush(stream) || ferror(stream))
		return refuse_temporary(diag);
	rewind(stream);
	return true;
}

static bool run_diff(const char *const names[2], FILE *const listings[2], FILE *output,
		     struct diag *diag)
{
	char *paths[] = { xasprintf("/dev/fd/%d", fileno(listings[0])),
			  xasprintf("/dev/fd/%d", fileno(listings[1])) };
	const char *const arguments[] = { "diff",    "-u",     "-F",      "^[A-Z].*:$",
					  "--label", names[0], "--label", names[1],
					  paths[0],  paths[1], NULL };
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
	int error =
		posix_spawnp(&child, *arguments, &actions, NULL, (char *const *)arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	free(paths[0]);
	free(paths[1]);
	if (error)
		return diag_fail(diag, "cannot run diff: %s; install diffutils", strerror(error));
	return (waitpid(child, &status, 0) == child && WIFEXITED(status) &&
		WEXITSTATUS(status) <= DIFFERENT) ||
	       diag_fail(diag, "diff could not compare %s and %s", names[0], names[1]);
}

static void copy_lines(const struct report *report, FILE *lines)
{
	struct json *json = report->json;
	char *line = NULL;
	size_t room = 0, count = 0;

	rewind(lines);
	if (json) {
		json_begin_object(json, NULL);
		json_begin_array(json, "lines");
	}
	for (; getline(&line, &room, lines) > 0; count++) {
		line[strcspn(line, "\n")] = '\0';
		if (json)
			json_string(json, NULL, line);
		else
			fprintf(report->stream, "%s\n", line);
	}
	if (json) {
		json_end_array(json);
		json_bool(json, "same", !count);
		json_end_object(json);
	}
	free(line);
}

bool report_difference(const struct report *first, const struct report *second, struct diag *diag)
{
	FILE *files[] = { tmpfile(), tmpfile(), tmpfile() };
	bool ok =
		((files[0] && files[1] && files[2]) || refuse_temporary(diag)) &&
		write_listing(first, files[0], diag) && write_listing(second, files[1], diag) &&
		run_diff((const char *const[]){ first->name, second->name }, files, files[2], diag);

	if (ok)
		copy_lines(first, files[2]);
	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (files[i])
			fclose(files[i]);
	return ok;
}
