/*
 * A backend with no registers, for a GPU that a kernel's driver owns. The family's rules still
 * apply. Of the actions on the GPU only jobs are left, since the driver does the rest its own way.
 */
#include "gr/hosted/hosted.h"

#include "gr/mali-jm/registers.h"
#include "gr/v3d/v3d.h"

static void read_mali_job(struct gr *gr, const struct gr_walk *walk)
{
	bool whole = walk->action.opcode == GR_OP_RUN_JOB;
	uint64_t *words = gr->hosting.words;

	words[0] = whole ? walk->action.job.head : walk->progress.head;
	words[1] = whole ? walk->action.job.slot : walk->progress.head_slot;
	gr->hosting.is_compute = true;
}

static void read_v3d_job(struct gr *gr, const struct gr_walk *walk)
{
	const struct gr_action *action = &walk->action;

	for (unsigned i = 0; i < V3D_WORD_COUNT; i++)
		if (action->opcode == GR_OP_RUN_JOB)
			gr->hosting.words[i] = gr_v3d_word(action, i);
		else if (action->access.reg == gr_v3d_word_register(i))
			gr->hosting.words[i] = action->access.value;
	if (!gr->hosting.in_job)
		gr->hosting.is_compute = action->opcode == GR_OP_RUN_JOB ||
					 action->access.reg == V3D_CSD_QUEUED_CFG0;
}

static void choose_family(uint32_t family, struct gr_hosting *hosting)
{
	if (family == MALI_FAMILY_NUMBER) {
		hosting->read_job = read_mali_job;
		hosting->product_mask = MALI_PRODUCT_MASK;
		hosting->pointer_size = sizeof(uint64_t);
		hosting->address_words = 1;
	} else {
		hosting->read_job = read_v3d_job;
		hosting->product_mask = V3D_PRODUCT_MASK;
		hosting->pointer_size = sizeof(uint32_t);
		hosting->address_words = 2;
	}
}

static enum gr_status run_job(struct gr *gr, uint64_t timeout_ns)
{
	const struct gr_hosting *hosting = &gr->hosting;
	struct gr_hosted_job job;

	if (!hosting->is_compute)
		return GR_E_REGISTER_ILLEGAL;
	GR_TRY(gr_place_marks(gr));
	gr_zero(&job, sizeof(job));
	for (unsigned i = 0; i < GR_HOSTED_JOB_WORDS; i++)
		job.words[i] = i < hosting->address_words
				       ? gr_hosted_address(gr, hosting->started[i])
				       : hosting->started[i];
	job.fault_address = job.words[0];
	job.timeout_ns = timeout_ns;
	gr->gpu_touched = true;
	enum gr_status status = hosting->host.run_job(gr->platform.context, &job);

	if (!status)
		return gr_check_marks(gr);
	gr->fault.address = gr_recorded_address(gr, job.fault_address);
	return gr_fail_value(gr, status, job.timeout_ns, job.fault_code);
}

/* A job that is spelled out in register actions runs at the one that waits for its end. */
static enum gr_status run_action(struct gr *gr, const struct gr_walk *walk)
{
	struct gr_hosting *hosting = &gr->hosting;
	enum gr_opcode opcode = walk->action.opcode;
	bool ends_job = gr_ends_job(walk, hosting->in_job);

	if (opcode == GR_OP_UPLOAD) {
		GR_TRY(gr_upload(gr, &walk->action));
		return gr_relocate_upload(gr);
	}
	if (opcode == GR_OP_RUN_JOB || opcode == GR_OP_BEGIN_JOB)
		GR_TRY(gr_note_job(gr));
	if (opcode == GR_OP_RUN_JOB || opcode == GR_OP_WRITE)
		hosting->read_job(gr, walk);
	/* The next job's registers may be written while this one runs. */
	if (!hosting->in_job)
		gr_copy(hosting->started, hosting->words, sizeof(hosting->started));
	hosting->in_job = walk->progress.job_running;
	gr->gpu_touched |= hosting->in_job;
	gr->table_set = walk->progress.table_set;
	gr->statistics.jobs += opcode == GR_OP_RUN_JOB;
	return ends_job ? run_job(gr, walk->progress.timeout_ns) : GR_OK;
}

static enum gr_status check_target(struct gr *gr)
{
	GR_TRY(gr->hosting.check_family_target(gr));
	GR_TRY(gr_check_relocations(gr));
	return gr_check_overwritten(gr);
}

/* The driver uses every core, and a job has scratch memory only for those that were recorded. */
static enum gr_status identify(struct gr *gr)
{
	const struct gr_host *host = &gr->hosting.host;
	uint32_t product = gr->header[GR_HEADER_PRODUCT], cores = gr->header[GR_HEADER_CORES];

	GR_TRY(gr_check_buffers(gr));
	if (gr_expect(gr, GR_NONE, gr->hosting.product_mask, product, host->product) ||
	    gr_expect(gr, GR_NONE, ~cores, cores, host->cores))
		return GR_E_GPU_MISMATCH;
	return GR_OK;
}

/* The driver keeps its users apart. */
static bool is_ours(struct gr *gr)
{
	(void)gr;
	return true;
}

static enum gr_status drain(struct gr *gr)
{
	gr->hosting.in_job = false;
	gr->hosting.marks.job_size = 0;
	return gr->platform.reset(gr->platform.context) ? GR_E_TIMEOUT : GR_OK;
}

static enum gr_status flush(struct gr *gr, enum gr_flush_scope scope)
{
	(void)gr;
	(void)scope;
	return GR_OK;
}

static enum gr_status check_idle(struct gr *gr)
{
	(void)gr;
	return GR_OK;
}

static enum gr_status diagnose(struct gr *gr, enum gr_status symptom)
{
	(void)gr;
	return symptom;
}

/* These two satisfy gr_init(), and are never called. */
static uint32_t read_nothing(void *context, unsigned group, uint32_t offset)
{
	(void)context;
	(void)group;
	(void)offset;
	return 0;
}

static void write_nothing(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	(void)value;
	read_nothing(context, group, offset);
}

static void replace_nano_driver(struct gr *gr)
{
	struct gr_backend *backend = &gr->backend;

	choose_family(backend->family, &gr->hosting);
	gr->hosting.run_action = run_action;
	gr->hosting.check_family_target = backend->check_target;
	backend->check_target = check_target;
	backend->table_flags = GR_ALLOCATE_CPU_ONLY;
	backend->table_bytes = gr_moves_size;
	backend->identify = identify;
	backend->is_ours = is_ours;
	backend->stop = backend->reset = drain;
	backend->flush = flush;
	backend->check_idle = check_idle;
	backend->diagnose = diagnose;
}

enum gr_status gr_init_hosted(struct gr **gr, gr_backend_function *backend,
			      const struct gr_host *host, const struct gr_platform *platform,
			      const struct gr_options *options)
{
	struct gr_platform copy;

	*gr = NULL;
	if (!host || host->struct_size < sizeof(*host) || !host->run_job || !platform)
		return GR_E_ARGUMENT;
	gr_zero(&copy, sizeof(copy));
	gr_copy_struct(&copy, platform, platform->struct_size, sizeof(copy));
	copy.struct_size = sizeof(copy);
	copy.read = read_nothing;
	copy.write = write_nothing;
	GR_TRY(copy.reset ? gr_init(gr, backend, &copy, options) : GR_E_ARGUMENT);
	gr_copy(&(*gr)->hosting.host, host, sizeof(*host));
	replace_nano_driver(*gr);
	return GR_OK;
}
