#include "model/engine/vector_choice.h"
#include "model/shader/qpu/kernels_vector.h"

const struct qpu_kernels *qpu_choose_kernels(bool portable)
{
	return VECTOR_CHOOSE(qpu_kernels, portable);
}
