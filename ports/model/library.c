/* libgr-model: the model's platform behind an interface that can stay the same. */
#include "gr-model.h"

#include "gpu/gpu.h"
#include "ports/model/platform.h"

struct gr_model {
	struct model_platform platform;
};

struct gr_model *gr_model_open(const char *gpu)
{
	const struct gpu_sku *sku = gpu ? gpu_sku_by_name(gpu) : NULL;

	if (!sku)
		return NULL;
	struct gr_model *model = xcalloc(1, sizeof(*model));

	model_platform_start(&model->platform, sku, &(struct model_platform_options){ 0 });
	return model;
}

void gr_model_close(struct gr_model *model)
{
	if (model)
		model_platform_stop(&model->platform);
	free(model);
}

const struct gr_platform *gr_model_platform(struct gr_model *model)
{
	return model ? &model->platform.callbacks : NULL;
}

int gr_model_inject(struct gr_model *model, const char *fault)
{
	struct model_injection injection;
	struct diag ignored;

	if (!model_injection_parse(fault, &injection, &ignored))
		return -1;
	model_platform_inject(&model->platform, &injection);
	return 0;
}

const char *gr_model_take_fault(struct gr_model *model)
{
	return model_take_fault(model->platform.model);
}
