/* A recording's test vectors. Each runs every entry once, in order. */
#ifndef REPLAY_VECTORS_H
#define REPLAY_VECTORS_H

#include "recording/recording.h"

/* This is whatever has the container loaded: a player, or a network on a device. */
struct vector_runner {
	const char *name;
	void *context;
	/* No data unbinds the port. */
	bool (*bind)(void *context, uint32_t port, bool is_input, void *data, size_t size,
		     struct diag *diag);
	bool (*replay)(void *context, uint32_t entry, struct diag *diag);
};

/* Fails if one of the recording's vectors has a value that its run would ignore. */
bool vectors_check_values(const struct recording *recording, struct diag *diag);

/* Runs a vector's inputs, and adds the outputs that it does not already expect. */
bool vector_complete(const struct vector_runner *runner, const struct recording *recording,
		     struct vector *vector, struct diag *diag);
/* Does so for a file, in which a large output may be rounded. */
bool vector_store_outputs(const struct vector_runner *runner, const struct recording *recording,
			  struct vector *vector, struct diag *diag);

/* As elements_find_difference() does. With a tolerance, plain bytes are taken for floats. */
bool port_compare(const struct port *port, const uint8_t *expected, const uint8_t *actual,
		  double tolerance, struct diag *diag);

/* Runs a vector, and compares its outputs so. */
bool vector_check(const struct vector_runner *runner, const struct recording *recording,
		  const struct vector *vector, double tolerance, struct diag *diag);
/* Does so for each, and fails if there is none. */
bool vectors_check_all(const struct vector_runner *runner, const struct recording *recording,
		       double tolerance, struct diag *diag);

#endif
