#include "tests/model/qpu/rig.h"

#include "base/round.h"
#include "gpu/variant.h"

struct rig rig;

void rig_open(struct rig *it, const char *gpu, const struct model_options *options)
{
	const struct gpu_sku *sku = gpu_variant_by_name(gpu, &(struct diag){ 0 });

	*it = (struct rig){
		.version = v3d_is_version7(sku) ? QPU_V71 : QPU_V42,
		.config = { [V3D_WORD_CODE] = RIG_CODE, [V3D_WORD_UNIFORMS] = RIG_UNIFORMS }
	};
	for (size_t i = 0; i < RIG_PAGES; i++)
		it->pages[i] = xcalloc(1, GPU_PAGE_SIZE);
	it->qpus = qpu_engine.create(sku, options, &it->counters);
	rig_shape(it, (struct rig_shape){ { 1, 1, 1 }, QPU_LANES, 1 });
}

void rig_close(struct rig *it)
{
	qpu_engine.destroy(it->qpus);
	for (size_t i = 0; i < (it->has_joined_pages ? 1 : RIG_PAGES); i++)
		free(it->pages[i]);
}

void rig_join_pages(struct rig *it)
{
	uint8_t *all = xcalloc(RIG_PAGES, GPU_PAGE_SIZE);

	for (size_t i = 0; i < RIG_PAGES; i++) {
		free(it->pages[i]);
		it->pages[i] = all + i * GPU_PAGE_SIZE;
	}
	it->has_joined_pages = true;
}

void rig_use(const char *gpu)
{
	rig_close(&rig);
	rig_open(&rig, gpu, &(struct model_options){ .eager_native = true });
}

static uint8_t *translate(void *context, uint64_t address, enum guest_access access)
{
	struct rig *it = context;

	if (address % GPU_PAGE_SIZE)
		abort();
	if (address < (access == GUEST_WRITE ? RIG_DATA : RIG_CODE) || address >= RIG_END)
		return NULL;
	return it->pages[(address - RIG_CODE) / GPU_PAGE_SIZE];
}

uint32_t *rig_word(struct rig *it, uint32_t address)
{
	return (uint32_t *)(it->pages[(address - RIG_CODE) / GPU_PAGE_SIZE] +
			    address % GPU_PAGE_SIZE);
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	if (address < RIG_CODE || address + size > RIG_END)
		return false;
	memcpy(bytes, rig_word(context, (uint32_t)address), size);
	return true;
}

struct gpu_memory rig_memory(struct rig *it)
{
	return (struct gpu_memory){ read_memory, it };
}

static uint32_t batches_of(uint32_t invocations)
{
	return (uint32_t)divide_up(invocations, QPU_LANES);
}

/* As Mesa does it. */
void rig_shape(struct rig *it, struct rig_shape shape)
{
	uint32_t groups = 1, batches = batches_of(shape.per_supergroup * shape.size);

	for (size_t axis = 0; axis < COUNT_OF(shape.groups); axis++) {
		it->config[V3D_WORD_CFG0 + axis] = shape.groups[axis]
						   << V3D_CSD_CFG012_NUM_WGS_SHIFT;
		groups *= shape.groups[axis];
	}
	it->config[V3D_WORD_CFG3] =
		(batches - 1) << V3D_CSD_CFG3_BATCHES_PER_SG_M1_SHIFT |
		(shape.per_supergroup << V3D_CSD_CFG3_WGS_PER_SG_SHIFT & V3D_CSD_CFG3_WGS_PER_SG) |
		(shape.size & V3D_CSD_CFG3_WG_SIZE);
	it->config[V3D_WORD_CFG4] = groups / shape.per_supergroup * batches +
				    batches_of(groups % shape.per_supergroup * shape.size) -
				    (it->version == QPU_V42);
}

void rig_load(struct rig *it, const char *source)
{
	byte_array code = { 0 };
	struct diag diag;

	ck_assert_msg(qpu_assemble(it->version, source, &code, &diag), "%s", diag.text);
	ck_assert_uint_le(code.count, RIG_UNIFORMS - RIG_CODE);
	for (uint32_t i = 0; i < RIG_UNIFORMS - RIG_CODE; i += sizeof(uint32_t))
		*rig_word(it, RIG_CODE + i) =
			i < code.count ? (uint32_t)load_le(code.items + i, sizeof(uint32_t)) : 0;
	ARRAY_FREE(code);
}

enum job_state rig_run_for(struct rig *it, uint64_t slice_ns, uint64_t limit_ns)
{
	const struct guest_translator translator = { .page = translate, .context = it };
	const struct guest_memory *memory;

	qpu_engine.start(it->qpus, &(struct shader_job){ .descriptor = it->config });
	it->elapsed_ns = 0;
	do {
		uint64_t until_ns = it->elapsed_ns + slice_ns;

		memory = qpu_engine.attach(it->qpus, &translator);
		it->progress = qpu_engine.run(it->qpus, until_ns + 1);
		it->elapsed_ns = MIN(it->progress.worked_ns, until_ns);
	} while (it->progress.state == JOB_RUNNING && it->elapsed_ns < limit_ns);
	it->fault = memory->fault;
	return it->progress.state;
}

enum job_state rig_try(const char *body, const uint32_t *uniforms, size_t count)
{
	const uint64_t limit_ns = 100000000;
	char *copy = xstrdup(body);
	struct text_stream written;
	FILE *stream = text_stream_open(&written);

	fputs("eidx rf30; ldunifrf.rf29\n"
	      "shl rf30, rf30, 2\n"
	      "add rf30, rf30, rf29; ldunifrf.rf29\n",
	      stream);
	for (char *rest = copy; rest;) {
		const char *line = strsep(&rest, "\n");

		if (!strncmp(line, "out ", strlen("out ")))
			fprintf(stream,
				"nop; mov tmud, %s\n"
				"add rf30, rf30, rf29; mov tmua, rf30\n",
				line + strlen("out "));
		else
			fprintf(stream, "%s\n", line);
	}
	fputs("end", stream);
	char *source = text_stream_close(&written);

	rig_load(&rig, source);
	free(source);
	free(copy);
	AT(RIG_UNIFORMS) = RIG_OUT;
	AT(RIG_UNIFORMS + sizeof(uint32_t)) = RIG_ROW;
	memcpy(&AT(RIG_UNIFORMS + 2 * sizeof(uint32_t)), uniforms, count * sizeof(uint32_t));
	return rig_run_for(&rig, limit_ns, limit_ns);
}
