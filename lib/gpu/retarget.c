#include "gpu/retarget.h"

#include "gpu/shader/bifrost/retarget/job.h"

const struct gpu_retargeter *gpu_retargeter_for(const struct gpu_interface *interface)
{
	return interface == &mali_jm_interface ? &bifrost_retargeter : NULL;
}

void gpu_retargeting_free(struct gpu_retargeting *retargeting)
{
	ARRAY_FOR_EACH(area, retargeting->areas) {
		ARRAY_FREE(area->code);
		free(area->note);
	}
	ARRAY_FREE(retargeting->areas);
	texts_free(&retargeting->warnings);
	if (retargeting->data)
		gpu_retargeter_for(retargeting->to->interface)->free_data(retargeting->data);
	retargeting->data = NULL;
}
