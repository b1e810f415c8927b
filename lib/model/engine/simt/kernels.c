#define VECTOR_BYTES 16
#define VECTOR_TARGET
#define KERNEL_TABLE portable_kernels
#include "model/engine/simt/kernels_arithmetic.h"

kernel_function *const *kernels_for_host(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
		return avx2_kernels;
#endif
	return portable_kernels;
}
