#include "capture/live/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/port_file.h"

enum {
	LONGEST_QUOTE = 300
};

static const char *const stream_paths[] = { "/dev/stdin", "/dev/stdout" };

bool path_is_stream(const char *path, int stream)
{
	return path && (!strcmp(path, "-") || !strcmp(path, stream_paths[stream]) ||
			file_is_same(path, stream_paths[stream]));
}

static int open_bytes(const byte_array *contents)
{
	int descriptor = memfd_create("stream", MFD_CLOEXEC);

	for (size_t done = 0; descriptor >= 0 && done < contents->count;) {
		ssize_t written = pwrite(descriptor, contents->items + done, contents->count - done,
					 (off_t)done);

		if (written < 0) {
			close(descriptor);
			return -1;
		}
		done += (size_t)written;
	}
	return descriptor;
}

bool streams_read(int descriptor, byte_array *contents)
{
	uint8_t chunk[BUFSIZ];
	ssize_t size;

	while ((size = pread(descriptor, chunk, sizeof(chunk), (off_t)contents->count)) > 0)
		bytes_append(contents, chunk, (size_t)size);
	return !size;
}

static bool keep(struct run *run, int stream, int descriptor)
{
	run->streams[stream] = descriptor;
	return descriptor >= 0;
}

static bool open_input(struct session *session, const struct trace *trace, struct run *run)
{
	struct stat status = { 0 };

	for (size_t i = 0; i < trace->values.count; i++) {
		const struct tensor *tensor = &session->capture->tensors.items[i];

		if (!path_is_stream(tensor->in_path, STDIN_FILENO))
			continue;
		byte_array file = port_file_pack(tensor, &trace->values.items[i].in);
		int descriptor = open_bytes(&file);

		ARRAY_FREE(file);
		return keep(run, STDIN_FILENO, descriptor);
	}
	fstat(STDIN_FILENO, &status);
	if (!run->is_rerun) {
		session->input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
		if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
			run->piped_input = &session->piped_input;
		return true;
	}
	if (!S_ISREG(status.st_mode))
		return keep(run, STDIN_FILENO, open_bytes(&session->piped_input));
	return keep(run, STDIN_FILENO, open(stream_paths[STDIN_FILENO], O_RDONLY | O_CLOEXEC)) &&
	       lseek(run->streams[STDIN_FILENO], session->input_offset, SEEK_SET) >= 0;
}

static bool open_output(const struct session *session, struct run *run)
{
	ARRAY_FOR_EACH(tensor, session->capture->tensors)
		if (path_is_stream(tensor->out_path, STDOUT_FILENO))
			return keep(run, STDOUT_FILENO, open_bytes(&(byte_array){ 0 }));
	if (run->is_rerun)
		return keep(run, STDOUT_FILENO, open("/dev/null", O_WRONLY | O_CLOEXEC));
	return !path_is_stream(session->settings->common.object_path, STDOUT_FILENO) ||
	       keep(run, STDOUT_FILENO, fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
}

bool streams_open(struct session *session, const struct trace *trace, struct run *run,
		  struct diag *diag)
{
	return (open_input(session, trace, run) && open_output(session, run) &&
		(!run->is_rerun || keep(run, STDERR_FILENO, open_bytes(&(byte_array){ 0 })))) ||
	       diag_fail(diag, "cannot open the program's standard streams: %s", strerror(errno));
}

void streams_close(struct run *run)
{
	for (size_t i = 0; i < COUNT_OF(run->streams); i++)
		if (run->streams[i] != STREAM_INHERITED)
			close(run->streams[i]);
}

char *streams_last_error(const struct run *run)
{
	byte_array text = { 0 };

	streams_read(run->streams[STDERR_FILENO], &text);
	bytes_extend(&text, 1);
	const char *all = text_trim((char *)text.items), *end = strrchr(all, '\n');
	char *line = *all ? xasprintf("%.*s", LONGEST_QUOTE, end ? end + 1 : all) : NULL;

	ARRAY_FREE(text);
	return line;
}
