/* The summary, the ports and the memory map. */
#include <inttypes.h>

#include "analysis/walk.h"
#include "base/number.h"
#include "dump/report.h"
#include "recording/domain.h"
#include "recording/file.h"
#include "recording/operands.h"
#include "recording/regions.h"
#include "recording/tensor.h"

struct totals {
	uint64_t actions, jobs, delay_ns, uploaded_bytes, relocations;
};

static void add_entry(struct totals *totals, const struct entry *entry)
{
	totals->actions += entry->actions.count;
	totals->jobs += entry_job_count(entry);
	ARRAY_FOR_EACH(action, entry->actions) {
		totals->delay_ns += action->delay_ns;
		totals->uploaded_bytes += upload_size(action);
		totals->relocations += action->relocations.count;
	}
}

static region_array all_mappings(const struct recording *recording, uint64_t *size)
{
	region_array all = regions_ever_mapped(recording);

	if (recording->kind == GR_KIND_OBJECT)
		regions_unite(&all);
	*size = 0;
	ARRAY_FOR_EACH(region, all)
		*size += region->size;
	return all;
}

static const char *kind_name(const struct recording *recording)
{
	return recording->kind == GR_KIND_OBJECT ? "object" : "container";
}

static const char *addressing_name(const struct recording *recording)
{
	return recording->relocatable ? "relocatable" : "fixed-address";
}

static void json_totals(struct json *json, const struct totals *totals)
{
	json_number(json, "action_count", totals->actions);
	json_number(json, "job_count", totals->jobs);
	json_number(json, "delay_ns", totals->delay_ns);
	json_number(json, "uploaded_bytes", totals->uploaded_bytes);
	json_number(json, "relocation_count", totals->relocations);
}

static void report_entry_list(const struct report *report, const char *key, const entry_list *list)
{
	if (!list->count)
		return;
	if (report->json)
		json_begin_array(report->json, key);
	else
		fprintf(report->stream, "; %s", key);
	ARRAY_FOR_EACH(index, *list) {
		const char *name = report->recording->entries.items[*index].name;

		if (report->json)
			json_string(report->json, NULL, name);
		else
			fprintf(report->stream, "%s %s", index == list->items ? "" : ",", name);
	}
	if (report->json)
		json_end_array(report->json);
}

static void report_entry_lists(const struct report *report, const struct entry *entry)
{
	report_entry_list(report, "needs", &entry->needs);
	report_entry_list(report, "spoils", &entry->spoils);
}

#define JSON_TIMING(name) json_number(json, #name, sku->timing.name);

static void json_timing(struct json *json, const struct gpu_sku *sku)
{
	json_begin_object(json, "timing");
	json_string(json, "basis", sku->timing.basis);
	json_number(json, "warp_width", sku->warp_width);
	GPU_TIMING(JSON_TIMING)
	json_end_object(json);
}

static void json_summary(const struct report *report, const struct totals *all, uint64_t gpu_bytes)
{
	const struct recording *recording = report->recording;
	struct json *json = report->json;

	json_string(json, "file", report->name);
	json_number(json, "file_bytes", report->file->count);
	json_string(json, "kind", kind_name(recording));
	json_string(json, "gpu", recording->sku->name);
	json_hex(json, "product", recording->product);
	json_hex(json, "cores", recording->cores);
	json_timing(json, recording_gpu(recording));
	json_string(json, "addressing", addressing_name(recording));
	json_bool(json, "stripped", recording->stripped);
	json_bool(json, "signed", elf_is_signed(report->file));
	json_number(json, "gpu_bytes", gpu_bytes);
	json_number(json, "vector_count", recording->vectors.count);
	json_totals(json, all);
	json_begin_array(json, "entries");
	ARRAY_FOR_EACH(entry, recording->entries) {
		struct totals totals = { 0 };

		add_entry(&totals, entry);
		json_begin_object(json, NULL);
		json_string(json, "name", entry->name);
		json_totals(json, &totals);
		report_entry_lists(report, entry);
		json_end_object(json);
	}
	json_end_array(json);
}

void report_summary(const struct report *report)
{
	const struct recording *recording = report->recording;
	struct totals all = { 0 };
	uint64_t gpu_bytes;
	region_array mappings = all_mappings(recording, &gpu_bytes);

	ARRAY_FOR_EACH(entry, recording->entries)
		add_entry(&all, entry);
	if (report->json) {
		json_summary(report, &all, gpu_bytes);
		ARRAY_FREE(mappings);
		return;
	}
	fprintf(report->stream,
		"%s: %s for %s (id 0x%04" PRIx32 ", cores 0x%" PRIx32 "), %s%s%s, %zu bytes\n",
		report->name, kind_name(recording), recording->sku->name, recording->product,
		recording->cores, addressing_name(recording),
		recording->stripped ? ", stripped" : "",
		elf_is_signed(report->file) ? ", signed" : "", report->file->count);
	fprintf(report->stream,
		"%s of GPU memory in %zu mappings; %zu ports, %" PRIu64
		" relocations, %zu test vectors\n",
		number_format_size(gpu_bytes).text, mappings.count, recording->ports.count,
		all.relocations, recording->vectors.count);
	fprintf(report->stream, "\nEntries:\n  %8s %6s %10s %10s  %s\n", "actions", "jobs",
		"delays", "uploads", "name");
	ARRAY_FOR_EACH(entry, recording->entries) {
		struct totals totals = { 0 };

		add_entry(&totals, entry);
		fprintf(report->stream, "  %8" PRIu64 " %6" PRIu64 " %10s %10s  %s", totals.actions,
			totals.jobs, number_format_time(totals.delay_ns).text,
			number_format_size(totals.uploaded_bytes).text, entry->name);
		report_entry_lists(report, entry);
		fputc('\n', report->stream);
	}
	ARRAY_FREE(mappings);
}

static void json_reals(struct json *json, const char *key, const double values[IMAGE_COLOURS])
{
	json_begin_array(json, key);
	for (size_t i = 0; i < IMAGE_COLOURS; i++)
		json_real(json, NULL, values[i]);
	json_end_array(json);
}

static void json_image_settings(struct json *json, const struct image_settings *settings)
{
	json_begin_object(json, "image");
	json_string(json, "layout", image_layout_names[settings->layout]);
	json_string(json, "order", image_order_names[settings->order]);
	json_bool(json, "resize", settings->resize);
	json_real(json, "scale", settings->scale);
	json_reals(json, "mean", settings->mean);
	json_reals(json, "std", settings->deviation);
	json_end_object(json);
}

static void print_image_settings(const struct report *report, const struct image_settings *settings)
{
	const double *mean = settings->mean, *deviation = settings->deviation;

	fprintf(report->stream, "    images: %s, scale %g, mean %g %g %g, std %g %g %g%s\n",
		image_order_names[settings->order], settings->scale, mean[0], mean[1], mean[2],
		deviation[0], deviation[1], deviation[2],
		settings->resize ? ", resized to fit" : "");
}

static void json_domain(struct json *json, const struct domain *domain)
{
	json_begin_object(json, "domain");
	json_real(json, "low", domain->low);
	json_real(json, "high", domain->high);
	json_bool(json, "nan", domain->allows_nan);
	json_end_object(json);
}

static void json_port(struct json *json, const struct port *port)
{
	json_begin_object(json, NULL);
	json_string(json, "name", port->name);
	json_string(json, "role", role_names[port->role]);
	json_string(json, "binding", binding_names[port->binding]);
	json_string(json, "type", type_names[port->type]);
	json_string(json, "stored_type", type_names[port->stored_type]);
	json_hex(json, "address", port->address);
	json_number(json, "size", port_size(port));
	json_begin_array(json, "shape");
	for (size_t i = 0; i < port->rank; i++)
		json_number(json, NULL, port->shape[i]);
	json_end_array(json);
	json_begin_array(json, "loops");
	for (size_t i = 0; i < port->loop_count; i++) {
		json_begin_object(json, NULL);
		json_number(json, "count", port->loops[i].count);
		json_number(json, "stride", port->loops[i].stride);
		json_end_object(json);
	}
	json_end_array(json);
	if (port->image.is_given)
		json_image_settings(json, &port->image);
	if (port->domain.is_limited)
		json_domain(json, &port->domain);
	json_bool(json, "overwritten", port->is_overwritten);
	json_string(json, "direct", directness_names[port->directness]);
	json_end_object(json);
}

static void print_port(const struct report *report, const struct port *port)
{
	fprintf(report->stream, "  %-6s %-7s 0x%012" PRIx64 " %10" PRIu64 "  %s %s",
		role_names[port->role],
		port->role == GR_ROLE_OUTPUT ? "" : binding_names[port->binding], port->address,
		port_size(port), port->name, tensor_describe(port).text);
	if (port->stored_type != port->type)
		fprintf(report->stream, ", stored as %s", type_names[port->stored_type]);
	for (size_t i = 0; i < port->loop_count; i++)
		fprintf(report->stream, "%s%" PRIu64 " every %" PRIu64, i ? ", " : "; ",
			port->loops[i].count, port->loops[i].stride);
	fputs(port->loop_count ? " bytes\n" : "\n", report->stream);
	if (port->image.is_given)
		print_image_settings(report, &port->image);
	if (port->domain.is_limited)
		fprintf(report->stream, "    domain: %s\n", domain_describe(port).text);
	if (port->is_overwritten)
		fputs("    overwritten by every run\n", report->stream);
	if (port->directness)
		fprintf(report->stream, "    can be mapped%s\n",
			port->directness == GR_PORT_SWAPPABLE ? ", and be a dma-buf" : "");
}

void report_ports(const struct report *report)
{
	if (report->json)
		json_begin_array(report->json, "ports");
	else
		fprintf(report->stream, "\nPorts:\n  %-6s %-7s %-14s %10s  %s\n", "role", "by",
			"address", "bytes", "name and type");
	ARRAY_FOR_EACH(port, report->recording->ports) {
		if (report->json)
			json_port(report->json, port);
		else
			print_port(report, port);
	}
	if (report->json)
		json_end_array(report->json);
}

static void report_regions(const struct report *report, const char *key, const char *title,
			   const region_array *regions)
{
	struct json *json = report->json;

	if (json)
		json_begin_array(json, key);
	else if (regions->count)
		fprintf(report->stream, "\n%s:\n", title);
	ARRAY_FOR_EACH(region, *regions) {
		if (!json) {
			fprintf(report->stream, "  0x%012" PRIx64 "-0x%012" PRIx64 " %-3s %10s\n",
				region->address, region->address + region->size,
				access_names[region->access],
				number_format_size(region->size).text);
			continue;
		}
		json_begin_object(json, NULL);
		json_hex(json, "address", region->address);
		json_number(json, "size", region->size);
		json_string(json, "access", access_names[region->access]);
		json_end_object(json);
	}
	if (json)
		json_end_array(json);
}

void report_memory(const struct report *report)
{
	uint64_t unused;
	region_array mappings = all_mappings(report->recording, &unused);

	report_regions(report, "mappings", "Memory map", &mappings);
	report_regions(report, "buffers", "Buffers, as the driver made them",
		       &report->recording->buffers);
	ARRAY_FREE(mappings);
}
