/* Answers a driver's requests as Linux's panthor expects the firmware to. */
#include <inttypes.h>

#include "model/interface/mali-csf/gpu.h"

enum {
	FIRMWARE_SPACE = 0,
	WORD = sizeof(uint32_t),
	POINTER = sizeof(uint64_t),
	/* No source says how soon a group stops. The model lets its dispatch end first. */
	SUSPEND_RETRY_NS = 100000
};

_Static_assert(CSF_STREAMS * sizeof(struct csf_position) <= CSF_SUSPEND_SIZE, "a group must fit");

static uint8_t *reach(struct csf_gpu *gpu, uint64_t address, size_t size, enum guest_access access)
{
	uint8_t *page = address % size ? NULL
				       : mali_translate_uncached(&gpu->mali, FIRMWARE_SPACE,
								 address, access);

	if (page)
		return page + address % GPU_PAGE_SIZE;
	model_note_fault(gpu->mali.model, "the firmware cannot reach its memory at 0x%" PRIx64,
			 address);
	gpu->mcu_status = CSF_MCU_STATUS_FATAL;
	return NULL;
}

uint64_t csf_firmware_read(struct csf_gpu *gpu, uint64_t address, size_t size)
{
	const uint8_t *bytes = reach(gpu, address, size, GUEST_READ);

	return bytes ? load_le(bytes, size) : 0;
}

void csf_firmware_write(struct csf_gpu *gpu, uint64_t address, size_t size, uint64_t value)
{
	uint8_t *bytes = reach(gpu, address, size, GUEST_WRITE);

	if (bytes)
		store_le(bytes, size, value);
}

static uint32_t get(struct csf_gpu *gpu, uint64_t address)
{
	return (uint32_t)csf_firmware_read(gpu, address, WORD);
}

static void put(struct csf_gpu *gpu, uint64_t address, uint64_t value)
{
	csf_firmware_write(gpu, address, WORD, value);
}

static void put_bits(struct csf_gpu *gpu, uint64_t address, uint32_t mask, uint32_t value)
{
	put(gpu, address, (get(gpu, address) & ~mask) | (value & mask));
}

static void interrupt(struct csf_gpu *gpu, uint32_t bit)
{
	gpu->mali.interrupts[MALI_LINE_JOB].raw |= bit;
	gpu->has_news = true;
}

static void describe_group(struct csf_gpu *gpu, unsigned group)
{
	uint64_t control =
		CSF_SHARED_BASE + CSF_CONTROL_BLOCK_GROUPS + (uint64_t)group * CSF_BLOCK_SIZE;

	put(gpu, control + CSF_GROUP_CONTROL_INPUT, csf_group_input(group));
	put(gpu, control + CSF_GROUP_CONTROL_OUTPUT, csf_group_output(group));
	put(gpu, control + CSF_GROUP_CONTROL_SUSPEND_SIZE, CSF_SUSPEND_SIZE);
	put(gpu, control + CSF_GROUP_CONTROL_PROTECTED_SUSPEND_SIZE, CSF_SUSPEND_SIZE);
	put(gpu, control + CSF_GROUP_CONTROL_STREAM_COUNT, CSF_STREAMS);
	put(gpu, control + CSF_GROUP_CONTROL_STREAM_STRIDE, CSF_STREAM_CONTROL_SIZE);
	control += CSF_CONTROL_BLOCK_STREAMS;
	for (unsigned i = 0; i < CSF_STREAMS; i++, control += CSF_STREAM_CONTROL_SIZE) {
		put(gpu, control + CSF_STREAM_CONTROL_FEATURES,
		    (CSF_REGISTERS - 1) | CSF_WAIT_SLOTS << CSF_STREAM_FEATURES_WAIT_SLOTS_SHIFT |
			    CSF_STREAM_FEATURES_COMPUTE | CSF_STREAM_FEATURES_FRAGMENT |
			    CSF_STREAM_FEATURES_TILER);
		put(gpu, control + CSF_STREAM_CONTROL_INPUT, csf_stream_input(group, i));
		put(gpu, control + CSF_STREAM_CONTROL_OUTPUT, csf_stream_output(group, i));
	}
}

/* After a halt the blocks keep their contents, so only the halt's own answer is taken back. */
void csf_firmware_boot(struct csf_gpu *gpu)
{
	if (!gpu->mali.control.power[MALI_DOMAIN_L2].ready) {
		mali_misuse(&gpu->mali, "the firmware was started while the L2 cache had no power");
		return;
	}
	gpu->mcu_status = CSF_MCU_STATUS_ENABLED;
	put(gpu, CSF_SHARED_BASE + CSF_GLOBAL_CONTROL_VERSION, CSF_FIRMWARE_VERSION);
	put(gpu, CSF_SHARED_BASE + CSF_GLOBAL_CONTROL_INPUT, CSF_GLOBAL_INPUT);
	put(gpu, CSF_SHARED_BASE + CSF_GLOBAL_CONTROL_OUTPUT, CSF_GLOBAL_OUTPUT);
	put(gpu, CSF_SHARED_BASE + CSF_GLOBAL_CONTROL_GROUP_COUNT, CSF_GROUPS);
	put(gpu, CSF_SHARED_BASE + CSF_GLOBAL_CONTROL_GROUP_STRIDE, CSF_BLOCK_SIZE);
	put_bits(gpu, CSF_GLOBAL_OUTPUT + CSF_GLOBAL_OUTPUT_ACK, CSF_GLOBAL_REQUEST_HALT, 0);
	for (unsigned group = 0; group < CSF_GROUPS; group++)
		describe_group(gpu, group);
	if (gpu->mcu_status == CSF_MCU_STATUS_ENABLED)
		interrupt(gpu, CSF_JOB_IRQ_GLOBAL);
}

void csf_report_event(struct csf_gpu *gpu, const struct csf_group *group, uint32_t event)
{
	uint64_t input = csf_group_input(group->number);

	put_bits(gpu, csf_group_output(group->number) + CSF_GROUP_OUTPUT_ACK, event,
		 ~get(gpu, input + CSF_GROUP_INPUT_REQUEST));
	if (get(gpu, input + CSF_GROUP_INPUT_IRQ_MASK) & event)
		interrupt(gpu, 1U << group->number);
}

void csf_report_fatal(struct csf_gpu *gpu, const struct csf_stream *stream, uint32_t exception,
		      uint64_t address)
{
	unsigned group = stream->group->number;
	uint64_t output = csf_stream_output(group, stream->number);

	put(gpu, output + CSF_STREAM_OUTPUT_FATAL, exception);
	csf_firmware_write(gpu, output + CSF_STREAM_OUTPUT_FATAL_INFO, POINTER, address);
	put_bits(gpu, output + CSF_STREAM_OUTPUT_ACK, CSF_STREAM_REQUEST_FATAL,
		 ~get(gpu, csf_stream_input(group, stream->number) + CSF_STREAM_INPUT_REQUEST));
	put_bits(gpu, csf_group_output(group) + CSF_GROUP_OUTPUT_STREAM_IRQ, 1U << stream->number,
		 ~get(gpu, csf_group_input(group) + CSF_GROUP_INPUT_STREAM_IRQ));
	interrupt(gpu, 1U << group);
}

static void report_stream(struct csf_gpu *gpu, const struct csf_stream *stream)
{
	uint64_t output = csf_stream_output(stream->group->number, stream->number);
	const struct csf_effect *wait = &stream->position.wait;
	bool is_greater = CSF_GET(wait->instruction, CONDITION) == CSF_CONDITION_GT;

	put(gpu, output + CSF_STREAM_OUTPUT_BLOCKED,
	    wait->kind ? CSF_BLOCKED_ON_SYNC : CSF_BLOCKED_NOT);
	put(gpu, output + CSF_STREAM_OUTPUT_WAIT,
	    (wait->kind ? CSF_STREAM_WAIT_SYNC : 0) | (is_greater ? CSF_STREAM_WAIT_GREATER : 0) |
		    (wait->size == POINTER ? CSF_STREAM_WAIT_IS_64_BIT : 0));
	csf_firmware_write(gpu, output + CSF_STREAM_OUTPUT_WAIT_ADDRESS, POINTER, wait->address);
	put(gpu, output + CSF_STREAM_OUTPUT_WAIT_VALUE_LO, wait->value);
	put(gpu, output + CSF_STREAM_OUTPUT_WAIT_VALUE_HI, wait->value >> 32);
}

static bool has_new_work(struct csf_gpu *gpu, const struct csf_stream *stream)
{
	return !stream->position.wait.kind &&
	       stream->extract < csf_firmware_read(gpu, stream->insert_at, POINTER);
}

/*
 * A ring may have been filled since its stream last ran. If the group were called idle then, Linux
 * would power the GPU down under the job.
 */
static void report_group(struct csf_gpu *gpu, struct csf_group *group)
{
	for (unsigned i = 0; i < CSF_STREAMS; i++) {
		if (!group->streams[i].is_started)
			continue;
		report_stream(gpu, &group->streams[i]);
		group->is_idle &= !has_new_work(gpu, &group->streams[i]);
	}
	put(gpu, csf_group_output(group->number) + CSF_GROUP_OUTPUT_IS_IDLE, group->is_idle);
}

static void answer_stream(struct csf_gpu *gpu, struct csf_stream *stream)
{
	uint64_t input = csf_stream_input(stream->group->number, stream->number);
	uint32_t request = get(gpu, input + CSF_STREAM_INPUT_REQUEST);
	bool starts = GPU_BITS(request, CSF_STREAM_REQUEST_STATE) == CSF_STREAM_STATE_START;

	if (starts && !stream->is_started) {
		stream->ring = csf_firmware_read(gpu, input + CSF_STREAM_INPUT_RING, POINTER);
		stream->ring_size = get(gpu, input + CSF_STREAM_INPUT_RING_SIZE);
		stream->insert_at =
			csf_firmware_read(gpu, input + CSF_STREAM_INPUT_INSERT_AT, POINTER);
		stream->extract_at =
			csf_firmware_read(gpu, input + CSF_STREAM_INPUT_EXTRACT_AT, POINTER);
		/* The driver says where to go on from, beside how far it has filled the ring. */
		stream->extract = csf_firmware_read(gpu, stream->insert_at + POINTER, POINTER);
	}
	stream->is_started = starts && stream->ring_size;
	put_bits(gpu,
		 csf_stream_output(stream->group->number, stream->number) + CSF_STREAM_OUTPUT_ACK,
		 CSF_STREAM_REQUEST_OF_HOST, request);
}

/* Only the firmware reads a suspend buffer, so its layout is the model's own. */
static void move_positions(struct csf_gpu *gpu, struct csf_group *group, bool saves)
{
	uint64_t at = csf_firmware_read(
		gpu, csf_group_input(group->number) + CSF_GROUP_INPUT_SUSPEND_BUFFER, POINTER);

	for (unsigned i = 0; i < CSF_STREAMS; i++) {
		struct csf_position *position = &group->streams[i].position;

		for (uint8_t *byte = (uint8_t *)position; byte < (uint8_t *)(position + 1); byte++)
			if (saves)
				csf_firmware_write(gpu, at++, 1, *byte);
			else
				*byte = (uint8_t)csf_firmware_read(gpu, at++, 1);
		position->queue.depth = MIN(position->queue.depth, CSF_CALL_DEPTH);
		position->queue.access_slot %= CSF_WAIT_SLOTS;
		position->wait.size = MIN(position->wait.size, POINTER);
	}
}

static void start_group(struct csf_gpu *gpu, struct csf_group *group, bool resumes)
{
	uint64_t input = csf_group_input(group->number);

	*group = (struct csf_group){ .number = group->number,
				     .space = GPU_BITS(get(gpu, input + CSF_GROUP_INPUT_CONFIG),
						       CSF_GROUP_CONFIG_ADDRESS_SPACE) %
					      CSF_AS_COUNT,
				     .cores = get(gpu, input + CSF_GROUP_INPUT_CORES) &
					      gpu->mali.model->sku->cores,
				     .is_running = true };
	for (unsigned i = 0; i < CSF_STREAMS; i++)
		group->streams[i] = (struct csf_stream){ .group = group, .number = i };
	if (resumes)
		move_positions(gpu, group, false);
}

/* Returns false if the change has to wait. */
static bool change_state(struct csf_gpu *gpu, struct csf_group *group, uint32_t state)
{
	bool has_cores = gpu->current && gpu->current->group == group;

	if (state == CSF_GROUP_STATE_START || state == CSF_GROUP_STATE_RESUME) {
		if (!group->is_running)
			start_group(gpu, group, state == CSF_GROUP_STATE_RESUME);
		return true;
	}
	if (state == CSF_GROUP_STATE_SUSPEND && group->is_running) {
		if (has_cores && gpu->executor.is_dispatching && !group->is_stuck)
			return false;
		report_group(gpu, group);
		move_positions(gpu, group, true);
	}
	group->is_running = false;
	if (has_cores) {
		gpu->current = NULL;
		gpu->executor.is_dispatching = false;
	}
	return true;
}

static bool answer_group(struct csf_gpu *gpu, struct csf_group *group)
{
	uint64_t input = csf_group_input(group->number), output = csf_group_output(group->number);
	uint32_t request = get(gpu, input + CSF_GROUP_INPUT_REQUEST);
	uint32_t changes =
		(request ^ get(gpu, output + CSF_GROUP_OUTPUT_ACK)) & CSF_GROUP_REQUEST_OF_HOST;

	if (changes & CSF_GROUP_REQUEST_STATE &&
	    !change_state(gpu, group, GPU_BITS(request, CSF_GROUP_REQUEST_STATE)))
		return false;
	for (unsigned i = 0; group->is_running && i < CSF_STREAMS; i++)
		answer_stream(gpu, &group->streams[i]);
	if (changes & CSF_GROUP_REQUEST_STATUS_UPDATE && group->is_running)
		report_group(gpu, group);
	put(gpu, output + CSF_GROUP_OUTPUT_DOORBELL, get(gpu, input + CSF_GROUP_INPUT_DOORBELL));
	put_bits(gpu, output + CSF_GROUP_OUTPUT_ACK, CSF_GROUP_REQUEST_OF_HOST, request);
	if (changes & get(gpu, input + CSF_GROUP_INPUT_IRQ_MASK))
		interrupt(gpu, 1U << group->number);
	return true;
}

static void answer_globally(struct csf_gpu *gpu)
{
	uint32_t request = get(gpu, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_REQUEST);
	uint32_t changes = (request ^ get(gpu, CSF_GLOBAL_OUTPUT + CSF_GLOBAL_OUTPUT_ACK)) &
			   CSF_GLOBAL_REQUEST_OF_HOST;
	struct mali_power *cores = &gpu->mali.control.power[MALI_DOMAIN_SHADER];

	if (changes & CSF_GLOBAL_REQUEST_ENABLE_CORES)
		cores->ready = cores->wanted = get(gpu, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_CORES) &
					       gpu->mali.model->sku->cores;
	put_bits(gpu, CSF_GLOBAL_OUTPUT + CSF_GLOBAL_OUTPUT_ACK, CSF_GLOBAL_REQUEST_OF_HOST,
		 request);
	if (changes & get(gpu, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_IRQ_MASK))
		interrupt(gpu, CSF_JOB_IRQ_GLOBAL);
	if (request & CSF_GLOBAL_REQUEST_HALT)
		gpu->mcu_status = CSF_MCU_STATUS_HALTED;
}

void csf_firmware_answer(struct csf_gpu *gpu)
{
	uint32_t rung = get(gpu, CSF_GLOBAL_INPUT + CSF_GLOBAL_INPUT_DOORBELL);
	uint32_t answered = get(gpu, CSF_GLOBAL_OUTPUT + CSF_GLOBAL_OUTPUT_DOORBELL);

	answer_globally(gpu);
	for (unsigned i = 0; i < CSF_GROUPS; i++) {
		if (!((rung ^ answered) >> i & 1))
			continue;
		if (answer_group(gpu, &gpu->groups[i]))
			answered ^= 1U << i;
		else
			gpu->doorbell_at = gpu->mali.model->now_ns + SUSPEND_RETRY_NS;
	}
	put(gpu, CSF_GLOBAL_OUTPUT + CSF_GLOBAL_OUTPUT_DOORBELL, answered);
	csf_unblock_streams(gpu);
}
