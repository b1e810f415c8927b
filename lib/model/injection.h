/* Faults that can be injected into a model, and the text that names one. */
#ifndef MODEL_INJECTION_H
#define MODEL_INJECTION_H

#include <stdint.h>

#include "base/diag.h"

enum model_fault_kind {
	MODEL_CORES_OFFLINE,
	MODEL_PAGE_INVALID,
	MODEL_INTERRUPT_LOST,
	MODEL_INTERRUPT_LATE,
	MODEL_HANG,
	MODEL_CLOCK_JUMP,
	MODEL_OUT_OF_PAGES, /* for the platform to carry out; it counts allocations, not jobs */
	MODEL_FAULT_KINDS
};

#define MODEL_ALWAYS UINT64_MAX

struct model_injection {
	enum model_fault_kind kind;
	uint64_t at;      /* the first job that it strikes, counted from 1 */
	uint64_t count;   /* of jobs in a row, or MODEL_ALWAYS */
	uint64_t time_ns; /* how late the interrupt is, or how far the clock jumps */
};

/* KIND[:at=N][:count=N|always][:time=TIME] */
bool model_injection_parse(const char *text, struct model_injection *injection, struct diag *diag);
const char *model_fault_name(enum model_fault_kind kind);
/* Counts one job or allocation off, and tells whether that one is struck. */
bool model_injection_advance(struct model_injection *injection);

#endif
