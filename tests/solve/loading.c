/* The direct method's libraries: loaded only when needed, and missed clearly in a build without.
 * The tests run in this order, in one process. */
#include "solve/systems.h"

#include <stdio.h>
#include <stdlib.h>

static bool has_loaded(const char *library)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    char line[1024];
    bool is_found = false;
    while (fgets(line, sizeof line, maps))
        is_found |= strstr(line, library) != NULL;
    fclose(maps);
    return is_found;
}

static void iterations_load_no_blas(void **state)
{
    (void)state;
    struct system small = system_grid(KILN_DOUBLE, 8, 5), large = system_grid(KILN_DOUBLE, 80, 4);
    assert_outcome(SOLVE(small, AUTO, ), "converged", "after");
    assert_outcome(SOLVE(large, AUTO, ), "converged", "after");
    assert_true(has_loaded("libOpenCL"));
    assert_false(has_loaded("blas") || has_loaded("lapack") || has_loaded("superlu"));
}

#ifdef HAS_DIRECT
static void direct_method_is_there_if_it_was_built(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 8, 5);
    assert_outcome(SOLVE(system, DIRECT, ), "converged", "with LU factors");
    assert_true(has_loaded("superlu"));
}
#else
static void direct_method_is_there_if_it_was_built(void **state)
{
    (void)state;
    struct system system = system_of(KILN_DOUBLE, 2, VALUES(0, 1, 1, 0), VALUES(3, 4));
    assert_null(
        kiln_solve(k, system_solver(&system, (kiln_solver_options){.method = KILN_METHOD_DIRECT}),
                   KILN_SOLVE_OPTIONS(.b = system.b, .x = numbers(2))));
    assert_failed(k, CL_INVALID_OPERATION, "built with KILN_DIRECT off");
    assert_string_equal(SOLVE(system, AUTO, ).solution.method_name, "gmres");
    assert_outcome(SOLVE(system, AUTO, ), "converged", "after 2 iterations");

    struct system singular = system_of(KILN_DOUBLE, 2, VALUES(1, 1, 1, 1), VALUES(1, -1));
    struct answer answer = SOLVE(singular, AUTO, );
    assert_outcome(answer, "breakdown", "there is no direct solve, because Kiln was built");
    assert_string_equal(answer.solution.method_reason, "BiCGSTAB did not converge");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(iterations_load_no_blas),
        GROUP_TEST(direct_method_is_there_if_it_was_built),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
