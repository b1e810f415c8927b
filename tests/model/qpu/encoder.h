/* The reverse of qpu_decode, for an instruction that is not a branch. */
#ifndef TESTS_MODEL_QPU_ENCODER_H
#define TESTS_MODEL_QPU_ENCODER_H

#include "gpu/shader/qpu/qpu.h"

/*
 * Fills in QPU_ALU_SIZE zeroed bytes; false if there is no encoding. It may swap the sources of an
 * operation whose encoding depends on their order.
 */
bool qpu_encode_alu(const struct qpu_instruction *wanted, uint8_t *bytes);

#endif
