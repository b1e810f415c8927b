#define VECTOR_BYTES 16
#define VECTOR_TARGET
#define KERNEL_TABLE qpu_portable_kernels
#include "model/shader/qpu/kernels_vector.h"

const struct qpu_kernels *qpu_kernels_for_host(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return &qpu_avx2_kernels;
#endif
	return &qpu_portable_kernels;
}
