/* A row for each port or buffer, with a mark for each job that is given it. */
#include "dump/flow.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "base/progress.h"
#include "dump/html/page.h"
#include "recording/describe.h"
#include "recording/operands.h"

enum {
	MOST_ROWS = 400
};

#define MARK_SHARE 0.8 /* of a job's column */

static void draw_place(FILE *stream, size_t row, const struct flow *flow)
{
	const struct flow_place *place = &flow->places.items[row];
	size_t job_count = flow->labels.count;
	char *label = place->port ? xstrdup(place->port->name)
				  : xasprintf("0x%" PRIx64, place->region.address);
	double drawn_at = -1;

	chart_row(stream, row, label);
	ARRAY_FOR_EACH(job, place->jobs) {
		double from = (double)*job / (double)job_count;

		if (from < drawn_at + 1.0 / PLOT_WIDTH)
			continue;
		char *tip = xasprintf("%s: %s, %s", job_name(*job, flow->labels.items[*job]).text,
				      label, number_format_size(place->region.size).text);

		chart_mark(stream, row, from, from + MARK_SHARE / (double)job_count,
			   place->port ? role_names[place->port->role] : "scratch", tip);
		drawn_at = from;
		free(tip);
	}
	free(label);
}

void page_flow(const struct report *report)
{
	FILE *stream = report->stream;
	struct flow flow;

	output_begin_progress(stream, "following buffers",
			      recording_action_count(report->recording));
	flow_find(&flow, report->recording);
	progress_end();
	size_t rows = MIN(flow.places.count, MOST_ROWS);

	fputs("<h2 id=\"flow\">Jobs and buffers</h2>\n<p>A mark shows that a job is given an "
	      "address in that port or buffer.<br>",
	      stream);
	for (size_t role = 0; role_names[role]; role++)
		page_key(stream, role_names[role], role_names[role]);
	page_key(stream, "scratch", "other buffer");
	fputs("</p>\n", stream);
	if (rows) {
		char *last = xasprintf("job %zu", flow.labels.count - 1);

		chart_begin(stream, rows + 1, "jobs and buffers", false);
		for (size_t row = 0; row < rows; row++)
			draw_place(stream, row, &flow);
		chart_axis(stream, rows, "job 0", flow.labels.count > 1 ? last : "");
		chart_end(stream);
		free(last);
	} else {
		fputs("<p>No job is given any.</p>\n", stream);
	}
	if (rows < flow.places.count)
		fprintf(stream, "<p>%zu more are not drawn.</p>\n", flow.places.count - rows);
	if (flow.is_cut_short)
		fputs("<p>There are too many uniforms to search, so later marks are missing.</p>\n",
		      stream);
	flow_free(&flow);
}
