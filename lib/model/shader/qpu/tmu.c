#include "model/shader/qpu/tmu.h"

#include <string.h>

static const struct qpu_element elements[] = {
	[QPU_TYPE_I8] = { 1, 1, true },    [QPU_TYPE_I16] = { 2, 1, true },
	[QPU_TYPE_U8] = { 1, 1, false },   [QPU_TYPE_U16] = { 2, 1, false },
	[QPU_TYPE_U32] = { 4, 1, false },  [QPU_TYPE_VEC2] = { 4, 2, false },
	[QPU_TYPE_VEC3] = { 4, 3, false }, [QPU_TYPE_VEC4] = { 4, 4, false },
};

struct qpu_element qpu_tmu_element(const struct qpu_thread *thread, uint8_t config)
{
	struct qpu_element element = elements[gpu_field_get(&config, QPU_GENERAL_TYPE)];
	uint8_t given = (uint8_t)thread->tmu.data_count;

	if (thread->version != QPU_V71 || !given)
		return element;
	/* py-videocore7 stores fewer words than its type has, and swaps with the type of one word.
	 */
	if (given < element.count ||
	    gpu_field_get(&config, QPU_GENERAL_OPERATION) == QPU_OPERATION_CMPXCHG)
		element.count = given;
	return element;
}

void qpu_tmu_take_operands(struct qpu_thread *thread, uint8_t config)
{
	struct qpu_tmu *tmu = &thread->tmu;

	if (thread->version != QPU_V71 || tmu->data_count ||
	    gpu_field_get(&config, QPU_GENERAL_OPERATION) == QPU_OPERATION_PLAIN)
		return;
	for (unsigned i = QPU_TARGET_TMUDREF - QPU_TARGET_TMUT;
	     i < TMU_PARAMETERS && tmu->parameters_given >> i & 1; i++)
		thread->data[tmu->data_count++] = thread->parameters[i];
	tmu->parameters_given = 0;
}

static bool add_config(struct qpu_thread *thread, uint32_t word)
{
	if (thread->tmu.config_count == TMU_CONFIG_WORDS)
		return qpu_fault(thread->memory, "a lookup has more than %d words of configuration",
				 TMU_CONFIG_WORDS);
	thread->tmu.config[thread->tmu.config_count++] = word;
	return true;
}

const struct qpu_step *qpu_tmu_config(struct qpu_thread *thread, const struct qpu_step *step)
{
	return add_config(thread, qpu_row_at(thread, step->a)->lanes[0]) ? qpu_next(thread, step)
									 : step;
}

const struct qpu_step *qpu_tmu_config_from_uniform(struct qpu_thread *thread,
						   const struct qpu_step *step)
{
	uint32_t *word = thread->rows[ROW_SOURCE_A].lanes;

	if (!qpu_cached_uniform(thread->memory, &thread->uniforms, word))
		return qpu_miss_uniform(thread, step, thread->uniforms);
	return add_config(thread, *word) ? qpu_next(thread, step) : step;
}

const struct qpu_step *qpu_tmu_parameter(struct qpu_thread *thread, const struct qpu_step *step)
{
	thread->parameters[step->value - QPU_TARGET_TMUT] = *qpu_row_at(thread, step->a);
	thread->tmu.parameters_given |= 1U << (step->value - QPU_TARGET_TMUT);
	return qpu_next(thread, step);
}

const struct qpu_step *qpu_tmu_has_no_result(struct qpu_thread *thread, const struct qpu_step *step)
{
	qpu_fault(thread->memory, "no lookup has a result to give, so the QPU would wait for ever");
	return step;
}

const struct qpu_step *qpu_tmu_has_too_much_data(struct qpu_thread *thread,
						 const struct qpu_step *step)
{
	qpu_fault(thread->memory, "a lookup has more than %d words of data", TMU_MOST_DATA);
	return step;
}

bool qpu_tmu_new_results(struct qpu_thread *thread, unsigned count, struct qpu_row **rows)
{
	if (!qpu_tmu_has_room(thread, count))
		return qpu_fault(thread->memory, "more than %d results wait for ldtmu",
				 QPU_RESULT_QUEUE);
	for (unsigned i = 0; i < count; i++)
		rows[i] = memset(qpu_tmu_new_result(thread), 0, sizeof(struct qpu_row));
	return true;
}

bool qpu_tmu_check_atomic(struct qpu_thread *thread, unsigned operation)
{
	unsigned given = thread->tmu.data_count;

	if (operation > QPU_OPERATION_XOR)
		return qpu_fault(thread->memory, "the TMU has no operation %u", operation);
	if (!given)
		return operation >= QPU_OPERATION_AND ||
		       qpu_fault(thread->memory, "the TMU's cache operation %u is not modelled",
				 operation);
	return given == (operation == QPU_OPERATION_CMPXCHG ? 2 : 1) ||
	       qpu_fault(thread->memory, "atomic operation %u has %u words of data", operation,
			 given);
}

static uint32_t combine(const struct qpu_thread *thread, unsigned operation, unsigned lane,
			uint32_t old)
{
	uint32_t data = thread->data[0].lanes[lane];
	bool has_data = thread->tmu.data_count;

	switch (operation) {
	case QPU_OPERATION_ADD:
		return old + data;
	case QPU_OPERATION_SUB:
		return old - data;
	case QPU_OPERATION_XCHG:
		return data;
	case QPU_OPERATION_CMPXCHG:
		return old == data ? thread->data[1].lanes[lane] : old;
	case QPU_OPERATION_UMIN:
		return MIN(old, data);
	case QPU_OPERATION_UMAX:
		return MAX(old, data);
	case QPU_OPERATION_SMIN:
		return (uint32_t)MIN((int32_t)old, (int32_t)data);
	case QPU_OPERATION_SMAX:
		return (uint32_t)MAX((int32_t)old, (int32_t)data);
	case QPU_OPERATION_AND:
		return has_data ? old & data : old + 1;
	case QPU_OPERATION_OR:
		return has_data ? old | data : old - 1;
	default:
		return has_data ? old ^ data : ~old;
	}
}

uint32_t qpu_tmu_atomic(const struct qpu_thread *thread, unsigned operation, unsigned lane,
			uint8_t *bytes)
{
	uint32_t old = (uint32_t)load_le(bytes, QPU_WORD);

	store_le(bytes, QPU_WORD, combine(thread, operation, lane, old));
	return old;
}

static uint32_t load_element(const uint8_t *bytes, struct qpu_element element)
{
	uint32_t word, sign = (uint32_t)element.is_signed << (8 * element.size - 1);

	if (element.size < QPU_WORD)
		return ((uint32_t)load_le(bytes, element.size) ^ sign) - sign;
	memcpy(&word, bytes, sizeof(word));
	return word;
}

static bool transfer(const struct qpu_thread *thread, struct qpu_element element, unsigned lane,
		     uint32_t address, struct qpu_row **results)
{
	uint8_t *place = NULL;

	for (unsigned i = 0; i < element.count; i++) {
		uint32_t next = qpu_tmu_next_word(thread, address);

		if (!place || address % GPU_PAGE_SIZE == 0)
			place = qpu_bytes(thread->memory, address,
					  results ? GUEST_READ : GUEST_WRITE);
		if (!place)
			return false;
		if (results)
			results[i]->lanes[lane] = load_element(place, element);
		else if (element.size == QPU_WORD)
			memcpy(place, &thread->data[i].lanes[lane], QPU_WORD);
		else
			store_le(place, element.size, thread->data[i].lanes[lane]);
		place += (int32_t)(next - address);
		address = next;
	}
	return true;
}

static bool change_word(struct qpu_thread *thread, unsigned operation, unsigned lane,
			uint32_t address, struct qpu_row *old)
{
	uint8_t *bytes = qpu_bytes(thread->memory, address, GUEST_WRITE);

	if (bytes)
		old->lanes[lane] = qpu_tmu_atomic(thread, operation, lane, bytes);
	return bytes;
}

/* Unless a lookup is per lane, one lane that meets its condition brings in its group of four. */
static bool takes_part(struct qpu_thread *thread, const struct qpu_step *step, uint8_t config,
		       unsigned lane)
{
	bool on = false;

	if (gpu_field_get(&config, QPU_GENERAL_PER_LANE))
		return qpu_tmu_lane_is_on(thread, step, lane);
	for (unsigned i = 0; i < QPU_QUAD; i++)
		on = on || qpu_tmu_lane_is_on(thread, step, lane - lane % QPU_QUAD + i);
	return on && thread->rows[ROW_DISPATCHED].lanes[lane];
}

bool qpu_tmu_general(struct qpu_thread *thread, const struct qpu_step *step, uint8_t config)
{
	unsigned operation = (unsigned)gpu_field_get(&config, QPU_GENERAL_OPERATION);
	struct qpu_element element = qpu_tmu_element(thread, config);
	unsigned given = thread->tmu.data_count, lanes = 0;
	bool is_atomic = operation != QPU_OPERATION_PLAIN;
	struct qpu_row *results[TMU_MOST_DATA];

	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		lanes += qpu_tmu_lane_is_on(thread, step, lane);
	qpu_tmu_count(thread, lanes, element.size * element.count);
	if (operation == QPU_OPERATION_PREFETCH && !given)
		return true;
	if (is_atomic && !qpu_tmu_check_atomic(thread, operation))
		return false;
	if (is_atomic && (element.size != QPU_WORD || element.count != MAX(given, 1)))
		return qpu_fault(thread->memory, "only atomic operations on one word are modelled");
	if (given && given != element.count)
		return qpu_fault(thread->memory, "a store of %u words has %u words of data",
				 element.count, given);
	if (!qpu_tmu_new_results(thread, is_atomic ? 1 : given ? 0 : element.count, results))
		return false;
	for (unsigned lane = 0; lane < QPU_LANES; lane++) {
		uint32_t address =
			qpu_row_at(thread, step->a)->lanes[lane] & -(uint32_t)element.size;

		if (takes_part(thread, step, config, lane) &&
		    !(is_atomic ? change_word(thread, operation, lane, address, results[0])
				: transfer(thread, element, lane, address, given ? NULL : results)))
			return false;
	}
	thread->tmu.data_count = 0;
	return true;
}
