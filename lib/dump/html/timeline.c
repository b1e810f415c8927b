/* A chart for each entry: its tracks with the idle time taken out, under all of its time. */
#include "dump/timeline.h"
#include "base/bytes.h"
#include "base/number.h"
#include "dump/html/page.h"

enum {
	MOST_ENTRIES = 64
};

struct chart {
	FILE *stream;
	const struct timeline *timeline;
	const struct span *entry, *end; /* its other spans lie between */
	uint64_t idle_ns;
};

static void draw_track(const struct chart *chart, size_t row, enum track track, bool skip_idle)
{
	uint64_t length = chart->entry->end_ns - chart->entry->start_ns;
	double scale = 1.0 / (double)MAX(length - (skip_idle ? chart->idle_ns : 0), 1);
	double drawn_to = -1;

	for (const struct span *span = chart->entry + 1; span < chart->end; span++) {
		uint64_t duration = span->end_ns - span->start_ns;
		double from = scale * (double)(span->start_ns - chart->entry->start_ns -
					       (skip_idle ? span->idle_before_ns : 0));
		/* A handler's own delays are idle time, so it is drawn as a tick. */
		double to = from + (track == TRACK_INTERRUPTS ? 0 : scale * (double)duration);

		/* Marks that would be hidden are left out, which bounds the page's size. */
		if (span->track != track || to < drawn_to + 1.0 / PLOT_WIDTH)
			continue;
		char *name = span_name(chart->timeline, span);
		char *tip = xasprintf("%s: %s, action %zu", name, number_format_time(duration).text,
				      span->action);

		/* The gap keeps one job apart from the next. */
		chart_mark(chart->stream, row, from, to - 1.0 / PLOT_WIDTH,
			   track == TRACK_IDLE ? "idle" : track_names[track], tip);
		drawn_to = to;
		free(tip);
		free(name);
	}
}

static void draw_entry(const struct chart *chart)
{
	uint64_t length = chart->entry->end_ns - chart->entry->start_ns;
	FILE *stream = chart->stream;
	size_t row = 0;

	fputs("<h3>", stream);
	page_text(stream, "%s: %s",
		  chart->timeline->recording->entries.items[chart->entry->entry].name,
		  number_format_time(length).text);
	if (chart->idle_ns)
		fprintf(stream, ", or %s without its idle time",
			number_format_time(length - chart->idle_ns).text);
	fputs("</h3>\n", stream);
	chart_begin(stream, TRACK_IDLE + (chart->idle_ns ? 2 : 0), "timeline", false);
	if (chart->idle_ns) {
		chart_row(stream, row, "as recorded");
		draw_track(chart, row, TRACK_IDLE, false);
		draw_track(chart, row++, TRACK_JOBS, false);
		chart_axis(stream, row++, "0", number_format_time(length).text);
	}
	for (enum track track = TRACK_JOBS; track < TRACK_IDLE; track++) {
		chart_row(stream, row, track_names[track]);
		draw_track(chart, row++, track, true);
	}
	chart_axis(stream, row, "0", number_format_time(length - chart->idle_ns).text);
	chart_end(stream);
}

void page_timeline(const struct report *report)
{
	struct timeline timeline;
	size_t drawn = 0;

	timeline_make(&timeline, report->recording);
	fprintf(report->stream, "<h2 id=\"timeline\">Timeline</h2>\n<p>%s ",
		timeline_clock_text(&timeline));
	if (timeline.clock == CLOCK_RECORDED)
		page_key(report->stream, "idle", "idle time, which grlink skips");
	fputs("</p>\n", report->stream);
	for (size_t next = 0; next < timeline.spans.count && drawn < MOST_ENTRIES; drawn++) {
		const struct span *spans = timeline.spans.items;
		struct chart chart = { .stream = report->stream,
				       .timeline = &timeline,
				       .entry = &spans[next] };

		for (next++; next < timeline.spans.count && spans[next].track != TRACK_ENTRIES;
		     next++)
			if (spans[next].track == TRACK_IDLE)
				chart.idle_ns += spans[next].end_ns - spans[next].start_ns;
		chart.end = spans + next;
		draw_entry(&chart);
	}
	if (drawn < report->recording->entries.count)
		fprintf(report->stream,
			"<p>%zu more entries are not drawn; grdump --timeline has all.</p>\n",
			report->recording->entries.count - drawn);
	timeline_free(&timeline);
}
