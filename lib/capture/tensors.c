#include "capture/tensors.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/target.h"
#include "capture/port_file.h"
#include "grrec.h"
#include "recording/domain.h"
#include "recording/element.h"
#include "recording/operands.h"

static const struct manifest_port *find_given(const struct manifest *manifest, const char *name)
{
	if (manifest)
		ARRAY_FOR_EACH(given, manifest->ports)
			if (!strcmp(given->port.name, name))
				return given;
	return NULL;
}

static bool is_named(const named_files *files, const char *name)
{
	ARRAY_FOR_EACH(file, *files)
		if (!strcmp(file->port, name))
			return true;
	return false;
}

static void describe(struct tensor *tensor, const struct manifest_port *given)
{
	if (given->has_binding)
		tensor->port.binding = given->port.binding;
	if (given->has_type) {
		tensor->has_type = true;
		tensor->port.type = given->port.type;
	}
	tensor->given_domain = given->port.domain;
	domain_intersect(&tensor->port.domain, &given->port.domain);
	if (given->has_shape) {
		tensor->has_shape = true;
		tensor->port.rank = given->port.rank;
		memcpy(tensor->port.shape, given->port.shape, sizeof(tensor->port.shape));
	}
	if (given->port.image.is_given)
		tensor->port.image = given->port.image;
	tensor->has_range = given->has_range;
	tensor->low = given->lowest;
	tensor->high = given->highest;
}

struct tensor *tensors_name(struct capture *capture, const struct manifest *manifest,
			    const char *name, bool in, struct diag *diag)
{
	const struct manifest_port *given = find_given(manifest, name);
	struct tensor *tensor = capture_find_tensor(capture, name);
	bool has_role = given && given->has_role;

	if (!name_check("port", name, diag))
		return NULL;
	if (!tensor)
		tensor = capture_add_tensor(capture, name,
					    has_role ? given->port.role
					    : in     ? GR_ROLE_INPUT
						     : GR_ROLE_OUTPUT);
	if (!(in ? tensor_is_in(tensor) : tensor_is_out(tensor))) {
		if (has_role) {
			diag_set(diag,
				 "%s:%u: port '%s' has the role '%s', so the program can't %s it",
				 manifest->name, given->line, name, role_names[given->port.role],
				 in ? "read" : "write");
			return NULL;
		}
		tensor->port.role = GR_ROLE_STATE;
		tensor->port.binding = GR_BY_EITHER;
	}
	if (given)
		describe(tensor, given);
	return tensor;
}

bool tensors_describe(struct capture *capture, const struct manifest *manifest, struct diag *diag)
{
	for (size_t i = 0; manifest && i < manifest->ports.count; i++) {
		const struct manifest_port *given = &manifest->ports.items[i];
		struct tensor *tensor = capture_find_tensor(capture, given->port.name);

		if (!tensor || (given->has_role && given->port.role != tensor->port.role) ||
		    (given->has_type && given->port.type != tensor->port.type))
			return diag_fail(
				diag,
				"%s:%u: the trace has no port '%s' of this role and type; record "
				"the program again with this manifest",
				manifest->name, given->line, given->port.name);
		describe(tensor, given);
	}
	return true;
}

static bool add_file(struct capture *capture, const struct manifest *manifest, const char *name,
		     const char *path, bool in, struct diag *diag)
{
	ARRAY_FOR_EACH(other, capture->tensors) {
		const char *taken = in ? other->in_path : other->out_path;

		if (taken && (!strcmp(taken, path) || file_is_same(taken, path)))
			return diag_fail(diag, "%s: ports '%s' and '%s' can't share a file", path,
					 other->port.name, name);
	}
	struct tensor *tensor = tensors_name(capture, manifest, name, in, diag);

	if (tensor)
		*(in ? &tensor->in_path : &tensor->out_path) = path;
	return tensor;
}

/* The named files come before the manifest. A state's one file is read and then written. */
static bool add_given(const struct capture_settings *settings, const struct manifest_port *given,
		      struct capture *capture, struct diag *diag)
{
	const struct manifest *manifest = settings->manifest;
	const char *name = given->port.name;
	enum gr_role role = given->port.role;
	bool named_in = is_named(&settings->inputs, name),
	     named_out = is_named(&settings->outputs, name);

	if (!given->file || (!given->has_role && (named_in || named_out)))
		return true;
	if (strcmp(given->file, "-") != 0 && output_is_same(given->file, settings->object_path))
		return diag_fail(
			diag, "%s:%u: -o would overwrite %s, the file of port '%s'; name another",
			manifest->name, given->line, given->file, name);
	return (role == GR_ROLE_OUTPUT || named_in ||
		add_file(capture, manifest, name, given->file, true, diag)) &&
	       ((role != GR_ROLE_OUTPUT && role != GR_ROLE_STATE) || named_out ||
		add_file(capture, manifest, name, given->file, false, diag));
}

bool tensors_from_settings(const struct capture_settings *settings, struct capture *capture,
			   struct diag *diag)
{
	const struct manifest *manifest = settings->manifest;

	ARRAY_FOR_EACH(file, settings->inputs)
		if (!add_file(capture, manifest, file->port, file->path, true, diag))
			return false;
	ARRAY_FOR_EACH(file, settings->outputs)
		if (!add_file(capture, manifest, file->port, file->path, false, diag))
			return false;
	if (manifest)
		ARRAY_FOR_EACH(given, manifest->ports)
			if (!add_given(settings, given, capture, diag))
				return false;
	return true;
}

bool tensors_read_file(const struct tensor *tensor, bool in, byte_array *value, struct diag *diag)
{
	const char *path = in ? tensor->in_path : tensor->out_path;
	struct stat status;

	if (strcmp(path, "-") != 0 && strcmp(path, "/dev/stdin") != 0 && !stat(path, &status) &&
	    !S_ISREG(status.st_mode))
		return diag_fail(diag, "%s: port '%s' needs a regular file, or - for standard %s",
				 path, tensor->port.name, in ? "input" : "output");
	if (!file_read(path, GR_MAX_PORT_SIZE, value, diag)) {
		diag_append(diag, "; it is named as the %s '%s'", in ? "input" : "output",
			    tensor->port.name);
		return false;
	}
	return value->count || diag_fail(diag, "%s: the file of port '%s' is empty",
					 file_display_name(path), tensor->port.name);
}

bool tensors_read_files(struct capture *capture, bool in, struct diag *diag)
{
	for (size_t i = 0; i < capture->tensors.count; i++) {
		struct tensor *tensor = &capture->tensors.items[i];
		struct tensor_value *values = &capture->traces[0].values.items[i];
		byte_array *value = in ? &values->in : &values->out;

		if ((in ? tensor->in_path : tensor->out_path) &&
		    !(tensors_read_file(tensor, in, value, diag) &&
		      port_file_unpack(capture, tensor, in, value, diag)))
			return false;
	}
	return true;
}

static bool lacks_value(const char *name, bool in, struct diag *diag)
{
	return diag_fail(
		diag,
		"port '%s': the program gave no values for it; name its file with --%s, or "
		"mark it with grrec_%s()",
		name, in ? "in" : "out", in ? "input" : "output");
}

bool tensors_check_values(const struct capture *capture, const struct manifest *manifest,
			  struct diag *diag)
{
	if (manifest)
		ARRAY_FOR_EACH(given, manifest->ports)
			if (!capture_find_tensor(capture, given->port.name))
				return lacks_value(given->port.name,
						   given->port.role != GR_ROLE_OUTPUT, diag) ||
				       diag_wrap(diag, "%s:%u: ", manifest->name, given->line);
	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct tensor *tensor = &capture->tensors.items[i];
		const struct tensor_value *value = &capture->traces[0].values.items[i];
		bool lacks_in = tensor_is_in(tensor) && !value->in.count;

		if (lacks_in || (tensor_is_out(tensor) && !value->out.count))
			return lacks_value(tensor->port.name, lacks_in, diag);
		if (!elements_check(&tensor->port, &value->in, diag) ||
		    !elements_check(&tensor->port, &value->out, diag))
			return false;
	}
	return true;
}

static void insert_mark(struct trace *trace, struct mark mark)
{
	size_t at = trace->marks.count;

	ARRAY_PUSH(trace->marks, mark);
	for (; at && trace->marks.items[at - 1].jobs_before > mark.jobs_before; at--)
		trace->marks.items[at] = trace->marks.items[at - 1];
	trace->marks.items[at] = mark;
}

bool tensors_name_entries(struct capture *capture, const struct manifest *manifest,
			  struct diag *diag)
{
	struct trace *user = &capture->traces[0];
	bool first = true;

	if (!capture->entry_name)
		capture->entry_name = xstrdup(DEFAULT_ENTRY);
	for (size_t i = 0; manifest && i < manifest->entries.count; i++) {
		const struct manifest_entry *entry = &manifest->entries.items[i];

		if (!strcmp(entry->name, INIT_ENTRY))
			continue;
		if (entry->has_first_job ? entry->first_job >= user->jobs.count : !first)
			return diag_fail(diag, "%s:%u: entry '%s' needs a first_job from 0 to %zu",
					 manifest->name, entry->line, entry->name,
					 user->jobs.count - 1);
		if (entry->has_first_job) {
			insert_mark(user, (struct mark){ (uint32_t)entry->first_job, GRREC_ENTRY,
							 .name = xstrdup(entry->name) });
		} else {
			free(capture->entry_name);
			capture->entry_name = xstrdup(entry->name);
		}
		first = false;
	}
	return true;
}

bool check_manifest_gpu(const struct manifest *manifest, const struct gpu_sku *sku,
			struct diag *diag)
{
	return !manifest || !manifest->sku || gpu_base(manifest->sku) == gpu_base(sku) ||
	       diag_fail(diag, "%s: it names %s, but the trace is from %s; correct or remove 'gpu'",
			 manifest->name, manifest->sku->name, sku->name);
}
