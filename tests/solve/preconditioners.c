/* The Krylov methods, with a preconditioner that is fused into their kernels and one that is not.
 */
#include "solve/systems.h"

#include <math.h>

#define EACH_METHOD(method)                                                                        \
    for (kiln_method method = KILN_METHOD_CG; (method) <= KILN_METHOD_GMRES; (method)++)

static struct answer solve_with(const struct system *system, kiln_method method,
                                kiln_preconditioner preconditioner, size_t max_iterations)
{
    kiln_solver *solver = system_solver(
        system, (kiln_solver_options){.method = method, .preconditioner = preconditioner});
    struct answer answer =
        system_solve(system, solver, (kiln_solve_options){.max_iterations = max_iterations});
    kiln_release(k, solver);
    return answer;
}

static void constant_diagonal_gives_the_same_iterates_as_none(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 20, 4.01);
    EACH_METHOD(method)
    {
        for (size_t limit = 1; limit < 20; limit += 9) {
            struct answer none = solve_with(&system, method, KILN_PRECONDITIONER_NONE, limit);
            struct answer usual = solve_with(&system, method, KILN_PRECONDITIONER_AUTO, limit);
            assert_string_equal(none.solution.preconditioner_name, "none");
            assert_string_equal(usual.solution.preconditioner_name, "diagonal");
            for (size_t i = 0; i < system.n; i++)
                assert_true(fabs(none.x[i] - usual.x[i]) < 1e-9);
        }
        assert_outcome(solve_with(&system, method, KILN_PRECONDITIONER_NONE, 0), "converged",
                       "after");
    }
}

/* The entries are far enough apart for the runs to be weighted. */
static void diagonal_matrix_takes_one_iteration_or_one_for_each_value(void **state)
{
    (void)state;
    const double rows[3][3] = {{1, 0, 0}, {0, 5, 0}, {0, 0, 3000}}, b[] = {1, 2, 3000};
    struct system system = system_of(KILN_DOUBLE, 3, (const double *)rows, b);
    EACH_METHOD(method)
    {
        struct answer none = solve_with(&system, method, KILN_PRECONDITIONER_NONE, 0);
        assert_outcome(none, "converged", "after");
        assert_in_range(none.solution.iterations, 3, 4);
        assert_outcome(solve_with(&system, method, KILN_PRECONDITIONER_DIAGONAL, 0), "converged",
                       "after 1 iteration");
    }
}

static void huge_and_tiny_matrices_need_no_preconditioner(void **state)
{
    (void)state;
    EACH_METHOD(method)
    {
        for (int exponent = -110; exponent <= 110; exponent += 220) {
            struct system system = system_grid(KILN_FLOAT, 8, 4);
            system_scale(&system, ldexp(1, exponent), 1);
            assert_outcome(solve_with(&system, method, KILN_PRECONDITIONER_NONE, 0), "converged",
                           "after");
        }
    }
}

static void zero_on_the_diagonal_rules_out_only_that_preconditioner(void **state)
{
    (void)state;
    struct system system = system_of(KILN_DOUBLE, 2, VALUES(0, 1, 1, 0), VALUES(3, 0));
    struct answer answer = solve_with(&system, KILN_METHOD_GMRES, KILN_PRECONDITIONER_AUTO, 0);
    assert_outcome(answer, "converged", "after 2 iterations");
    assert_int_equal(answer.solution.preconditioner, KILN_PRECONDITIONER_NONE);
    assert_outcome(solve_with(&system, KILN_METHOD_GMRES, KILN_PRECONDITIONER_DIAGONAL, 0),
                   "zero-diagonal", "row 1 is zero");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(constant_diagonal_gives_the_same_iterates_as_none),
        GROUP_TEST(diagonal_matrix_takes_one_iteration_or_one_for_each_value),
        GROUP_TEST(huge_and_tiny_matrices_need_no_preconditioner),
        GROUP_TEST(zero_on_the_diagonal_rules_out_only_that_preconditioner),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
