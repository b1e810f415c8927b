#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/number.h"
#include "base/progress.h"
#include "base/text.h"

enum {
	FIRST_READ = 1 << 16
};

static ARRAY(struct reservation {
	const char *what;
	struct stat file;
}) reservations;

const char *file_display_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

void file_reserve(const char *what, const char *path)
{
	struct reservation reservation = { .what = what };

	if (!stat(path, &reservation.file) && S_ISREG(reservation.file.st_mode))
		ARRAY_PUSH(reservations, reservation);
}

static bool check_unreserved(FILE *stream, struct diag *diag)
{
	ARRAY_FOR_EACH(reservation, reservations)
		if (target_is_descriptor(&reservation->file, fileno(stream)))
			return diag_fail(diag,
					 "this is an input, and %s would overwrite it; give each "
					 "output a file of its own",
					 reservation->what);
	return true;
}

/* By the name /dev/stdin, what stands in for a closed stream would open, and seem empty. */
static FILE *open_to_read(const char *path)
{
	if (!strcmp(path, "-"))
		return stdin;
	if (target_descriptor(path) == STDIN_FILENO &&
	    (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY) {
		errno = EBADF;
		return NULL;
	}
	return fopen(path, "rbe");
}

FILE *file_open(const char *path, struct diag *diag)
{
	FILE *stream = open_to_read(path);

	if (!stream) {
		diag_set(diag, "cannot open: %s", strerror(errno));
	} else if (!check_unreserved(stream, diag)) {
		file_close(stream);
		return NULL;
	}
	return stream;
}

void file_close(FILE *stream)
{
	if (stream != stdin)
		fclose(stream);
}

static bool fail_too_large(const char *name, size_t limit, struct diag *diag)
{
	return diag_fail_in(diag, name, 0, "larger than the limit of %s for this kind of file",
			    number_format_size(limit).text);
}

/* Running out of memory here is this file's failure, so that a tool can go on to the next. */
static bool make_room(byte_array *contents, size_t capacity, const char *name, struct diag *diag)
{
	uint8_t *larger = realloc(contents->items, capacity);

	if (!larger)
		return diag_fail_in(diag, name, 0, "cannot read: there is no memory for %s of it",
				    number_format_size(capacity).text);
	contents->items = larger;
	contents->capacity = capacity;
	return true;
}

/* False at the end of the stream. */
static bool fill_room(FILE *stream, byte_array *contents)
{
	while (contents->count < contents->capacity) {
		size_t wanted = MIN(contents->capacity - contents->count, FILE_PIECE);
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
	return !ferror(stream) || diag_fail_in(diag, name, 0, "cannot read: %s", strerror(errno));
}

bool file_read_and_close(FILE *stream, const char *name, size_t limit, file_sniffer *sniff,
			 const void *context, byte_array *contents, struct diag *diag)
{
	*contents = (byte_array){ 0 };
	bool ok = read_stream(stream, name, limit, sniff, context, contents, diag);

	progress_end();
	file_close(stream);
	if (!ok)
		ARRAY_FREE(*contents);
	return ok;
}

bool file_read_sniffing(const char *path, size_t limit, file_sniffer *sniff, const void *context,
			byte_array *contents, struct diag *diag)
{
	const char *name = file_display_name(path);
	FILE *stream = file_open(path, diag);

	*contents = (byte_array){ 0 };
	return stream ? file_read_and_close(stream, name, limit, sniff, context, contents, diag)
		      : diag_in_file(diag, name);
}

bool file_read(const char *path, size_t limit, byte_array *contents, struct diag *diag)
{
	return file_read_sniffing(path, limit, NULL, NULL, contents, diag);
}

bool folder_check(const char *path, struct diag *diag)
{
	struct stat status;

	errno = ENOTDIR;
	return (!stat(path, &status) && S_ISDIR(status.st_mode)) ||
	       diag_fail_in(diag, path, 0, "cannot open: %s", strerror(errno));
}

char *path_join(const char *folder, const char *name)
{
	return xasprintf("%s%s%s", folder, !*folder || text_ends_with(folder, "/") ? "" : "/",
			 name);
}
