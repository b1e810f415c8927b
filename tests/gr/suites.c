#include "tests/gr/suites.h"

#include "tests/suite.h"

enum {
	SECONDS_PER_TEST = 120
};

void read_echo(struct recording *recording)
{
	read_fixture("tests/data/v1/echo.xml", recording);
}

int main(void)
{
	Suite *suite = suite_create("gr");
	TCase *tests = tcase_create("gr");

	add_bytes_tests(tests);
	add_caches_tests(tests);
	add_v3d_caches_tests(tests);
	add_api_tests(tests);
	add_direct_tests(tests);
	add_loading_tests(tests);
	add_replay_tests(tests);
	add_sharing_tests(tests);
	add_conditions_tests(tests);
	add_v3d_driver_tests(tests);
	add_hostile_tests(tests);
	tcase_set_timeout(tests, SECONDS_PER_TEST);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
