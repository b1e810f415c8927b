/* Runs a dispatch for an observer, on its memory and with no registers. */
#include "model/engine/observer.h"
#include "model/interface/v3d/gpu.h"

/* V3D's pages have no execute bit. */
static uint8_t *translate(void *context, uint64_t address, enum guest_access access)
{
	struct observer *observer = context;

	return observer->page(observer->context, (uint32_t)address, access == GUEST_WRITE, false);
}

bool v3d_observe(const struct shader_engine *engine, struct observer *observer,
		 const uint64_t *words, uint32_t cores)
{
	const struct guest_translator translator = { translate, observer, observer };
	struct model_counters counters = { 0 };
	void *qpus = engine->create(observer->sku, &(struct model_options){ 0 }, &counters);
	uint32_t descriptor[V3D_WORD_COUNT];

	for (unsigned i = 0; i < V3D_WORD_COUNT; i++)
		descriptor[i] = (uint32_t)words[i];
	engine->attach(qpus, &translator);
	bool ok = engine->start(qpus,
				&(struct shader_job){ .descriptor = descriptor, .cores = cores }) &&
		  engine->run(qpus, MODEL_NEVER).state == JOB_DONE;

	engine->destroy(qpus);
	return ok;
}
