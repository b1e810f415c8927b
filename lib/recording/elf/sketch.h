/*
 * An ELF file without the bulk of its plain uploads, which stays where the recording has it. The
 * gaps are never touched, so they take no memory. libgr's verifier reads no upload's bytes, so it
 * can take a sketch if it is given sketch_checksum().
 */
#ifndef RECORDING_ELF_SKETCH_H
#define RECORDING_ELF_SKETCH_H

#include "recording/recording.h"

/* A zeroed one is empty. It does not depend on its recording. */
struct sketch {
	byte_array bytes;  /* The gaps and the checksum are zeros. */
	extent_array gaps; /* They ascend, and their addresses are offsets in the file. */
	size_t header_offset;
};

/* With `quick`, nothing is compressed. A failure leaves nothing to free. */
bool sketch_make(const struct recording *recording, bool quick, struct sketch *sketch,
		 struct diag *diag);
void sketch_free(struct sketch *sketch);

/* Is to a sketch what elf_outline() is to a file. */
bool sketch_outline(const char *name, const struct sketch *sketch, struct recording *recording,
		    struct diag *diag);
/* Copies part of the file, as it is with the gaps filled. */
void sketch_read(const struct sketch *sketch, size_t offset, uint8_t *target, size_t size);
/* Each of these two uses the sketch up. The first gives the whole file. */
byte_array sketch_finish(struct sketch *sketch);
bool sketch_write(struct sketch *sketch, const char *path, struct diag *diag);

/* Stands in for a platform's checksum, and agrees with any sketch. */
uint32_t sketch_checksum(void *context, uint32_t crc, const void *bytes, size_t size);

#endif
