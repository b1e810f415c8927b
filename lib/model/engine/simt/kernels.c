#include "model/engine/simt/kernels_arithmetic.h"
#include "model/engine/vector_choice.h"

kernel_function *const *simt_choose_kernels(bool portable)
{
	return *VECTOR_CHOOSE(simt_kernels, portable);
}
