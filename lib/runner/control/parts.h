/* The parts of a control. Each `attach` changes the platform only if the options ask for it. */
#ifndef RUNNER_CONTROL_PARTS_H
#define RUNNER_CONTROL_PARTS_H

#include "runner/control/control.h"

/* Takes the context of a platform's callback. */
static inline struct control *control_of(void *context)
{
	return ((struct model_platform *)context)->owner;
}

static inline struct model *model_of(const struct control *control)
{
	return control->player->platform.model;
}

static inline struct gr_statistics statistics_of(const struct control *control)
{
	struct gr_statistics statistics = { .struct_size = sizeof(statistics) };

	gr_get_statistics(control->player->gr, &statistics);
	return statistics;
}

/* trace.c */
void trace_attach(struct control *control, struct model_platform *platform);
void trace_event(const struct control *control, const char *what, const char *detail);
void trace_action(const struct control *control, uint32_t number);

/* signature.c */
/* Reads the key and checks the container, so that nothing parses a file that is not trusted. */
bool signature_check_first(struct control *control, const char *name, const byte_array *container,
			   struct diag *diag);
void signature_attach(const struct control *control, struct model_platform *platform);

/* injections.c */
void injections_attach(const struct control *control, struct model_platform *platform);
uint64_t injections_struck(const struct control *control);
void injections_warn_of_unused(const struct control *control);

/* preemption.c */
void preemption_attach(const struct control *control, struct model_platform *platform);
void preemption_observe_action(struct control *control, uint32_t number);
/* Takes the status of a replay, and resumes after each handover until the entry ends or stops. */
enum gr_status preemption_carry_on(struct control *control, enum gr_status status);
void preemption_warn_of_unused(const struct control *control);

#endif
