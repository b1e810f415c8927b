/* Runs a program on the GPU and records nothing. */
#include <sys/wait.h>

#include "capture/process/run.h"
#include "cli/tool.h"

int run_only(char *const *command, const struct gpu_sku *model,
	     const struct model_injection *injection)
{
	struct diag diag;
	struct folder folder;
	struct run run = {
		.command = command,
		.folder = &folder,
		.device = drm_device_open(model, &(struct drm_options){ .keep_addresses = false },
					  &diag),
		.on_model = model != NULL,
		.streams = { STREAM_INHERITED, STREAM_INHERITED, STREAM_INHERITED },
	};

	if (!run.device)
		return tool_finish(false, &diag);
	if (injection)
		drm_device_inject(run.device, injection);
	struct drm_identity identity = drm_device_identity(run.device);
	bool ok = folder_open(&folder, &identity, false, &diag) && run_program(&run, &diag);

	folder_close(&folder);
	if (ok && (drm_device_failure(run.device) || !WIFEXITED(run.status)))
		ok = run_check(&run, &diag);
	if (ok && !drm_device_jobs(run.device)) {
		run_explain_no_jobs(&run, &diag);
		diag_print("warning: %s: %s", command[0], diag.text);
	}
	drm_device_close(run.device);
	return ok ? WEXITSTATUS(run.status) : tool_finish(false, &diag);
}
