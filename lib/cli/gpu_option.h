/* The command-line options that name a GPU. */
#ifndef CLI_GPU_OPTION_H
#define CLI_GPU_OPTION_H

#include "cli/tool.h"
#include "gpu/gpu.h"

/* Like tool_number: a name that is not known ends the program with a usage error. */
static inline const struct gpu_sku *gpu_option(const struct argp_state *state, const char *option,
					       const char *text)
{
	const struct gpu_sku *sku = gpu_sku_by_name(text);

	if (!sku)
		tool_usage_error(state, "%s takes one of %s, not '%s'", option,
				 gpu_sku_names().text, text);
	return sku;
}

#endif
