/* Recordings in and out: ELF objects and containers, and XML. Failures start with `name`. */
#ifndef RECORDING_FILE_H
#define RECORDING_FILE_H

#include <stdio.h>

#include "base/limits.h"
#include "recording/recording.h"

#define RECORDING_MAX_FILE_SIZE LIMIT_ELF_SIZE

/*
 * Gives bytes for recording_parse(), whose uploads then share them, and for store_close_file(). Of
 * a file that is neither ELF nor XML, it gives only the start.
 */
bool recording_open_file(const char *path, byte_array *bytes, struct diag *diag);

/* These take any of the three forms, and leave nothing to free when they fail. */
bool recording_read(const char *path, struct recording *recording, struct diag *diag);
bool recording_parse(const char *name, const byte_array *bytes, struct recording *recording,
		     struct diag *diag);
/* Checks the recording, then writes it as ELF. */
bool recording_write(const struct recording *recording, const char *path, struct diag *diag);

/* Reads a file onto the heap, for a program that knows no XML. */
bool elf_read_bytes(const char *path, byte_array *bytes, struct diag *diag);
bool elf_has_magic(const byte_array *bytes);
/* Whether it ends with a signature, good or not. */
bool elf_is_signed(const byte_array *bytes);
bool elf_parse(const char *name, const byte_array *bytes, struct recording *recording,
	       struct diag *diag);
/* Inflates nothing: all but the uploads' extents. Free the recording even if this fails. */
bool elf_outline(const char *name, const byte_array *bytes, struct recording *recording,
		 struct diag *diag);
/* Checks the checksum, and reads only the kind, flags and GPU. There is nothing to free. */
bool elf_peek(const char *name, const byte_array *bytes, struct recording *recording,
	      struct diag *diag);
/* With `quick`, nothing is compressed: for a file that will only be verified or replayed. */
bool elf_encode(const struct recording *recording, bool quick, byte_array *bytes,
		struct diag *diag);
uint32_t elf_checksum(const byte_array *bytes, size_t header_offset);

bool xml_may_start(const byte_array *bytes);
bool xml_parse(const char *name, const byte_array *bytes, struct recording *recording,
	       struct diag *diag);
void xml_write(const struct recording *recording, FILE *stream);

#endif
