/* Reading job descriptors. */
#ifndef GPU_SHADER_BIFROST_JOB_H
#define GPU_SHADER_BIFROST_JOB_H

#include "gpu/chain.h"
#include "gpu/interface/mali-jm/mali.h"

/* A job's index has 16 bits, and 0 means none. */
enum {
	MALI_LONGEST_CHAIN = 0xffff
};

/* Unpacks a compute job's sizes. False if its shifts are out of order. */
bool mali_job_sizes(const uint8_t *job, uint64_t group_size[3], uint64_t groups[3]);

/* Both take a local storage descriptor. The first is for one thread, and the second for one core.
 */
uint64_t mali_stack_size(const uint8_t *storage);
uint64_t mali_workgroup_memory_size(const uint8_t *storage);

bool mali_read_chain(const struct gpu_memory *memory, uint64_t head, struct gpu_chain *chain,
		     struct diag *diag);
void mali_link_job(uint8_t *job, size_t index, uint64_t next);

#endif
