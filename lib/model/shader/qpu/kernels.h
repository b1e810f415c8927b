/* What steps can do. Each reads the rows a, b and c, and writes `out`, unless it says otherwise. */
#ifndef MODEL_SHADER_QPU_KERNELS_H
#define MODEL_SHADER_QPU_KERNELS_H

#include "model/model.h"
#include "model/shader/qpu/thread.h"

/* Those that are compiled for each width of the host's vectors. */
struct qpu_kernels {
	bool has_whole_rows;                    /* A row is one of AVX-512's vectors. */
	qpu_kernel *operations[QPU_OP_COUNT];   /* NULL for one that is compiled another way */
	qpu_kernel *unpacks[QPU_UNPACK_IH + 1]; /* likewise */
	qpu_kernel *carries[QPU_OP_COUNT];
	qpu_kernel *copy;
	qpu_kernel *select; /* c ? a : b */
	/* Within groups of `value` lanes. The distance is in b's first lane. */
	qpu_kernel *rotate, *broadcast;
	qpu_kernel *equal, *negative, *float_equal, *float_below;
	/* Of the flags, by the truths in a; push_zero tests a itself. `value` inverts a. */
	qpu_kernel *push, *push_zero, *update_and, *update_nor;
	qpu_kernel *uniform, *second_uniform, *take_result, *give_data;
	qpu_kernel *lookup; /* at a, in the lanes where c ^ value */
	qpu_kernel *decide; /* whether to branch, if `value` holds of the lanes in b */
};

extern const struct qpu_kernels qpu_kernels_portable, qpu_kernels_avx2, qpu_kernels_avx512;
/* Returns the best that this processor runs and the options allow. */
const struct qpu_kernels *qpu_choose_kernels(const struct model_options *options);

/* These two are in subgroups.c, and `value` is the qpu_op. The voters are the lanes in b. */
qpu_kernel qpu_shuffle, qpu_vote;

/* The rest are in lanes.c. */
typedef uint32_t qpu_lane_function(uint32_t a, uint32_t b);

/* For operations that are worked out a lane at a time, by qpu_lanewise with `value` the qpu_op. */
extern qpu_lane_function *const qpu_lane_functions[QPU_OP_COUNT];
qpu_kernel qpu_lanewise;
qpu_kernel qpu_unpack_halves; /* `value` is the QPU_UNPACK */
qpu_kernel qpu_pack_half;     /* a goes into b, at the QPU_PACK in `value` */
qpu_kernel qpu_derivative;    /* between the lanes whose numbers differ by the bit in `value` */
qpu_kernel qpu_first_lane;    /* 1 in the first lane where a ^ value */

#endif
