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

static enum gr_status identify(struct gr *gr)
{
	uint32_t product = gr->header[GR_HEADER_PRODUCT], cores = gr->header[GR_HEADER_CORES];

	if (gr_expect(gr, MALI_GPU_ID, MALI_PRODUCT_MASK << MALI_GPU_ID_PRODUCT_SHIFT,
		      product << MALI_GPU_ID_PRODUCT_SHIFT, gr_read_register(gr, MALI_GPU_ID)) ||
	    gr_expect(gr, MALI_SHADER_PRESENT_LO, cores, cores,
		      gr_read_register(gr, MALI_SHADER_PRESENT_LO)))
		return GR_E_GPU_MISMATCH;
	return GR_OK;
}

static bool is_ours(struct gr *gr)
{
	return gr->table_set && (read_pair(gr, MALI_AS_TRANSTAB_LO(MALI_SPACE)) &
				 MALI_PTE_ADDRESS) == gr_bus_address(gr, &gr->tables, 0);
}

static enum gr_status run_command(struct gr *gr, uint32_t command, uint32_t done)
{
	gr_write_register(gr, MALI_GPU_IRQ_CLEAR, done);
	gr_write_register(gr, MALI_GPU_COMMAND, command);
	GR_TRY(gr_poll(gr, MALI_GPU_IRQ_RAWSTAT, done, done, COMMAND_TIMEOUT_NS));
	gr_write_register(gr, MALI_GPU_IRQ_CLEAR, done);
	return GR_OK;
}

static enum gr_status reset(struct gr *gr)
{
	gr_write_register(gr, MALI_GPU_IRQ_MASK, 0);
	if (run_command(gr, MALI_GPU_COMMAND_SOFT_RESET, MALI_GPU_IRQ_RESET_COMPLETED))
		GR_TRY(run_command(gr, MALI_GPU_COMMAND_HARD_RESET, MALI_GPU_IRQ_RESET_COMPLETED));
	return GR_OK;
}

/* The verifier lets no job queue behind another, so only the running one needs stopping. */
static enum gr_status stop(struct gr *gr)
{
	for (uint32_t slot = 0; slot < MALI_JS_COUNT; slot++)
		gr_write_register(gr, MALI_JS_COMMAND(slot), MALI_JS_COMMAND_HARD_STOP);
	return gr_poll(gr, MALI_JOB_IRQ_JS_STATE, UINT32_MAX, 0, COMMAND_TIMEOUT_NS);
}

static enum gr_status run_mmu_command(struct gr *gr, uint32_t command)
{
	gr_write_register(gr, MALI_AS_COMMAND(MALI_SPACE), command);
	return gr_poll(gr, MALI_AS_STATUS(MALI_SPACE), MALI_AS_STATUS_ACTIVE, 0,
		       COMMAND_TIMEOUT_NS);
}

/* The verifier allows this only once after each reset, so the TLB is empty and no job runs. */
static enum gr_status set_page_table(struct gr *gr, const struct gr_action *action)
{
	uint64_t root, attributes;

	gr_mali_build_tables(gr, (unsigned)action->table.format, &root, &attributes);
	write_pair(gr, MALI_AS_TRANSCFG_LO(MALI_SPACE), action->table.config);
	write_pair(gr, MALI_AS_TRANSTAB_LO(MALI_SPACE), root);
	write_pair(gr, MALI_AS_MEMATTR_LO(MALI_SPACE), attributes);
	return run_mmu_command(gr, MALI_AS_COMMAND_UPDATE);
}

static enum gr_status flush(struct gr *gr, enum gr_flush_scope scope)
{
	if (scope == GR_FLUSH_CACHES)
		return run_command(gr, MALI_GPU_COMMAND_CLEAN_INVALIDATE_CACHES,
				   MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED);
	write_pair(gr, MALI_AS_LOCKADDR_LO(MALI_SPACE), MALI_LOCK_EVERYTHING);
	GR_TRY(run_mmu_command(gr, MALI_AS_COMMAND_LOCK));
	return run_mmu_command(gr, scope == GR_FLUSH_MEMORY ? MALI_AS_COMMAND_FLUSH_MEM
							    : MALI_AS_COMMAND_FLUSH_PT);
}

static enum gr_status run_job(struct gr *gr, const struct gr_action *action, uint64_t timeout_ns)
{
	uint32_t slot = (uint32_t)action->job.slot, done = 1U << slot;

	gr->unflushed =
		!(action->job.flags >> MALI_JS_CONFIG_END_FLUSH_SHIFT & MALI_FLUSH_MODE_CLEAN);
	write_pair(gr, MALI_JS_HEAD_NEXT_LO(slot), action->job.head);
	write_pair(gr, MALI_JS_AFFINITY_NEXT_LO(slot), action->job.cores);
	gr_write_register(gr, MALI_JS_CONFIG_NEXT(slot), (uint32_t)action->job.flags);
	gr_write_register(gr, MALI_JS_FLUSH_ID_NEXT(slot), gr_read_register(gr, MALI_LATEST_FLUSH));
	gr_write_register(gr, MALI_JS_COMMAND_NEXT(slot), MALI_JS_COMMAND_START);
	GR_TRY(gr_wait_interrupt(gr, MALI_LINE_JOB, timeout_ns));
	GR_TRY(gr_expect(gr, MALI_JOB_IRQ_STATUS, UINT32_MAX, done,
			 gr_read_register(gr, MALI_JOB_IRQ_STATUS)));
	gr_write_register(gr, MALI_JOB_IRQ_CLEAR, done);
	return gr->backend.check_idle(gr);
}

static enum gr_status check_idle(struct gr *gr)
{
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

static enum gr_status report(struct gr *gr, enum gr_status status, uint32_t code, uint32_t address)
{
	gr->fault.reg = code;
	gr->fault.mask = 0;
	gr->fault.address = read_pair(gr, address);
	return gr_fail_value(gr, status, 0, gr_read_register(gr, code));
}

static enum gr_status diagnose(struct gr *gr, enum gr_status symptom)
{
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

/* Filled in at run time, because a constant table of pointers would need relocating. */
void gr_mali(struct gr_backend *backend)
{
	backend->family = MALI_FAMILY_NUMBER;
	backend->address_bits = MALI_ADDRESS_BITS;
	backend->bus_address_bits = MALI_BUS_ADDRESS_BITS;
	backend->line_count = MALI_LINE_COUNT;
	backend->job_line = MALI_LINE_JOB;
	backend->fault_lines = 1U << MALI_LINE_MMU;
	backend->check_target = gr_mali_check_target;
	backend->check_action = gr_mali_check_action;
	backend->table_bytes = gr_mali_table_bytes;
	backend->identify = identify;
	backend->is_ours = is_ours;
	backend->stop = stop;
	backend->reset = reset;
	backend->set_page_table = set_page_table;
	backend->flush = flush;
	backend->run_job = run_job;
	backend->check_idle = check_idle;
	backend->raised_lines = raised_lines;
	backend->diagnose = diagnose;
}
