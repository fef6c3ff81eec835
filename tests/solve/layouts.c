/* One random system, given to the solver in one of the ways that it takes, and checked. */
#include "solve/layouts.h"

#include <math.h>

struct given {
    cl_mem buffer;
    const void *contents;
    size_t size;
};

struct trial {
    struct layout layout;
    struct system system;
    struct given given[4];
    size_t given_count;
    const char *name;
};

/* Lent memory gets no more than its elements' alignment. */
static cl_mem give(struct trial *trial, kiln_type type, const void *contents, size_t count)
{
    size_t size = count * kiln_type_size(type);
    kiln_buffer_options options = {
        .struct_size = sizeof options, .type = type, .count = count, .access = CL_MEM_READ_ONLY};
    if (trial->layout.home == IN_LENT_MEMORY)
        options.backed_by = memcpy((char *)numbers(count) + kiln_type_size(type), contents, size);
    else
        options.copy_from = contents;
    cl_mem buffer = kiln_buffer_create(k, &options);
    trial->given[trial->given_count++] = (struct given){buffer, contents, size};
    return buffer;
}

static void take_back_unchanged(const struct trial *trial)
{
    for (size_t i = 0; i < trial->given_count; i++) {
        struct given given = trial->given[i];
        void *now = numbers(given.size / sizeof(double));
        kiln_read(k, given.buffer, now, given.size);
        assert_memory_equal(now, given.contents, given.size);
        kiln_release(k, given.buffer);
    }
}

static kiln_solver *create_solver(struct trial *trial, kiln_solver_options options)
{
    const struct layout *layout = &trial->layout;
    const struct system *system = &trial->system;
    size_t n = layout->n, entries = system->starts[n], pitch = n + layout->augmented + layout->gap;
    if (layout->longest && layout->home == IN_HOST_MEMORY)
        return system_solver(system, options);
    if (layout->longest) {
        options.values_buffer =
            give(trial, layout->type, numbers_as(layout->type, system->values, entries), entries);
        options.row_starts_buffer =
            give(trial, n % 2 ? KILN_INT : KILN_UINT, system->starts, n + 1);
        options.columns_buffer =
            give(trial, n % 2 ? KILN_INT : KILN_UINT, system->columns, entries);
        return kiln_solver_create(k, &options);
    }
    const void *rows = system_dense(system, pitch, layout->augmented);
    options.pitch = layout->gap ? pitch : 0;
    options.augmented = layout->augmented;
    if (layout->home == IN_HOST_MEMORY)
        options.values = rows;
    else
        options.values_buffer = give(trial, layout->type, rows, n * pitch - layout->gap);
    return kiln_solver_create(k, &options);
}

/* The same solve with b from the matrix or a buffer, and x in a buffer that is longer than n. */
static void check_repeat(struct trial *trial, kiln_solver *solver, struct answer first,
                         size_t most_iterations)
{
    kiln_type type = trial->layout.type;
    size_t n = trial->layout.n;
    cl_mem x = kiln_zeros(k, type, n + 1), b = NULL;
    if (!trial->layout.augmented)
        b = give(trial, type, numbers_as(type, trial->system.b, n), n);
    const kiln_solution *again = kiln_solve(
        k, solver,
        KILN_SOLVE_OPTIONS(.b_buffer = b, .x_buffer = x, .max_iterations = most_iterations));
    void *result = numbers(n + 1);
    kiln_read(k, x, result, (n + 1) * kiln_type_size(type));
    kiln_release(k, x);
    assert_fine(k);
    assert_string_equal(again->message, first.solution.message);
    assert_memory_equal(numbers_from(type, result, n + 1), first.x, (n + 1) * sizeof *first.x);
}

static void check_iterate(const struct trial *trial, struct answer answer, double damping)
{
    const double *wanted = system_jacobi(&trial->system, damping, answer.solution.iterations);
    double allowed = trial->layout.type == KILN_DOUBLE ? 1e-14 : 2e-6;
    for (size_t i = 0; i < trial->layout.n; i++)
        if (!(fabs(answer.x[i] - wanted[i]) <= allowed))
            fail_msg("%s: x[%zu] is %.17g, not %.17g", trial->name, i, answer.x[i], wanted[i]);
}

void layout_check(struct layout layout, kiln_method method, size_t most_iterations, uint64_t *seed)
{
    struct system_recipe recipe = {layout.type, layout.n,
                                   layout.longest ? layout.longest : 8 * layout.n,
                                   method == KILN_METHOD_CG};
    struct trial trial = {.layout = layout, .system = system_random(recipe, seed)};
    trial.name =
        text_of("method %d, %s, tuning %d, n %zu, longest %zu, gap %zu, augmented %d, home %d",
                method, kiln_type_name(layout.type), (int)layout.tuned_for, layout.n,
                layout.longest, layout.gap, layout.augmented, layout.home);
    bool is_jacobi = method == KILN_METHOD_JACOBI;
    double damping = is_jacobi && random_below(seed, 2) ? 0.75 : 0;
    kiln_solver *solver = create_solver(
        &trial, *KILN_SOLVER_OPTIONS(.type = layout.type, .n = layout.n, .method = method,
                                     .damping = damping, .tuned_for = layout.tuned_for));
    struct answer answer = system_solve(&trial.system, solver,
                                        (kiln_solve_options){.max_iterations = most_iterations});
    bool is_cut_short = answer.solution.outcome == KILN_SOLVE_ITERATION_LIMIT &&
                        answer.solution.iterations == most_iterations &&
                        (is_jacobi || answer.solution.residual < 1);
    if (!is_cut_short && answer.solution.outcome != KILN_SOLVE_CONVERGED)
        fail_msg("%s: %s", trial.name, answer.solution.message);
    if (is_jacobi)
        check_iterate(&trial, answer, damping > 0 ? damping : 1);
    check_repeat(&trial, solver, answer, most_iterations);
    kiln_release(k, solver);
    take_back_unchanged(&trial);
}
