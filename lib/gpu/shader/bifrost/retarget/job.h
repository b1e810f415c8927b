/* Converting one compute job. docs/reference/retargeting.md has the source of each fact. */
#ifndef GPU_SHADER_BIFROST_RETARGET_JOB_H
#define GPU_SHADER_BIFROST_RETARGET_JOB_H

#include "gpu/shader/bifrost/job.h"
#include "gpu/shader/mali/retarget.h"

extern const struct gpu_retargeter bifrost_retargeter;

static inline bool has_half_registers(const struct conversion *conversion)
{
	return gpu_field_get(conversion->state.bytes, MALI_STATE_REGISTER_ALLOCATION) ==
	       MALI_REGISTER_ALLOCATION_HALF;
}

/* image.c */
void convert_images(struct conversion *conversion);
/* code.c */
void convert_shader(struct conversion *conversion);
void free_shaders(void *data);

#endif
