/* A port's type and shape, for people. */
#ifndef RECORDING_TENSOR_H
#define RECORDING_TENSOR_H

#include "recording/recording.h"

/* As "float32[28, 28]". */
struct tensor_text {
	char text[160];
};

struct tensor_text tensor_describe(const struct port *port);

#endif
