/* The kernels are compiled once for each width of vector. */
#ifndef MODEL_ENGINE_SIMT_KERNELS_VECTOR_H
#define MODEL_ENGINE_SIMT_KERNELS_VECTOR_H

#include "model/engine/simt/kernels.h"
#include "model/engine/vector.h"

#define KERNEL(name) static VECTOR_TARGET bool name(struct batch *batch, const struct step *step)

HELPER words *row_of(const struct batch *batch, unsigned number)
{
	return (words *)batch->rows[number].lanes;
}

HELPER size_t vector_count(const struct batch *batch)
{
	return batch->lanes_in_use / VECTOR_LANES;
}

#endif
