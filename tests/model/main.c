#include "tests/model/suites.h"
#include "tests/suite.h"

int main(void)
{
	Suite *suite = suite_create("interfaces");
	TCase *tests = tcase_create("interfaces");

	add_mali_tests(tests);
	add_v3d_tests(tests);
	tcase_set_timeout(tests, 120);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
