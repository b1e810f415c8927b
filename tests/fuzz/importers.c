/* The importers of traces, from a folder's files to a recording. */
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/random.h"
#include "capture/lower/finish.h"
#include "capture/lower/lower.h"
#include "capture/tensors.h"
#include "capture/trace/raw.h"
#include "recording/file.h"
#include "src/grrec-capture/import/ftrace/ftrace.h"
#include "src/grrec-capture/import/kbase/kbase.h"
#include "tests/fuzz/fuzz.h"

/* An input is a folder's files, with this between them. The first is text. */
#define NEXT_FILE "\n--next file--\n"

static size_t first_file_size(const uint8_t *data, size_t size)
{
	const uint8_t *end = size ? memmem(data, size, NEXT_FILE, strlen(NEXT_FILE)) : NULL;

	return end ? (size_t)(end - data) : size;
}

static void write_folder(const char *const *names, const uint8_t *data, size_t size)
{
	for (; *names; names++) {
		size_t length = first_file_size(data, size);

		free(fuzz_write(*names, data, length));
		length = MIN(size, length + strlen(NEXT_FILE));
		data += length;
		size -= length;
	}
}

static size_t mutate_folder(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	size_t text_size = first_file_size(data, size), rest_size = size - text_size;

	if (rest_size && random_next(&seed) % 2)
		return text_size +
		       fuzz_mutate_sparse(data + text_size, rest_size, room - text_size, seed);
	uint8_t *rest = xmemdup(data + text_size, rest_size);

	text_size = fuzz_mutate_lines(data, text_size, room - rest_size, seed);
	memcpy(data + text_size, rest, rest_size);
	free(rest);
	return text_size + rest_size;
}

/* grrec-capture checks a recording as it writes it. */
static enum fuzz_depth use(struct recording *recording, bool imported)
{
	struct diag diag;
	bool verifies =
		imported && recording_check(recording, &diag) && fuzz_use_recording(recording);

	recording_free(recording);
	return verifies ? FUZZ_USED : FUZZ_READ;
}

static enum fuzz_depth run_kbase(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "gr_io_history", "gr_mem_contents", "gr_pgt",
					     "gr_sync_as", NULL };
	struct recording recording;
	struct diag diag;

	write_folder(names, data, size);
	return kbase_import(fuzz_folder(), NULL, &recording, &diag) ? use(&recording, true)
								    : FUZZ_REFUSED;
}

const struct fuzz_target fuzz_kbase = { "kbase", run_kbase, mutate_folder };

static enum fuzz_depth run_ftrace(const uint8_t *data, size_t size)
{
	static const char *const names[] = { FTRACE_LOG, "mem_a.elf", "mem_b_0x00040000.bin",
					     "manifest.yaml", NULL };
	char *path = xasprintf("%s/manifest.yaml", fuzz_folder());
	struct recording recording;
	struct manifest manifest;
	struct diag diag;

	write_folder(names, data, size);
	bool described = manifest_read(path, &manifest, &diag);
	bool imported =
		ftrace_import(fuzz_folder(), described ? &manifest : NULL, &recording, &diag);

	manifest_free(&manifest);
	free(path);
	return imported ? use(&recording, true) : FUZZ_REFUSED;
}

const struct fuzz_target fuzz_ftrace = { "v3d-ftrace", run_ftrace, mutate_folder };

/* An input is a header and then the stream's contents, since zlib would refuse most changes. */
static void write_raw(const uint8_t *data, size_t size)
{
	size_t header_size = MIN(size, RAW_HEADER_SIZE);
	uLongf packed_size = compressBound(size);
	uint8_t *file = xcalloc(header_size + packed_size, 1);

	if (size)
		memcpy(file, data, header_size);
	compress2(file + header_size, &packed_size, data + header_size, size - header_size,
		  Z_NO_COMPRESSION);
	free(fuzz_write(RAW_FILE_NAME, file, header_size + packed_size));
	free(file);
}

static enum fuzz_depth run_raw(const uint8_t *data, size_t size)
{
	struct recording recording = { 0 };
	/* A mutated grid would otherwise be observed for the minutes that the default limit allows.
	 */
	struct capture capture = { .observed_steps = 1 << 24 };
	struct lowered lowered = { 0 };
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct diag diag;

	write_raw(data, size);
	if (raw_read(fuzz_folder(), &capture, &diag)) {
		bool ok = (!capture.tensors.count || tensors_describe(&capture, NULL, &diag)) &&
			  tensors_name_entries(&capture, NULL, &diag) &&
			  lower_capture(&capture, &lowered, &diag) == LOWER_OK &&
			  lowered_to_object(&capture, &lowered, NULL, &recording, &diag);

		depth = use(&recording, ok);
	}
	lowered_free(&lowered);
	capture_free(&capture);
	return depth;
}

const struct fuzz_target fuzz_raw = { "raw", run_raw, fuzz_mutate_sparse };
