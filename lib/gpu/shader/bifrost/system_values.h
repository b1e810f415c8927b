/*
 * Mesa gives a shader its buffers' addresses, its grid's sizes and the like as system values, of
 * 16 bytes each, in a uniform buffer. Mesa 25 and 26 leave the spare words of each as they were on
 * the CPU's stack.
 */
#ifndef GPU_SHADER_BIFROST_SYSTEM_VALUES_H
#define GPU_SHADER_BIFROST_SYSTEM_VALUES_H

#include "gpu/chain.h"

/*
 * Adds the bytes of each such buffer that its shader does not load. That is usually all of them,
 * since the words that a shader needs are also copied to its push uniforms.
 */
void mali_list_unread_system_values(const struct gpu_memory *memory, const struct gpu_chain *chain,
				    gpu_spans *unread);

#endif
