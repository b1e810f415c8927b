#ifndef TESTS_CORE_SUITES_H
#define TESTS_CORE_SUITES_H

#include <check.h>

#include "ports/model/player.h"

void add_bytes_tests(TCase *tests);
void add_caches_tests(TCase *tests);
void add_v3d_caches_tests(TCase *tests);
void add_replay_tests(TCase *tests);
void add_model_tests(TCase *tests);
void add_hostile_tests(TCase *tests);

/* The fixture whose one job copies the port `in` to the port `out`, as a container. */
enum {
	ECHO_IN,
	ECHO_OUT,
	ECHO_TABLE
};
enum {
	ECHO_INIT,
	ECHO_INFER
};
enum {
	ECHO_SIZE = 8,
	ECHO_JOB = 0x10000,
	ECHO_TARGET = 0x20000
};

void read_echo(struct recording *recording);
byte_array encode(const struct recording *recording);

/* libgr on a model, whose callbacks a test may replace before it loads. */
struct rig {
	struct model_platform platform;
	struct gr_platform callbacks;
	struct gr_options options;
	byte_array container;
	struct gr *gr;
};

/* Takes over the recording. */
void rig_start(struct rig *rig, struct recording *recording,
	       const struct model_platform_options *options);
enum gr_status rig_load(struct rig *rig);
struct gr_fault rig_fault(const struct rig *rig);
/* Checks that libgr gave everything back, and that the GPU kept to its pages. */
void rig_stop(struct rig *rig);

#endif
