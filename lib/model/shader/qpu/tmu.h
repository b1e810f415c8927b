/* The texture and memory unit. A lookup happens at once, and its results wait in a queue. */
#ifndef MODEL_SHADER_QPU_TMU_H
#define MODEL_SHADER_QPU_TMU_H

#include "model/shader/qpu/thread.h"

/* What a lookup by address moves for each lane. */
struct qpu_element {
	uint8_t size, count;
	bool is_signed;
};

struct qpu_element qpu_tmu_element(const struct qpu_thread *thread, uint8_t config);
/* On V3D 7.1, an atomic operation by address may have its data in tmudref and tmuoff. */
void qpu_tmu_take_operands(struct qpu_thread *thread, uint8_t config);

/* Gives the address of a vector's next word. On V3D 4.2 it wraps. */
static inline uint32_t qpu_tmu_next_word(const struct qpu_thread *thread, uint32_t address)
{
	uint32_t next = address + QPU_WORD;

	return thread->version == QPU_V71 ? next : address ^ (address ^ next) % QPU_VECTOR_WRAP;
}

/* Kernels. `value` is the target that the step writes to, where that matters. */
qpu_kernel qpu_tmu_config, qpu_tmu_config_from_uniform, qpu_tmu_parameter;
qpu_kernel qpu_tmu_has_no_result, qpu_tmu_has_too_much_data;
/* In texture.c, with the first coordinate in a, for the lanes where c ^ value. */
qpu_kernel qpu_tmu_fetch, qpu_tmu_sample, qpu_tmu_sample_level;

/* Any lookup by address. Each of these is false on a fault. */
bool qpu_tmu_general(struct qpu_thread *thread, const struct qpu_step *step, uint8_t config);
/* Gives `count` rows of zeros, at the end of the queue. */
bool qpu_tmu_new_results(struct qpu_thread *thread, unsigned count, struct qpu_row **rows);
/* Whether an atomic operation exists, and has the data that it needs. */
bool qpu_tmu_check_atomic(struct qpu_thread *thread, unsigned operation);

/* Returns the old word. */
uint32_t qpu_tmu_atomic(const struct qpu_thread *thread, unsigned operation, unsigned lane,
			uint8_t *bytes);

static inline bool qpu_tmu_lane_is_on(struct qpu_thread *thread, const struct qpu_step *step,
				      unsigned lane)
{
	return (qpu_row_at(thread, step->c)->lanes[lane] ^ step->value) &
	       thread->rows[ROW_DISPATCHED].lanes[lane];
}

/* Counts a lookup by address, while it still has its data. */
static inline void qpu_tmu_count(struct qpu_thread *thread, unsigned lanes, unsigned size)
{
	struct job_work *work = &thread->memory->work;

	*(thread->tmu.data_count ? &work->stores : &work->loads) += lanes != 0;
	*(thread->tmu.data_count ? &work->stored_bytes : &work->loaded_bytes) += lanes * size;
}

static inline bool qpu_tmu_has_room(const struct qpu_thread *thread, unsigned count)
{
	return thread->tmu.results_put - thread->tmu.results_taken + count <= QPU_RESULT_QUEUE;
}

static inline struct qpu_row *qpu_tmu_new_result(struct qpu_thread *thread)
{
	return &thread->results[thread->tmu.results_put++ % QPU_RESULT_QUEUE];
}

/* A word configures four lookups, from its lowest byte. After that, each gets all ones. */
static inline uint8_t qpu_tmu_next_general(struct qpu_tmu *tmu)
{
	uint32_t inverse = tmu->config_count ? ~tmu->config[tmu->config_count - 1] : tmu->general;

	tmu->config_count = 0;
	tmu->general = inverse >> 8;
	return (uint8_t)~inverse;
}

#endif
