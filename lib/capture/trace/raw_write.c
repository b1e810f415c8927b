#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/uleb128.h"
#include "capture/trace/capture.h"
#include "capture/trace/raw.h"
#include "grrec.h"

struct writer {
	FILE *stream;
	uint32_t version;
	const struct gpu_interface *interface;
	z_stream zlib;
	const struct pages *pages;
	struct pages written; /* whose ids give the order of the pages in the file */
};

static void compress_bytes(struct writer *writer, const void *bytes, size_t size, int flush)
{
	uint8_t packed[BUFSIZ];

	writer->zlib.next_in = (Bytef *)bytes;
	writer->zlib.avail_in = (uInt)size;
	do {
		writer->zlib.next_out = packed;
		writer->zlib.avail_out = sizeof(packed);
		deflate(&writer->zlib, flush);
		fwrite(packed, 1, sizeof(packed) - writer->zlib.avail_out, writer->stream);
	} while (!writer->zlib.avail_out);
}

static void put_number(struct writer *writer, uint64_t number)
{
	uint8_t digits[ULEB128_MAX_SIZE];

	compress_bytes(writer, digits, uleb128_encode(digits, number), Z_NO_FLUSH);
}

static void put_text(struct writer *writer, const char *text)
{
	put_number(writer, strlen(text));
	compress_bytes(writer, text, strlen(text), Z_NO_FLUSH);
}

static void put_page(struct writer *writer, const uint8_t *bytes)
{
	size_t seen = writer->written.stored.count;
	page_id id = pages_add(&writer->written, bytes);

	if (id <= seen) {
		put_number(writer, id == PAGE_OF_ZEROS ? RAW_PAGE_ZEROS : RAW_PAGE_SEEN + id - 1);
		return;
	}
	progress_show("saving page", id, 0);
	put_number(writer, RAW_PAGE_NEW);
	compress_bytes(writer, bytes, GPU_PAGE_SIZE, Z_NO_FLUSH);
}

/* As pages, so that a tensor that lies at the start of a buffer is stored once. */
static void put_value(struct writer *writer, const byte_array *value)
{
	put_number(writer, value->count);
	for (size_t offset = 0; offset < value->count; offset += GPU_PAGE_SIZE) {
		uint8_t page[GPU_PAGE_SIZE] = { 0 };

		memcpy(page, value->items + offset, MIN(sizeof(page), value->count - offset));
		put_page(writer, page);
	}
}

static void put_changes(struct writer *writer, const page_changes *changes)
{
	put_number(writer, changes->count);
	ARRAY_FOR_EACH(change, *changes) {
		put_number(writer, change->buffer);
		put_number(writer, change->index);
		put_page(writer, pages_get(writer->pages, change->page));
	}
}

static void put_job(struct writer *writer, const struct trace_job *job)
{
	struct drm_job stored = job->job;
	size_t words = GPU_JOB_WORDS;

	raw_toggle_usual_words(writer->interface, &stored);
	put_number(writer, job->events.count);
	ARRAY_FOR_EACH(event, job->events) {
		put_number(writer, event->buffer);
		put_number(writer, event->made);
	}
	while (words && !stored.words[words - 1])
		words--;
	put_number(writer, words);
	for (size_t i = 0; i < words; i++)
		put_number(writer, stored.words[i]);
	put_number(writer, job->duration_ns);
	put_number(writer, job->buffers.count);
	ARRAY_FOR_EACH(buffer, job->buffers)
		put_number(writer, *buffer);
	put_changes(writer, &job->by_cpu);
	put_changes(writer, &job->by_gpu);
}

static void put_mark(struct writer *writer, const struct mark *mark)
{
	put_number(writer, mark->kind);
	put_number(writer, mark->jobs_before);
	put_text(writer, mark->name);
	if (writer->version > 1)
		put_number(writer, mark->is_declared);
	if (mark->is_declared) {
		put_number(writer, mark->buffer);
		put_number(writer, mark->offset);
	}
}

static void put_trace(struct writer *writer, const struct trace *trace, bool is_check)
{
	put_number(writer, is_check ? RAW_KIND_CHECK : trace->kind);
	ARRAY_FOR_EACH(value, trace->values) {
		put_value(writer, &value->in);
		put_value(writer, &value->out);
	}
	put_number(writer, trace->buffers.count);
	ARRAY_FOR_EACH(buffer, trace->buffers) {
		put_number(writer, buffer->address / GPU_PAGE_SIZE);
		put_number(writer, buffer_pages(buffer));
		put_number(writer, buffer->flags);
	}
	put_number(writer, trace->jobs.count);
	ARRAY_FOR_EACH(job, trace->jobs)
		put_job(writer, job);
	put_number(writer, trace->marks.count);
	ARRAY_FOR_EACH(mark, trace->marks)
		put_mark(writer, mark);
}

static void put_double(struct writer *writer, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	put_number(writer, bits);
}

static void put_domain(struct writer *writer, const struct domain *domain)
{
	put_number(writer, domain->is_limited);
	if (!domain->is_limited)
		return;
	put_number(writer, domain->allows_nan);
	put_double(writer, domain->low);
	put_double(writer, domain->high);
}

static void put_tensor(struct writer *writer, const struct tensor *tensor)
{
	const struct port *port = &tensor->port;

	put_text(writer, port->name);
	put_number(writer, port->role);
	put_number(writer, port->binding);
	put_number(writer, port->type);
	put_number(writer, port->rank);
	for (size_t i = 0; i < port->rank; i++)
		put_number(writer, port->shape[i]);
	if (writer->version > 1)
		put_number(writer, tensor->has_shape);
	if (writer->version > 2)
		put_domain(writer, &port->domain);
}

static void put_capture(struct writer *writer, const struct capture *capture)
{
	put_text(writer, capture->gpu->name);
	put_number(writer, capture->product);
	put_number(writer, capture->cores);
	put_number(writer, capture->on_model);
	put_number(writer, capture->warm_up);
	if (writer->version > 2)
		put_number(writer, capture->skip);
	put_number(writer, capture->accept_twice);
	put_text(writer, capture->entry_name);
	put_number(writer, capture->tensors.count);
	ARRAY_FOR_EACH(tensor, capture->tensors)
		put_tensor(writer, tensor);
	put_number(writer, capture->trace_count);
	for (size_t i = 0; i < capture->trace_count; i++)
		put_trace(writer, &capture->traces[i],
			  capture_is_check(capture, &capture->traces[i]));
}

/* The oldest that can hold the capture, so that earlier releases read what they can. */
static uint32_t choose_version(const struct capture *capture)
{
	bool has_domain = false;

	ARRAY_FOR_EACH(tensor, capture->tensors)
		has_domain |= tensor->port.domain.is_limited;
	if (has_domain || capture->skip)
		return 3;
	ARRAY_FOR_EACH(tensor, capture->tensors)
		if (tensor->port.type == GR_TYPE_BOOL || (tensor->has_shape && !tensor->port.rank))
			return 2;
	for (size_t i = 0; i < capture->trace_count; i++)
		ARRAY_FOR_EACH(mark, capture->traces[i].marks)
			if (mark->is_declared || mark->kind == GRREC_LABEL)
				return 2;
	return 1;
}

static bool write_file(const struct capture *capture, const char *path, struct diag *diag)
{
	uint8_t header[RAW_HEADER_SIZE] = RAW_MAGIC;
	struct output output;

	if (!output_open(&output, path, diag))
		return false;
	struct writer writer = { .stream = output.stream,
				 .version = choose_version(capture),
				 .interface = capture->gpu->interface,
				 .pages = &capture->pages };

	if (deflateInit(&writer.zlib, Z_DEFAULT_COMPRESSION) != Z_OK) {
		output_discard(&output);
		return diag_fail(diag, "%s: out of memory", path);
	}
	store_le(header + RAW_VERSION_OFFSET, sizeof(uint32_t), writer.version);
	store_le(header + RAW_OLDEST_READER_OFFSET, sizeof(uint32_t), writer.version);
	fwrite(header, 1, sizeof(header), output.stream);
	put_capture(&writer, capture);
	compress_bytes(&writer, "", 0, Z_FINISH);
	deflateEnd(&writer.zlib);
	pages_free(&writer.written);
	return output_commit(&output, diag);
}

bool raw_write(const struct capture *capture, const char *folder, struct diag *diag)
{
	bool made = !mkdir(folder, ACCESSPERMS);

	if (!made && errno != EEXIST)
		return diag_fail(diag, "%s: cannot make this folder: %s", folder, strerror(errno));
	char *path = path_join(folder, RAW_FILE_NAME);
	bool ok = write_file(capture, path, diag);

	free(path);
	if (!ok && made)
		rmdir(folder);
	return ok;
}
