/* What the tests of libgr and its nano drivers are written with. */
#ifndef TESTS_GR_RIG_H
#define TESTS_GR_RIG_H

#include <check.h>

#include "replay/player.h"

/* Reads a recording from the source tree, and lowers it for a container. */
void read_fixture(const char *name, struct recording *recording);
byte_array encode(const struct recording *recording);

/* libgr on a model, whose callbacks a test may replace before it loads. */
struct rig {
	struct model_platform platform;
	struct gr_platform callbacks;
	struct gr_options options;
	byte_array container;
	gr_backend_function *backend;
	struct gr *gr;
};

/* Takes over the recording. */
void rig_start(struct rig *rig, struct recording *recording,
	       const struct model_platform_options *options);
/* Leaves libgr to its own checksum, copy and inflater. */
void rig_drop_routines(struct rig *rig);
enum gr_status rig_load(struct rig *rig);
struct gr_fault rig_fault(const struct rig *rig);
/* Checks that libgr gave everything back, and that the GPU kept to its pages. */
void rig_stop(struct rig *rig);

#endif
