#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/store.h"

/* Outputs whose temporary files must go if the program ends early. */
static struct output *volatile unfinished;

static void (*prepare_cleanup)(void);

void output_remove_unfinished(void)
{
	for (struct output *output = unfinished; output; output = output->next)
		unlink(output->temporary);
}

void output_set_cleanup_hook(void (*prepare)(void))
{
	prepare_cleanup = prepare;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

static void open_temporary(struct output *output, mode_t mode)
{
	/* Renaming onto a symbolic link would replace the link, not the file that it names. */
	output->target = target_path(output->path);
	int folder_length = (int)(basename(output->target) - output->target);
	char *temporary = xasprintf("%.*s.gr-XXXXXX", folder_length, output->target);

	if (prepare_cleanup)
		prepare_cleanup();
	prepare_cleanup = NULL;
	int descriptor = mkostemp(temporary, O_CLOEXEC);

	if (descriptor < 0) {
		free(temporary);
		return;
	}
	output->temporary = temporary;
	output->next = unfinished;
	unfinished = output;
	fchmod(descriptor, mode);
	output->stream = fdopen(descriptor, "wb");
}

static bool output_fail(struct output *output, struct diag *diag)
{
	diag_set(diag, "cannot write: %s", strerror(errno));
	diag_set_file(diag, output->stream == stdout ? "standard output" : output->path, 0);
	output_discard(output);
	return false;
}

/* The tool's own descriptors close on exec, which tells them from those that it was given. */
static FILE *open_descriptor(int descriptor)
{
	if (fcntl(descriptor, F_GETFD) || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
		errno = EBADF;
		return NULL;
	}
	return fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "wb");
}

/* For `-o log >>log`: a new file in its place would lose what the log holds. */
static int find_redirection(const struct stat *file)
{
	for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
		if (target_is_descriptor(file, descriptor))
			return descriptor;
	return -1;
}

static void open_path(struct output *output)
{
	int descriptor = target_descriptor(output->path);
	struct stat status;

	if (descriptor < 0 && stat(output->path, &status)) {
		if (errno == ENOENT)
			open_temporary(output, new_file_mode());
	} else if (descriptor >= 0 || (descriptor = find_redirection(&status)) >= 0) {
		output->stream = open_descriptor(descriptor);
	} else if (S_ISREG(status.st_mode)) {
		open_temporary(output, status.st_mode & ACCESSPERMS);
	} else {
		output->stream = fopen(output->path, "wbe");
	}
}

bool output_open(struct output *output, const char *path, struct diag *diag)
{
	*output = (struct output){ .path = path };
	progress_clear();
	if (!strcmp(path, "-"))
		output->stream = stdout;
	else
		open_path(output);
	return output->stream || output_fail(output, diag);
}

bool output_flush(struct output *output, struct diag *diag)
{
	progress_clear();
	return (!fflush(output->stream) && !ferror(output->stream)) || output_fail(output, diag);
}

static void output_forget(struct output *output)
{
	for (struct output *volatile *link = &unfinished; *link; link = &(*link)->next) {
		if (*link == output) {
			*link = output->next;
			break;
		}
	}
	free(output->temporary);
	free(output->target);
	*output = (struct output){ 0 };
}

bool output_commit(struct output *output, struct diag *diag)
{
	if (!output_flush(output, diag))
		return false;
	if (!stores_check_files(diag)) {
		output_discard(output);
		return false;
	}
	FILE *stream = output->stream;

	output->stream = NULL;
	if ((stream != stdout && fclose(stream)) ||
	    (output->temporary && rename(output->temporary, output->target)))
		return output_fail(output, diag);
	output_forget(output);
	return true;
}

void output_discard(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	output_forget(output);
}

void output_begin_progress(FILE *stream, const char *what, uint64_t total)
{
	struct stat status;

	if (!fstat(fileno(stream), &status) && S_ISREG(status.st_mode))
		progress_begin(what, total);
}

void output_write(struct output *output, const void *data, size_t size)
{
	for (size_t done = 0, piece; done < size && !ferror(output->stream); done += piece) {
		piece = MIN(size - done, FILE_PIECE);
		fwrite((const uint8_t *)data + done, 1, piece, output->stream);
		progress_advance(piece);
	}
}

bool file_write(const char *path, const void *data, size_t size, struct diag *diag)
{
	struct output output;

	if (!output_open(&output, path, diag))
		return false;
	output_begin_progress(output.stream, "writing", size);
	output_write(&output, data, size);
	progress_end();
	return output_commit(&output, diag);
}
