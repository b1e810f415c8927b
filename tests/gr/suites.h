/* What the unit tests of libgr share. */
#ifndef TESTS_GR_SUITES_H
#define TESTS_GR_SUITES_H

#include "tests/gr/rig.h"

void add_bytes_tests(TCase *tests);
void add_caches_tests(TCase *tests);
void add_v3d_caches_tests(TCase *tests);
void add_api_tests(TCase *tests);
void add_direct_tests(TCase *tests);
void add_loading_tests(TCase *tests);
void add_replay_tests(TCase *tests);
void add_sharing_tests(TCase *tests);
void add_conditions_tests(TCase *tests);
void add_v3d_driver_tests(TCase *tests);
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

#endif
