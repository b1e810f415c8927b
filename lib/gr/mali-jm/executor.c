/* The Mali nano driver: everything that touches the hardware. */
#include "gr/mali-jm/mali.h"

/* Linux allows a reset 10 ms and an MMU command 100 ms. */
enum {
	COMMAND_TIMEOUT_NS = 100000000
};

static void write_pair(struct gr *gr, uint32_t low, uint64_t value)
{
	gr_write_register(gr, low, (uint32_t)value);
	gr_write_register(gr, low + sizeof(uint32_t), (uint32_t)(value >> 32));
}

static uint64_t read_pair(struct gr *gr, uint32_t low)
{
	uint64_t value = gr_read_register(gr, low);

	return value | (uint64_t)gr_read_register(gr, low + sizeof(uint32_t)) << 32;
}

static gr_result identify(struct gr *gr)
{
	if (gr_expect(gr, MALI_GPU_ID, MALI_PRODUCT_MASK << MALI_GPU_ID_PRODUCT_SHIFT,
		      gr->header[GR_HEADER_PRODUCT] << MALI_GPU_ID_PRODUCT_SHIFT,
		      gr_read_register(gr, MALI_GPU_ID)))
		return GR_E_GPU_MISMATCH;
	uint32_t present = gr_read_register(gr, MALI_SHADER_PRESENT_LO);

	gr->cores = present & gr->usable_cores;
	if (gr->cores)
		return GR_OK;
	gr_expect(gr, MALI_SHADER_PRESENT_LO, gr->usable_cores, gr->usable_cores, present);
	return GR_E_GPU_MISMATCH;
}

/* A set that has all the recorded cores stands for all that this GPU has. */
static uint32_t fit_cores(const struct gr *gr, uint32_t cores)
{
	uint32_t recorded = gr->header[GR_HEADER_CORES];

	return recorded & ~cores ? cores & gr->cores : (cores & ~recorded) | gr->cores;
}

static uint32_t fit_value(const struct gr *gr, uint32_t reg, uint32_t value)
{
	return value != UINT32_MAX && gr_mali_names_cores(reg) ? fit_cores(gr, value) : value;
}

static enum gr_owner owner(struct gr *gr)
{
	uint64_t root = read_pair(gr, MALI_AS_TRANSTAB_LO(MALI_SPACE)) & MALI_PTE_ADDRESS;

	if (root == gr_bus_address(gr, &gr->workspace, 0))
		return GR_OWNER_US;
	return root ? GR_OWNER_OTHER : GR_OWNER_NONE;
}

static gr_result run_command(struct gr *gr, uint32_t command, uint32_t done)
{
	gr_write_register(gr, MALI_GPU_IRQ_CLEAR, done);
	gr_write_register(gr, MALI_GPU_COMMAND, command);
	GR_TRY(gr_poll_register(gr, MALI_GPU_IRQ_RAWSTAT, done, done, COMMAND_TIMEOUT_NS));
	gr_write_register(gr, MALI_GPU_IRQ_CLEAR, done);
	return GR_OK;
}

static gr_result reset(struct gr *gr)
{
	gr_write_register(gr, MALI_GPU_IRQ_MASK, 0);
	if (run_command(gr, MALI_GPU_COMMAND_SOFT_RESET, MALI_GPU_IRQ_RESET_COMPLETED))
		GR_TRY(run_command(gr, MALI_GPU_COMMAND_HARD_RESET, MALI_GPU_IRQ_RESET_COMPLETED));
	return GR_OK;
}

/* JOB_IRQ_JS_STATE would take one read, but it is a snapshot from the last JOB_IRQ_CLEAR. */
static uint32_t find_active_slot(struct gr *gr)
{
	uint32_t slot = 0;

	while (slot < MALI_JS_COUNT &&
	       gr_read_register(gr, MALI_JS_STATUS(slot)) != MALI_EXCEPTION_ACTIVE)
		slot++;
	return slot;
}

static gr_result expect_none_active(struct gr *gr, uint32_t slot)
{
	return slot == MALI_JS_COUNT ? GR_OK
				     : gr_expect(gr, MALI_JS_STATUS(slot), UINT32_MAX,
						 MALI_EXCEPTION_DONE, MALI_EXCEPTION_ACTIVE);
}

static gr_result check_idle(struct gr *gr)
{
	return expect_none_active(gr, find_active_slot(gr));
}

static gr_result look_at_slots(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	uint32_t slot = find_active_slot(gr);

	if (slot == MALI_JS_COUNT || gr_wait_is_late(wait))
		return expect_none_active(gr, slot) ? GR_REASON_REGISTER_WAIT : GR_OK;
	gr_wait_pause(gr, wait, patience_ns);
	return GR_PENDING;
}

/* The verifier lets no job queue behind another, so only the running one needs stopping. */
static gr_result stop(struct gr *gr)
{
	struct gr_wait wait;

	for (uint32_t slot = 0; slot < MALI_JS_COUNT; slot++)
		gr_write_register(gr, MALI_JS_COMMAND(slot), MALI_JS_COMMAND_HARD_STOP);
	gr_wait_begin(gr, &wait, look_at_slots, COMMAND_TIMEOUT_NS);
	return gr_wait_out(gr, &wait);
}

static gr_result run_mmu_command(struct gr *gr, uint32_t command)
{
	gr_write_register(gr, MALI_AS_COMMAND(MALI_SPACE), command);
	return gr_poll_register(gr, MALI_AS_STATUS(MALI_SPACE), MALI_AS_STATUS_ACTIVE, 0,
				COMMAND_TIMEOUT_NS);
}

/* The verifier allows this only once after each reset, so the TLB is empty and no job runs. */
static gr_result set_page_table(struct gr *gr, const struct gr_action *action)
{
	/* Only panfrost's format is known to suit a coherent GPU, and every Mali has it. */
	bool is_coherent = gr->platform.is_coherent;
	uint64_t root, attributes;

	gr_mali_build_tables(gr, is_coherent ? MALI_FORMAT_LPAE : (unsigned)action->table.format,
			     &root, &attributes);
	root |= is_coherent ? MALI_AS_TRANSTAB_SHARE_OUTER : 0;
	write_pair(gr, MALI_AS_TRANSCFG_LO(MALI_SPACE), is_coherent ? 0 : action->table.config);
	write_pair(gr, MALI_AS_TRANSTAB_LO(MALI_SPACE), root);
	write_pair(gr, MALI_AS_MEMATTR_LO(MALI_SPACE), attributes);
	return run_mmu_command(gr, MALI_AS_COMMAND_UPDATE);
}

static gr_result flush(struct gr *gr, enum gr_flush_scope scope)
{
	if (scope == GR_FLUSH_CACHES)
		return run_command(gr, MALI_GPU_COMMAND_CLEAN_INVALIDATE_CACHES,
				   MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED);
	write_pair(gr, MALI_AS_LOCKADDR_LO(MALI_SPACE), MALI_LOCK_EVERYTHING);
	GR_TRY(run_mmu_command(gr, MALI_AS_COMMAND_LOCK));
	return run_mmu_command(gr, scope == GR_FLUSH_MEMORY ? MALI_AS_COMMAND_FLUSH_MEM
							    : MALI_AS_COMMAND_FLUSH_PT);
}

static void submit_job(struct gr *gr, const struct gr_action *action)
{
	uint32_t slot = (uint32_t)gr_mali_word(action, MALI_WORD_SLOT);
	uint32_t flags = (uint32_t)gr_mali_word(action, MALI_WORD_FLAGS);

	gr->unflushed = !(flags >> MALI_JS_CONFIG_END_FLUSH_SHIFT & MALI_FLUSH_MODE_CLEAN);
	write_pair(gr, MALI_JS_HEAD_NEXT_LO(slot), gr_mali_word(action, MALI_WORD_HEAD));
	write_pair(gr, MALI_JS_AFFINITY_NEXT_LO(slot),
		   fit_cores(gr, (uint32_t)gr_mali_word(action, MALI_WORD_CORES)));
	gr_write_register(gr, MALI_JS_CONFIG_NEXT(slot), flags);
	gr_write_register(gr, MALI_JS_FLUSH_ID_NEXT(slot), gr_read_register(gr, MALI_LATEST_FLUSH));
	gr_write_register(gr, MALI_JS_COMMAND_NEXT(slot), MALI_JS_COMMAND_START);
}

static gr_result complete_job(struct gr *gr, const struct gr_action *action)
{
	uint32_t done = 1U << gr_mali_word(action, MALI_WORD_SLOT);

	GR_TRY(gr_expect(gr, MALI_JOB_IRQ_STATUS, UINT32_MAX, done,
			 gr_read_register(gr, MALI_JOB_IRQ_STATUS)));
	gr_write_register(gr, MALI_JOB_IRQ_CLEAR, done);
	return gr_expect(gr, MALI_JOB_IRQ_JS_STATE, UINT32_MAX, 0,
			 gr_read_register(gr, MALI_JOB_IRQ_JS_STATE));
}

static unsigned raised_lines(struct gr *gr)
{
	unsigned job = gr_read_register(gr, MALI_JOB_IRQ_STATUS) != 0;
	unsigned mmu = gr_read_register(gr, MALI_MMU_IRQ_STATUS) != 0;
	unsigned gpu = gr_read_register(gr, MALI_GPU_IRQ_STATUS) != 0;

	return job << MALI_LINE_JOB | mmu << MALI_LINE_MMU | gpu << MALI_LINE_GPU;
}

static gr_result report(struct gr *gr, gr_result status, uint32_t code, uint32_t address)
{
	gr->fault.reg = code;
	gr->fault.mask = 0;
	gr->fault.address = read_pair(gr, address);
	return gr_fail_value(gr, status, 0, gr_read_register(gr, code));
}

/* A slot's tail is the job of the chain that it came to last. */
static void blame_job(struct gr *gr)
{
	const struct gr_action *job = &gr->engine.walk.action;

	if (gr->engine.batch.jobs > 1)
		gr_blame_job(
			gr,
			read_pair(gr, MALI_JS_TAIL_LO((uint32_t)gr_mali_word(job, MALI_WORD_SLOT))),
			0);
}

static gr_result diagnose(struct gr *gr, gr_result symptom)
{
	blame_job(gr);
	uint32_t failed = gr_read_register(gr, MALI_JOB_IRQ_RAWSTAT) >> MALI_JOB_IRQ_FAILED_SHIFT;

	if (gr_read_register(gr, MALI_MMU_IRQ_RAWSTAT))
		return report(gr, GR_E_MMU_FAULT, MALI_AS_FAULTSTATUS(MALI_SPACE),
			      MALI_AS_FAULTADDRESS_LO(MALI_SPACE));
	for (uint32_t slot = 0; slot < MALI_JS_COUNT; slot++)
		if (failed >> slot & 1)
			return report(gr, GR_E_JOB_FAULT, MALI_JS_STATUS(slot),
				      MALI_JS_TAIL_LO(slot));
	return symptom;
}

/* This is filled in at run time, because a constant table of pointers would need relocating. */
void gr_mali(struct gr_backend *backend)
{
	struct gr_executor *executor = &backend->executor;
	struct gr_nano_driver *nano_driver = &backend->nano_driver;

	gr_mali_rules(&backend->rules);
	executor->bus_address_bits = MALI_BUS_ADDRESS_BITS;
	executor->workspace_size = gr_mali_table_bytes;
	executor->issue = gr_issue_on_registers;
	executor->complete = gr_complete_on_registers;
	executor->identify = identify;
	executor->owner = owner;
	executor->stop = stop;
	executor->reset = reset;
	executor->flush = flush;
	executor->check_idle = check_idle;
	executor->diagnose = diagnose;
	nano_driver->set_page_table = set_page_table;
	nano_driver->submit_job = submit_job;
	nano_driver->complete_job = complete_job;
	nano_driver->fit_value = fit_value;
	nano_driver->raised_lines = raised_lines;
}
