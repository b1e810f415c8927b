#include "capture/raw_import.h"

#include "capture/check.h"
#include "capture/indices.h"
#include "capture/lower/finish.h"
#include "capture/lower/lower.h"
#include "capture/tensors.h"

/* A trace of one run has no ports of its own, but the files of that run can name some. */
static bool name_ports(const struct capture_settings *settings, struct capture *capture,
		       struct diag *diag)
{
	if (capture->tensors.count)
		return (!settings->inputs.count && !settings->outputs.count &&
			!settings->has_warm_up) ||
		       diag_fail(diag, "it has its own ports and magic values; leave out --in, "
				       "--out and --warm-up");
	capture->warm_up = settings->has_warm_up ? settings->warm_up : capture->warm_up;
	if (!tensors_from_settings(settings, capture, diag) ||
	    !tensors_read_files(capture, true, diag) || !tensors_read_files(capture, false, diag) ||
	    !tensors_check_values(capture, settings->manifest, diag))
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

static bool lower_trace(const char *folder, const struct capture_settings *settings,
			struct capture *capture, struct lowered *lowered, struct diag *diag)
{
	const struct manifest *manifest = settings->manifest;
	bool had_ports = capture->tensors.count;
	struct diag mismatch;

	capture->accept_twice |= settings->accept_twice;
	capture->trusts_scratch = settings->trusts_scratch;
	if (!name_ports(settings, capture, diag) ||
	    (had_ports && !tensors_describe(capture, manifest, diag)) ||
	    !tensors_name_entries(capture, manifest, diag) ||
	    lower_capture(capture, lowered, diag) != LOWER_OK ||
	    !check_recording(capture, lowered, diag) ||
	    !capture_narrow_to_indices(capture, lowered, diag))
		return diag_in_file(diag, folder);
	/* This is no error, since --gpu may have overridden the manifest when the trace was made.
	 */
	if (!check_manifest_gpu(manifest, capture->gpu, &mismatch))
		diag_notify(settings->listener, DIAG_WARNING, NULL, "%s",
			    diag_message(&mismatch).text);
	if (capture->tensors.count && !had_ports)
		diag_notify(
			settings->listener, DIAG_WARNING, NULL,
			"%s: with only one run to go by, CPU work that depends on the input may "
			"go unseen; to rule it out, record the program with its ports named",
			folder);
	return true;
}

bool raw_import(const char *folder, const struct capture_settings *settings,
		struct recording *object, struct diag *diag)
{
	struct capture capture = { 0 };
	struct lowered lowered = { 0 };
	bool ok = raw_read(folder, &capture, diag) &&
		  lower_trace(folder, settings, &capture, &lowered, diag) &&
		  lowered_to_object(&capture, &lowered, settings->listener, object, diag);

	lowered_free(&lowered);
	capture_free(&capture);
	return ok;
}
