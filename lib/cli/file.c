#include "cli/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/bytes.h"
#include "cli/number.h"
#include "cli/progress.h"

enum {
	FIRST_READ = 1 << 16,
	PIECE = 1 << 20 /* read or written between two reports of progress */
};

/* Outputs whose temporary files must go if the program ends early. */
static struct output *volatile unfinished;

const char *file_display_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

static bool fail_too_large(const char *name, size_t limit, struct diag *diag)
{
	return diag_fail(diag, "%s: larger than the limit of %s for this kind of file", name,
			 number_format_size(limit).text);
}

/* Running out of memory here is this file's failure, so that a tool can go on to the next. */
static bool make_room(byte_array *contents, size_t capacity, const char *name, struct diag *diag)
{
	uint8_t *larger = realloc(contents->items, capacity);

	if (!larger)
		return diag_fail(diag, "%s: cannot read: there is no memory for %s of it", name,
				 number_format_size(capacity).text);
	contents->items = larger;
	contents->capacity = capacity;
	return true;
}

/* False at the end of the stream. */
static bool fill_room(FILE *stream, byte_array *contents)
{
	while (contents->count < contents->capacity) {
		size_t wanted = MIN(contents->capacity - contents->count, PIECE);
		size_t got = fread(contents->items + contents->count, 1, wanted, stream);

		contents->count += got;
		if (got < wanted)
			return false;
		progress_advance(got);
	}
	return true;
}

static bool read_stream(FILE *stream, const char *name, size_t limit, file_sniffer *sniff,
			const void *context, byte_array *contents, struct diag *diag)
{
	struct stat status;
	uint64_t size = !fstat(fileno(stream), &status) && S_ISREG(status.st_mode)
				? (uint64_t)status.st_size
				: 0;

	if (size > limit)
		return fail_too_large(name, limit, diag);
	if (!make_room(contents, FIRST_READ, name, diag))
		return false;
	progress_begin("reading", size);
	bool more = fill_room(stream, contents);

	if (more && sniff && !(limit = sniff(contents, context))) {
		contents->items[--contents->count] = '\0';
		return true;
	}
	while (more && MAX(size, contents->count) <= limit) {
		/* The byte to spare shows that the end has come, and then holds the NUL. */
		uint64_t wanted = size >= contents->count ? size : MIN(2 * contents->count, limit);

		if (!make_room(contents, wanted + 1, name, diag))
			return false;
		more = fill_room(stream, contents);
	}
	if (MAX(size, contents->count) > limit)
		return fail_too_large(name, limit, diag);
	contents->items[contents->count] = '\0';
	return !ferror(stream) || diag_fail(diag, "%s: cannot read: %s", name, strerror(errno));
}

bool file_read_sniffing(const char *path, size_t limit, file_sniffer *sniff, const void *context,
			byte_array *contents, struct diag *diag)
{
	FILE *stream = strcmp(path, "-") ? fopen(path, "rbe") : stdin;

	*contents = (byte_array){ 0 };
	if (!stream)
		return diag_fail(diag, "%s: cannot open: %s", path, strerror(errno));
	bool ok =
		read_stream(stream, file_display_name(path), limit, sniff, context, contents, diag);

	progress_end();
	if (stream != stdin)
		fclose(stream);
	if (!ok)
		ARRAY_FREE(*contents);
	return ok;
}

bool file_read(const char *path, size_t limit, byte_array *contents, struct diag *diag)
{
	return file_read_sniffing(path, limit, NULL, NULL, contents, diag);
}

static void remove_unfinished(void)
{
	for (struct output *output = unfinished; output; output = output->next)
		unlink(output->temporary); /* NOLINT(bugprone-signal-handler,cert-sig30-c): safe */
}

static void end_by_signal(int number)
{
	remove_unfinished();
	raise(number);
}

static void watch_for_early_end(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	static bool watching;
	struct sigaction old,
		action = { .sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND };

	if (watching)
		return;
	watching = true;
	atexit(remove_unfinished);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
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
	output->target = realpath(output->path, NULL);
	if (!output->target)
		output->target = xstrdup(output->path);
	int folder_length = (int)(basename(output->target) - output->target);
	char *temporary = xasprintf("%.*s.gr-XXXXXX", folder_length, output->target);

	watch_for_early_end();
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
	diag_set(diag, "%s: cannot write: %s",
		 output->stream == stdout ? "standard output" : output->path, strerror(errno));
	output_discard(output);
	return false;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* For `-o /dev/stdout >>log`: a new file in its place would lose what the log holds. */
static int find_redirection(const struct stat *file)
{
	struct stat status;

	for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
		if (!fstat(descriptor, &status) && is_same_file(&status, file))
			return descriptor;
	return -1;
}

bool output_open(struct output *output, const char *path, struct diag *diag)
{
	struct stat status;
	bool exists = !stat(path, &status);
	int redirected = exists ? find_redirection(&status) : -1;

	*output = (struct output){ .path = path };
	progress_clear();
	if (!strcmp(path, "-"))
		output->stream = stdout;
	else if (exists && !S_ISREG(status.st_mode))
		output->stream = fopen(path, "wbe");
	else if (redirected >= 0)
		output->stream = fdopen(fcntl(redirected, F_DUPFD_CLOEXEC, 0), "wb");
	else
		open_temporary(output, exists ? status.st_mode & ACCESSPERMS : new_file_mode());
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

bool file_write(const char *path, const void *data, size_t size, struct diag *diag)
{
	struct output output;

	if (!output_open(&output, path, diag))
		return false;
	output_begin_progress(output.stream, "writing", size);
	for (size_t done = 0, piece; done < size && !ferror(output.stream); done += piece) {
		piece = MIN(size - done, PIECE);
		fwrite((const uint8_t *)data + done, 1, piece, output.stream);
		progress_advance(piece);
	}
	progress_end();
	return output_commit(&output, diag);
}

bool folder_check(const char *path, struct diag *diag)
{
	struct stat status;

	errno = ENOTDIR;
	return (!stat(path, &status) && S_ISDIR(status.st_mode)) ||
	       diag_fail(diag, "%s: cannot open: %s", path, strerror(errno));
}

bool file_is_same(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && is_same_file(&first, &second);
}

static char *full_path(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *folder = slash ? xasprintf("%.*s/", (int)(slash - path), path) : xstrdup(".");
	char *real = realpath(folder, NULL);
	char *full = xasprintf("%s/%s", real ? real : folder, slash ? slash + 1 : path);

	free(real);
	free(folder);
	return full;
}

bool output_is_same(const char *a, const char *b)
{
	char *first = full_path(a), *second = full_path(b);
	bool same = !strcmp(first, second) || file_is_same(a, b);

	free(first);
	free(second);
	return same;
}
