/* Carries out injected faults. Those in the clock and the interrupt lines need no interface's help.
 */
#include "base/random.h"
#include "model/device.h"

enum {
	LATEST_JUMP_NS = 8000, /* after a job's start, so nearly always before its end */
	MOST_SPARED_PAGES = 7
};

void model_inject(struct model *model, const struct model_injection *injection)
{
	model->injector.plans[injection->kind] = *injection;
}

void model_begin_job(struct model *model, uint64_t head, uint64_t now_ns)
{
	struct model_injector *injector = &model->injector;

	if (model->job_listener)
		model->job_listener(model->job_context, head, now_ns);
	model->counters.chains++;
	for (unsigned kind = 0; kind < MODEL_OUT_OF_PAGES; kind++) {
		if (!model_injection_advance(&injector->plans[kind]))
			continue;
		injector->due |= 1U << kind;
		/* A small job may translate only a few pages, and must not escape a lasting fault.
		 */
		if (kind == MODEL_PAGE_INVALID && injector->plans[kind].count != MODEL_ALWAYS)
			injector->pages_to_spare =
				(unsigned)random_between(&model->random, 0, MOST_SPARED_PAGES);
	}
	if (model_strikes(model, MODEL_CLOCK_JUMP))
		injector->jump_at = model_later(model, LATEST_JUMP_NS / 2, LATEST_JUMP_NS);
	if (model_strikes(model, MODEL_INTERRUPT_LATE))
		injector->hold_ns = injector->plans[MODEL_INTERRUPT_LATE].time_ns;
	if (model_strikes(model, MODEL_INTERRUPT_LOST))
		injector->hold_ns = MODEL_NEVER;
}

bool model_strikes(struct model *model, enum model_fault_kind kind)
{
	struct model_injector *injector = &model->injector;

	if (!(injector->due >> kind & 1))
		return false;
	if (kind == MODEL_PAGE_INVALID && injector->pages_to_spare) {
		injector->pages_to_spare--;
		return false;
	}
	injector->due &= ~(1U << kind);
	model->counters.injections++;
	return true;
}

/* A held interrupt still shows in the registers, and is over once the driver has cleared it. */
unsigned model_deliver(struct model *model, unsigned raised)
{
	struct model_injector *injector = &model->injector;

	if (!raised) {
		injector->held_until = 0;
	} else if (injector->hold_ns) {
		injector->held_until = injector->hold_ns == MODEL_NEVER
					       ? MODEL_NEVER
					       : model->now_ns + injector->hold_ns;
		injector->hold_ns = 0;
	}
	return model->now_ns < injector->held_until ? 0 : raised;
}

bool model_clock_jumps(struct model *model)
{
	struct model_injector *injector = &model->injector;

	if (!injector->jump_at || injector->jump_at > model->now_ns)
		return false;
	injector->jump_at = 0;
	injector->clock_offset += injector->plans[MODEL_CLOCK_JUMP].time_ns;
	return true;
}

uint64_t model_clock_ns(const struct model *model)
{
	return model->now_ns + model->injector.clock_offset;
}
