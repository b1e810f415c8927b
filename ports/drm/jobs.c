/* Queues jobs in order, waits for the last, and then finds out how each went. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "ports/drm/port.h"

enum {
	/* Linux ends a stuck job after half a second, but may have others queued. */
	DRAIN_SECONDS = 30,
	/* Mali's drivers power a GPU off after 50 idle ms, and reset it for the next job. */
	REST_NS = 150000000,
	/* A job may take one part in this many of the caller's own timeout and still be trusted. */
	TRUSTED_FRACTION = 4
};

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct gr_drm_user *user = context;

	for (uint32_t i = 0; i < user->buffer_count; i++)
		if (grdrm_buffer_read(&user->buffers[i].buffer, address, bytes, size))
			return true;
	return false;
}

/* Returns false if the kernel keeps no such count. */
static bool count_resets(const struct grdrm_client *client, uint64_t *count)
{
	return client->driver->silent_reset_ns &&
	       !grdrm_client_parameter(client, client->driver->resets_parameter, count);
}

void gr_drm_start_jobs(struct gr_drm_user *user)
{
	user->last_sync = user->drm->client.done_sync;
	user->counts_resets = count_resets(&user->drm->client, &user->resets);
}

void gr_drm_end_jobs(struct gr_drm_user *user)
{
	for (uint32_t i = 0; i < user->queue_room; i++)
		grdrm_client_call(&user->drm->client, DRM_IOCTL_SYNCOBJ_DESTROY,
				  &(struct drm_syncobj_destroy){ .handle = user->queue[i].sync });
	free(user->queue);
}

/* Each place keeps a sync object, by which the kernel can say when that job ended. */
static int lengthen_queue(struct gr_drm_user *user)
{
	struct gr_drm_submission *queue =
		reallocarray(user->queue, user->queue_room + 1, sizeof(*queue));

	if (!queue)
		return ENOMEM;
	user->queue = queue;
	int error = grdrm_client_new_sync(&user->drm->client, &queue[user->queue_room].sync);

	user->queue_room += !error;
	return error;
}

static int submit(struct gr_drm_user *user, const struct gr_hosted_job *hosted)
{
	int error = user->queued == user->queue_room ? lengthen_queue(user) : 0;

	if (error)
		return error;
	struct gr_drm_submission *next = &user->queue[user->queued];

	memcpy(next->job.words, hosted->words, sizeof(hosted->words));
	error = user->drm->client.driver->submit(
		&user->drm->client, &next->job, user->handles, user->handle_count,
		(struct drm_job_syncs){ user->queued ? user->last_sync : 0, next->sync,
					user->space.group });
	if (!error) {
		user->last_sync = next->sync;
		user->queued++;
	}
	return error;
}

enum gr_status gr_drm_submit(void *context, struct gr_hosted_job *hosted)
{
	struct gr_drm_user *user = context;

	gr_drm_end_access(user);
	if (!user->queued) {
		user->start_ns = clock_now_ns(NULL);
		if (user->counts_resets)
			user->counts_resets = count_resets(&user->drm->client, &user->resets);
	}
	user->drm->error = submit(user, hosted);
	/* A group that has failed refuses the rest of a queue, and the wait will say why. */
	if (user->drm->error && user->queued && user->drm->client.driver->spaces &&
	    user->drm->client.driver->spaces->group_error(&user->drm->client, &user->space))
		user->drm->error = 0;
	return user->drm->error ? GR_E_JOB_FAULT : GR_OK;
}

static enum gr_status blame(struct gr_drm_user *user, struct gr_hosted_job *hosted, uint32_t index,
			    int error)
{
	hosted->fault_index = index;
	hosted->fault_address = user->queue[index].job.words[0];
	user->drm->error = error == ETIME ? 0 : error;
	return error == ETIME ? GR_E_TIMEOUT : GR_E_JOB_FAULT;
}

/* The GPU leaves a status in each job, so the kernel is asked only about one that has failed. */
static enum gr_status judge_by_statuses(struct gr_drm_user *user, struct gr_hosted_job *hosted,
					uint32_t count)
{
	const struct gpu_memory memory = { read_memory, user };
	struct drm_job_failure failure;

	for (uint32_t i = 0; i < count; i++) {
		if (!user->drm->client.driver->find_failure(&memory, &user->queue[i].job, &failure))
			continue;
		enum gr_status status =
			blame(user, hosted, i,
			      grdrm_client_job_error(&user->drm->client, user->queue[i].sync,
						     &(uint64_t){ 0 }));

		hosted->fault_address = failure.address;
		hosted->fault_code = failure.status;
		user->job_failed = true;
		return status;
	}
	return GR_OK;
}

/*
 * A job may have been dropped if the GPU was reset meanwhile or, where the kernel does not say, if
 * it took long enough. Only a slow queue can hold such a job, so only that is looked into.
 */
static enum gr_status judge_by_resets(struct gr_drm_user *user, struct gr_hosted_job *hosted,
				      uint32_t count)
{
	const struct grdrm_client *client = &user->drm->client;
	uint64_t limit_ns = client->driver->silent_reset_ns, began_ns = user->start_ns, resets;
	bool is_counted = user->counts_resets && count_resets(client, &resets);

	if (is_counted && resets == user->resets)
		return GR_OK;
	if (!is_counted && user->has_own_timeout)
		limit_ns = MAX(limit_ns, hosted->timeout_ns / count / TRUSTED_FRACTION);
	hosted->timeout_ns = limit_ns;
	for (uint32_t i = 0;
	     i < count && clock_now_ns(NULL) - began_ns >= client->driver->silent_reset_ns; i++) {
		uint64_t ended_ns;
		int error = grdrm_client_job_error(client, user->queue[i].sync, &ended_ns);

		if (error || ended_ns >= began_ns + limit_ns)
			return blame(user, hosted, i, error ? error : ETIME);
		began_ns = MAX(began_ns, ended_ns);
	}
	return is_counted ? blame(user, hosted, 0, ETIME) : GR_OK;
}

/* The kernel marks the fence of a failed job. If the failure ended the group, that says why. */
static enum gr_status judge_by_group(struct gr_drm_user *user, struct gr_hosted_job *hosted,
				     uint32_t count)
{
	const struct grdrm_client *client = &user->drm->client;
	int cause = client->driver->spaces->group_error(client, &user->space);

	for (uint32_t i = 0; i < count; i++) {
		int error = grdrm_client_job_error(client, user->queue[i].sync, &(uint64_t){ 0 });

		if (error)
			return blame(user, hosted, i, cause ? cause : error);
	}
	return cause ? blame(user, hosted, 0, cause) : GR_OK;
}

enum gr_status gr_drm_wait(void *context, struct gr_hosted_job *hosted, uint64_t patience_ns)
{
	struct gr_drm_user *user = context;
	uint32_t count = user->queued;
	int error = grdrm_client_wait(&user->drm->client, user->last_sync,
				      (int64_t)(clock_now_ns(NULL) + patience_ns));

	/* libgr gives up on a stuck job long before panthor does. */
	if (user->drm->client.driver->spaces)
		user->job_failed =
			error == ETIME && clock_now_ns(NULL) - user->start_ns >= hosted->timeout_ns;
	if (error == ETIME)
		return GR_PENDING;
	user->queued = 0;
	if (error)
		return blame(user, hosted, count - 1, error);
	if (user->drm->client.driver->spaces) {
		enum gr_status status = judge_by_group(user, hosted, count);

		user->job_failed = status;
		return status;
	}
	return user->drm->client.driver->find_failure ? judge_by_statuses(user, hosted, count)
						      : judge_by_resets(user, hosted, count);
}

/*
 * Only the kernel can stop a job, so this waits until it has. A program cannot ask for a reset, but
 * it can give up a group. The kernel never rewrites a page table, so after a failure the address
 * space is given up too.
 */
int gr_drm_drain(void *context)
{
	struct gr_drm_user *user = context;
	int64_t patience_ns = (int64_t)(DRAIN_SECONDS + user->queued) * NS_PER_SECOND;
	const struct drm_space_calls *spaces = user->drm->client.driver->spaces;

	if (spaces && (user->job_failed ? gr_drm_renew_space(user)
					: spaces->renew_group(&user->drm->client, &user->space)))
		return -1;
	if (user->job_failed)
		clock_sleep_ns(user, REST_NS);
	user->job_failed = false;
	user->queued = 0;
	return grdrm_client_wait(&user->drm->client, user->last_sync,
				 (int64_t)clock_now_ns(context) + patience_ns);
}
