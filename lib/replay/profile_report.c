/* Shows a profile as a table, and as JSON. */
#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "gpu/variant.h"
#include "replay/profile.h"

#define BOUND_NAME(name, text) text,
static const char *const bound_names[BOUND_COUNT] = { JOB_BOUNDS(BOUND_NAME) };

const char *const profile_headings[PROFILE_COLUMNS] = { "jobs",         "time",    "share",
							"instructions", "loaded",  "stored",
							"DRAM",         "spilled", "bound by" };

static const char *bound_of(const struct layer *layer)
{
	const uint64_t *ns = layer->cost.bound_ns;
	unsigned longest = BOUND_ARITHMETIC;

	for (unsigned bound = longest; bound < BOUND_COUNT; bound++)
		if (ns[bound] > ns[longest])
			longest = bound;
	return bound_names[layer->ns > 2 * layer->cost.ns ? BOUND_START : longest];
}

struct job_name layer_name(const struct layer *layer)
{
	struct job_name name = job_name(layer->first_job, NULL);

	if (layer->label)
		snprintf(name.text, sizeof(name.text), "%s", layer->label);
	return name;
}

#define SET_CELL(cell, ...) snprintf((cell)->text, sizeof((cell)->text), __VA_ARGS__)

struct profile_row profile_row(const struct layer *layer, const struct layer *total)
{
	const struct job_work *work = &layer->cost.work;
	struct profile_row row;
	struct number_text *cell = row.cells;

	SET_CELL(cell, "%zu", layer->job_count);
	*++cell = number_format_time(layer->ns);
	cell++;
	SET_CELL(cell, "%.1f%%", 100 * (double)layer->ns / (double)MAX(total->ns, 1));
	cell++;
	SET_CELL(cell, "%" PRIu64, work->instructions);
	*++cell = number_format_size(work->loaded_bytes);
	*++cell = number_format_size(work->stored_bytes);
	*++cell = number_format_size(layer->cost.memory_bytes);
	*++cell = work->unmeasured_spills ? (struct number_text){ "some" }
					  : number_format_size(work->spilled_bytes);
	cell++;
	SET_CELL(cell, "%s", bound_of(layer));
	return row;
}

/* The name comes last, since it has any length. */
static void print_row(FILE *stream, const struct profile_row *row, const char *name)
{
	static const int widths[PROFILE_COLUMNS] = { 4, 9, 6, 12, 9, 9, 9, 9, -10 };
	char *printable = text_printable(name);

	for (unsigned column = 0; column < PROFILE_COLUMNS; column++)
		fprintf(stream, "%*s  ", widths[column],
			row ? row->cells[column].text : profile_headings[column]);
	fprintf(stream, "%s\n", printable);
	free(printable);
}

static void print_entry(const struct profile *profile, const struct layer *total, FILE *stream)
{
	struct profile_row row;

	fprintf(stream, "\nentry %s\n", profile->recording->entries.items[total->entry].name);
	print_row(stream, NULL, "layer");
	ARRAY_FOR_EACH(layer, profile->layers) {
		if (layer->entry != total->entry || !layer->has_run)
			continue;
		row = profile_row(layer, total);
		print_row(stream, &row, layer_name(layer).text);
	}
	row = profile_row(total, total);
	print_row(stream, &row, "total");
}

void profile_print(const struct profile *profile, FILE *stream)
{
	if (profile->is_measured)
		fputs("Times are measured, one job at a time. The rest is from the software GPU.\n",
		      stream);
	else
		fprintf(stream, "Times and DRAM traffic are estimates for %s, %s.\n",
			gpu_variant_name(profile->sku).text, profile->sku->timing.basis);
	for (size_t entry = 0; entry < profile->recording->entries.count; entry++) {
		struct layer total = profile_total(profile, entry);

		if (total.has_run)
			print_entry(profile, &total, stream);
	}
}

static void write_layer(const struct profile *profile, const struct layer *layer, struct json *json)
{
	const struct job_work *work = &layer->cost.work;

	json_begin_object(json, NULL);
	json_string(json, "entry", profile->recording->entries.items[layer->entry].name);
	json_string(json, "name", layer_name(layer).text);
	json_number(json, "first_job", layer->first_job);
	json_number(json, "jobs", layer->job_count);
	json_number(json, "ns", layer->ns);
	json_number(json, "work_ns", layer->cost.ns);
	json_number(json, "instructions", work->instructions);
	json_number(json, "loaded_bytes", work->loaded_bytes);
	json_number(json, "stored_bytes", work->stored_bytes);
	json_number(json, "dram_bytes", layer->cost.memory_bytes);
	json_bool(json, "spills", work->spilled_bytes || work->unmeasured_spills);
	if (!work->unmeasured_spills)
		json_number(json, "spilled_bytes", work->spilled_bytes);
	json_string(json, "bound", bound_of(layer));
	json_begin_object(json, "bound_ns");
	for (unsigned bound = 0; bound < BOUND_COUNT; bound++)
		json_number(json, bound_names[bound], layer->cost.bound_ns[bound]);
	json_end_object(json);
	json_end_object(json);
}

void profile_write(const struct profile *profile, struct json *json)
{
	json_begin_array(json, "layers");
	ARRAY_FOR_EACH(layer, profile->layers)
		if (layer->has_run)
			write_layer(profile, layer, json);
	json_end_array(json);
}
