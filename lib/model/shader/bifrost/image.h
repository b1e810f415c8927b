/* Image loads and stores. An image is an attribute whose buffer has three dimensions. */
#ifndef MODEL_SHADER_BIFROST_IMAGE_H
#define MODEL_SHADER_BIFROST_IMAGE_H

#include "model/shader/bifrost/message.h"

struct staging image_staging(const struct mali_instruction *instruction);
bool image_send(struct message *message);

#endif
