/*
 * What an observer knows of a thread's rows. Compilers make lanes part and meet by keeping, in a
 * register, the number of the block that each waits for. After a dependent `if` that register must
 * be known again, so a dependent lane may have a short list of its possible values.
 */
#ifndef MODEL_SHADER_QPU_MARKS_H
#define MODEL_SHADER_QPU_MARKS_H

#include "model/shader/qpu/thread.h"

/* A bit for each lane. */
typedef uint32_t qpu_lanes;

enum {
	ALL_LANES = (1 << QPU_LANES) - 1,
	HAS_CHOICES = 1 << QPU_LANES,
	MOST_CHOICES = 8
};

/* Rows with one origin are functions of each other, so a lane has the same choice in them all. */
struct qpu_choices {
	uint64_t origin;
	unsigned count;
	uint32_t values[MOST_CHOICES];
	uint16_t lanes[MOST_CHOICES]; /* that may have each value */
};

/* A thread, on one of the ways through its dependent branches. */
struct qpu_path {
	struct qpu_thread thread;
	qpu_lanes marks[ROW_COUNT]; /* the dependent lanes, and HAS_CHOICES */
	qpu_lanes data[TMU_MOST_DATA], parameters, results[QPU_RESULT_QUEUE];
	qpu_lanes dispatched;
	bool second_stream_is_dependent;
	bool came_back; /* from a higher address */
	uint64_t last_origin;
	struct qpu_choices choices[ROW_COUNT];
};

/* What some lanes of a row are to hold. Lanes outside `unknown` and `choices` are not dependent. */
struct qpu_outcome {
	qpu_lanes unknown;
	struct qpu_choices choices;
};

/* Of a row of truths: the lanes that may be true, once `inverse` has been applied. */
qpu_lanes qpu_may_hold(const struct qpu_path *path, unsigned row, uint32_t inverse);

/* These three come before the step that computes the other lanes, and qpu_mark() after it. */
struct qpu_outcome qpu_outcome_of_select(struct qpu_path *path, unsigned truths, unsigned yes,
					 unsigned no);
struct qpu_outcome qpu_outcome_of_copy(const struct qpu_path *path, unsigned row);
/* Of a ^ b, or of a == b. */
struct qpu_outcome qpu_outcome_of_comparing(const struct qpu_path *path, unsigned a, unsigned b,
					    bool gives_truth);
void qpu_mark(struct qpu_path *path, unsigned row, const struct qpu_outcome *outcome);

/* Drops the choices that go against a branch, which found flag A to be `truth` in these lanes. */
void qpu_learn_flag(struct qpu_path *path, qpu_lanes lanes, bool truth);
/* Makes `to` allow the rows of `from` too. Returns whether it now allows more. */
bool qpu_join_rows(struct qpu_path *to, const struct qpu_path *from);

#endif
