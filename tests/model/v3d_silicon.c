/*
 * against-silicon TRACE-FOLDER
 * Feeds a real trace's writes to the model, at many timing seeds, and compares every read with the
 * chip's. It uses neither libgr nor the importer's idea of what can be checked.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"
#include "cli/print.h"
#include "gpu/interface/v3d/v3d.h"
#include "model/model.h"
#include "recording/snapshot.h"
#include "src/grrec-capture/import/ftrace/files.h"

#define LONG_WAIT_NS UINT64_C(10000000000)
/* A buffer lies this far above its GPU address. The table is at 0, then the scratch page. */
#define BUFFER_OFFSET (UINT64_C(1) << 32)

enum {
	SEEDS = 100,
	MOST_POLLS = 1000
};

static struct ftrace trace;
static struct snapshot physical;
static struct model *model;
static size_t reads, polled_reads;

static uint8_t *bus_page(void *context, uint64_t address)
{
	(void)context;
	return snapshot_make_page(&physical, address);
}

static uint32_t get(uint32_t id)
{
	return model_read(model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id));
}

static void set(uint32_t id, uint32_t value)
{
	model_write(model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id), value);
}

/* What Linux did as it loaded, before the trace began. */
static void start_driver(void)
{
	set(V3D_CTL_L2TFLEND, UINT32_MAX);
	set(V3D_MMU_PT_PA_BASE, 0);
	set(V3D_MMU_CTL, V3D_MMU_CTL_RUNNING);
	set(V3D_MMU_ILLEGAL_ADDR,
	    V3D_PAGE_TABLE_SIZE / GPU_PAGE_SIZE | V3D_MMU_ILLEGAL_ADDR_ENABLE);
	set(V3D_MMUC_CONTROL, V3D_MMUC_CONTROL_ENABLE);
	set(V3D_CTL_INT_MSK_CLR, V3D_INT_USED);
	set(V3D_HUB_INT_MSK_CLR, V3D_HUB_INT_USED);
}

static void map(const struct ftrace_event *event)
{
	for (uint64_t address = event->address; address < event->address + event->size;
	     address += GPU_PAGE_SIZE) {
		uint64_t place = address / GPU_PAGE_SIZE * sizeof(uint32_t);

		store_le(bus_page(NULL, place - place % GPU_PAGE_SIZE) + place % GPU_PAGE_SIZE,
			 sizeof(uint32_t),
			 event->kind == FTRACE_MAP ? (address + BUFFER_OFFSET) / GPU_PAGE_SIZE |
							     V3D_PTE_VALID | V3D_PTE_WRITEABLE
						   : 0);
	}
}

static bool load(const struct ftrace_event *event, struct diag *diag)
{
	struct ftrace_dump dump;
	bool ok = ftrace_dump_read(&trace, event, &dump, diag);

	ARRAY_FOR_EACH(region, dump.regions)
		snapshot_write(&physical, region->address + BUFFER_OFFSET, region->bytes,
			       region->byte_count);
	ftrace_dump_free(&dump);
	return ok;
}

/* The read that ended a polling loop on the chip ends one on the model. */
static bool compare(const struct ftrace_event *event, struct diag *diag)
{
	uint32_t id = event->reg->id;
	uint32_t busy = id == V3D_MMU_CTL        ? V3D_MMU_CTL_TLB_CLEARING
			: id == V3D_MMUC_CONTROL ? V3D_MMUC_CONTROL_FLUSHING
			: id == V3D_CTL_L2TCACTL ? V3D_L2TCACTL_BUSY
						 : 0;

	if (id == V3D_CTL_INT_STS)
		model_wait(model, 1U << V3D_LINE_GPU, LONG_WAIT_NS);
	uint32_t value = get(id);

	reads++;
	polled_reads += value != event->value;
	for (unsigned polls = 0; value & busy & ~event->value && polls < MOST_POLLS; polls++)
		value = get(id);
	return value == event->value ||
	       diag_fail(diag, "line %u: %s: the chip gave 0x%" PRIx32 ", the model 0x%" PRIx32,
			 event->line, event->reg->name, event->value, value);
}

static bool feed(uint64_t seed, struct diag *diag)
{
	bool ok = true;

	model = model_new(gpu_sku_by_name("v3d-4.2"), &(struct model_bus){ .page = bus_page },
			  &(struct model_options){ .timing_seed = seed, .host_threads = 1 });
	start_driver();
	for (size_t i = 0; ok && i < trace.events.count; i++) {
		const struct ftrace_event *event = &trace.events.items[i];

		model_wait(model, 0, i ? event->time_ns - event[-1].time_ns : 0);
		if (event->kind == FTRACE_WRITE)
			set(event->reg->id, event->value);
		else if (event->kind == FTRACE_READ)
			ok = compare(event, diag);
		else if (event->kind == FTRACE_MAP || event->kind == FTRACE_UNMAP)
			map(event);
		else if (event->kind == FTRACE_DUMP && !seed)
			ok = load(event, diag);
	}
	const char *fault = model_take_fault(model);

	ok = ok && (!fault || diag_fail(diag, "%s", fault));
	model_free(model);
	return ok;
}

int main(int argc, char **argv)
{
	struct diag diag = { .text = "name a trace folder" };
	bool ok = argc == 2 && ftrace_read(argv[1], &trace, &diag);

	for (uint64_t seed = 0; ok && seed < SEEDS; seed++)
		ok = feed(seed, &diag);
	if (ok)
		printf("%zu reads equal at each of %d seeds; %zu of them in all had to poll "
		       "first\n",
		       reads / SEEDS, SEEDS, polled_reads);
	else
		diag_report(&diag);
	snapshot_free(&physical);
	ftrace_free(&trace);
	return !ok || !reads;
}
