#include "gpu/retarget.h"

void gpu_retargeting_free(struct gpu_retargeting *retargeting)
{
	ARRAY_FOR_EACH(area, retargeting->areas) {
		ARRAY_FREE(area->code);
		free(area->note);
	}
	ARRAY_FREE(retargeting->areas);
	texts_free(&retargeting->warnings);
	if (retargeting->data)
		retargeting->to->decoder->retargeter->free_data(retargeting->data);
	retargeting->data = NULL;
}
