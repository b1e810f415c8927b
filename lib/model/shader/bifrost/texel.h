/* Mali's pixel formats and tiling. */
#ifndef MODEL_SHADER_BIFROST_TEXEL_H
#define MODEL_SHADER_BIFROST_TEXEL_H

#include "gpu/shader/bifrost/isa.h"
#include "model/engine/texel.h"

/* From a descriptor's pixel format. False if the model lacks it. */
bool texel_format_decode(uint32_t word, unsigned architecture, struct texel_format *format);

/* Packs the channels into two registers if the type has 16 bits, else into four. */
void texel_to_registers(const uint32_t *channels, enum mali_type type, uint32_t *registers);

/* In bytes, within one slice. A tiled image's rows are rows of tiles. */
uint64_t texel_offset(bool tiled, uint64_t x, uint64_t y, uint64_t texel_size, uint64_t row_stride);

/* From a swizzle with a MALI_CHANNEL for each channel. */
uint8_t texel_selector(uint64_t swizzle, unsigned channel);

#endif
