#ifndef TESTS_V3D_SUITES_H
#define TESTS_V3D_SUITES_H

#include <check.h>

void add_driver_tests(TCase *tests);
void add_model_tests(TCase *tests);

#endif
