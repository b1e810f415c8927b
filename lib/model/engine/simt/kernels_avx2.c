#include "model/engine/simt/kernels.h"

#ifdef __x86_64__
#define VECTOR_AVX2
#include "model/engine/simt/kernels_arithmetic.h"
#endif
