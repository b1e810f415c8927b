/* A timeline in the Trace Event format: a process for the file, and a thread for each track. */
#include "base/clock.h"
#include "base/json.h"
#include "dump/timeline.h"
#include "recording/describe.h"

static void begin_event(struct json *json, const char *name, const char *phase, unsigned thread)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "ph", phase);
	json_number(json, "pid", 1);
	json_number(json, "tid", thread);
}

static void write_label(struct json *json, const char *kind, unsigned thread, const char *label)
{
	begin_event(json, kind, "M", thread);
	json_begin_object(json, "args");
	json_string(json, "name", label);
	json_end_object(json);
	json_end_object(json);
}

static void write_span(struct json *json, const struct timeline *timeline, const struct span *span)
{
	bool instant = span->end_ns == span->start_ns;
	char *name = span_name(timeline, span);

	begin_event(json, name, instant ? "i" : "X", span->track + 1);
	json_string(json, "cat", track_names[span->track]);
	json_real(json, "ts", (double)span->start_ns / NS_PER_US);
	if (instant)
		json_string(json, "s", "t");
	else
		json_real(json, "dur", (double)(span->end_ns - span->start_ns) / NS_PER_US);
	if (span->track != TRACK_ENTRIES) {
		char *text =
			action_describe(timeline->recording,
					recording_action_at(timeline->recording, span->action));

		json_begin_object(json, "args");
		json_number(json, "action", span->action);
		json_string(json, "text", text);
		json_end_object(json);
		free(text);
	}
	json_end_object(json);
	free(name);
}

void timeline_write(const struct timeline *timeline, const char *name, FILE *stream)
{
	struct json json = { .stream = stream };

	json_begin_object(&json, NULL);
	json_string(&json, "displayTimeUnit", "ns");
	json_begin_object(&json, "metadata");
	json_string(&json, "gpu", timeline->recording->sku->name);
	json_string(&json, "clock", timeline_clock_text(timeline));
	json_end_object(&json);
	json_begin_array(&json, "traceEvents");
	write_label(&json, "process_name", 0, name);
	for (unsigned track = 0; track < TRACKS; track++)
		write_label(&json, "thread_name", track + 1, track_names[track]);
	ARRAY_FOR_EACH(span, timeline->spans)
		write_span(&json, timeline, span);
	json_end_array(&json);
	json_end_object(&json);
}
