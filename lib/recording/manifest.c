#include "recording/manifest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/yamldoc.h"
#include "gpu/variant.h"
#include "recording/domain.h"
#include "recording/operands.h"

enum {
	MANIFEST_VERSION = 1
};

static char *read_name(struct yamldoc *doc, yaml_node_t *mapping, const char *what)
{
	yaml_node_t *node = yamldoc_require(doc, mapping, "name");
	const char *name = yamldoc_string(doc, node, "");
	struct diag cause;

	if (!name_check(what, name, &cause))
		yamldoc_fail(doc, node, "%s", diag_message(&cause).text);
	return xstrdup(name);
}

static void read_layout(struct yamldoc *doc, yaml_node_t *node, struct port *port)
{
	yaml_node_t *shape = yamldoc_get(doc, node, "shape"),
		    *strides = yamldoc_get(doc, node, "strides");

	if (yamldoc_length(doc, shape) > GR_MAX_RANK)
		yamldoc_fail(doc, shape, "a shape has at most %d dimensions", GR_MAX_RANK);
	else if (strides && yamldoc_length(doc, strides) != yamldoc_length(doc, shape))
		yamldoc_fail(doc, strides,
			     "give one stride, in bytes, for each dimension of 'shape'");
	if (doc->failed)
		return;
	port->rank = yamldoc_length(doc, shape);
	port->loop_count = yamldoc_length(doc, strides);
	for (size_t i = 0; i < port->rank; i++)
		port->shape[i] = yamldoc_number(doc, yamldoc_item(doc, shape, i), 1);
	for (size_t i = 0; i < port->loop_count; i++)
		port->loops[i] =
			(struct port_loop){ port->shape[i],
					    yamldoc_number(doc, yamldoc_item(doc, strides, i), 0) };
}

static void read_range(struct yamldoc *doc, yaml_node_t *range, struct manifest_port *out)
{
	out->has_range = range;
	out->lowest = yamldoc_real(doc, yamldoc_item(doc, range, 0), 0);
	out->highest = yamldoc_real(doc, yamldoc_item(doc, range, 1), 0);
	if (range && (yamldoc_length(doc, range) != 2 || out->lowest >= out->highest))
		yamldoc_fail(doc, range, "a range is two rising numbers, such as [-1, 1]");
}

static void read_domain(struct yamldoc *doc, yaml_node_t *node, struct port *port)
{
	static const char *const keys[] = { "low", "high", "nan", NULL };

	if (!node)
		return;
	yamldoc_allow_keys(doc, node, keys);
	port->domain.is_limited = true;
	port->domain.low = yamldoc_real(doc, yamldoc_get(doc, node, "low"), -INFINITY);
	port->domain.high = yamldoc_real(doc, yamldoc_get(doc, node, "high"), INFINITY);
	port->domain.allows_nan = yamldoc_bool(doc, yamldoc_get(doc, node, "nan"), false);
	domain_round_fractions(port);
}

/* One number does for every channel. */
static void read_per_channel(struct yamldoc *doc, yaml_node_t *node, double values[IMAGE_COLOURS])
{
	bool is_list = node && node->type == YAML_SEQUENCE_NODE;
	size_t count = is_list ? yamldoc_length(doc, node) : 1;

	if (count != 1 && count != IMAGE_COLOURS)
		yamldoc_fail(doc, node, "give one number, or one for each of three channels");
	for (size_t i = 0; i < IMAGE_COLOURS && !doc->failed; i++)
		values[i] = yamldoc_real(
			doc, is_list ? yamldoc_item(doc, node, count > 1 ? i : 0) : node,
			values[i]);
}

static void read_image_settings(struct yamldoc *doc, yaml_node_t *node, struct port *port)
{
	static const char *const keys[] = { "layout", "order", "resize", "scale",
					    "mean",   "std",   NULL };
	struct image_settings *settings = &port->image;

	if (!node)
		return;
	yamldoc_allow_keys(doc, node, keys);
	*settings = image_settings_of(port);
	settings->is_given = true;
	settings->layout = yamldoc_choice(doc, yamldoc_get(doc, node, "layout"), image_layout_names,
					  settings->layout);
	settings->order = yamldoc_choice(doc, yamldoc_get(doc, node, "order"), image_order_names,
					 settings->order);
	settings->resize = yamldoc_bool(doc, yamldoc_get(doc, node, "resize"), settings->resize);
	settings->scale = yamldoc_real(doc, yamldoc_get(doc, node, "scale"), settings->scale);
	read_per_channel(doc, yamldoc_get(doc, node, "mean"), settings->mean);
	read_per_channel(doc, yamldoc_get(doc, node, "std"), settings->deviation);
}

static struct manifest_port read_port(struct yamldoc *doc, yaml_node_t *node)
{
	static const char *const keys[] = { "name",    "role",    "binding", "type", "stored_type",
					    "shape",   "strides", "sync",    "file", "range",
					    "address", "image",   "domain",  NULL };
	struct manifest_port out = { .line = yamldoc_line(node) };
	struct port *port = &out.port;
	const char *file = yamldoc_string(doc, yamldoc_get(doc, node, "file"), NULL);
	struct diag cause;

	yamldoc_allow_keys(doc, node, keys);
	port->name = read_name(doc, node, "port");
	out.has_role = yamldoc_get(doc, node, "role");
	out.has_binding = yamldoc_get(doc, node, "binding");
	out.has_type = yamldoc_get(doc, node, "type");
	out.has_shape = yamldoc_get(doc, node, "shape");
	out.has_sync = yamldoc_get(doc, node, "sync");
	port->role = yamldoc_choice(doc, yamldoc_get(doc, node, "role"), role_names, GR_ROLE_INPUT);
	port->binding = yamldoc_choice(doc, yamldoc_get(doc, node, "binding"), binding_names,
				       GR_BY_ADDRESS);
	port->type =
		yamldoc_choice(doc, yamldoc_get(doc, node, "type"), type_names, GR_TYPE_FLOAT32);
	port->stored_type =
		yamldoc_choice(doc, yamldoc_get(doc, node, "stored_type"), type_names, port->type);
	out.sync = yamldoc_number(doc, yamldoc_get(doc, node, "sync"), 0);
	out.has_address = yamldoc_get(doc, node, "address");
	out.address = yamldoc_number(doc, yamldoc_get(doc, node, "address"), 0);
	out.file = file ? xstrdup(file) : NULL;
	read_layout(doc, node, port);
	read_range(doc, yamldoc_get(doc, node, "range"), &out);
	read_domain(doc, yamldoc_get(doc, node, "domain"), port);
	read_image_settings(doc, yamldoc_get(doc, node, "image"), port);
	out.has_scale = yamldoc_get(doc, yamldoc_get(doc, node, "image"), "scale");
	if (!doc->failed && !port_check(port, &cause))
		yamldoc_fail(doc, node, "%s", diag_message(&cause).text);
	return out;
}

static struct manifest_entry read_entry(struct yamldoc *doc, yaml_node_t *node)
{
	static const char *const keys[] = { "name", "first_job", "fuse", NULL };
	struct manifest_entry entry = { .line = yamldoc_line(node) };

	yamldoc_allow_keys(doc, node, keys);
	entry.name = read_name(doc, node, "entry");
	entry.has_first_job = yamldoc_get(doc, node, "first_job");
	entry.first_job = yamldoc_number(doc, yamldoc_get(doc, node, "first_job"), 0);
	entry.fuse = yamldoc_bool(doc, yamldoc_get(doc, node, "fuse"), false);
	return entry;
}

static void read_ports(struct yamldoc *doc, yaml_node_t *list, struct manifest *manifest)
{
	if (yamldoc_length(doc, list) > GR_MAX_PORTS)
		yamldoc_fail(doc, list, "more than the limit of %d ports", GR_MAX_PORTS);
	for (size_t i = 0; i < yamldoc_length(doc, list) && !doc->failed; i++) {
		yaml_node_t *node = yamldoc_item(doc, list, i);
		struct manifest_port port = read_port(doc, node);

		ARRAY_FOR_EACH(other, manifest->ports) {
			if (!strcmp(other->port.name, port.port.name))
				yamldoc_fail(doc, node, "port '%s' is already given on line %u",
					     port.port.name, other->line);
			if (port.has_sync && other->has_sync && port.sync == other->sync)
				yamldoc_fail(doc, node,
					     "sync range %" PRIu64 " is already named on line %u",
					     port.sync, other->line);
		}
		ARRAY_PUSH(manifest->ports, port);
	}
}

static void read_entries(struct yamldoc *doc, yaml_node_t *list, struct manifest *manifest)
{
	if (yamldoc_length(doc, list) > GR_MAX_ENTRIES)
		yamldoc_fail(doc, list, "more than the limit of %d entries", GR_MAX_ENTRIES);
	for (size_t i = 0; i < yamldoc_length(doc, list) && !doc->failed; i++) {
		yaml_node_t *node = yamldoc_item(doc, list, i);
		struct manifest_entry entry = read_entry(doc, node);

		if (!strcmp(entry.name, INIT_ENTRY) && (i || entry.first_job))
			yamldoc_fail(doc, node,
				     "'" INIT_ENTRY
				     "' must be the first entry, and starts at job 0");
		ARRAY_FOR_EACH(other, manifest->entries) {
			if (!strcmp(other->name, entry.name))
				yamldoc_fail(doc, node, "entry '%s' is already given on line %u",
					     entry.name, other->line);
			if (entry.has_first_job && other->has_first_job &&
			    strcmp(other->name, INIT_ENTRY) != 0 &&
			    entry.first_job <= other->first_job)
				yamldoc_fail(doc, node,
					     "'first_job' must be above that of '%s' on line %u",
					     other->name, other->line);
		}
		ARRAY_PUSH(manifest->entries, entry);
	}
}

bool manifest_read(const char *path, struct manifest *manifest, struct diag *diag)
{
	static const char *const keys[] = { "version", "gpu", "ports", "entries", NULL };
	struct yamldoc doc;

	*manifest = (struct manifest){ 0 };
	if (!yamldoc_load(&doc, path, diag))
		return false;
	yaml_node_t *root = yamldoc_root(&doc), *version = yamldoc_get(&doc, root, "version");
	yaml_node_t *gpu = yamldoc_get(&doc, root, "gpu");
	const char *wanted_gpu = yamldoc_string(&doc, gpu, "");

	if (yamldoc_number(&doc, version, MANIFEST_VERSION) > MANIFEST_VERSION)
		yamldoc_fail(&doc, version,
			     "this release reads manifests up to version %d; upgrade GPUReplay",
			     MANIFEST_VERSION);
	yamldoc_allow_keys(&doc, root, keys);
	manifest->name = xstrdup(doc.name);
	struct diag unknown;

	manifest->sku = gpu_variant_by_name(wanted_gpu, &unknown);
	if (gpu && !manifest->sku)
		yamldoc_fail(&doc, gpu, "%s", unknown.text);
	read_ports(&doc, yamldoc_get(&doc, root, "ports"), manifest);
	read_entries(&doc, yamldoc_get(&doc, root, "entries"), manifest);
	if (doc.failed)
		manifest_free(manifest);
	yamldoc_free(&doc);
	return !doc.failed;
}

static void apply_image_settings(const struct manifest_port *given, struct port *port)
{
	port->image = given->port.image;
	if (!given->has_scale)
		port->image.scale = image_settings_of(&(struct port){ .type = port->type }).scale;
}

bool manifest_apply_to_ports(const struct manifest *manifest, struct recording *recording,
			     struct diag *diag)
{
	ARRAY_FOR_EACH(given, manifest->ports) {
		struct port *port = recording_find_port(recording, given->port.name);

		if (!given->port.image.is_given && !given->port.domain.is_limited)
			continue;
		if (!port)
			return diag_fail_in(diag, manifest->name, given->line,
					    "there is no port '%s'; grdump --ports lists them",
					    given->port.name);
		if (given->port.image.is_given)
			apply_image_settings(given, port);
		domain_intersect(&port->domain, &given->port.domain);
		if (!port_check(port, diag))
			return diag_on_line(diag, manifest->name, given->line);
	}
	return true;
}

void manifest_free(struct manifest *manifest)
{
	ARRAY_FOR_EACH(port, manifest->ports) {
		free(port->port.name);
		free(port->file);
	}
	ARRAY_FOR_EACH(entry, manifest->entries)
		free(entry->name);
	ARRAY_FREE(manifest->ports);
	ARRAY_FREE(manifest->entries);
	free(manifest->name);
	manifest->name = NULL;
}
