/* Sixteen threads that start cold on one program. scripts/test also runs these under TSan. */
#include "surroundings/surroundings.h"

#include <stdlib.h>

/* Returns what the crowd printed. */
static const char *start_cold(const char *habit, const char *finish)
{
    require_pocl();
    empty_driver_caches();
    struct process crowd =
        RUN(finish, "KILN_LOCK_WAIT=500", "KILN_LOG=warn", "POCL_DEBUG=llvm", HABIT, habit, "16");
    await_finisher();
    assert_exit(crowd, 0);
    assert_lacks(crowd.err, "kiln: warning");
    assert_int_equal(count_in(crowd.err, FULL_COMPILE), 1);
    assert_int_equal(cache_stats().entries, 1);
    return crowd.out;
}

static void threads_with_a_context_each_compile_once(void **state)
{
    (void)state;
    start_cold("contexts", "KILN_FINISH=wait");
    assert_answer("0 compiled, 16 hit", HABIT, "contexts", "16");
}

static void threads_in_one_context_build_once(void **state)
{
    (void)state;
    assert_string_equal(start_cold("siblings", "KILN_FINISH=background"), "1 compiled, 0 hit");
    assert_answer("0 compiled, 1 hit", HABIT, "siblings", "16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(threads_with_a_context_each_compile_once),
        SCRATCH_TEST(threads_in_one_context_build_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
