/* Between an image's samples and a port's elements. grrun(1) gives the rules. */
#ifndef REPLAY_TENSOR_IMAGE_H
#define REPLAY_TENSOR_IMAGE_H

#include "recording/recording.h"
#include "replay/tensor/raster.h"

/* Sets `resized` if the sizes differed. */
bool image_to_port(const struct raster *raster, const struct port *port, byte_array *data,
		   bool *resized, struct diag *diag);

/* Fails unless the port has an image's shape. */
bool image_check_port(const struct port *port, struct diag *diag);
/* The caller frees the samples, even if this fails. */
bool image_from_port(const struct port *port, const uint8_t *data, struct raster *raster,
		     struct diag *diag);

#endif
