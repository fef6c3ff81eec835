/* Linear systems for the solver's tests, and what the host makes of them in double precision. */
#include "solve/systems.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct system system_empty(kiln_type type, size_t n, size_t entries)
{
    return (struct system){type,
                           n,
                           scratch_keep(calloc(n + 1, sizeof(uint32_t))),
                           scratch_keep(calloc(entries + 1, sizeof(uint32_t))),
                           numbers(entries),
                           numbers(n)};
}

void system_scale(struct system *system, double matrix_factor, double b_factor)
{
    size_t entries = system->starts[system->n];
    for (size_t i = 0; i < entries; i++)
        system->values[i] *= matrix_factor;
    for (size_t i = 0; i < system->n; i++)
        system->b[i] *= b_factor;
    kiln_type type = system->type;
    system->values = numbers_from(type, numbers_as(type, system->values, entries), entries);
    system->b = numbers_from(type, numbers_as(type, system->b, system->n), system->n);
}

struct system system_of(kiln_type type, size_t n, const double *rows, const double *b)
{
    struct system system = system_empty(type, n, n * n);
    uint32_t count = 0;
    for (size_t row = 0; row < n; system.starts[++row] = count) {
        for (uint32_t column = 0; column < n; column++) {
            if (rows[row * n + column] != 0) {
                system.columns[count] = column;
                system.values[count++] = rows[row * n + column];
            }
        }
        system.b[row] = b[row];
    }
    system_scale(&system, 1, 1);
    return system;
}

struct system system_grid(kiln_type type, size_t side, double centre)
{
    size_t n = side * side;
    struct system system = system_empty(type, n, 5 * n);
    uint32_t count = 0;
    for (size_t i = 0, column = 0; i < n; column = column + 1 < side ? column + 1 : 0) {
        const size_t places[] = {i - side, i - 1, i, i + 1, i + side};
        const bool exists[] = {i >= side, column > 0, centre != 0, column + 1 < side, i + side < n};
        for (size_t j = 0; j < COUNT_OF(places); j++)
            if (exists[j]) {
                system.columns[count] = (uint32_t)places[j];
                system.values[count++] = places[j] == i ? centre : -1;
            }
        system.b[i] = sin((double)(i * i + 1));
        system.starts[++i] = count;
    }
    system_scale(&system, 1, 1);
    return system;
}

struct system system_floating_grid(kiln_type type, size_t side, double b_offset)
{
    struct system system = system_grid(type, side, 4);
    for (size_t row = 0; row < system.n; row++) {
        for (size_t i = system.starts[row]; i < system.starts[row + 1]; i++)
            if (system.columns[i] == row)
                system.values[i] = system.starts[row + 1] - system.starts[row] - 1;
        system.b[row] = (double)(row % 9) - 4 + b_offset;
    }
    return system;
}

struct system system_full(kiln_type type, size_t n, uint64_t *seed)
{
    double *rows = numbers(n * n);
    for (size_t i = 0; i < n * n; i++)
        rows[i] = ((double)random_below(seed, 2048) - 1023.5) / 1024;
    return system_of(type, n, rows, numbers(n));
}

const double *system_plant_answer(struct system *system)
{
    double *x = numbers(system->n);
    for (size_t i = 0; i < system->n; i++)
        x[i] = 2 + cos((double)i);
    for (size_t row = 0; row < system->n; row++) {
        system->b[row] = 0;
        for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
            system->b[row] += system->values[i] * x[system->columns[i]];
    }
    system_scale(system, 1, 1);
    return x;
}

struct entry {
    uint32_t row, column;
    uint64_t rank;
    double value;
};

static int by_row_and_rank(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Small multiples of a power of two, so that repeated entries add up exactly in either type. */
static double random_number(uint64_t *seed)
{
    return ((double)random_below(seed, 32) - 15.5) / 16;
}

struct system system_random(struct system_recipe recipe, uint64_t *seed)
{
    size_t n = recipe.n, pairs = n > 1 ? recipe.longest + 3 * n : 0, count = 0;
    struct entry *entries = scratch_keep(calloc(2 * pairs + 2 * n, sizeof *entries));
    double *sums = numbers(n);
    for (size_t i = 0; i < pairs; i++) {
        /* Later rows get ever fewer entries. */
        size_t row = i < recipe.longest ? 0 : random_below(seed, 1 + random_below(seed, n));
        size_t column = (row + 1 + random_below(seed, n - 1)) % n;
        double value = random_number(seed) / (i < recipe.longest ? 64 : 1);
        entries[count++] = (struct entry){(uint32_t)row, (uint32_t)column, 0, value};
        if (recipe.is_symmetric)
            entries[count++] = (struct entry){(uint32_t)column, (uint32_t)row, 0, value};
    }
    for (size_t i = 0; i < count; i++)
        sums[entries[i].row] += fabs(entries[i].value);
    for (uint32_t row = 0; row < n; row++) {
        entries[count++] = (struct entry){row, row, 0, ceil(1.5 * sums[row]) + 2};
        entries[count++] = (struct entry){row, row, 0, -1};
    }
    for (size_t i = 0; i < count; i++)
        entries[i].rank = random_below(seed, UINT32_MAX);
    qsort(entries, count, sizeof *entries, by_row_and_rank);

    struct system system = system_empty(recipe.type, n, count);
    for (uint32_t i = 0; i < count; i++) {
        system.starts[entries[i].row + 1] = i + 1;
        system.columns[i] = entries[i].column;
        system.values[i] = entries[i].value;
    }
    for (size_t row = 0; row < n; row++)
        system.b[row] = random_number(seed);
    return system;
}

static double row_residual(const struct system *system, size_t row, const double *x)
{
    long double residual = system->b[row];
    for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
        residual -= (long double)system->values[i] * x[system->columns[i]];
    return (double)residual;
}

double system_residual(const struct system *system, const double *x)
{
    double residual = 0, b = 0;
    for (size_t row = 0; row < system->n; row++) {
        residual = hypot(residual, row_residual(system, row, x));
        b = hypot(b, system->b[row]);
    }
    return residual == 0 ? 0 : residual / b;
}

double *system_jacobi(const struct system *system, double damping, size_t iterations)
{
    double *x = numbers(system->n);
    while (iterations--) {
        double *next = numbers(system->n);
        for (size_t row = 0; row < system->n; row++) {
            double diagonal = 0;
            for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
                diagonal += system->columns[i] == row ? system->values[i] : 0;
            next[row] = x[row] + damping * row_residual(system, row, x) / diagonal;
        }
        x = next;
    }
    return x;
}

void *system_dense(const struct system *system, size_t pitch, bool augmented)
{
    size_t n = system->n;
    double *rows = numbers(n * pitch);
    for (size_t row = 0; row < n; row++) {
        for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
            rows[row * pitch + system->columns[i]] += system->values[i];
        for (size_t column = n; column < pitch; column++)
            rows[row * pitch + column] = augmented && column == n ? system->b[row] : NAN;
    }
    return numbers_as(system->type, rows, n * pitch);
}

kiln_solver *system_solver(const struct system *system, kiln_solver_options options)
{
    options.struct_size = sizeof options;
    options.type = system->type;
    options.n = system->n;
    options.values = numbers_as(system->type, system->values, system->starts[system->n]);
    options.row_starts = system->starts;
    options.columns = system->columns;
    return kiln_solver_create(k, &options);
}

double largest_difference(const double *one, const double *other, size_t n)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = isnan(one[i] - other[i]) ? INFINITY : fmax(largest, fabs(one[i] - other[i]));
    return largest;
}

static void check_truth(const struct system *system, struct answer answer, double tolerance)
{
    const kiln_solution *solution = &answer.solution;
    if (solution->outcome >= KILN_SOLVE_DIVERGED) {
        assert_true(isnan(solution->residual) && isnan(solution->scaled_residual) &&
                    !solution->converged);
        for (size_t i = 0; i < system->n; i++)
            assert_true(answer.x[i] == UNTOUCHED);
        return;
    }
    double residual = system_residual(system, answer.x);
    if (!(fabs(solution->residual - residual) <= residual * 1e-3 + 20 * DBL_EPSILON))
        fail_msg("%s, but the residual is %g", solution->message, residual);
    assert_int_equal(solution->converged,
                     solution->residual <= tolerance && solution->scaled_residual <= tolerance);
    assert_true(solution->converged || solution->outcome != KILN_SOLVE_CONVERGED);
}

struct answer system_solve(const struct system *system, kiln_solver *solver,
                           kiln_solve_options options)
{
    double *untouched = numbers(system->n);
    for (size_t i = 0; i < system->n; i++)
        untouched[i] = UNTOUCHED;
    options.struct_size = sizeof options;
    options.b = numbers_as(system->type, system->b, system->n);
    options.x = numbers_as(system->type, untouched, system->n);
    const kiln_solution *solution = kiln_solve(k, solver, &options);
    assert_fine(k);
    struct answer answer = {*solution, numbers_from(system->type, options.x, system->n)};
    answer.solution.message = text_of("%s", solution->message);
    answer.solution.warning = text_of("%s", solution->warning);
    assert_contains(solution->message, solution->warning);
    double usual = system->type == KILN_DOUBLE ? 1e-8 : 1e-5;
    check_truth(system, answer, options.tolerance > 0 ? options.tolerance : usual);
    return answer;
}

struct answer system_solve_by(const struct system *system, kiln_method method,
                              kiln_solve_options options)
{
    kiln_solver *solver = system_solver(system, (kiln_solver_options){.method = method});
    struct answer answer = system_solve(system, solver, options);
    kiln_release(k, solver);
    return answer;
}

struct answer system_iterate(const struct system *system, kiln_solve_options options)
{
    kiln_solver *solver = system_solver(
        system, (kiln_solver_options){.preconditioner = KILN_PRECONDITIONER_DIAGONAL});
    struct answer answer = system_solve(system, solver, options);
    kiln_release(k, solver);
    return answer;
}
