#include "model/v3d/core/kernels.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2")))
#define KERNEL_TABLE qpu_avx2_kernels
#include "model/v3d/core/kernels_vector.h"
#endif
