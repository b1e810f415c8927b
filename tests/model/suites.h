#ifndef TESTS_MODEL_SUITES_H
#define TESTS_MODEL_SUITES_H

#include <check.h>

void add_mali_tests(TCase *tests);
void add_v3d_tests(TCase *tests);

#endif
