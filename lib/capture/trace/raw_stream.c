#include "capture/trace/raw_stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/progress.h"
#include "base/uleb128.h"
#include "capture/trace/raw.h"
#include "gr/format.h"

void raw_require(struct raw_stream *stream, bool condition, const char *problem)
{
	if (condition || stream->failed)
		return;
	stream->failed = true;
	diag_set(stream->diag, "byte %lu: %s; record it again",
		 RAW_HEADER_SIZE + stream->zlib.total_in, problem);
}

void raw_require_within(struct raw_stream *stream, uint64_t count, uint64_t limit, const char *what)
{
	if (count <= limit || stream->failed)
		return;
	stream->failed = true;
	diag_set(stream->diag,
		 "byte %lu: more than the limit of %" PRIu64 " %s; record a shorter run, or if the "
		 "file is damaged, record it again",
		 RAW_HEADER_SIZE + stream->zlib.total_in, limit, what);
}

/* Returns how many bytes there were. */
static size_t inflate_bytes(struct raw_stream *stream, void *bytes, size_t size)
{
	z_stream *zlib = &stream->zlib;

	zlib->next_out = bytes;
	zlib->avail_out = (uInt)size;
	while (zlib->avail_out && !stream->failed && !stream->ended) {
		if (!zlib->avail_in) {
			zlib->next_in = stream->packed;
			zlib->avail_in = (uInt)fread(stream->packed, 1, sizeof(stream->packed),
						     stream->file);
			progress_advance(zlib->avail_in);
		}
		int status = inflate(zlib, Z_NO_FLUSH);

		stream->ended = status == Z_STREAM_END;
		raw_require(stream, status != Z_BUF_ERROR, "the file is cut short");
		raw_require(stream, status == Z_OK || stream->ended, "the file is damaged");
	}
	zlib->next_out = NULL;
	return size - zlib->avail_out;
}

void raw_bytes(struct raw_stream *stream, void *bytes, size_t size)
{
	raw_require(stream, inflate_bytes(stream, bytes, size) == size, "the trace ends too early");
	if (stream->failed)
		memset(bytes, 0, size);
}

static uint8_t next_byte(void *stream)
{
	uint8_t byte;

	raw_bytes(stream, &byte, 1);
	return byte;
}

uint64_t raw_number(struct raw_stream *stream, uint64_t highest)
{
	uint64_t number;
	bool fits = uleb128_decode(next_byte, stream, &number);

	raw_require(stream, fits && number <= highest, "a number is out of range");
	/* Each costs memory. */
	if (++stream->numbers > LIMIT_RAW_NUMBERS + stream->exempt_numbers)
		raw_require_within(
			stream, (stream->numbers - stream->exempt_numbers) / stream->zlib.total_in,
			LIMIT_RAW_RATIO, "numbers for each byte of the file");
	return stream->failed ? 0 : number;
}

uint32_t raw_index(struct raw_stream *stream, size_t count)
{
	raw_require(stream, count, "a number is out of range");
	return (uint32_t)raw_number(stream, count - 1);
}

uint64_t raw_count(struct raw_stream *stream, uint64_t limit, const char *what)
{
	uint64_t count = raw_number(stream, UINT64_MAX);

	raw_require_within(stream, count, limit, what);
	return stream->failed ? 0 : count;
}

char *raw_text(struct raw_stream *stream)
{
	size_t length = raw_number(stream, GR_MAX_NAME);
	char *text = xcalloc(length + 1, 1);

	raw_bytes(stream, text, length);
	return text;
}

static bool start(struct raw_stream *stream)
{
	uint8_t header[RAW_HEADER_SIZE];
	struct stat status;
	uint64_t size = fstat(fileno(stream->file), &status) ? 0 : (uint64_t)status.st_size;

	if (size > LIMIT_RAW_SIZE)
		return diag_fail(stream->diag, "larger than the limit of %s for this kind of file",
				 number_format_size(LIMIT_RAW_SIZE).text);
	if (fread(header, sizeof(header), 1, stream->file) != 1 ||
	    memcmp(header, RAW_MAGIC, RAW_MAGIC_SIZE) != 0)
		return diag_fail(stream->diag, "not a raw trace; --save-raw makes one");
	stream->version = (uint32_t)load_le(header + RAW_OLDEST_READER_OFFSET, sizeof(uint32_t));
	if (stream->version > RAW_VERSION)
		return diag_fail(stream->diag,
				 "its format, version %" PRIu64 ", needs a newer GPUReplay",
				 load_le(header + RAW_VERSION_OFFSET, sizeof(uint32_t)));
	if (inflateInit(&stream->zlib) != Z_OK)
		out_of_memory();
	progress_begin("reading the trace", size);
	return true;
}

bool raw_open(struct raw_stream *stream, const char *path, struct diag *diag)
{
	*stream = (struct raw_stream){ .file = file_open(path, diag), .diag = diag };
	if (!stream->file)
		return false;
	if (start(stream))
		return true;
	fclose(stream->file);
	return false;
}

void raw_close(struct raw_stream *stream)
{
	uint8_t extra;

	raw_require(stream,
		    !inflate_bytes(stream, &extra, 1) && !stream->zlib.avail_in &&
			    getc(stream->file) == EOF,
		    "there is more after the end of the trace");
	progress_end();
	inflateEnd(&stream->zlib);
	fclose(stream->file);
}
