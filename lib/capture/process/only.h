/* Runs a program on the GPU and records nothing. */
#ifndef CAPTURE_PROCESS_ONLY_H
#define CAPTURE_PROCESS_ONLY_H

#include "gpu/gpu.h"
#include "model/injection.h"

/* Fails if the program crashed or a job failed. The model and the injection may be NULL. */
bool run_only(char *const *command, const struct gpu_sku *model,
	      const struct model_injection *injection, diag_listener *listener, int *exit_status,
	      struct diag *diag);

#endif
