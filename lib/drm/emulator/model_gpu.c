#include "drm/emulator/model_gpu.h"

#include <errno.h>

#include "gpu/memory.h"
#include "gr/format.h"
#include "model/model.h"

/* In model time. A job gets longer than Linux's half second, to leave room for large layers. */
#define POLL_STEP_NS UINT64_C(1000)
#define POLL_TIMEOUT_NS UINT64_C(100000000)
#define JOB_TIMEOUT_NS UINT64_C(10000000000)

uint32_t drm_standin_get(struct drm_standin *standin, uint32_t id)
{
	return model_read(standin->model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id));
}

void drm_standin_put(struct drm_standin *standin, uint32_t id, uint32_t value)
{
	model_write(standin->model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id), value);
}

bool drm_standin_poll(struct drm_standin *standin, uint32_t id, uint32_t mask, uint32_t value)
{
	uint64_t deadline = model_now_ns(standin->model) + POLL_TIMEOUT_NS;

	while ((drm_standin_get(standin, id) & mask) != value) {
		if (model_now_ns(standin->model) > deadline)
			return false;
		model_wait(standin->model, 0, POLL_STEP_NS);
	}
	return true;
}

unsigned drm_standin_wait(struct drm_standin *standin, unsigned lines, struct diag *diag)
{
	unsigned raised = model_wait(standin->model, lines, JOB_TIMEOUT_NS);

	if (!raised)
		diag_set(diag, "it did not end; does a shader loop for ever?");
	return raised;
}

static void flush_if_running(struct drm_standin *standin)
{
	standin->running = standin->running && standin->steps->flush_translations(standin);
}

static void map(struct drm_standin *standin, struct drm_object *object)
{
	const struct drm_buffer *buffer = &object->buffer;
	uint64_t *frame = object->frames = xcalloc(buffer->size / GPU_PAGE_SIZE, sizeof(*frame));

	for (uint64_t offset = 0; offset < buffer->size; offset += GPU_PAGE_SIZE, frame++) {
		*frame = drm_frames_add(&standin->frames, buffer->bytes + offset);
		standin->steps->map_page(standin, buffer->address + offset, *frame, buffer->flags);
	}
	flush_if_running(standin);
}

/* The page tables can't say which frames to free, since a fault may have spoiled an entry. */
static void unmap(struct drm_standin *standin, struct drm_object *object)
{
	const uint64_t *frame = object->frames;

	for (uint64_t offset = 0; offset < object->buffer.size; offset += GPU_PAGE_SIZE, frame++) {
		standin->steps->unmap_page(standin, object->buffer.address + offset);
		drm_frames_remove(&standin->frames, *frame);
	}
	free(object->frames);
	flush_if_running(standin);
}

/* A heap gets only addresses: its pages would come with faults of a unit that is not modelled. */
static int create(struct drm_backend *backend, struct drm_object *object)
{
	struct drm_standin *standin = (struct drm_standin *)backend;
	struct drm_buffer *buffer = &object->buffer;

	if (!drm_holes_take(&standin->holes, buffer->size, standin->steps->alignment(buffer),
			    &buffer->address))
		return ENOSPC;
	if (buffer->flags & DRM_BUFFER_HEAP)
		return 0;
	int error = drm_memory_create(object);

	if (error) {
		drm_holes_add(&standin->holes, buffer->address, buffer->size);
		return error;
	}
	map(standin, object);
	return 0;
}

static void destroy(struct drm_backend *backend, struct drm_object *object)
{
	struct drm_standin *standin = (struct drm_standin *)backend;

	if (object->buffer.bytes)
		unmap(standin, object);
	drm_memory_destroy(object);
	drm_holes_add(&standin->holes, object->buffer.address, object->buffer.size);
}

static bool run(struct drm_backend *backend, const struct drm_submission *submission,
		struct diag *diag)
{
	struct drm_standin *standin = (struct drm_standin *)backend;
	bool ok = standin->running || standin->steps->start(standin) ||
		  diag_fail(diag, "the GPU did not start");

	if (ok) {
		uint64_t started = model_now_ns(standin->model);

		ok = standin->steps->run(standin, &submission->job, diag);
		backend->last_job_ns = model_now_ns(standin->model) - started;
	}
	const char *fault = model_take_fault(standin->model);

	if (fault && ok)
		ok = diag_fail(diag, "%s", fault);
	else if (fault)
		diag_set(diag, "%s: %s", diag->text, fault);
	/* A failed job must not go on while the program uses its buffers. */
	if (!ok)
		standin->steps->reset(standin);
	standin->running = ok;
	return ok;
}

static void close_standin(struct drm_backend *backend)
{
	struct drm_standin *standin = (struct drm_standin *)backend;

	model_free(standin->model);
	standin->steps->free_tables(standin);
	drm_frames_free(&standin->frames);
	ARRAY_FREE(standin->holes);
	free(standin);
}

void drm_standin_open(struct drm_standin *standin, const struct drm_standin_steps *steps,
		      const struct gpu_sku *gpu)
{
	standin->backend = (struct drm_backend){ .gpu = gpu,
						 .get_parameter = steps->get_parameter,
						 .create = create,
						 .destroy = destroy,
						 .run = run,
						 .close = close_standin };
	standin->steps = steps;
	drm_holes_add(&standin->holes, steps->first_address,
		      steps->end_address - steps->first_address);
	standin->model = model_new(gpu, &(struct model_bus){ drm_frames_page, &standin->frames },
				   &(struct model_options){ 0 });
}
