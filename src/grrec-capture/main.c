#include <sys/stat.h>

#include "base/output.h"
#include "capture/live/live.h"
#include "capture/process/only.h"
#include "capture/raw_import.h"
#include "cli/paths.h"
#include "cli/print.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "src/grrec-capture/import/ftrace/ftrace.h"
#include "src/grrec-capture/import/kbase/kbase.h"
#include "src/grrec-capture/options.h"

/* The program may run for long, so a path that cannot be written is refused before it starts. */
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

static void show_program_output(const byte_array *output)
{
	fwrite(output->items, 1, output->count, stdout);
	fflush(stdout);
}

static bool make_recording(const struct options *options, const struct manifest *manifest,
			   struct recording *recording, struct diag *diag)
{
	struct live_settings settings = options->live;

	settings.common.manifest = manifest;
	settings.common.object_path = options->output;
	settings.common.listener = diag_report;
	settings.show_output = show_program_output;
	if (manifest && !settings.model)
		settings.model = manifest->sku;
	switch (options->source) {
	case SOURCE_KBASE:
		return kbase_import(options->folder, manifest, recording, diag);
	case SOURCE_FTRACE:
		return ftrace_import(options->folder, manifest, recording, diag);
	case SOURCE_RAW:
		return raw_import(options->folder, &settings.common, recording, diag);
	default:
		return check_writable(options->output, diag) &&
		       live_capture(&settings, recording, diag);
	}
}

static bool make_object(const struct options *options, struct diag *diag)
{
	struct manifest manifest = { 0 };
	struct recording recording = { 0 };
	bool ok = (!options->manifest || manifest_read(options->manifest, &manifest, diag)) &&
		  make_recording(options, options->manifest ? &manifest : NULL, &recording, diag) &&
		  recording_write(&recording, options->output, diag);

	recording_free(&recording);
	manifest_free(&manifest);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag = { 0 };
	int status;

	options_parse(&options, argc, argv);
	if (!options.run_only)
		status = tool_finish(make_object(&options, &diag), &diag);
	else if (!run_only(options.live.command, options.live.model,
			   options.injects ? &options.injection : NULL, diag_report, &status,
			   &diag))
		status = tool_finish(false, &diag);
	options_free(&options);
	return status;
}
