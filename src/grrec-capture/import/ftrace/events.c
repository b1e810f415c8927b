/* ftrace.txt: lines of "TASK-PID [CPU] FLAGS SECONDS: EVENT: NAME=VALUE ...". */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "gpu/interface/v3d/v3d.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/ftrace/files.h"
#include "src/grrec-capture/import/log.h"

#define DIGITS "0123456789"

enum {
	NS_DIGITS = 9,
	LONGEST_VALUE = 32,
	ELF_DUMP_PAGES = 0xffff /* from page 0, it stands for an ELF file */
};

/* The text after an event's name. The first failure is kept, and later calls give zeros. */
struct fields {
	const char *text;
	struct diag *diag;
	bool failed;
};

struct value {
	char text[LONGEST_VALUE + 1];
};

static void refuse(struct fields *fields, const char *name, const char *problem)
{
	if (!fields->failed)
		diag_set(fields->diag, "its '%s' %s", name, problem);
	fields->failed = true;
}

static struct value text_of(struct fields *fields, const char *name)
{
	struct value value = { "" };

	for (const char *at = fields->text; (at = strcasestr(at, name)); at++) {
		if ((at != fields->text && !isspace((unsigned char)at[-1])) ||
		    at[strlen(name)] != '=')
			continue;
		at += strlen(name) + 1;
		size_t length = strcspn(at, " \t,");

		if (length > LONGEST_VALUE)
			refuse(fields, name, "is too long");
		else
			memcpy(value.text, at, length);
		return value;
	}
	refuse(fields, name, "is missing");
	return value;
}

static uint32_t word_of(struct fields *fields, const char *name)
{
	uint64_t word = 0;

	if (!number_parse(text_of(fields, name).text, &word) || word > UINT32_MAX)
		refuse(fields, name, "is not a 32-bit number");
	return (uint32_t)word;
}

/* A '~' marks an access that the paper's replayer skips. What it is shows in the register. */
static void parse_register(struct fields *fields, struct ftrace_event *event)
{
	static const char *const groups[V3D_GROUP_COUNT] = {
		[V3D_GROUP_HUB] = "hub", [V3D_GROUP_CORE] = "core", [V3D_GROUP_BRIDGE] = "bridge"
	};
	struct value name = text_of(fields, "group");
	uint32_t offset = word_of(fields, "offset");
	uint64_t group = 0;

	while (group < V3D_GROUP_COUNT &&
	       strcasecmp(groups[group], name.text + (*name.text == '~')) != 0)
		group++;
	if (group == V3D_GROUP_COUNT)
		refuse(fields, "group", "is not one that V3D 4.2 has: hub, core or bridge");
	if (strcmp(text_of(fields, "core").text, group == V3D_GROUP_CORE ? "0" : "-1") != 0)
		refuse(fields, "core", "is not 0 for the one core, or -1 for another group");
	if (offset < V3D_GROUP_SIZE)
		event->reg = gpu_register_by_id(&v3d_interface, GR_REGISTER_ID(group, offset));
	if (!event->reg)
		refuse(fields, "offset", "is not that of a known register");
}

static void parse_access(struct fields *fields, struct ftrace_event *event)
{
	struct value direction = text_of(fields, "rw");

	parse_register(fields, event);
	event->value = word_of(fields, "val");
	event->mask = UINT32_MAX;
	if (!strcasecmp(direction.text, "w"))
		event->kind = FTRACE_WRITE;
	else if (strcasecmp(direction.text, "r") != 0)
		refuse(fields, "rw", "is neither r nor w");
}

static void parse_wait(struct fields *fields, struct ftrace_event *event)
{
	parse_register(fields, event);
	event->mask = word_of(fields, "mask");
	event->value = word_of(fields, "expected");
}

static void parse_range(struct fields *fields, struct ftrace_event *event, const char *start,
			const char *count, uint64_t unit)
{
	event->address = word_of(fields, start) * unit;
	event->size = word_of(fields, count) * unit;
	if (!event->size ||
	    !range_within(event->address, event->size, UINT64_C(1) << V3D_ADDRESS_BITS))
		refuse(fields, count, "is 0, or reaches past the GPU's 4 GiB of addresses");
}

static void parse_map(struct fields *fields, struct ftrace_event *event)
{
	parse_range(fields, event, "start_page", "num_pages", GR_PAGE_SIZE);
	uint32_t is_map = word_of(fields, "is_map");

	if (is_map > 1)
		refuse(fields, "is_map", "is neither 0 nor 1");
	event->kind = is_map ? FTRACE_MAP : FTRACE_UNMAP;
}

/* The tag becomes part of a file's name, so it must not lead out of the folder. */
static void parse_dump(struct fields *fields, struct ftrace_event *event)
{
	struct value tag = text_of(fields, "tag");

	if (event->kind == FTRACE_DUMP_BYTES)
		parse_range(fields, event, "start_addr", "num_bytes", 1);
	else
		parse_range(fields, event, "start_page", "num_pages", GR_PAGE_SIZE);
	if (event->kind == FTRACE_DUMP_PAGES && !event->address &&
	    event->size == (uint64_t)ELF_DUMP_PAGES * GR_PAGE_SIZE)
		event->kind = FTRACE_DUMP;
	if (!*tag.text || strlen(tag.text) >= sizeof(event->tag) || strchr(tag.text, '/') ||
	    !text_is_printable(tag.text))
		refuse(fields, "tag", "is not a file name of at most 15 characters");
	else
		memcpy(event->tag, tag.text, sizeof(event->tag));
}

static void parse_submit(struct fields *fields, struct ftrace_event *event)
{
	event->sequence = word_of(fields, "seqno");
	if (event->queue == FTRACE_BIN && strcasestr(fields->text, "RCL"))
		event->queue = FTRACE_RENDER;
}

static void parse_device(struct fields *fields, struct ftrace_event *event)
{
	(void)event;
	word_of(fields, "dev");
}

static bool parse_event(const char *name, const char *text, struct ftrace_event *event,
			struct diag *diag)
{
	static const struct {
		const char *name;
		void (*parse)(struct fields *fields, struct ftrace_event *event);
		enum ftrace_kind kind;
		enum ftrace_queue queue;
	} kinds[] = {
		{ "v3d_access_reg", parse_access, FTRACE_READ, 0 },
		{ "v3d_wait_for_reg", parse_wait, FTRACE_WAIT, 0 },
		{ "v3d_map_gpu_region", parse_map, FTRACE_MAP, 0 },
		{ "v3d_mmu_flush_begin", parse_device, FTRACE_FLUSH_BEGIN, 0 },
		{ "v3d_mmu_flush_end", parse_device, FTRACE_FLUSH_END, 0 },
		{ "v3d_dump_gpu_region", parse_dump, FTRACE_DUMP_PAGES, 0 },
		{ "v3d_dump_gpu_region2", parse_dump, FTRACE_DUMP_BYTES, 0 },
		{ "v3d_submit_csd", parse_submit, FTRACE_SUBMIT, FTRACE_CSD },
		{ "v3d_submit_cl", parse_submit, FTRACE_SUBMIT, FTRACE_BIN },
		{ "v3d_submit_tfu", parse_submit, FTRACE_SUBMIT, FTRACE_TFU },
		{ "v3d_reset_begin", parse_device, FTRACE_RESET, 0 },
		{ "v3d_reset_end", parse_device, FTRACE_RESET, 0 },
		{ "v3d_submit_csd_ioctl", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_submit_cl_ioctl", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_submit_tfu_ioctl", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_csd_irq", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_bcl_irq", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_rcl_irq", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_tfu_irq", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_cache_clean_begin", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_cache_clean_end", parse_device, FTRACE_NOTE, 0 },
		{ "v3d_update_pte", NULL, FTRACE_NOTE, 0 },
	};
	struct fields fields = { text, diag, false };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcasecmp(kinds[i].name, name) != 0)
			continue;
		event->kind = kinds[i].kind;
		event->queue = kinds[i].queue;
		if (kinds[i].parse)
			kinds[i].parse(&fields, event);
		return !fields.failed || diag_wrap(diag, "%s: ", kinds[i].name);
	}
	/* Other parts of the kernel may have been traced too. */
	return strncasecmp(name, "v3d", strlen("v3d")) != 0 ||
	       diag_fail(diag, "the event '%.40s' is not known", name);
}

/* If `text` starts with "SECONDS.FRACTION:", returns what follows. */
static char *parse_time(char *text, uint64_t *time_ns)
{
	size_t whole = strspn(text, DIGITS),
	       fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;

	if (!whole || whole > NS_DIGITS + 1 || !fraction || text[whole + 1 + fraction] != ':')
		return NULL;
	*time_ns = strtoull(text, NULL, 10);
	for (size_t i = 0; i < NS_DIGITS; i++)
		*time_ns =
			*time_ns * 10 + (i < fraction ? (uint64_t)(text[whole + 1 + i] - '0') : 0);
	return text + whole + fraction + 2;
}

/* A task's name may hold anything, so the thread is the last "-PID" before the time. */
static bool parse_line(char *line, struct ftrace_event *event, struct diag *diag)
{
	char *rest = NULL;

	for (char *at = line; *at && !rest; at++) {
		if (*at == '-' && isdigit((unsigned char)at[1]))
			event->thread = strtoull(at + 1, NULL, 10);
		else if (isspace((unsigned char)*at))
			rest = parse_time(at + 1, &event->time_ns);
	}
	if (!rest || !strchr(rest, ':'))
		return diag_fail(diag, "it is not 'TASK-PID [CPU] SECONDS: EVENT: ...'");
	const char *name = text_trim(strsep(&rest, ":"));

	return parse_event(name, rest, event, diag);
}

struct reader {
	struct ftrace *trace;
	uint64_t announced, seen, last_ns; /* the first two count events */
};

static bool read_comment(struct reader *reader, const char *line, struct diag *diag)
{
	static const char counts[] = "entries-in-buffer/entries-written:";
	const char *found = strcasestr(line, counts);
	char *end;

	if (reader->seen && (found || strcasestr(line, "tracer:")))
		return diag_fail(
			diag, "a second trace starts here; import each from a folder of its own");
	if (!found)
		return true;
	reader->announced = strtoull(found + strlen(counts), &end, 10);
	return *end != '/' || strtoull(end + 1, NULL, 10) <= reader->announced ||
	       diag_fail(diag, "the ring buffer wrapped, so the trace's start is lost; record "
			       "again with a larger buffer_size_kb");
}

static bool read_line(void *context, const struct log_line *line, struct diag *diag)
{
	struct reader *reader = context;
	struct ftrace_event event = { .line = line->number };

	reader->trace->last_line = line->number;
	if (*line->text == '#')
		return read_comment(reader, line->text, diag);
	/* trace-cmd starts its report so. */
	if (!strncasecmp(line->text, "cpus=", strlen("cpus=")))
		return true;
	if (strcasestr(line->text, "[LOST "))
		return diag_fail(
			diag, "events were lost here; record again with a larger buffer_size_kb");
	if (!parse_line(line->text, &event, diag))
		return log_refuse_line(line, diag);
	if (event.time_ns < reader->last_ns)
		return diag_fail(diag, "time runs backwards here, as if two traces were joined; "
				       "import each from a folder of its own");
	reader->seen++;
	reader->last_ns = event.time_ns;
	if (event.kind != FTRACE_NOTE)
		ARRAY_PUSH(reader->trace->events, event);
	return true;
}

bool ftrace_read(const char *folder, struct ftrace *trace, struct diag *diag)
{
	struct reader reader = { .trace = trace };
	byte_array text = { 0 };

	*trace = (struct ftrace){ .folder = folder,
				  .path = path_join(folder, FTRACE_LOG),
				  .last_line = 1 };
	bool ok = file_read(trace->path, LIMIT_TRACE_TEXT_SIZE, &text, diag) &&
		  log_read(trace->path, &text, read_line, &reader, diag);

	trace->missing_events = reader.announced - MIN(reader.announced, reader.seen);
	ARRAY_FREE(text);
	return ok;
}

void ftrace_free(struct ftrace *trace)
{
	ARRAY_FOR_EACH(step, trace->steps) {
		ARRAY_FREE(step->before);
		ARRAY_FREE(step->after);
	}
	ARRAY_FREE(trace->steps);
	ARRAY_FREE(trace->events);
	ARRAY_FREE(trace->buffers);
	free(trace->path);
}
