/* One kiln for all the tests of a program that spends its time compiling Kiln's own kernels. */
#ifndef TESTS_RUNTIME_GROUP_H
#define TESTS_RUNTIME_GROUP_H

#include "runtime/fixture.h"

/* Compiling is most of some tests' time, so this has PoCL keep its work for the other programs. */
void keep_driver_cache(void);

/* Opens `k` with profiling; fixture_close() ends the group. A test fails if it leaves an error. */
int group_open(void **state);
int group_test_end(void **state);
#define GROUP_TEST(name) cmocka_unit_test_teardown(name, group_test_end)

#endif
