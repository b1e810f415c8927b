#include "model/engine/simt/kernels.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2,fma")))
#define KERNEL_TABLE avx2_kernels
#include "model/engine/simt/kernels_arithmetic.h"
#endif
