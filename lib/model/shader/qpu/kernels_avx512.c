#include "model/shader/qpu/kernels.h"

#ifdef __x86_64__
#define VECTOR_AVX512
#include "model/shader/qpu/kernels_vector.h"
#endif
