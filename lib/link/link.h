/* grlink's steps, and what its command line asked for. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "base/json.h"
#include "link/passes/pass.h"

struct pass {
	const char *name, *summary;
	void (*run)(const struct pass_context *context);
};

enum {
	MOST_PASSES = 32
};

/* In the order that they run. The last has no name. */
extern const struct pass passes[];

struct link_options {
	const char *output, *manifest, *signing_key;
	char **inputs;
	size_t input_count;
	bool optimise, strip, stats, fuse, smallest, emit_object;
	unsigned disabled; /* a bit per pass */
	ARRAY(const char *) vectors;
	double tolerance;
	char *header;
	const char *symbol;
	unsigned machine;        /* ELF's number */
	diag_listener *listener; /* This takes warnings and notes, and may be NULL. */
};

/* Of a path without its file's ending. */
size_t stem_length(const char *path);

/* Moves the later containers into the first, at addresses of their own. */
bool merge_all(struct recording *recordings, char *const *names, size_t count,
	       diag_listener *listener, struct diag *diag);

/* With `json`, also reports what each pass saved. */
void optimise(const struct link_options *options, const struct pass_context *context,
	      struct json *json);

/* Takes the expected outputs from the recording as it stands. */
bool vectors_add(const struct link_options *options, const char *name, struct recording *recording,
		 struct diag *diag);
/* Runs the vectors from `first` on. */
bool vectors_check(const struct link_options *options, const struct recording *recording,
		   size_t first, struct diag *diag);

#define HEADER_SIGNATURE "/* A GPUReplay container for "

/* Writes a linkable object that holds the container, and a C header for it. */
bool emit_object(const struct link_options *options, const struct recording *recording,
		 const byte_array *container, struct diag *diag);

#endif
