#include "model/shader/qpu/kernels.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2")))
#define KERNEL_TABLE qpu_avx2_kernels
#include "model/shader/qpu/kernels_vector.h"
#endif
