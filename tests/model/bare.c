#include "tests/model/bare.h"

#include <string.h>

#include "gpu/gpu.h"
#include "gr/format.h"

uint8_t bare_memory[BARE_PAGES][GPU_PAGE_SIZE];
struct model *bare_model;

static uint8_t *bus_page(void *context, uint64_t physical)
{
	(void)context;
	return physical / GPU_PAGE_SIZE < BARE_PAGES ? bare_memory[physical / GPU_PAGE_SIZE] : NULL;
}

void bare_start(const char *gpu, uint64_t timing_seed)
{
	memset(bare_memory, 0, sizeof(bare_memory));
	bare_model = model_new(gpu_sku_by_name(gpu), &(struct model_bus){ .page = bus_page },
			       &(struct model_options){ .timing_seed = timing_seed });
}

void bare_stop(const char *fault_words)
{
	const char *fault = model_take_fault(bare_model);

	ck_assert_msg(fault_words ? fault && strstr(fault, fault_words) : !fault,
		      "the fault is: %s", fault ? fault : "none");
	model_free(bare_model);
}

uint32_t bare_get(uint32_t id)
{
	return model_read(bare_model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id));
}

void bare_put(uint32_t id, uint32_t value)
{
	model_write(bare_model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id), value);
}

void bare_settle(void)
{
	model_wait(bare_model, 0, BARE_WAIT_NS);
}
