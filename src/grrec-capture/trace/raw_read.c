/* Reads a raw trace, and checks all that the rest of the tool takes for granted. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "cli/bytes.h"
#include "cli/limits.h"
#include "cli/number.h"
#include "recording/ranges.h"
#include "src/grrec-capture/grrec.h"
#include "src/grrec-capture/import/import.h"
#include "src/grrec-capture/trace/capture.h"
#include "src/grrec-capture/trace/raw.h"

/* After a failure every read gives 0, so loops end, and callers test `failed` once. */
struct reader {
	FILE *stream;
	z_stream zlib;
	uint8_t packed[BUFSIZ];
	bool ended, failed;
	struct capture *capture;
	ARRAY(page_id) seen;
	uint64_t numbers;
	/* A few bytes can stand for gigabytes of values, so these get their bytes last. */
	ARRAY(byte_array *) values;
	ARRAY(page_id) value_pages;
	uint64_t values_size;
	struct diag *diag;
};

static void require(struct reader *reader, bool condition, const char *problem)
{
	if (condition || reader->failed)
		return;
	reader->failed = true;
	diag_set(reader->diag, "byte %lu: %s; record it again",
		 RAW_HEADER_SIZE + reader->zlib.total_in, problem);
}

static void require_within(struct reader *reader, uint64_t count, uint64_t limit, const char *what)
{
	if (count <= limit || reader->failed)
		return;
	reader->failed = true;
	diag_set(reader->diag,
		 "byte %lu: more than the limit of %" PRIu64 " %s; record a shorter run, or if the "
		 "file is damaged, record it again",
		 RAW_HEADER_SIZE + reader->zlib.total_in, limit, what);
}

/* Returns how many bytes there were. */
static size_t inflate_bytes(struct reader *reader, void *bytes, size_t size)
{
	z_stream *zlib = &reader->zlib;

	zlib->next_out = bytes;
	zlib->avail_out = (uInt)size;
	while (zlib->avail_out && !reader->failed && !reader->ended) {
		if (!zlib->avail_in) {
			zlib->next_in = reader->packed;
			zlib->avail_in = (uInt)fread(reader->packed, 1, sizeof(reader->packed),
						     reader->stream);
		}
		int status = inflate(zlib, Z_NO_FLUSH);

		reader->ended = status == Z_STREAM_END;
		require(reader, status != Z_BUF_ERROR, "the file is cut short");
		require(reader, status == Z_OK || reader->ended, "the file is damaged");
	}
	zlib->next_out = NULL;
	return size - zlib->avail_out;
}

static void get_bytes(struct reader *reader, void *bytes, size_t size)
{
	require(reader, inflate_bytes(reader, bytes, size) == size, "the trace ends too early");
	if (reader->failed)
		memset(bytes, 0, size);
}

static uint64_t get_number(struct reader *reader, uint64_t highest)
{
	uint8_t digit = RAW_MORE_DIGITS;
	uint64_t number = 0;

	for (unsigned shift = 0; digit & RAW_MORE_DIGITS && shift < 64; shift += RAW_DIGIT_BITS) {
		get_bytes(reader, &digit, 1);
		number |= (uint64_t)(digit % RAW_MORE_DIGITS) << shift;
	}
	require(reader, number <= highest && !(digit & RAW_MORE_DIGITS),
		"a number is out of range");
	/* Each costs memory. The pages of values have a limit of their own. */
	if (++reader->numbers > LIMIT_RAW_NUMBERS + reader->value_pages.count)
		require_within(reader,
			       (reader->numbers - reader->value_pages.count) /
				       reader->zlib.total_in,
			       LIMIT_RAW_RATIO, "numbers for each byte of the file");
	return reader->failed ? 0 : number;
}

/* Use the result only if the reader has not failed. */
static uint32_t get_index(struct reader *reader, size_t count)
{
	require(reader, count, "a number is out of range");
	return (uint32_t)get_number(reader, count - 1);
}

static uint64_t get_count(struct reader *reader, uint64_t limit, const char *what)
{
	uint64_t count = get_number(reader, UINT64_MAX);

	require_within(reader, count, limit, what);
	return reader->failed ? 0 : count;
}

#define FOR_EACH_COUNTED(reader, limit, what)                                                      \
	for (uint64_t left = get_count(reader, limit, what); left && !(reader)->failed; left--)

static char *get_text(struct reader *reader)
{
	size_t length = get_number(reader, GR_MAX_NAME);
	char *text = xcalloc(length + 1, 1);

	get_bytes(reader, text, length);
	return text;
}

static page_id get_page(struct reader *reader)
{
	uint64_t number = get_number(reader, RAW_PAGE_NEW + reader->seen.count);
	uint8_t bytes[GPU_PAGE_SIZE];

	if (number != RAW_PAGE_NEW)
		return number < RAW_PAGE_SEEN ? PAGE_OF_ZEROS
					      : reader->seen.items[number - RAW_PAGE_SEEN];
	get_bytes(reader, bytes, sizeof(bytes));
	page_id page = pages_add(&reader->capture->pages, bytes);

	ARRAY_PUSH(reader->seen, page);
	return page;
}

static void get_value(struct reader *reader, byte_array *value, bool expected)
{
	size_t size = get_number(reader, GR_MAX_PORT_SIZE);

	require(reader, !size == !expected, "a tensor's values don't fit its role");
	reader->values_size += size;
	require_within(reader, reader->values_size, LIMIT_RAW_VALUES_SIZE, "bytes of tensors");
	for (size_t done = 0; done < size && !reader->failed; done += GPU_PAGE_SIZE) {
		page_id page = get_page(reader);

		ARRAY_PUSH(reader->value_pages, page);
	}
	value->count = size;
	ARRAY_PUSH(reader->values, value);
}

static void fill_values(struct reader *reader)
{
	const page_id *page = reader->value_pages.items;

	ARRAY_FOR_EACH(place, reader->values) {
		byte_array *value = *place;
		size_t size = reader->failed ? 0 : value->count;

		*value = (byte_array){ size ? xcalloc(size, 1) : NULL, size, size };
		for (size_t done = 0; done < size; done += GPU_PAGE_SIZE, page++)
			if (*page != PAGE_OF_ZEROS)
				memcpy(value->items + done,
				       pages_get(&reader->capture->pages, *page),
				       MIN(GPU_PAGE_SIZE, size - done));
	}
}

static void get_values(struct reader *reader, struct trace *trace)
{
	for (size_t i = 0; i < trace->values.count; i++) {
		const struct tensor *tensor = &reader->capture->tensors.items[i];
		const struct tensor_value *first = &reader->capture->traces[0].values.items[i];
		struct tensor_value *value = &trace->values.items[i];

		get_value(reader, &value->in, tensor_is_in(tensor));
		get_value(reader, &value->out, tensor_is_out(tensor));
		require(reader,
			value->in.count == first->in.count && value->out.count == first->out.count,
			"a tensor's size differs between runs");
	}
}

static void get_buffers(struct reader *reader, struct trace *trace)
{
	uint64_t limit =
		(UINT64_C(1) << reader->capture->gpu->family->address_bits) / GPU_PAGE_SIZE;
	uint64_t total = 0;
	region_array regions = { 0 };

	FOR_EACH_COUNTED(reader, LIMIT_RAW_PAGES, "buffers")
	{
		uint64_t first = get_number(reader, limit);
		uint64_t count = get_number(reader, limit - first);
		uint64_t flags = get_number(reader, DRM_BUFFER_EXECUTABLE | DRM_BUFFER_HEAP);

		require(reader, count, "a buffer is empty");
		total += count;
		require_within(reader, total, LIMIT_RAW_PAGES, "pages of buffers");
		trace_add_buffer(trace, first * GPU_PAGE_SIZE, count * GPU_PAGE_SIZE,
				 (uint32_t)flags);
		ARRAY_PUSH(regions, (struct region){ .address = first, .size = count });
	}
	regions_sort(&regions);
	for (size_t i = 1; i < regions.count; i++)
		require(reader,
			regions.items[i - 1].address + regions.items[i - 1].size <=
				regions.items[i].address,
			"two buffers overlap");
	ARRAY_FREE(regions);
}

static void get_listed(struct reader *reader, struct trace *trace)
{
	uint32_t lowest = 0;

	FOR_EACH_COUNTED(reader, trace->buffers.count, "listed buffers")
	{
		uint32_t id = get_index(reader, trace->buffers.count);

		require(reader, !reader->failed && id >= lowest && trace->buffers.items[id].in_use,
			"a job lists a buffer that is freed, or out of order");
		lowest = id + 1;
		if (!reader->failed)
			trace_list_buffer(trace, id);
	}
}

static void get_changes(struct reader *reader, struct trace *trace, bool by_gpu)
{
	uint64_t lowest = 0;

	FOR_EACH_COUNTED(reader, LIMIT_RAW_PAGES, "changed pages")
	{
		struct page_change change = { .buffer = get_index(reader, trace->buffers.count) };

		if (reader->failed)
			return;
		const struct trace_buffer *buffer = &trace->buffers.items[change.buffer];

		change.index = get_index(reader, buffer_pages(buffer));
		change.page = get_page(reader);
		uint64_t position = (uint64_t)change.buffer * LIMIT_RAW_PAGES + change.index;

		require(reader,
			position >= lowest && trace_find_listing(buffer, trace->jobs.count - 1) <
						      buffer->listings.count,
			"a job changes a page that it does not list, or out of order");
		lowest = position + 1;
		if (!reader->failed)
			trace_change_page(trace, by_gpu, change);
	}
}

static void get_job(struct reader *reader, struct trace *trace)
{
	struct drm_job job = { 0 };
	uint64_t *word = job.words;

	FOR_EACH_COUNTED(reader, LIMIT_RAW_COUNT, "events")
	{
		struct buffer_event event = { .buffer = get_index(reader, trace->buffers.count) };

		event.made = get_number(reader, 1);
		if (!reader->failed)
			trace_note_event(trace, event);
	}
	FOR_EACH_COUNTED(reader, DRM_JOB_WORDS, "words in a job")
	*word++ = get_number(reader, UINT64_MAX);
	trace_add_job(trace, &job);
	trace->jobs.items[trace->jobs.count - 1].duration_ns = get_number(reader, GR_MAX_DELAY_NS);
	get_listed(reader, trace);
	get_changes(reader, trace, false);
	get_changes(reader, trace, true);
}

static void get_marks(struct reader *reader, struct trace *trace)
{
	uint32_t lowest = 0;

	FOR_EACH_COUNTED(reader, LIMIT_RAW_COUNT, "marks")
	{
		struct mark mark = { .kind = (uint32_t)get_number(reader, GRREC_ENTRY) };

		mark.jobs_before = (uint32_t)get_number(reader, trace->jobs.count);
		mark.name = get_text(reader);
		require(reader, mark.jobs_before >= lowest, "marks are out of order");
		lowest = mark.jobs_before;
		ARRAY_PUSH(trace->marks, mark);
	}
}

static void get_trace(struct reader *reader)
{
	struct capture *capture = reader->capture;
	struct trace *trace = capture_add_trace(capture, get_index(reader, TRACE_KINDS));
	bool first = trace == capture->traces;

	require(reader,
		first == (trace->kind == TRACE_USER) &&
			(trace->kind != TRACE_MOVED || trace[-1].kind <= TRACE_MAGIC),
		"the runs are out of order");
	get_values(reader, trace);
	get_buffers(reader, trace);
	FOR_EACH_COUNTED(reader, LIMIT_RAW_COUNT, "jobs")
	get_job(reader, trace);
	require(reader, !first || trace->jobs.count, "the program's run has no jobs");
	get_marks(reader, trace);
}

static void get_tensor(struct reader *reader)
{
	char *name = get_text(reader);
	struct port *port = &capture_add_tensor(reader->capture, name, GR_ROLE_INPUT)->port;

	free(name);
	port->role = (enum gr_role)get_number(reader, GR_ROLE_STATE);
	port->binding = (enum gr_binding)get_number(reader, GR_BY_EITHER);
	port->type = (enum gr_type)get_number(reader, GR_TYPE_UINT64);
	FOR_EACH_COUNTED(reader, GR_MAX_RANK, "dimensions")
	port->shape[port->rank++] = get_number(reader, GR_MAX_PORT_SIZE);
}

static void get_capture(struct reader *reader)
{
	struct capture *capture = reader->capture;
	char *gpu = get_text(reader);
	uint8_t extra;

	capture->gpu = gpu_sku_by_name(gpu);
	if (!capture->gpu && !reader->failed) {
		diag_set(reader->diag, "recorded on '%s', which is not one of %s", gpu,
			 gpu_sku_names().text);
		reader->failed = true;
	}
	free(gpu);
	capture->product = (uint32_t)get_number(reader, UINT32_MAX);
	require(reader,
		capture->gpu &&
			gpu_sku_by_product(capture->gpu->family, capture->product) == capture->gpu,
		"the product id is not that of the GPU named");
	capture->cores = (uint32_t)get_number(reader, UINT32_MAX);
	capture->on_model = get_number(reader, 1);
	capture->warm_up = get_number(reader, UINT16_MAX);
	capture->accept_twice = get_number(reader, 1);
	capture->entry_name = get_text(reader);
	FOR_EACH_COUNTED(reader, GR_MAX_PORTS, "tensors")
	get_tensor(reader);
	FOR_EACH_COUNTED(reader, CAPTURE_MAX_TRACES, "runs")
	get_trace(reader);
	require(reader, capture->trace_count, "there is no run");
	require(reader,
		!inflate_bytes(reader, &extra, 1) && !reader->zlib.avail_in &&
			getc(reader->stream) == EOF,
		"there is more after the end of the trace");
}

static bool read_stream(FILE *stream, struct capture *capture, struct diag *diag)
{
	struct reader reader = { .stream = stream, .capture = capture, .diag = diag };
	uint8_t header[RAW_HEADER_SIZE];
	struct stat status;

	if (!fstat(fileno(stream), &status) && (uint64_t)status.st_size > LIMIT_RAW_SIZE)
		return diag_fail(diag, "larger than the limit of %s for this kind of file",
				 number_format_size(LIMIT_RAW_SIZE).text);
	if (fread(header, sizeof(header), 1, stream) != 1 ||
	    memcmp(header, RAW_MAGIC, RAW_MAGIC_SIZE) != 0)
		return diag_fail(diag, "not a raw trace; --save-raw makes one");
	if (load_le(header + RAW_OLDEST_READER_OFFSET, sizeof(uint32_t)) > RAW_VERSION)
		return diag_fail(diag, "its format, version %" PRIu64 ", needs a newer GPUReplay",
				 load_le(header + RAW_VERSION_OFFSET, sizeof(uint32_t)));
	if (inflateInit(&reader.zlib) != Z_OK)
		return diag_fail(diag, "out of memory");
	get_capture(&reader);
	inflateEnd(&reader.zlib);
	fill_values(&reader);
	ARRAY_FREE(reader.seen);
	ARRAY_FREE(reader.values);
	ARRAY_FREE(reader.value_pages);
	return !reader.failed;
}

bool raw_read(const char *folder, struct capture *capture, struct diag *diag)
{
	char *path = import_path(folder, RAW_FILE_NAME);
	FILE *stream = fopen(path, "rbe");
	bool ok = stream ? read_stream(stream, capture, diag)
			 : diag_fail(diag, "cannot open: %s", strerror(errno));

	if (!ok)
		diag_prepend(diag, "%s: ", path);
	if (stream)
		fclose(stream);
	free(path);
	return ok;
}
