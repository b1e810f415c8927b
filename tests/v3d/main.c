#include "tests/suite.h"
#include "tests/v3d/suites.h"

int main(void)
{
	Suite *suite = suite_create("v3d");
	TCase *tests = tcase_create("v3d");

	add_driver_tests(tests);
	add_model_tests(tests);
	tcase_set_timeout(tests, 120);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
