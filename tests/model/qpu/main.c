#include "tests/model/qpu/rig.h"
#include "tests/suite.h"

static void open_rig(void)
{
	rig_open(&rig, "v3d-4.2", &(struct model_options){ .eager_native = true });
}

static void close_rig(void)
{
	rig_close(&rig);
}

int main(void)
{
	static void (*const groups[])(TCase * tests) = {
		add_isa_tests,    add_arithmetic_tests, add_flow_tests,
		add_memory_tests, add_texture_tests,    add_dispatch_tests,
		add_random_tests, add_version7_tests,   add_native_tests,
	};
	Suite *suite = suite_create("qpu");
	TCase *tests = tcase_create("qpu");

	tcase_set_timeout(tests, 3000);
	tcase_add_checked_fixture(tests, open_rig, close_rig);
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		groups[i](tests);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
