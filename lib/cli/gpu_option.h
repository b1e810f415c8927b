/* The command-line options that name a GPU. */
#ifndef CLI_GPU_OPTION_H
#define CLI_GPU_OPTION_H

#include <string.h>

#include "cli/tool.h"
#include "gpu/variant.h"

/* Like tool_number: a name that is not known ends the program with a usage error. */
static inline const struct gpu_sku *gpu_option(const struct argp_state *state, const char *option,
					       const char *text)
{
	struct diag diag;
	const struct gpu_sku *sku = gpu_variant_by_name(text, &diag);

	if (!sku && strchr(text, ':'))
		tool_usage_error(state, "%s: %s", option, diag.text);
	if (!sku)
		tool_usage_error(state, "%s takes one of %s, not '%s'", option,
				 gpu_and_board_names().text, text);
	return sku;
}

#endif
