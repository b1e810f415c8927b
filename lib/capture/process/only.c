#include "capture/process/only.h"

#include <sys/wait.h>

#include "capture/process/run.h"

bool run_only(char *const *command, const struct gpu_sku *model,
	      const struct model_injection *injection, diag_listener *listener, int *exit_status,
	      struct diag *diag)
{
	struct folder folder;
	struct run run = {
		.command = command,
		.folder = &folder,
		.device = drm_device_open(model, &(struct drm_options){ .keep_addresses = false },
					  diag),
		.on_model = model != NULL,
		.streams = { STREAM_INHERITED, STREAM_INHERITED, STREAM_INHERITED },
	};

	if (!run.device)
		return false;
	if (injection)
		drm_device_inject(run.device, injection);
	struct drm_identity identity = drm_device_identity(run.device);
	bool ok = folder_open(&folder, &identity, false, diag) && run_program(&run, diag);

	folder_close(&folder);
	if (ok && (drm_device_failure(run.device) || !WIFEXITED(run.status)))
		ok = run_check(&run, diag);
	if (ok && !drm_device_jobs(run.device)) {
		struct diag idle;

		run_explain_no_jobs(&run, &idle);
		diag_notify(listener, DIAG_WARNING, NULL, "%s: %s", command[0], idle.text);
	}
	drm_device_close(run.device);
	*exit_status = WEXITSTATUS(run.status);
	return ok;
}
