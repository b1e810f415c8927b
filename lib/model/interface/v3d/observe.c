/* Runs a dispatch for an observer, on its memory and with no registers. */
#include "model/device.h"
#include "model/engine/fp.h"
#include "model/shader/qpu/paths.h"

static uint8_t *translate(void *context, uint32_t address, enum v3d_access access)
{
	struct observer *observer = context;

	return observer->page(observer->context, address, access == V3D_ACCESS_WRITE, false);
}

bool v3d_observe(struct observer *observer, const uint64_t *words, uint32_t cores)
{
	const struct v3d_translator translator = { translate, observer };
	struct qpu_memory *memory = xcalloc(1, sizeof(*memory));
	uint32_t config[V3D_DISPATCH_WORDS];
	fenv_t callers;

	(void)cores;
	/* A job starts with its addresses, which are the last of the registers. */
	for (unsigned i = 0; i < V3D_DISPATCH_WORDS; i++)
		config[(V3D_CONFIG_CODE + i) % V3D_DISPATCH_WORDS] = (uint32_t)words[i];
	struct qpu_grid grid = qpu_grid_of(config);

	memory->observer = observer;
	qpu_memory_attach(memory, &translator);
	qpu_forget_uniforms(memory);
	fp_use_defaults(&callers);
	bool ok = qpu_paths_run_grid(&grid, memory);

	fesetenv(&callers);
	free(memory);
	return ok;
}
