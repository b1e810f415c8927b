#include "model/engine/vector_choice.h"
#include "model/shader/qpu/kernels_vector.h"

const struct qpu_kernels *qpu_choose_kernels(const struct model_options *options)
{
#ifdef __x86_64__
	if (!options->portable_vectors && !options->narrow_vectors &&
	    __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
	    __builtin_cpu_supports("avx512bw"))
		return &qpu_kernels_avx512;
#endif
	return VECTOR_CHOOSE(qpu_kernels, options->portable_vectors);
}
