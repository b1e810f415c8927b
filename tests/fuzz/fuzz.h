/* Fuzz targets. libfuzzer.c runs them at length; slice.c runs a seeded slice with any compiler. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "recording/recording.h"

/* How far an input got. The counts show whether a run tested more than the first check. */
enum fuzz_depth {
	FUZZ_REFUSED,
	FUZZ_READ,
	FUZZ_USED, /* its jobs ran, or it became a recording that verifies */
	FUZZ_DEPTHS
};

/* For the first byte of an input to the shader target. */
enum {
	FUZZ_SHADERS = 32,
	FUZZ_ENTRY_FLAGS = 8
};

struct fuzz_target {
	const char *name;
	enum fuzz_depth (*run)(const uint8_t *data, size_t size);
	/* Changes an input in place, and returns its new size. */
	size_t (*mutate)(uint8_t *data, size_t size, size_t room, uint64_t seed);
};

extern const struct fuzz_target fuzz_container, fuzz_containment, fuzz_containment_unchecked,
	fuzz_kbase, fuzz_ftrace, fuzz_raw, fuzz_xml, fuzz_manifest, fuzz_tensor, fuzz_npz,
	fuzz_image, fuzz_key, fuzz_shader;

/* targets.c */
/* Ends the program if there is no such target. */
const struct fuzz_target *fuzz_find(const char *name);
/* Runs one input, under a limit on CPU time, and counts how far it got. */
void fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size);
/* Prints the counts as JSON. */
void fuzz_report(void);
/* Aborts, so that the input is kept, unless the property holds. */
void fuzz_require(bool holds, const char *property, const char *detail);
/* The same for a call that describes its failure. */
void fuzz_require_call(bool ok, const char *property, const struct diag *diag);
/* A private copy with a NUL after it, as file_read() gives. */
byte_array fuzz_bytes(const uint8_t *data, size_t size);
/* A folder that lasts as long as the program, and files in it. The caller frees the path. */
const char *fuzz_folder(void);
char *fuzz_write(const char *name, const void *data, size_t size);

/* The driver's own mutator, which knows no format. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* mutate.c */
size_t fuzz_mutate_bytes(uint8_t *data, size_t size, size_t room, uint64_t seed);
/* For inputs that are mostly zeros: works near a byte that is not. */
size_t fuzz_mutate_sparse(uint8_t *data, size_t size, size_t room, uint64_t seed);
/* For text: also drops, repeats and moves whole lines. */
size_t fuzz_mutate_lines(uint8_t *data, size_t size, size_t room, uint64_t seed);

/* mutate_recording.c */
/* For ELF files: mostly decodes one, changes its actions or memory, and encodes it again. */
size_t fuzz_mutate_recording(uint8_t *data, size_t size, size_t room, uint64_t seed);
void fuzz_mend_checksum(byte_array *bytes);

/* recordings.c: what the tools do with a recording that was read. True if it verifies. */
bool fuzz_use_recording(const struct recording *recording);

#endif
