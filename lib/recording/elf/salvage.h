/* Reads what it can of a damaged ELF file, for showing it. Nothing may link or replay that. */
#ifndef RECORDING_ELF_SALVAGE_H
#define RECORDING_ELF_SALVAGE_H

#include "recording/recording.h"

/* False, with nothing to free, if not even its header is left. Else `end` says where it stops. */
bool elf_salvage(const byte_array *bytes, struct recording *recording, struct diag *end);

#endif
