#include <stdio.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "base/random.h"
#include "model/device.h"
#include "model/engine/observer.h"

/* Accesses in the real traces are about 520 ns apart. */
enum {
	FASTEST_ACCESS_NS = 100,
	SLOWEST_ACCESS_NS = 900
};

#define MODEL_OF(name, number, backend) &name##_model,
#define ENGINE_OF(name) &name##_engine,

static const struct interface_model *const interfaces[] = { GPU_INTERFACES(MODEL_OF) };
static const struct shader_engine *const engines[] = { GPU_SHADERS(ENGINE_OF) };

void model_observe(struct observer *observer, const uint64_t *words, uint32_t cores)
{
	const struct gpu_sku *sku = observer->sku;

	if (!interfaces[sku->interface->position]->observe(engines[sku->shader], observer, words,
							   cores))
		observer_give_up(observer);
}

struct model *model_new(const struct gpu_sku *sku, const struct model_bus *bus,
			const struct model_options *options)
{
	struct model *model = xcalloc(1, sizeof(*model));

	model->interface = interfaces[sku->interface->position];
	model->engine = engines[sku->shader];
	model->sku = sku;
	model->bus = *bus;
	model->options = *options;
	model->random = options->timing_seed;
	model->device = model->interface->create(model);
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	model->interface->destroy(model->device);
	model_free_caches(model);
	free(model);
}

uint64_t model_duration(struct model *model, uint64_t shortest_ns, uint64_t longest_ns)
{
	return random_between(&model->random, shortest_ns, longest_ns);
}

uint64_t model_later(struct model *model, uint64_t shortest_ns, uint64_t longest_ns)
{
	return model->now_ns + model_duration(model, shortest_ns, longest_ns);
}

static uint64_t next_stop(const struct model *model, uint64_t limit_ns)
{
	const struct model_injector *injector = &model->injector;

	if (injector->jump_at > model->now_ns)
		limit_ns = MIN(limit_ns, injector->jump_at);
	return injector->held_until > model->now_ns ? MIN(limit_ns, injector->held_until)
						    : limit_ns;
}

static unsigned run_until(struct model *model, unsigned lines, uint64_t limit_ns)
{
	for (;;) {
		unsigned raised =
			model_deliver(model, model->interface->raised_lines(model->device)) & lines;

		/* A sleeper's timer follows the clock, so a jump wakes it. */
		if (model_clock_jumps(model) || raised || model->now_ns >= limit_ns)
			return raised;
		model->interface->step(model->device, next_stop(model, limit_ns));
	}
}

static void begin_access(struct model *model)
{
	model->counters.register_accesses++;
	run_until(model, 0, model_later(model, FASTEST_ACCESS_NS, SLOWEST_ACCESS_NS));
}

uint32_t model_read(struct model *model, unsigned group, uint32_t offset)
{
	begin_access(model);
	return model->interface->read(model->device, group, offset);
}

void model_write(struct model *model, unsigned group, uint32_t offset, uint32_t value)
{
	begin_access(model);
	model->interface->write(model->device, group, offset, value);
}

/* A CPU that slept through a job takes a while to run again. */
static void wake_up(struct model *model, uint64_t limit_ns)
{
	uint64_t delay_ns = model->sku->timing.wake_up_ns;

	if (delay_ns && model->woken_for_chains != model->counters.chains)
		run_until(model, 0, MIN(limit_ns, model->now_ns + delay_ns));
	model->woken_for_chains = model->counters.chains;
}

unsigned model_wait(struct model *model, unsigned lines, uint64_t timeout_ns)
{
	uint64_t longest = MODEL_NEVER / 2 - model->now_ns / 2; /* The clock must not wrap. */
	uint64_t limit_ns = model->now_ns + MIN(timeout_ns, longest);
	unsigned raised = run_until(model, lines, limit_ns);

	if (!raised)
		return 0;
	model->counters.interrupts++;
	wake_up(model, limit_ns);
	return raised;
}

uint64_t model_now_ns(const struct model *model)
{
	return model->now_ns;
}

void model_note_fault(struct model *model, const char *format, ...)
{
	va_list arguments;

	if (model->has_fault)
		return;
	va_start(arguments, format);
	vsnprintf(model->fault.text, sizeof(model->fault.text), format, arguments);
	va_end(arguments);
	model->has_fault = true;
}

const char *model_take_fault(struct model *model)
{
	bool had_fault = model->has_fault;

	model->has_fault = false;
	return had_fault ? model->fault.text : NULL;
}

void model_listen(struct model *model, model_job_listener *listener, void *context)
{
	model->job_listener = listener;
	model->job_context = context;
}

struct job_cost model_take_cost(struct model *model)
{
	struct job_cost cost = model->counters.cost;

	model->counters.cost = (struct job_cost){ 0 };
	return cost;
}

const struct model_counters *model_counters(const struct model *model)
{
	return &model->counters;
}
