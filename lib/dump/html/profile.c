/* A table of what each layer costs. */
#include "dump/html/page.h"
#include "replay/dry_run.h"

enum {
	MOST_ROWS = 2000
};

static void write_row(FILE *stream, const char *name, const struct layer *layer,
		      const struct layer *total)
{
	struct profile_row row = profile_row(layer, total);

	fputs("<tr><th>", stream);
	page_text(stream, "%s", name);
	fputs("</th>", stream);
	for (unsigned column = 0; column < PROFILE_COLUMNS; column++)
		fprintf(stream, "<td>%s</td>", row.cells[column].text);
	fputs("</tr>\n", stream);
}

static void write_entry(FILE *stream, const struct profile *profile, const struct layer *total,
			size_t *rows)
{
	fputs("<h3>", stream);
	page_text(stream, "%s", profile->recording->entries.items[total->entry].name);
	fputs("</h3>\n<div class=\"wide\"><table><tr><th>layer</th>", stream);
	for (unsigned column = 0; column < PROFILE_COLUMNS; column++)
		fprintf(stream, "<td>%s</td>", profile_headings[column]);
	fputs("</tr>\n", stream);
	ARRAY_FOR_EACH(layer, profile->layers)
		if (layer->entry == total->entry && ++*rows <= MOST_ROWS)
			write_row(stream, layer_name(layer).text, layer, total);
	write_row(stream, "total", total, total);
	fputs("</table></div>\n", stream);
}

static void write_entries(FILE *stream, const struct profile *profile)
{
	size_t rows = 0;

	fprintf(stream, "<p>On inputs of zero. Times and DRAM traffic are estimates, %s.</p>\n",
		profile->sku->timing.basis);
	for (size_t entry = 0; entry < profile->recording->entries.count; entry++) {
		struct layer total = profile_total(profile, entry);

		if (total.has_run)
			write_entry(stream, profile, &total, &rows);
	}
	if (rows > MOST_ROWS)
		fprintf(stream, "<p>%zu more are not shown; grrun --profile has all.</p>\n",
			rows - MOST_ROWS);
}

void page_profile(const struct report *report)
{
	struct player player;
	bool ok = dry_run_profile(&player, report->recording);

	fputs("<h2 id=\"profile\">Layers</h2>\n", report->stream);
	if (ok)
		write_entries(report->stream, &player.profile);
	else
		fputs("<p>The file does not replay on inputs of zero.</p>\n", report->stream);
	player_close(&player);
}
