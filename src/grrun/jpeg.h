/* Decodes JPEG files, and turns them upright. pixels.h says what these take and give. */
#ifndef GRRUN_JPEG_H
#define GRRUN_JPEG_H

#include "src/grrun/pixels.h"

bool jpeg_recognise(const byte_array *file);
bool jpeg_decode(const byte_array *file, struct pixels *pixels, struct diag *diag);

#endif
