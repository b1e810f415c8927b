/*
 * Register accesses to actions. The history interleaves the driver's threads, so each sequence that
 * gets folded is followed by the registers that it uses, not by position.
 */
#include <inttypes.h>

#include "analysis/activity.h"
#include "base/progress.h"
#include "gpu/interface/mali-jm/mali.h"
#include "recording/sequence.h"
#include "src/grrec-capture/import/kbase/files.h"

/* The nano driver waits for these itself, and clears them. */
#define DRIVER_INTERRUPTS (MALI_GPU_IRQ_RESET_COMPLETED | MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED)

enum stage {
	BEFORE_RESET,
	IN_RESET,
	AFTER_RESET
};

struct translator {
	const struct kbase_trace *trace;
	struct entry *out;
	struct diag *diag;
	const struct kbase_access *access;
	uint64_t delay_ns; /* since the last action */
	uint64_t job_time_ns;
	struct activity activity;
	struct keymap last_values; /* of the reads that could be checked */
	enum stage stage;

	const struct gpu_interrupt *handler;
	bool in_bracket, job_started, job_cleared;
	unsigned job_line; /* of the last job's start; 0 before the first */
	size_t end_of_last_job;

	uint32_t transcfg, transtab_low, transtab_high;
	bool table_set, translating;
};

static struct action *emit(struct translator *translator, struct action action)
{
	action.delay_ns = MIN(translator->delay_ns, GR_MAX_DELAY_NS);
	action.origin = translator->access->line;
	translator->delay_ns = 0;
	activity_apply(&translator->activity, &action);
	return entry_add(translator->out, action);
}

/* A mark takes no time, so the delay stays for the action after it. */
static void emit_mark(struct translator *translator, enum gr_opcode opcode)
{
	entry_add(translator->out,
		  (struct action){ .opcode = opcode, .origin = translator->access->line });
}

static void end_handler(struct translator *translator)
{
	if (translator->handler)
		emit_mark(translator, GR_OP_END_INTERRUPT);
	translator->handler = NULL;
}

static bool job_is_running(const struct translator *translator)
{
	return activity_is_busy(&translator->activity, GPU_UNIT_JOB);
}

static void end_finished_job(struct translator *translator)
{
	if (!translator->job_started || job_is_running(translator))
		return;
	end_handler(translator);
	emit_mark(translator, GR_OP_END_JOB);
	translator->in_bracket = translator->job_started = false;
	translator->end_of_last_job = translator->out->actions.count;
}

static bool write_job_register(struct translator *translator, struct action write)
{
	uint32_t slot = (translator->access->offset - MALI_JS_BASE) / MALI_JS_STRIDE;

	if (job_is_running(translator))
		return diag_fail(translator->diag,
				 "a job is submitted while the one from line %u is running; record "
				 "with one job at a time",
				 translator->job_line);
	end_finished_job(translator);
	if (!translator->in_bracket) {
		end_handler(translator);
		emit(translator, (struct action){ .opcode = GR_OP_BEGIN_JOB });
		/* kbase may have read it long before. It must follow the uploads for this job. */
		emit(translator, (struct action){ .opcode = GR_OP_READ,
						  .reg = MALI_LATEST_FLUSH,
						  .flags = GR_SAVED });
		translator->in_bracket = true;
	}
	if (write.reg == MALI_JS_FLUSH_ID_NEXT(slot)) {
		write.flags = GR_SAVED;
		write.value = 0;
	} else if (write.reg == MALI_JS_COMMAND_NEXT(slot)) {
		if (!translator->translating)
			return diag_fail(translator->diag, "a job starts with no page tables set, "
							   "so lines are missing before this one");
		translator->job_started = true;
		translator->job_cleared = false;
		translator->job_line = translator->access->line;
		translator->job_time_ns = 0;
	}
	emit(translator, write);
	return true;
}

static bool update_address_space(struct translator *translator)
{
	uint64_t root = ((uint64_t)translator->transtab_high << 32 | translator->transtab_low) &
			MALI_PTE_ADDRESS;
	uint32_t mode = GPU_BITS(translator->transcfg, MALI_AS_TRANSCFG_MODE);
	bool lpae = mode == MALI_TRANSCFG_MODE_LEGACY &&
		    GPU_BITS(translator->transtab_low, MALI_AS_TRANSTAB_MODE) ==
			    MALI_TRANSTAB_MODE_TABLE;

	translator->translating = lpae || mode == MALI_TRANSCFG_MODE_AARCH64_4K;
	if (!translator->translating)
		return true;
	if (root != translator->trace->table_root)
		return diag_fail(translator->diag,
				 "the page tables are at 0x%" PRIx64 " here, but at 0x%" PRIx64
				 " in %s; the files must come from one run of one program",
				 root, translator->trace->table_root,
				 translator->trace->paths[KBASE_FILE_TABLES]);
	if (!translator->table_set)
		emit(translator,
		     (struct action){ .opcode = GR_OP_SET_PAGE_TABLE,
				      .format = lpae ? MALI_FORMAT_LPAE : MALI_FORMAT_AARCH64_4K,
				      .config = translator->transcfg });
	translator->table_set = true;
	return true;
}

static bool run_gpu_command(struct translator *translator, uint32_t command)
{
	if (command == MALI_GPU_COMMAND_CLEAN_CACHES ||
	    command == MALI_GPU_COMMAND_CLEAN_INVALIDATE_CACHES) {
		emit(translator,
		     (struct action){ .opcode = GR_OP_FLUSH, .scope = GR_FLUSH_CACHES });
		return true;
	}
	if (command != MALI_GPU_COMMAND_SOFT_RESET && command != MALI_GPU_COMMAND_HARD_RESET)
		return diag_fail(translator->diag,
				 "GPU command 0x%" PRIx32
				 " cannot be replayed; record with counters and profiling off",
				 command);
	if (translator->job_line)
		return diag_fail(translator->diag,
				 "the GPU is reset after a job, so the run failed or two histories "
				 "are joined here; keep one whole run");
	emit(translator, (struct action){ .opcode = GR_OP_RESET });
	translator->stage = IN_RESET;
	translator->table_set = translator->translating = false;
	return true;
}

/* Reset, translation and TLB writes become the nano driver's actions, or nothing. */
static bool fold_write(struct translator *translator, const struct gpu_register *reg,
		       uint32_t value)
{
	switch (reg->id) {
	case MALI_GPU_COMMAND:
		return run_gpu_command(translator, value);
	case MALI_AS_TRANSCFG_LO(0):
		translator->transcfg = value;
		return true;
	case MALI_AS_TRANSTAB_LO(0):
		translator->transtab_low = value;
		return true;
	case MALI_AS_TRANSTAB_HI(0):
		translator->transtab_high = value;
		return true;
	case MALI_AS_COMMAND(0):
		if (value == MALI_AS_COMMAND_FLUSH_PT || value == MALI_AS_COMMAND_FLUSH_MEM)
			emit(translator, (struct action){ .opcode = GR_OP_FLUSH,
							  .scope = value == MALI_AS_COMMAND_FLUSH_PT
									   ? GR_FLUSH_TRANSLATIONS
									   : GR_FLUSH_MEMORY });
		return value != MALI_AS_COMMAND_UPDATE || update_address_space(translator);
	default:
		return reg->id - MALI_AS_BASE < MALI_AS_STRIDE ||
		       diag_fail(translator->diag,
				 "a write to %s cannot be replayed; record one program alone, with "
				 "no job stopped",
				 reg->name);
	}
}

static bool translate_write(struct translator *translator, const struct gpu_register *reg,
			    uint32_t value)
{
	struct action write = {
		.opcode = GR_OP_WRITE, .reg = reg->id, .value = value, .mask = UINT32_MAX
	};

	if (reg->driver_only)
		return fold_write(translator, reg, value);
	if (translator->stage == IN_RESET) {
		if (reg->id == MALI_GPU_IRQ_CLEAR && value & MALI_GPU_IRQ_RESET_COMPLETED)
			translator->stage = AFTER_RESET;
		return true;
	}
	if (reg->id - MALI_JS_BASE < MALI_JS_COUNT * MALI_JS_STRIDE)
		return write_job_register(translator, write);
	translator->job_cleared = translator->job_cleared || reg->id == MALI_JOB_IRQ_CLEAR;
	emit(translator, write);
	return true;
}

static uint64_t timeout_for(const struct translator *translator, unsigned units)
{
	return units & GPU_UNIT_JOB ? sequence_job_timeout_us(translator->job_time_ns)
				    : DEFAULT_WAIT_TIMEOUT_US;
}

static bool is_poll_of(const struct action *action, uint32_t reg)
{
	return action->opcode == GR_OP_READ && action->reg == reg && !action->mask;
}

/* One wait stands for this read, and for the polls just before it. */
static void emit_wait(struct translator *translator, const struct gpu_register *reg, uint32_t value,
		      uint32_t mask)
{
	action_array *actions = &translator->out->actions;

	while (actions->count && is_poll_of(&actions->items[actions->count - 1], reg->id))
		translator->delay_ns = actions->items[--actions->count].delay_ns;
	emit(translator, (struct action){ .opcode = GR_OP_WAIT,
					  .reg = reg->id,
					  .value = value & mask,
					  .mask = mask,
					  .timeout_us = timeout_for(translator, reg->unit) });
}

static void emit_read(struct translator *translator, const struct gpu_register *reg, uint32_t value)
{
	struct action read = { .opcode = GR_OP_READ, .reg = reg->id, .value = value };

	if (translator->stage == AFTER_RESET && reg->read != GPU_READ_COUNTER &&
	    !activity_is_busy(&translator->activity, reg->unit)) {
		bool first = !keymap_find(&translator->last_values, reg->id);
		uint32_t *last = keymap_get(&translator->last_values, reg->id, sizeof(*last));

		read.mask = UINT32_MAX;
		read.flags = first || *last != value ? GR_CHANGES_STATE : 0;
		*last = value;
	}
	emit(translator, read);
}

static const struct gpu_interrupt *interrupt_shown_by(uint32_t reg)
{
	ARRAY_FOR_EACH(interrupt, mali_jm_interface.interrupts)
		if (interrupt->status == reg)
			return interrupt;
	return NULL;
}

static bool ends_a_loop(const struct translator *translator, const struct gpu_register *reg)
{
	const struct kbase_access *access = translator->access, *before = access - 1;

	return access != translator->trace->history.items && !before->write &&
	       before->offset == reg->id && before->value != access->value && !access->value &&
	       activity_is_busy(&translator->activity, reg->unit);
}

static bool translate_read(struct translator *translator, const struct gpu_register *reg,
			   uint32_t value)
{
	bool of_jobs = reg->id == MALI_JOB_IRQ_STATUS || reg->id == MALI_JOB_IRQ_RAWSTAT;
	bool of_gpu = reg->id == MALI_GPU_IRQ_STATUS || reg->id == MALI_GPU_IRQ_RAWSTAT;

	if (reg->driver_only || translator->stage == IN_RESET)
		return true;
	if (translator->stage == BEFORE_RESET) {
		emit_read(translator, reg, value);
		return true;
	}
	if ((of_jobs && value & MALI_JOB_IRQ_FAILED) || (reg->id == MALI_MMU_IRQ_STATUS && value))
		return diag_fail(translator->diag,
				 "%s shows a fault in the recorded run; record a run that has none",
				 reg->name);
	value &= of_gpu ? ~DRIVER_INTERRUPTS : UINT32_MAX;
	const struct gpu_interrupt *interrupt = value ? interrupt_shown_by(reg->id) : NULL;
	uint64_t line = interrupt ? (uint64_t)(interrupt - mali_jm_interface.interrupts.items) : 0;
	uint32_t finished = activity_finished_bits(&translator->activity, reg->id, value);

	if (interrupt && activity_units_awaiting(&translator->activity, line)) {
		end_handler(translator);
		emit(translator,
		     (struct action){ .opcode = GR_OP_WAIT_INTERRUPT,
				      .line = line,
				      .timeout_us = timeout_for(translator, reg->unit) });
		translator->handler = interrupt;
		emit_read(translator, reg, value);
	} else if (interrupt || finished || ends_a_loop(translator, reg)) {
		emit_wait(translator, reg, value,
			  interrupt  ? value
			  : finished ? finished
				     : UINT32_MAX);
	} else {
		emit_read(translator, reg, value);
	}
	return true;
}

static bool translate_access(struct translator *translator)
{
	const struct kbase_access *access = translator->access;
	const struct gpu_register *reg = gpu_register_by_id(&mali_jm_interface, access->offset);

	translator->delay_ns += MIN(access->delay_ns, GR_MAX_DELAY_NS);
	translator->job_time_ns += MIN(access->delay_ns, GR_MAX_DELAY_NS);
	if (!reg)
		return diag_fail(translator->diag,
				 "Mali GPUs have no known register at 0x%" PRIx32
				 "; mend the line, or copy the trace again",
				 access->offset);
	if (reg->id == MALI_GPU_ID && translator->job_line)
		return diag_fail(
			translator->diag,
			"GPU_ID is read again, so two histories are joined here; keep one of them");
	if (!access->write && !reg->read && !reg->driver_only)
		return diag_fail(translator->diag,
				 "%s cannot be read; mend the line, or copy the trace again",
				 reg->name);
	if (!(access->write ? translate_write(translator, reg, access->value)
			    : translate_read(translator, reg, access->value)))
		return false;
	if (translator->handler && translator->handler->last == reg->id)
		end_handler(translator);
	if (translator->job_cleared &&
	    reg->id == mali_jm_interface.interrupts.items[MALI_LINE_JOB].last)
		end_finished_job(translator);
	return true;
}

static bool check_end(struct translator *translator)
{
	if (job_is_running(translator))
		return diag_fail(translator->diag,
				 "the history ends between the start of a job, on line %u, and its "
				 "interrupt; it is truncated, so copy it again",
				 translator->job_line);
	if (!translator->job_line)
		return diag_fail(translator->diag,
				 "the history ends before any job has started; it is truncated, or "
				 "the program did not use the GPU");
	if (translator->translating || translator->in_bracket)
		return diag_fail(
			translator->diag,
			"the history ends before the address space is switched off, so jobs may be "
			"missing; it is truncated, or was saved before the program ended");
	return true;
}

bool kbase_translate(const struct kbase_trace *trace, struct entry *actions, struct diag *diag)
{
	struct translator translator = { .trace = trace,
					 .out = actions,
					 .diag = diag,
					 .activity.interface = &mali_jm_interface };
	bool ok = true;

	for (size_t i = 0; i < trace->history.count && ok; i++) {
		progress_show("translating access", i + 1, trace->history.count);
		translator.access = &trace->history.items[i];
		ok = translate_access(&translator);
	}
	keymap_free(&translator.last_values);
	if (!ok || !check_end(&translator))
		return diag_wrap(diag, "%s:%u: ", trace->paths[KBASE_FILE_HISTORY],
				 translator.access ? translator.access->line : 1);
	/* What follows the last job tears the address space down, which is libgr's work. */
	actions->actions.count = translator.end_of_last_job;
	return true;
}
