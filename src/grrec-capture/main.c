#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "capture/check.h"
#include "capture/import.h"
#include "capture/live/live.h"
#include "capture/lower/lower.h"
#include "capture/tensors.h"
#include "cli/paths.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "src/grrec-capture/import/ftrace/ftrace.h"
#include "src/grrec-capture/import/kbase/kbase.h"

/* A trace of one run has no ports of its own, but the files of that run can name some. */
static bool name_raw_ports(const struct options *options, const struct manifest *manifest,
			   struct capture *capture, struct diag *diag)
{
	if (capture->tensors.count)
		return (!options->inputs.count && !options->outputs.count &&
			!options->has_warm_up) ||
		       diag_fail(diag, "it has its own ports and magic values; leave out --in, "
				       "--out and --warm-up");
	capture->warm_up = options->has_warm_up ? options->warm_up : capture->warm_up;
	if (!tensors_from_options(options, manifest, capture, diag) ||
	    !tensors_read_files(capture, true, diag) || !tensors_read_files(capture, false, diag) ||
	    !tensors_check_values(capture, manifest, diag))
		return false;
	ARRAY_FOR_EACH(tensor, capture->tensors)
		if (capture->trace_count > 1 || tensor->port.role == GR_ROLE_WEIGHT ||
		    tensor->port.role == GR_ROLE_STATE)
			return diag_fail(
				diag,
				"port '%s' can't be added to this trace; record the program "
				"again with the port named",
				tensor->port.name);
	return true;
}

static bool import_raw(const struct options *options, const struct manifest *manifest,
		       struct capture *capture, struct lowered *lowered, struct diag *diag)
{
	if (!raw_read(options->folder, capture, diag))
		return false;
	bool had_ports = capture->tensors.count;

	capture->accept_twice |= options->accept_twice;
	if (!name_raw_ports(options, manifest, capture, diag) ||
	    (had_ports && !tensors_describe(capture, manifest, diag)) ||
	    !tensors_name_entries(capture, manifest, diag) ||
	    lower_capture(capture, lowered, diag) != LOWER_OK ||
	    !check_recording(capture, lowered, diag) ||
	    !lower_find_index_domains(capture, lowered, diag))
		return diag_wrap(diag, "%s: ", options->folder);
	/* Not an error, since --gpu may have overridden the manifest when the trace was made. */
	if (!import_check_gpu(manifest, capture->gpu, diag))
		diag_print("warning: %s", diag_message(diag).text);
	if (capture->tensors.count && !had_ports)
		diag_print("warning: %s: with only one run to go by, CPU work that depends on the "
			   "input may go unseen; to rule it out, record the program with its ports "
			   "named",
			   options->folder);
	return true;
}

/* Before the program runs, which may take long. */
static bool check_writable(const char *path, struct diag *diag)
{
	struct stat status;
	struct output output;

	/* Opening a pipe would wait for its reader, and closing it would end its data. */
	if (path_is_standard(path) || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return true;
	if (!output_open(&output, path, diag))
		return false;
	output_discard(&output);
	return true;
}

static bool record(struct options *options, const struct manifest *manifest,
		   struct recording *recording, struct diag *diag)
{
	struct capture capture = { .skip = options->skip,
				   .warm_up = options->warm_up,
				   .accept_twice = options->accept_twice };
	struct lowered lowered = { 0 };
	bool ok;

	if (manifest && !options->gpu)
		options->gpu = manifest->sku;
	capture.on_model = options->gpu;
	if (options->source == SOURCE_RAW)
		ok = import_raw(options, manifest, &capture, &lowered, diag);
	else
		ok = check_writable(options->output, diag) &&
		     live_capture(options, manifest, &capture, &lowered, diag) &&
		     (!options->raw_folder || raw_write(&capture, options->raw_folder, diag));
	if (ok && *lowered.why_fixed.text)
		diag_print("warning: the recording is fixed-address: %s", lowered.why_fixed.text);
	ok = ok && lower_finish(&capture, &lowered, recording, diag);
	lowered_free(&lowered);
	capture_free(&capture);
	return ok;
}

static bool make_object(struct options *options, struct diag *diag)
{
	struct manifest manifest = { 0 };
	const struct manifest *given = options->manifest ? &manifest : NULL;
	struct recording recording = { 0 };
	bool ok = !given || manifest_read(options->manifest, &manifest, diag);

	if (ok && options->source == SOURCE_KBASE)
		ok = kbase_import(options->folder, given, &recording, diag);
	else if (ok && options->source == SOURCE_FTRACE)
		ok = ftrace_import(options->folder, given, &recording, diag);
	else if (ok)
		ok = record(options, given, &recording, diag);
	ok = ok && recording_write(&recording, options->output, diag);
	recording_free(&recording);
	manifest_free(&manifest);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag = { 0 };

	options_parse(&options, argc, argv);
	int status = options.run_only ? run_only(options.command, options.gpu,
						 options.injects ? &options.injection : NULL)
				      : tool_finish(make_object(&options, &diag), &diag);

	options_free(&options);
	return status;
}
