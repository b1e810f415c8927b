#include "capture/lower/runs.h"

#include "base/bytes.h"
#include "capture/trace/jobs.h"

struct runs runs_choose(const struct capture *capture)
{
	struct runs runs = { capture, .user = capture_user_run(capture),
			     .moved = capture_find_trace(capture, TRACE_MOVED) };

	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture_is_evidence(capture, &capture->traces[i]))
			runs.items[runs.count++] = &capture->traces[i];
	runs.real_count = runs.count;
	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture->traces[i].kind == TRACE_PROBE)
			runs.items[runs.count++] = &capture->traces[i];
	runs.unmoved = runs.moved ? runs.moved->repeats : NULL;
	return runs;
}

struct gpu_chain runs_chain(const struct runs *runs, size_t job)
{
	struct gpu_chain chain;
	struct diag unused;

	trace_read_chain(runs->user, runs->capture->gpu, job, &chain, &unused);
	return chain;
}

uint64_t runs_shader(const struct runs *runs, size_t job)
{
	struct gpu_chain chain = runs_chain(runs, job);
	uint64_t shader = 0;

	ARRAY_FOR_EACH(link, chain.jobs)
		shader = link->shader ? link->shader : shader;
	gpu_chain_free(&chain);
	return shader;
}

moment runs_next_change(const struct runs *runs, size_t count, uint32_t buffer, moment from)
{
	moment first = LAST_MOMENT;

	for (size_t run = 0; run < count; run++) {
		moment next = trace_next_change(runs->items[run], buffer, from);

		first = MIN(first, next);
	}
	return first;
}

const struct mark *runs_find_mark(const struct runs *runs, const struct tensor *tensor,
				  uint32_t kind, size_t *calls)
{
	return capture_find_mark(runs->capture, tensor, kind, runs->capture->warm_up, calls);
}
