#include "tests/shader/rig.h"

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
		{ "random", add_random_tests },
	};
	Suite *suite = suite_create("shader");
	SRunner *runner = srunner_create(suite);
	int failures;

	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		TCase *tests = tcase_create(groups[i].name);

		tcase_set_timeout(tests, 300);
		groups[i].add(tests);
		suite_add_tcase(suite, tests);
	}
	srunner_run_all(runner, CK_ENV);
	failures = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failures != 0;
}
