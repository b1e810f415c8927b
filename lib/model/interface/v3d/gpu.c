/* Joins the units of a V3D model, and holds its interrupts and its reset. */
#include "model/interface/v3d/gpu.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "gr/format.h"

/* The bus takes this long to finish the accesses under way. */
enum {
	FASTEST_DRAIN_NS = 200,
	SLOWEST_DRAIN_NS = 3000
};

static const struct {
	uint32_t status, set, clear, masked, mask, unmask;
} interrupt_registers[V3D_SOURCES] = {
	[V3D_SOURCE_HUB] = { V3D_HUB_INT_STS, V3D_HUB_INT_SET, V3D_HUB_INT_CLR, V3D_HUB_INT_MSK_STS,
			     V3D_HUB_INT_MSK_SET, V3D_HUB_INT_MSK_CLR },
	[V3D_SOURCE_CORE] = { V3D_CTL_INT_STS, V3D_CTL_INT_SET, V3D_CTL_INT_CLR,
			      V3D_CTL_INT_MSK_STS, V3D_CTL_INT_MSK_SET, V3D_CTL_INT_MSK_CLR },
};

void v3d_misuse(struct v3d_gpu *gpu, const char *what)
{
	model_note_fault(gpu->model, "%s", what);
	gpu->wedged = true;
}

static uint32_t present_interrupts(const struct v3d_gpu *gpu, enum v3d_source source)
{
	if (v3d_is_version7(gpu->model->sku))
		return source == V3D_SOURCE_HUB ? V3D7_HUB_INT_ALL_FIELDS : V3D7_INT_ALL_FIELDS;
	return source == V3D_SOURCE_HUB ? V3D_HUB_INT_ALL_FIELDS : V3D_INT_ALL_FIELDS;
}

void v3d_reset(struct v3d_gpu *gpu)
{
	for (unsigned source = 0; source < V3D_SOURCES; source++)
		gpu->interrupts[source] =
			(struct v3d_interrupt){ .masked = present_interrupts(gpu, source) };
	gpu->bus_config = V3D_HUB_AXICFG_MAX_LEN;
	gpu->gmp_config = gpu->misc_config = 0;
	gpu->drained_at = 0;
	gpu->wedged = false;
	v3d_mmu_reset(gpu);
	v3d_caches_reset(gpu);
	v3d_dispatcher_reset(gpu);
}

static uint32_t *find_unit_ids(const struct gpu_interface *interface)
{
	uint32_t *ids = xcalloc(interface->registers.count, sizeof(*ids)), *next = ids;

	ARRAY_FOR_EACH(reg, interface->registers) {
		const struct gpu_register *older = gpu_register_by_name(&v3d_interface, reg->name);

		*next++ = older ? older->id : reg->id;
	}
	return ids;
}

static uint32_t unit_id(const struct v3d_gpu *gpu, const struct gpu_register *reg)
{
	return gpu->unit_ids[reg - gpu->model->sku->interface->registers.items];
}

static bool is_in_sms(const struct v3d_gpu *gpu, unsigned group)
{
	return v3d_is_version7(gpu->model->sku) && group == V3D7_GROUP_SMS;
}

static void *create(struct model *model)
{
	struct v3d_gpu *gpu = xcalloc(1, sizeof(*gpu));

	gpu->model = model;
	gpu->qpus = model->engine->create(model->sku, &model->options, &model->counters);
	gpu->unit_ids = find_unit_ids(model->sku->interface);
	v3d_sms_start(gpu);
	v3d_reset(gpu);
	return gpu;
}

static void destroy(void *device)
{
	struct v3d_gpu *gpu = device;

	gpu->model->engine->destroy(gpu->qpus);
	free(gpu->unit_ids);
	free(gpu);
}

/* Returns NULL, and notes a fault, if there is no such register or it cannot be reached. */
static const struct gpu_register *find_register(struct v3d_gpu *gpu, unsigned group,
						uint32_t offset)
{
	const struct gpu_register *reg =
		offset < V3D_GROUP_SIZE
			? gpu_register_by_id(gpu->model->sku->interface,
					     GR_REGISTER_ID((uint64_t)group, offset))
			: NULL;

	if (!reg)
		model_note_fault(gpu->model,
				 "the software GPU has no register at 0x%" PRIx32 " of group %u",
				 offset, group);
	else if (group <= V3D_GROUP_CORE && gpu->sms.state == V3D7_SMS_STATE_POWERED_OFF)
		model_note_fault(gpu->model, "%s was used while the GPU had no power", reg->name);
	else if (group <= V3D_GROUP_CORE &&
		 (gpu->in_reset || gpu->sms.state != V3D7_SMS_STATE_IDLE))
		model_note_fault(gpu->model, "%s was used while the GPU was held in reset",
				 reg->name);
	else
		return reg;
	return NULL;
}

static bool read_control(const struct v3d_gpu *gpu, uint32_t id, uint32_t *value)
{
	for (unsigned source = 0; source < V3D_SOURCES; source++) {
		if (id == interrupt_registers[source].status)
			*value = gpu->interrupts[source].status;
		else if (id == interrupt_registers[source].masked)
			*value = gpu->interrupts[source].masked;
		else
			continue;
		return true;
	}
	if (id == V3D_HUB_AXICFG)
		*value = gpu->bus_config;
	else if (id == V3D_CTL_MISCCFG)
		*value = gpu->misc_config;
	else if (id == V3D_GMP_CFG)
		*value = gpu->gmp_config;
	else if (id == V3D_GMP_STATUS)
		*value = gpu->model->now_ns < gpu->drained_at ? V3D_GMP_STATUS_CFG_BUSY : 0;
	else
		return false;
	return true;
}

static uint32_t read_register(void *device, unsigned group, uint32_t offset)
{
	struct v3d_gpu *gpu = device;
	const struct gpu_register *reg = find_register(gpu, group, offset);
	uint32_t value;

	if (!reg)
		return 0;
	if (is_in_sms(gpu, group))
		return gpu->sms.state;
	uint32_t id = unit_id(gpu, reg);

	if (read_control(gpu, id, &value) || v3d_dispatcher_read(gpu, id, &value) ||
	    v3d_caches_read(gpu, id, &value) || v3d_mmu_read(gpu, id, &value))
		return value;
	return gpu_sku_constant(gpu->model->sku, reg->id);
}

static bool write_interrupts(struct v3d_gpu *gpu, uint32_t id, uint32_t value)
{
	for (unsigned source = 0; source < V3D_SOURCES; source++) {
		struct v3d_interrupt *interrupt = &gpu->interrupts[source];

		if (id == interrupt_registers[source].set)
			interrupt->status |= value & present_interrupts(gpu, source);
		else if (id == interrupt_registers[source].clear)
			interrupt->status &= ~value;
		else if (id == interrupt_registers[source].mask)
			interrupt->masked |= value & present_interrupts(gpu, source);
		else if (id == interrupt_registers[source].unmask)
			interrupt->masked &= ~value;
		else
			continue;
		return true;
	}
	return false;
}

static uint32_t reset_register(const struct v3d_gpu *gpu)
{
	const struct gpu_sku *sku = gpu->model->sku;
	uint32_t revision = gpu_sku_constant(sku, v3d_is_version7(sku) ? V3D7_BRIDGE_REVISION
								       : V3D_BRIDGE_REVISION);

	return GPU_BITS(revision, V3D_BRIDGE_REVISION_MAJOR) == V3D_BRIDGE_MAJOR_INIT_0
		       ? V3D_BRIDGE_SW_INIT_0
		       : V3D_BRIDGE_SW_INIT_1;
}

static bool write_control(struct v3d_gpu *gpu, uint32_t id, uint32_t value)
{
	if (id == reset_register(gpu)) {
		gpu->in_reset = value & V3D_BRIDGE_SW_INIT_V3D;
		if (gpu->in_reset)
			v3d_reset(gpu);
	} else if (id == V3D_GMP_CFG && !(value & ~V3D_GMP_CFG_STOP_REQ)) {
		gpu->gmp_config = value;
		gpu->drained_at =
			value ? model_later(gpu->model, FASTEST_DRAIN_NS, SLOWEST_DRAIN_NS) : 0;
	} else if (id == V3D_HUB_AXICFG) {
		gpu->bus_config = value;
	} else if (id == V3D_CTL_MISCCFG) {
		gpu->misc_config = value;
	} else {
		return write_interrupts(gpu, id, value);
	}
	return true;
}

static bool write_unit(struct v3d_gpu *gpu, uint32_t id, uint32_t value)
{
	return v3d_dispatcher_write(gpu, id, value) || v3d_caches_write(gpu, id, value) ||
	       write_control(gpu, id, value) || v3d_mmu_write(gpu, id, value);
}

static void write_register(void *device, unsigned group, uint32_t offset, uint32_t value)
{
	struct v3d_gpu *gpu = device;
	const struct gpu_register *reg = find_register(gpu, group, offset);

	if (!reg || (is_in_sms(gpu, group) ? v3d_sms_write(gpu, reg->id, value)
					   : write_unit(gpu, unit_id(gpu, reg), value)))
		return;
	model_note_fault(gpu->model,
			 "the software GPU does not know what writing 0x%" PRIx32 " to %s does",
			 value, reg->name);
	gpu->wedged = true;
}

static unsigned raised_lines(const void *device)
{
	const struct v3d_gpu *gpu = device;
	unsigned raised = 0;

	for (unsigned source = 0; source < V3D_SOURCES; source++)
		if (gpu->interrupts[source].status & ~gpu->interrupts[source].masked)
			raised |= 1U << (source == V3D_SOURCE_HUB
						 ? v3d_version_of(gpu->model->sku)->hub_line
						 : V3D_LINE_GPU);
	return raised;
}

static void step(void *device, uint64_t limit_ns)
{
	struct v3d_gpu *gpu = device;
	uint64_t cache_event = v3d_caches_next_event(gpu), mmu_event = v3d_mmu_next_event(gpu);

	limit_ns = MIN(limit_ns, gpu->sms.step_at);
	limit_ns = MIN(limit_ns, MIN(cache_event, mmu_event));
	uint64_t job_event = v3d_dispatcher_next_event(gpu, limit_ns);

	gpu->model->now_ns = MAX(gpu->model->now_ns, MIN(limit_ns, job_event));
	v3d_caches_handle_events(gpu);
	v3d_mmu_handle_events(gpu);
	v3d_dispatcher_handle_events(gpu);
	v3d_sms_handle_events(gpu);
}

#define V3D_MODEL                                                                                  \
	{                                                                                          \
		.create = create, .destroy = destroy, .read = read_register,                       \
		.write = write_register, .raised_lines = raised_lines, .step = step,               \
		.observe = v3d_observe                                                             \
	}

const struct interface_model v3d_model = V3D_MODEL, v3d7_model = V3D_MODEL;
