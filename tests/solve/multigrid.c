/* Algebraic multigrid as a preconditioner, and when Kiln chooses it. */
#include "solve/meshes.h"

#include <math.h>

static struct answer solve_on(const struct system *system, kiln_method method,
                              cl_device_type tuned_for, double tolerance)
{
    kiln_solver *solver =
        system_solver(system, (kiln_solver_options){.method = method,
                                                    .preconditioner = KILN_PRECONDITIONER_AMG,
                                                    .tuned_for = tuned_for});
    struct answer answer =
        system_solve(system, solver, (kiln_solve_options){.tolerance = tolerance});
    kiln_release(k, solver);
    assert_outcome(answer, "converged", "after");
    assert_string_equal(answer.solution.preconditioner_name, "amg");
    return answer;
}

static size_t iterations_for(struct system system)
{
    return solve_on(&system, KILN_METHOD_CG, 0, 0).solution.iterations;
}

static size_t iterations_on(struct diffusion problem)
{
    problem.type = KILN_DOUBLE;
    return iterations_for(mesh_diffusion(problem));
}

static void poisson_takes_few_iterations_at_any_size(void **state)
{
    (void)state;
    const size_t sides[][3] = {{2}, {3, 2}, {5000}, {17, 17}, {250, 250}, {9, 9, 9}, {36, 36, 36}};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        assert_in_range(
            iterations_on((struct diffusion){.sides = {sides[i][0], sides[i][1], sides[i][2]}}), 1,
            20);
}

static void jumps_and_anisotropy_cost_few_more(void **state)
{
    (void)state;
    assert_in_range(iterations_on((struct diffusion){.sides = {150, 150}, .jump = 1000}), 1, 35);
    assert_in_range(iterations_on((struct diffusion){.sides = {28, 28, 28}, .jump = 1000}), 1, 35);
    assert_in_range(iterations_on((struct diffusion){.sides = {150, 150}, .anisotropy = 1000}), 1,
                    25);
}

static void components_of_an_elastic_body_are_kept_apart(void **state)
{
    (void)state;
    assert_in_range(iterations_for(mesh_springs(60)), 1, 45);
}

static void singular_system_with_a_solution_is_solved(void **state)
{
    (void)state;
    for (size_t side = 2; side < 200; side *= 3)
        assert_in_range(
            iterations_on((struct diffusion){.sides = {side, side}, .is_insulated = true}), 1, 25);
}

static void sign_and_units_change_no_iteration(void **state)
{
    (void)state;
    const struct diffusion problem = {KILN_DOUBLE, .sides = {40, 40}};
    size_t usual = iterations_on(problem);
    const double factors[][2] = {{-1, 1}, {0x1p700, 0x1p-100}, {-0x1p-700, 0x1p100}};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        struct system system = mesh_diffusion(problem);
        system_scale(&system, factors[i][0], factors[i][1]);
        assert_int_equal(iterations_for(system), usual);
    }
}

/* Neither of these fits a cycle in f32. */
static void huge_range_or_condition_costs_no_iterations(void **state)
{
    (void)state;
    struct system penalised = mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {40, 40}});
    penalised.values[penalised.starts[1] - 1] = 1e100;
    assert_in_range(iterations_for(penalised), 1, 25);

    struct system floating =
        mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {40, 40}, .is_insulated = true});
    floating.values[floating.starts[1] - 1] += 1e-9;
    assert_in_range(iterations_for(floating), 1, 25);
}

static void floats_are_solved_at_any_scale(void **state)
{
    (void)state;
    for (int exponent = -100; exponent <= 100; exponent += 100) {
        struct system system = mesh_diffusion((struct diffusion){KILN_FLOAT, .sides = {50, 50}});
        system_scale(&system, ldexp(1, exponent), 1);
        assert_in_range(iterations_for(system), 1, 15);
    }
}

static void convection_is_solved_by_the_general_methods(void **state)
{
    (void)state;
    struct system system =
        mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {100, 100}, .wind = 3});
    assert_in_range(solve_on(&system, KILN_METHOD_BICGSTAB, 0, 0).solution.iterations, 1, 20);
    assert_in_range(solve_on(&system, KILN_METHOD_GMRES, 0, 0).solution.iterations, 1, 30);
}

static void asymmetry_by_rounding_changes_no_iteration(void **state)
{
    (void)state;
    struct system system =
        mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {120, 120}, .jump = 1000});
    const kiln_method methods[] = {KILN_METHOD_CG, KILN_METHOD_GMRES};
    size_t exact[COUNT_OF(methods)];
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        exact[i] = solve_on(&system, methods[i], 0, 0).solution.iterations;
    for (size_t i = 0; i < system.starts[system.n]; i += 7)
        system.values[i] = nextafter(system.values[i], 0);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        assert_in_range(solve_on(&system, methods[i], 0, 0).solution.iterations, 1, exact[i] + 2);
}

static void matrices_that_are_no_mesh_are_solved_too(void **state)
{
    (void)state;
    uint64_t seed = 7;
    assert_in_range(iterations_for(graph_laplacian(5000, 3000, 1e-3, &seed)), 1, 25);
    for (size_t n = 1; n < 3000; n *= 7) {
        struct system_recipe recipe = {KILN_DOUBLE, n, .longest = n, .is_symmetric = true};
        assert_in_range(iterations_for(system_random(recipe, &seed)), 1, 15);
    }

    struct system grid = system_grid(KILN_DOUBLE, 12, 4);
    kiln_solver *dense =
        kiln_solver_create(k, KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = grid.n,
                                                  .values = system_dense(&grid, grid.n, false),
                                                  .preconditioner = KILN_PRECONDITIONER_AMG));
    assert_in_range(system_solve(&grid, dense, (kiln_solve_options){0}).solution.iterations, 1, 15);
}

static void both_kinds_of_kernels_repeat_bit_for_bit(void **state)
{
    (void)state;
    struct system system = mesh_diffusion((struct diffusion){KILN_FLOAT, .sides = {15, 16, 17}});
    const cl_device_type kinds[] = {0, CL_DEVICE_TYPE_GPU};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct answer first = solve_on(&system, KILN_METHOD_CG, kinds[i], 0);
        assert_in_range(first.solution.iterations, 1, 10);
        assert_memory_equal(solve_on(&system, KILN_METHOD_CG, kinds[i], 0).x, first.x,
                            system.n * sizeof *first.x);
    }
}

static void hierarchy_follows_new_values(void **state)
{
    (void)state;
    struct system plain = mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {60, 60}});
    struct system skewed =
        mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {60, 60}, .anisotropy = 500});
    kiln_matrix *a = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = plain.n, .row_starts = plain.starts,
                               .columns = plain.columns, .values_array = KILN_INPUT(plain.values)));
    kiln_solver *solver = kiln_solver_create(
        k, KILN_SOLVER_OPTIONS(.matrix = a, .preconditioner = KILN_PRECONDITIONER_AMG));
    assert_outcome(system_solve(&plain, solver, (kiln_solve_options){0}), "converged", "after");
    kiln_matrix_set_values(k, a, KILN_VALUES_OPTIONS(.values_array = KILN_INPUT(skewed.values)));
    assert_memory_equal(system_solve(&skewed, solver, (kiln_solve_options){0}).x,
                        solve_on(&skewed, KILN_METHOD_CG, 0, 0).x, plain.n * sizeof(double));
}

static void unsuitable_diagonal_is_named(void **state)
{
    (void)state;
    const kiln_solver_options options = {.preconditioner = KILN_PRECONDITIONER_AMG};
    const float b[] = {1, 1};
    float x[2];
    struct system zero = system_of(KILN_FLOAT, 2, (double[]){0, 1, 1, 2}, (double[]){1, 1});
    assert_outcome(system_solve(&zero, system_solver(&zero, options), (kiln_solve_options){0}),
                   "zero-diagonal", "row 1 is zero");
    struct system mixed = system_of(KILN_FLOAT, 2, (double[]){2, 1, 1, -2}, (double[]){1, 1});
    assert_null(kiln_solve(k, system_solver(&mixed, options), KILN_SOLVE_OPTIONS(.b = b, .x = x)));
    assert_failed(k, CL_INVALID_VALUE, "needs a diagonal of one sign");
}

/* With a method but no preconditioner given, and the kernels whose costs Kiln knows for a CPU. */
static kiln_solution choose_for(struct system system, kiln_method method,
                                kiln_solve_options options)
{
    kiln_solver *solver = system_solver(
        &system, (kiln_solver_options){.method = method, .tuned_for = CL_DEVICE_TYPE_CPU});
    struct answer answer = system_solve(&system, solver, options);
    kiln_release(k, solver);
    return answer.solution;
}

static void it_is_chosen_for_large_meshes_only(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const kiln_solve_options usual = {0};
    struct system large = mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {250, 250}});
    kiln_solution solution = choose_for(large, KILN_METHOD_AUTO, usual);
    assert_string_equal(solution.preconditioner_name, "amg");
    assert_in_range(solution.iterations, 1, 20);

    const kiln_solution others[] = {
        choose_for(large, KILN_METHOD_CG, (kiln_solve_options){.max_iterations = 50}),
        choose_for(mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {20, 20, 20}}),
                   KILN_METHOD_CG, usual),
        choose_for(graph_laplacian(50000, 0, 1e-4, &seed), KILN_METHOD_CG, usual)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(others[i].preconditioner_name, "diagonal");
}

static void it_takes_over_when_a_guess_proves_poor(void **state)
{
    (void)state;
    struct system system = mesh_diffusion((struct diffusion){KILN_DOUBLE, .sides = {250, 250}});
    kiln_solution solution =
        choose_for(system, KILN_METHOD_CG, (kiln_solve_options){.guess = numbers(system.n)});
    assert_true(solution.converged);
    assert_string_equal(solution.preconditioner_name, "amg");
    assert_in_range(solution.iterations, 30, 150);
}

static void diagonal_takes_over_when_a_strong_flow_defeats_it(void **state)
{
    (void)state;
    struct system system = mesh_diffusion(
        (struct diffusion){KILN_DOUBLE, .sides = {200, 200}, .wind = 8, .is_centred = true});
    kiln_solution chosen = choose_for(system, KILN_METHOD_GMRES, (kiln_solve_options){0});
    assert_true(chosen.converged);
    assert_string_equal(chosen.preconditioner_name, "diagonal");

    kiln_solver *solver =
        system_solver(&system, (kiln_solver_options){.method = KILN_METHOD_GMRES,
                                                     .preconditioner = KILN_PRECONDITIONER_DIAGONAL,
                                                     .tuned_for = CL_DEVICE_TYPE_CPU});
    size_t alone = system_solve(&system, solver, (kiln_solve_options){0}).solution.iterations;
    assert_in_range(chosen.iterations, alone + 1, alone + 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(poisson_takes_few_iterations_at_any_size),
        GROUP_TEST(jumps_and_anisotropy_cost_few_more),
        GROUP_TEST(components_of_an_elastic_body_are_kept_apart),
        GROUP_TEST(singular_system_with_a_solution_is_solved),
        GROUP_TEST(sign_and_units_change_no_iteration),
        GROUP_TEST(huge_range_or_condition_costs_no_iterations),
        GROUP_TEST(floats_are_solved_at_any_scale),
        GROUP_TEST(convection_is_solved_by_the_general_methods),
        GROUP_TEST(asymmetry_by_rounding_changes_no_iteration),
        GROUP_TEST(matrices_that_are_no_mesh_are_solved_too),
        GROUP_TEST(both_kinds_of_kernels_repeat_bit_for_bit),
        GROUP_TEST(hierarchy_follows_new_values),
        GROUP_TEST(unsuitable_diagonal_is_named),
        GROUP_TEST(it_is_chosen_for_large_meshes_only),
        GROUP_TEST(it_takes_over_when_a_guess_proves_poor),
        GROUP_TEST(diagonal_takes_over_when_a_strong_flow_defeats_it),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
