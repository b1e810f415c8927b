/* Injects faults into the model, and counts those that strike. */
#include "runner/control/parts.h"

void injections_attach(const struct control *control, struct model_platform *platform)
{
	ARRAY_FOR_EACH(injection, control->options->injections)
		model_platform_inject(platform, injection);
}

uint64_t injections_struck(const struct control *control)
{
	return model_counters(model_of(control))->injections + control->player->platform.refusals;
}

void injections_warn_of_unused(const struct control *control)
{
	if (control->options->injections.count && !injections_struck(control))
		diag_notify(control->options->listener, DIAG_WARNING, control->player->name,
			    "the run ended before an injected fault struck");
}
