#include "tests/model/bifrost/rig.h"
#include "tests/suite.h"

int main(void)
{
	static const struct {
		const char *name;
		void (*add)(TCase *tests);
	} groups[] = {
		{ "isa", add_isa_tests },
		{ "arithmetic", add_arithmetic_tests },
		{ "precision", add_precision_tests },
		{ "memory", add_memory_tests },
		{ "textures", add_texture_tests },
		{ "flow", add_flow_tests },
		{ "jobs", add_job_tests },
		{ "system values", add_system_value_tests },
		{ "random", add_random_tests },
	};
	Suite *suite = suite_create("shader");

	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		TCase *tests = tcase_create(groups[i].name);

		tcase_set_timeout(tests, 300);
		groups[i].add(tests);
		suite_add_tcase(suite, tests);
	}
	return run_suite(suite);
}
