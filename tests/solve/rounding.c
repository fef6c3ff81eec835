/* Rounding in the residual does not make a solve count as converged. In these systems x is so much
 * larger than b that an iteration can settle where the device's residual rounds to zero. */
#include "solve/systems.h"

#include <math.h>

#define SEEDS 12

/* `copies` of one nearly singular 2 x 2 block, with `repeats` entries for each place. */
struct block_recipe {
    kiln_type type;
    uint32_t copies, repeats;
    bool is_dense;
};

static struct system nearly_singular(struct block_recipe recipe, uint64_t seed)
{
    bool is_double = recipe.type == KILN_DOUBLE;
    double link = 1 + (double)random_below(&seed, 1 << 20) / 3e6;
    double shift = ldexp(1 + (double)random_below(&seed, 1000) / 1e3, is_double ? -30 : -12);
    link = is_double ? link : (float)link;
    double diagonal = is_double ? link + shift : (float)(link + shift);
    uint32_t n = 2 * recipe.copies, length = 2 * recipe.repeats;
    struct system system = system_empty(recipe.type, n, (size_t)n * length);
    for (uint32_t row = 0; row < n; row++) {
        system.b[row] = 1;
        system.starts[row + 1] = (row + 1) * length;
        for (uint32_t i = 0; i < length; i++) {
            system.columns[row * length + i] = row ^ i % 2;
            system.values[row * length + i] = i == 0 ? diagonal : i == 1 ? -link : 0;
        }
    }
    return system;
}

/* A dense matrix has gaps between its rows, and is in a buffer that the host may not read. */
static kiln_solver *solver_for(const struct system *system, bool is_dense, kiln_method method)
{
    if (!is_dense)
        return system_solver(system, (kiln_solver_options){.method = method});
    size_t pitch = system->n + 3, size = system->n * pitch * kiln_type_size(system->type);
    cl_mem values = kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.count = size, .copy_from = system_dense(system, pitch, false),
                               .host_access = CL_MEM_HOST_NO_ACCESS));
    return kiln_solver_create(k, KILN_SOLVER_OPTIONS(.type = system->type, .n = system->n,
                                                     .values_buffer = values, .pitch = pitch,
                                                     .method = method));
}

static bool converges(struct block_recipe recipe, kiln_method method, uint64_t seed)
{
    struct system system = nearly_singular(recipe, seed);
    kiln_solver *solver = solver_for(&system, recipe.is_dense, method);
    void *x = numbers(system.n);
    const kiln_solution *solution = kiln_solve(
        k, solver, KILN_SOLVE_OPTIONS(.b = numbers_as(system.type, system.b, system.n), .x = x));
    assert_fine(k);
    bool has_converged = solution->converged;
    double residual = system_residual(&system, numbers_from(system.type, x, system.n));
    if (has_converged && (residual > (recipe.type == KILN_DOUBLE ? 1e-8 : 1e-5) ||
                          fabs(solution->residual - residual) > residual / 100 + 1e-10))
        fail_msg("seed %d: %s, but the residual is %g", (int)seed, solution->message, residual);
    assert_in_range(solution->iterations, 1, 100);
    kiln_release(k, solver);
    return has_converged;
}

static void check_type(kiln_type type)
{
    const kiln_method methods[] = {KILN_METHOD_CG, KILN_METHOD_BICGSTAB, KILN_METHOD_GMRES};
    size_t count = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(methods); i++) {
        struct block_recipe recipe = {type, .copies = 1, .repeats = 1, .is_dense = i % 2};
        for (uint64_t seed = 1; seed <= SEEDS; seed++)
            count += converges(recipe, methods[i / 2], seed);
    }
    assert_true(count > 0);
}

static void floats_converge_only_within_the_tolerance(void **state)
{
    (void)state;
    check_type(KILN_FLOAT);
}

static void doubles_converge_only_within_the_tolerance(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    check_type(KILN_DOUBLE);
}

/* The host reads a matrix of 1.2 million entries in two parts, which meet inside a row. */
static void large_matrix_converges_only_within_the_tolerance(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    size_t count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        count += converges((struct block_recipe){KILN_DOUBLE, .copies = 1000, .repeats = 300},
                           KILN_METHOD_CG, seed);
    assert_true(count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(floats_converge_only_within_the_tolerance),
        GROUP_TEST(doubles_converge_only_within_the_tolerance),
        GROUP_TEST(large_matrix_converges_only_within_the_tolerance),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
