/* Drives the model's registers and its firmware's blocks as Linux's panthor driver does. */
#include "model/driver.h"

#include "base/clock.h"
#include "gpu/interface/mali-csf/stream.h"
#include "gr/format.h"
#include "model/interface/mali-csf/layout.h"
#include "model/interface/mali-jm/driver_memory.h"

/* The ring and the count of finished jobs lie in the program's address space. */
#define RING CSF_KERNEL_BASE
#define FINISHED_COUNT (RING + RING_SIZE)
#define POLL_TIMEOUT_NS UINT64_C(100000000)

enum {
	FIRMWARE_SPACE,
	PROGRAM_SPACE,
	SPACES
};

enum {
	POLL_STEP_NS = 1000,
	WORD = sizeof(uint32_t),
	POINTER = sizeof(uint64_t),
	RING_SIZE = 16 * GPU_PAGE_SIZE,
	SLOT_SIZE = 16 * CSF_INSTRUCTION_SIZE, /* Each job takes this much of the ring. */
	INSERT = CSF_SHARED_BASE + CSF_SHARED_SIZE,
	EXTRACT = INSERT + GPU_PAGE_SIZE,
	ADDRESS_REGISTER = CSF_REGISTERS - CSF_KERNEL_REGISTERS,
	VALUE_REGISTER = ADDRESS_REGISTER + 2
};

static const struct {
	uint64_t root, attributes, read_only, writable, no_execute;
} formats[] = { CSF_FORMATS }, *const format = &formats[CSF_FORMAT_AARCH64];

struct model_driver {
	struct model *model;
	struct mali_driver_memory memory;
	uint64_t roots[SPACES];
	bool is_running;
	/* These count jobs since the GPU started. The last is where the present batch begins. */
	uint64_t submitted, finished, awaited;
	uint64_t deadline_ns; /* The oldest unfinished job has until then. */
	enum gr_status failure;
	uint64_t fault_address;
	uint32_t fault_code;
};

static uint32_t read_register(struct model_driver *driver, uint32_t id)
{
	return model_read(driver->model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id));
}

static void write_register(struct model_driver *driver, uint32_t id, uint32_t value)
{
	model_write(driver->model, GR_REGISTER_GROUP(id), GR_REGISTER_OFFSET(id), value);
}

static void write_pair(struct model_driver *driver, uint32_t low, uint64_t value)
{
	write_register(driver, low, (uint32_t)value);
	write_register(driver, low + WORD, (uint32_t)(value >> 32));
}

static bool poll(struct model_driver *driver, uint32_t id, uint32_t mask, uint32_t value)
{
	for (uint64_t waited_ns = 0; waited_ns < POLL_TIMEOUT_NS; waited_ns += POLL_STEP_NS) {
		if ((read_register(driver, id) & mask) == value)
			return true;
		model_wait(driver->model, 0, POLL_STEP_NS);
	}
	return false;
}

static uint8_t *shared(struct model_driver *driver, uint64_t address)
{
	return mali_memory_at(&driver->memory, driver->roots[FIRMWARE_SPACE], address);
}

static uint32_t get(struct model_driver *driver, uint64_t address)
{
	return (uint32_t)load_le(shared(driver, address), WORD);
}

static void put(struct model_driver *driver, uint64_t address, size_t size, uint64_t value)
{
	store_le(shared(driver, address), size, value);
}

static void map_own(struct model_driver *driver, unsigned space, uint64_t start, uint64_t end)
{
	for (uint64_t address = start; address < end; address += GPU_PAGE_SIZE)
		mali_memory_set_entry(&driver->memory, driver->roots[space], address,
				      mali_memory_add_page(&driver->memory) | format->writable |
					      format->no_execute);
}

struct model_driver *model_driver_new(struct model *model)
{
	struct model_driver *driver = xcalloc(1, sizeof(*driver));

	driver->model = model;
	mali_memory_open(&driver->memory, model);
	for (unsigned space = 0; space < SPACES; space++)
		driver->roots[space] = mali_memory_add_page(&driver->memory);
	map_own(driver, FIRMWARE_SPACE, CSF_SHARED_BASE, EXTRACT + GPU_PAGE_SIZE);
	map_own(driver, PROGRAM_SPACE, RING, FINISHED_COUNT + GPU_PAGE_SIZE);
	return driver;
}

void model_driver_free(struct model_driver *driver)
{
	if (driver)
		mali_memory_close(&driver->memory);
	free(driver);
}

bool model_driver_allows(uint64_t address, uint64_t size)
{
	return range_within(address, size, CSF_KERNEL_BASE);
}

void model_driver_map(struct model_driver *driver, uint64_t address, uint64_t physical,
		      unsigned access)
{
	mali_memory_set_entry(
		&driver->memory, driver->roots[PROGRAM_SPACE], address,
		physical | (access & GR_ACCESS_WRITE ? format->writable : format->read_only) |
			(access & GR_ACCESS_EXECUTE ? 0 : format->no_execute));
}

void model_driver_unmap(struct model_driver *driver, uint64_t address)
{
	mali_memory_set_entry(&driver->memory, driver->roots[PROGRAM_SPACE], address, 0);
}

static bool command_mmu(struct model_driver *driver, unsigned space, uint32_t command)
{
	write_register(driver, CSF_AS_COMMAND(space), command);
	return poll(driver, CSF_AS_STATUS(space), CSF_AS_STATUS_ACTIVE, 0);
}

static bool flush_translations(struct model_driver *driver)
{
	mali_memory_publish(&driver->memory);
	write_pair(driver, CSF_AS_LOCKADDR_LO(PROGRAM_SPACE), CSF_LOCK_EVERYTHING);
	return command_mmu(driver, PROGRAM_SPACE, CSF_AS_COMMAND_LOCK) &&
	       command_mmu(driver, PROGRAM_SPACE, CSF_AS_COMMAND_FLUSH_PT);
}

static bool enable_space(struct model_driver *driver, unsigned space)
{
	write_pair(driver, CSF_AS_TRANSTAB_LO(space), driver->roots[space] | format->root);
	write_pair(driver, CSF_AS_MEMATTR_LO(space), format->attributes);
	write_pair(driver, CSF_AS_TRANSCFG_LO(space),
		   driver->model->sku->page_tables.items->config);
	return command_mmu(driver, space, CSF_AS_COMMAND_UPDATE);
}

bool model_driver_reset(struct model_driver *driver)
{
	driver->is_running = false;
	driver->submitted = driver->finished = driver->awaited = 0;
	driver->failure = GR_OK;
	write_register(driver, CSF_GPU_COMMAND, CSF_GPU_COMMAND_SOFT_RESET);
	return poll(driver, CSF_GPU_IRQ_RAWSTAT, CSF_GPU_IRQ_RESET_COMPLETED,
		    CSF_GPU_IRQ_RESET_COMPLETED);
}

static bool start_firmware(struct model_driver *driver)
{
	mali_memory_restore(&driver->memory);
	write_register(driver, CSF_L2_PWRON_LO, 1);
	if (!poll(driver, CSF_L2_READY_LO, 1, 1) || !enable_space(driver, FIRMWARE_SPACE) ||
	    !enable_space(driver, PROGRAM_SPACE))
		return false;
	write_register(driver, CSF_MCU_CONTROL, CSF_MCU_CONTROL_AUTO);
	return poll(driver, CSF_JOB_IRQ_RAWSTAT, CSF_JOB_IRQ_GLOBAL, CSF_JOB_IRQ_GLOBAL);
}

/* The blocks start as zeros, so each request is a bit that is set. */
static void start_group(struct model_driver *driver)
{
	uint64_t group = csf_group_input(0), stream = csf_stream_input(0, 0);
	uint32_t cores = driver->model->sku->cores;

	put(driver, stream + CSF_STREAM_INPUT_RING, POINTER, RING);
	put(driver, stream + CSF_STREAM_INPUT_RING_SIZE, WORD, RING_SIZE);
	put(driver, stream + CSF_STREAM_INPUT_INSERT_AT, POINTER, INSERT);
	put(driver, stream + CSF_STREAM_INPUT_EXTRACT_AT, POINTER, EXTRACT);
	put(driver, stream + CSF_STREAM_INPUT_REQUEST, WORD, CSF_STREAM_STATE_START);
	put(driver, group + CSF_GROUP_INPUT_CORES, POINTER, cores);
	put(driver, group + CSF_GROUP_INPUT_CONFIG, WORD, PROGRAM_SPACE);
	put(driver, group + CSF_GROUP_INPUT_IRQ_MASK, WORD, CSF_GROUP_REQUEST_SYNC_UPDATE);
	put(driver, group + CSF_GROUP_INPUT_DOORBELL, WORD, 1);
	put(driver, group + CSF_GROUP_INPUT_REQUEST, WORD, CSF_GROUP_STATE_START);
	put(driver, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_CORES, POINTER, cores);
	put(driver, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_REQUEST, WORD,
	    CSF_GLOBAL_REQUEST_ENABLE_CORES);
	put(driver, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_DOORBELL, WORD, 1);
	write_register(driver, CSF_JOB_IRQ_CLEAR, CSF_JOB_IRQ_ALL_FIELDS);
	write_register(driver, CSF_JOB_IRQ_MASK, CSF_JOB_IRQ_ALL_FIELDS);
	write_register(driver, CSF_MMU_IRQ_MASK, CSF_MMU_IRQ_ALL_FIELDS);
	write_register(driver, CSF_DOORBELL_RING(0), 1);
}

static bool get_ready(struct model_driver *driver)
{
	if (driver->is_running)
		return !driver->memory.has_changed || flush_translations(driver);
	driver->is_running = model_driver_reset(driver) && start_firmware(driver);
	if (driver->is_running)
		start_group(driver);
	return driver->is_running;
}

static void start_timer(struct model_driver *driver)
{
	driver->deadline_ns =
		model_now_ns(driver->model) + driver->model->sku->driver_limit_us * NS_PER_US;
}

static void note_fault(struct model_driver *driver, uint32_t code, uint64_t address)
{
	driver->failure = GR_E_JOB_FAULT;
	driver->fault_code = code;
	driver->fault_address = address;
}

static void handle_interrupts(struct model_driver *driver, unsigned lines)
{
	uint64_t output = csf_stream_output(0, 0);

	write_register(driver, CSF_JOB_IRQ_CLEAR, CSF_JOB_IRQ_ALL_FIELDS);
	put(driver, csf_group_input(0) + CSF_GROUP_INPUT_REQUEST, WORD,
	    get(driver, csf_group_output(0) + CSF_GROUP_OUTPUT_ACK));
	uint64_t finished = load_le(shared(driver, EXTRACT), POINTER) / SLOT_SIZE;

	if (finished > driver->finished)
		start_timer(driver);
	driver->finished = finished;
	if (lines & 1U << CSF_LINE_MMU) {
		uint64_t low = read_register(driver, CSF_AS_FAULTADDRESS_LO(PROGRAM_SPACE));
		uint64_t high = read_register(driver, CSF_AS_FAULTADDRESS_HI(PROGRAM_SPACE));

		note_fault(driver, read_register(driver, CSF_AS_FAULTSTATUS(PROGRAM_SPACE)),
			   high << 32 | low);
	} else if (get(driver, output + CSF_STREAM_OUTPUT_ACK) & CSF_STREAM_REQUEST_FATAL) {
		note_fault(driver, get(driver, output + CSF_STREAM_OUTPUT_FATAL),
			   load_le(shared(driver, output + CSF_STREAM_OUTPUT_FATAL_INFO), POINTER));
	}
}

/* Is true once so many jobs have finished, or one has failed. */
static bool wait_for(struct model_driver *driver, uint64_t count, uint64_t patience_ns)
{
	uint64_t end_ns = add_saturating(model_now_ns(driver->model), patience_ns);

	while (!driver->failure && driver->finished < count) {
		uint64_t now_ns = model_now_ns(driver->model);
		uint64_t until_ns = MAX(now_ns, MIN(end_ns, driver->deadline_ns));
		unsigned lines = model_wait(driver->model, 1U << CSF_LINE_JOB | 1U << CSF_LINE_MMU,
					    until_ns - now_ns);

		if (lines)
			handle_interrupts(driver, lines);
		else if (model_now_ns(driver->model) >= driver->deadline_ns)
			driver->failure = GR_E_TIMEOUT;
		else
			return false;
	}
	return true;
}

/* The addition that raises the interrupt comes last, so the ring's position shows the job's end. */
static void fill_slot(struct model_driver *driver, const uint64_t *words)
{
	const uint64_t address = CSF_PUT(TARGET, ADDRESS_REGISTER),
		       value = CSF_PUT(TARGET, VALUE_REGISTER),
		       both = CSF_PUT(SOURCE, ADDRESS_REGISTER) | CSF_PUT(DATA, VALUE_REGISTER);
	const uint64_t instructions[] = {
		CSF_OP(MOVE32) | value,
		CSF_OP(FLUSH_CACHE2) | CSF_PUT(SOURCE, VALUE_REGISTER) | CSF_CS_FLUSH_OTHERS |
			CSF_PUT(FLUSH_L2, CSF_FLUSH_MODE_CLEAN_INVALIDATE) |
			CSF_PUT(FLUSH_LOAD_STORE, CSF_FLUSH_MODE_CLEAN_INVALIDATE),
		CSF_OP(MOVE) | address | CSF_PUT(IMMEDIATE48, words[CSF_WORD_HEAD]),
		CSF_OP(MOVE32) | value | CSF_PUT(IMMEDIATE32, words[CSF_WORD_SIZE]),
		CSF_WAIT_FOR_ALL,
		CSF_OP(CALL) | both,
		CSF_OP(MOVE) | address | FINISHED_COUNT,
		CSF_OP(MOVE) | value | 1,
		CSF_WAIT_FOR_ALL,
		CSF_OP(SYNC_ADD64) | both,
	};
	uint8_t *end = mali_memory_at(&driver->memory, driver->roots[PROGRAM_SPACE],
				      RING + driver->submitted * SLOT_SIZE % RING_SIZE) +
		       SLOT_SIZE;

	for (size_t i = COUNT_OF(instructions); i--;)
		store_le(end -= CSF_INSTRUCTION_SIZE, CSF_INSTRUCTION_SIZE, instructions[i]);
}

enum gr_status model_driver_submit(struct model_driver *driver, const uint64_t *words)
{
	if (!get_ready(driver))
		return GR_E_TIMEOUT;
	while (driver->submitted - driver->finished == RING_SIZE / SLOT_SIZE && !driver->failure)
		wait_for(driver, driver->finished + 1, UINT64_MAX);
	if (driver->failure)
		return GR_OK;
	if (driver->submitted == driver->finished)
		start_timer(driver);
	fill_slot(driver, words);
	put(driver, INSERT, POINTER, ++driver->submitted * SLOT_SIZE);
	write_register(driver, CSF_DOORBELL_RING(1), 1);
	return GR_OK;
}

enum gr_status model_driver_wait(struct model_driver *driver, struct gr_hosted_job *job,
				 uint64_t patience_ns)
{
	/* Another user of the model has reset it. */
	if (driver->submitted == driver->awaited && !driver->failure)
		return GR_E_JOB_FAULT;
	if (!wait_for(driver, driver->submitted, patience_ns))
		return GR_PENDING;
	job->fault_index = (uint32_t)(driver->finished - driver->awaited);
	if (driver->failure == GR_E_TIMEOUT) {
		job->timeout_ns = driver->model->sku->driver_limit_us * NS_PER_US;
	} else if (driver->failure) {
		job->fault_address = driver->fault_address;
		job->fault_code = driver->fault_code;
	}
	driver->awaited = driver->submitted;
	return driver->failure;
}
