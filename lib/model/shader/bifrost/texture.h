/*
 * Texture reads as a compute shader can make them: fetches, gathers and filtering at a given level
 * of detail, in one to three dimensions or arrays. No cubes, shadows, samples or compression.
 */
#ifndef MODEL_SHADER_BIFROST_TEXTURE_H
#define MODEL_SHADER_BIFROST_TEXTURE_H

#include "model/shader/bifrost/message.h"

struct staging texture_staging(const struct site *site);
bool texture_send(struct message *message);
/* How many staging registers a TEXC with this control word reads. */
unsigned texture_argument_count(uint32_t control);

#endif
