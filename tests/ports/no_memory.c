/*
 * Replays a container on libgr-model many times. Each time a later allocation fails, along with all
 * after it, until none does. The library must return a failure each time, and not end the process.
 */
#include <err.h>
#include <gr-model.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long allowed;

static bool may_allocate(void)
{
	return allowed-- > 0;
}

/* The linker's --wrap sends the library's calls to these. */
#define WRAP(name, parameters, arguments)                                                          \
	void *__real_##name parameters;                                                            \
	void *__wrap_##name parameters;                                                            \
	void *__wrap_##name parameters                                                             \
	{                                                                                          \
		return may_allocate() ? __real_##name arguments : NULL;                            \
	}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

static enum gr_status run_entries(struct gr *gr)
{
	static char zeros[1 << 20];
	GR_STRUCT(gr_port_info, port, .name = NULL);
	enum gr_status status = GR_OK;

	for (uint32_t i = 0; !gr_get_port(gr, i, &port); i++)
		if (port.role != GR_ROLE_OUTPUT && port.size <= sizeof(zeros))
			gr_bind_input(gr, i, zeros, port.size);
	for (uint32_t i = 0; !status && gr_entry_name(gr, i); i++)
		status = gr_replay(gr, i);
	return status;
}

static bool replay(const char *container, size_t size, unsigned *breakdowns)
{
	const char *gpu = gr_model_gpu_of(container, size);
	struct gr_model *model = gr_model_open(gpu);
	struct gr *gr = NULL;

	if (!model)
		return false;
	bool ok = !gr_init(&gr, strstr(gpu, "v3d") ? gr_v3d : gr_mali, gr_model_platform(model),
			   NULL) &&
		  !gr_load(gr, container, size) && !run_entries(gr);
	const char *fault = gr_model_take_fault(model);

	*breakdowns += fault && strstr(fault, "out of memory");
	gr_cleanup(gr);
	gr_model_close(model);
	return ok;
}

int main(void)
{
	static char container[1 << 20];
	size_t size = fread(container, 1, sizeof(container), stdin);
	unsigned breakdowns = 0;

	for (long count = 0;; count += 1 + count / 16) {
		allowed = count;
		bool ok = replay(container, size, &breakdowns);

		if (ok != (allowed >= 0))
			errx(EXIT_FAILURE, "with %ld allocations allowed, the replay %s", count,
			     ok ? "missed a failure" : "failed for another reason");
		if (ok)
			break;
	}
	if (!breakdowns)
		errx(EXIT_FAILURE, "memory never ran out inside a job");
	return EXIT_SUCCESS;
}
