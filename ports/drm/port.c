/* libgr's platform on a render node. Each mapping is one of the kernel's buffers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/routines.h"
#include "drm/client/client.h"
#include "gr-drm.h"
#include "gr/backends.h"

enum {
	/* Linux ends a stuck job after half a second, but may have others queued. */
	DRAIN_SECONDS = 30,
	/* panfrost powers a GPU off after 50 idle ms, and resets it for the next job. */
	REST_NS = 150000000,
	/* A job may take one part in this many of the caller's own timeout and still be trusted. */
	TRUSTED_FRACTION = 4
};

struct gr_drm {
	struct grdrm_client client;
	struct drm_buffer *buffers;
	uint32_t *handles; /* Each buffer has one. */
	uint32_t count;
	int error;
	bool has_own_timeout;
	bool job_failed; /* A job has failed since the last drain. */

	struct {
		struct drm_job job;
		uint64_t start_ns, resets;
		bool counts_resets;
	} submitted;
};

static bool make_room(struct gr_drm *drm)
{
	struct drm_buffer *buffers = reallocarray(drm->buffers, drm->count + 1, sizeof(*buffers));
	uint32_t *handles = reallocarray(drm->handles, drm->count + 1, sizeof(*handles));

	drm->buffers = buffers ? buffers : drm->buffers;
	drm->handles = handles ? handles : drm->handles;
	return buffers && handles;
}

static int map_buffer(const struct grdrm_client *client, struct drm_buffer *buffer, uint32_t handle)
{
	uint64_t offset;
	int error = client->driver->mmap_offset(client, handle, &offset);

	if (error)
		return error;
	buffer->bytes = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, client->node,
			     (off_t)offset);
	return buffer->bytes == MAP_FAILED ? errno : 0;
}

static int add_buffer(struct gr_drm *drm, struct gr_allocation *allocation)
{
	struct drm_buffer buffer = {
		.size = allocation->size,
		.flags = allocation->access & GR_ACCESS_EXECUTE ? DRM_BUFFER_EXECUTABLE : 0,
	};
	uint32_t handle;

	if (buffer.size > UINT32_MAX || !make_room(drm))
		return ENOMEM;
	int error = drm->client.driver->create(&drm->client, &buffer, &handle);

	if (error)
		return error;
	error = map_buffer(&drm->client, &buffer, handle);
	if (error) {
		grdrm_client_free(&drm->client, handle);
		return error;
	}
	drm->buffers[drm->count] = buffer;
	drm->handles[drm->count++] = handle;
	allocation->cpu = buffer.bytes;
	allocation->bus = buffer.address;
	allocation->handle = handle;
	allocation->zeroed = true;
	return 0;
}

static int allocate(void *context, struct gr_allocation *allocation)
{
	struct gr_drm *drm = context;

	if (!(allocation->flags & GR_ALLOCATE_CPU_ONLY))
		return drm->error = add_buffer(drm, allocation);
	allocation->cpu = malloc(allocation->size);
	return drm->error = allocation->cpu ? 0 : ENOMEM;
}

static void remove_buffer(struct gr_drm *drm, uint32_t index)
{
	munmap(drm->buffers[index].bytes, drm->buffers[index].size);
	grdrm_client_free(&drm->client, drm->handles[index]);
	drm->buffers[index] = drm->buffers[--drm->count];
	drm->handles[index] = drm->handles[drm->count];
}

static void release(void *context, const struct gr_allocation *allocation)
{
	struct gr_drm *drm = context;
	uint32_t index = 0;

	if (allocation->flags & GR_ALLOCATE_CPU_ONLY) {
		free(allocation->cpu);
		return;
	}
	while (drm->handles[index] != allocation->handle)
		index++;
	remove_buffer(drm, index);
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct gr_drm *drm = context;

	for (uint32_t i = 0; i < drm->count; i++)
		if (grdrm_buffer_read(&drm->buffers[i], address, bytes, size))
			return true;
	return false;
}

/* Returns false if the kernel keeps no such count. */
static bool count_resets(const struct grdrm_client *client, uint64_t *count)
{
	return client->driver->silent_reset_ns &&
	       !grdrm_client_parameter(client, client->driver->resets_parameter, count);
}

static enum gr_status submit_job(void *context, struct gr_hosted_job *hosted)
{
	struct gr_drm *drm = context;
	const struct grdrm_client *client = &drm->client;

	memcpy(drm->submitted.job.words, hosted->words, sizeof(hosted->words));
	drm->submitted.start_ns = clock_now_ns(NULL);
	drm->submitted.counts_resets = count_resets(client, &drm->submitted.resets);
	drm->error = client->driver->submit(client, &drm->submitted.job, drm->handles, drm->count);
	return drm->error ? GR_E_JOB_FAULT : GR_OK;
}

/*
 * Gives the kernel's verdict on a job that has ended. It is ETIME for one that may have been
 * dropped: if the GPU was reset meanwhile or, where the kernel does not say, if the job took long
 * enough.
 */
static int job_error(const struct gr_drm *drm, struct gr_hosted_job *hosted)
{
	const struct grdrm_client *client = &drm->client;
	uint64_t silent = client->driver->silent_reset_ns, end, resets;
	int error = grdrm_client_job_error(client, &end);

	if (error || !silent)
		return error;
	if (drm->submitted.counts_resets && count_resets(client, &resets)) {
		hosted->timeout_ns = silent;
		return resets == drm->submitted.resets ? 0 : ETIME;
	}
	hosted->timeout_ns =
		MAX(silent, drm->has_own_timeout ? hosted->timeout_ns / TRUSTED_FRACTION : 0);
	return end >= drm->submitted.start_ns + hosted->timeout_ns ? ETIME : 0;
}

static enum gr_status wait_job(void *context, struct gr_hosted_job *hosted, uint64_t patience_ns)
{
	struct gr_drm *drm = context;
	const struct drm_client_driver *driver = drm->client.driver;
	struct drm_job_failure failure;
	int error = grdrm_client_wait(&drm->client, (int64_t)(clock_now_ns(NULL) + patience_ns));

	if (error == ETIME)
		return GR_PENDING;
	if (!error)
		error = job_error(drm, hosted);
	if (error == ETIME)
		return GR_E_TIMEOUT;
	drm->error = error;
	if (driver->find_failure && driver->find_failure(&(struct gpu_memory){ read_memory, drm },
							 &drm->submitted.job, &failure)) {
		hosted->fault_address = failure.address;
		hosted->fault_code = failure.status;
		drm->job_failed = true;
		return GR_E_JOB_FAULT;
	}
	return error ? GR_E_JOB_FAULT : GR_OK;
}

/* Only the kernel can stop a job, so this waits until it has. Nor can a program ask for a reset. */
static int drain(void *context)
{
	struct gr_drm *drm = context;

	if (drm->job_failed)
		clock_sleep_ns(drm, REST_NS);
	drm->job_failed = false;
	return grdrm_client_wait(&drm->client, (int64_t)clock_now_ns(context) +
						       (int64_t)DRAIN_SECONDS * NS_PER_SECOND);
}

int gr_drm_open(struct gr_drm **drm, const char *path)
{
	*drm = calloc(1, sizeof(**drm));
	int error = *drm ? grdrm_client_open(&(*drm)->client, path) : ENOMEM;

	if (error) {
		free(*drm);
		*drm = NULL;
	}
	return error;
}

/* The CPU's mappings are write-combined, and the kernel orders them with jobs: nothing to sync. */
enum gr_status gr_drm_init(struct gr **gr, struct gr_drm *drm, const struct gr_options *options)
{
	const struct gr_platform platform = { .struct_size = sizeof(platform),
					      .context = drm,
					      .allocate = allocate,
					      .release_allocation = release,
					      .now_ns = clock_now_ns,
					      .sleep_ns = clock_sleep_ns,
					      .reset = drain,
					      .allocates_idle_memory = true,
					      PLATFORM_ROUTINES };
	const struct gr_host host = { .struct_size = sizeof(host),
				      .product = drm->client.product,
				      .cores = drm->client.cores,
				      .run_job = submit_job,
				      .wait_job = wait_job };

	drm->has_own_timeout =
		options && options->struct_size >= sizeof(*options) && options->job_timeout_us;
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
	while (drm->count)
		remove_buffer(drm, 0);
	grdrm_client_close(&drm->client);
	free(drm->buffers);
	free(drm->handles);
	free(drm);
}
