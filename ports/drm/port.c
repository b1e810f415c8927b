/* libgr's platform on a render node. */
#include "ports/drm/port.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/routines.h"
#include "gr/backends.h"

int gr_drm_open(struct gr_drm **drm, const char *path)
{
	*drm = calloc(1, sizeof(**drm));
	int error = *drm ? grdrm_client_open(&(*drm)->client, path) : ENOMEM;

	if (error) {
		free(*drm);
		*drm = NULL;
	} else {
		gr_drm_start_jobs(*drm);
	}
	return error;
}

enum gr_status gr_drm_init(struct gr **gr, struct gr_drm *drm, const struct gr_options *options)
{
	const struct gr_platform platform = { .struct_size = sizeof(platform),
					      .context = drm,
					      .allocate = gr_drm_allocate,
					      .release_allocation = gr_drm_release,
					      .sync = gr_drm_sync,
					      .now_ns = clock_now_ns,
					      .sleep_ns = clock_sleep_ns,
					      .reset = gr_drm_drain,
					      .allocates_idle_memory = true,
					      PLATFORM_ROUTINES };
	const struct gr_host host = { .struct_size = sizeof(host),
				      .product = drm->client.product,
				      .cores = drm->client.cores,
				      .run_job = gr_drm_submit,
				      .wait_job = gr_drm_wait,
				      .queues_jobs = true };

	drm->has_own_timeout = options &&
			       options->struct_size >= offsetof(struct gr_options, separate_jobs) &&
			       options->job_timeout_us;
	return gr_init_hosted(gr, gr_backend_by_number(drm->client.interface), &host, &platform,
			      options);
}

int gr_drm_error(const struct gr_drm *drm)
{
	return drm->error;
}

void gr_drm_close(struct gr_drm *drm)
{
	if (!drm)
		return;
	/* libgr keeps what a job that never ended might use, but here the kernel sees to that. */
	while (drm->buffer_count)
		gr_drm_remove_buffer(drm, drm->buffers);
	grdrm_client_close(&drm->client);
	free(drm->buffers);
	free(drm->handles);
	free(drm->queue);
	free(drm);
}
