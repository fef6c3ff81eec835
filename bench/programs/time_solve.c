/* Checks Kiln's solver and its peers on one system, then times an iteration of each in turn. */
#include "checked.h"
#include "contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHECKED_ITERATIONS 3
#define FEWEST_ITERATIONS 10
#define MOST_PEERS 4
#define FIXED_ARGUMENTS 7

typedef struct prepared {
    kiln *k;
    kiln_solver *solver;
    cl_mem b, x;
    size_t vector_size;
} prepared;

static void run_kiln(const contender *self, size_t count)
{
    const prepared *p = self->state;
    const kiln_solution *solution =
        kiln_solve(p->k, p->solver,
                   KILN_SOLVE_OPTIONS(.b_buffer = p->b, .x_buffer = p->x, .tolerance = 1e-30,
                                      .max_iterations = count));
    check_kiln(p->k);
    if (solution->iterations != count)
        fail("Kiln did %zu iterations of %zu: %s", solution->iterations, count, solution->message);
}

static void read_kiln(const contender *self, void *result)
{
    const prepared *p = self->state;
    kiln_read(p->k, p->x, result, p->vector_size);
    check_kiln(p->k);
}

static prepared prepare(const linear_system *system, kiln_method method)
{
    kiln *k = kiln_open(NULL);
    kiln_type type = system->is_double ? KILN_DOUBLE : KILN_FLOAT;
    size_t size = system->element_size;
    kiln_solver_options *options = KILN_SOLVER_OPTIONS(.type = type, .n = system->n);
    options->method = method;
    if (method == KILN_METHOD_CG)
        options->preconditioner = KILN_PRECONDITIONER_DIAGONAL;
    options->values_buffer = kiln_buffer_from(k, type, size, system->entries, system->values);
    if (system->row_starts) {
        options->row_starts_buffer = kiln_array(k, system->row_starts, system->n + 1);
        options->columns_buffer = kiln_array(k, system->columns, system->entries);
    }
    prepared p = {.k = k, .solver = kiln_solver_create(k, options)};
    p.b = kiln_buffer_from(k, type, size, system->n, system->b);
    p.x = kiln_zeros(k, type, system->n);
    p.vector_size = system->n * size;
    check_kiln(k);
    return p;
}

static size_t open_peer(const char *path, const linear_system *system, contender *added)
{
    peer_open_function *entry;
    load_peer(path, "peer_open", &entry);
    return entry(system, added);
}

static void check_results(const linear_system *system, bool is_cg, const contender *sides,
                          size_t count)
{
    double *iterate = (is_cg ? reference_cg : reference_jacobi)(system, CHECKED_ITERATIONS);
    double *product = is_cg ? NULL : reference_product(system);
    /* CG's steps come from sums over all n elements, which round more than a row's. */
    double allowed = (system->is_double ? 1e-11 : 2e-5) * (is_cg ? 100 : 1);
    for (const contender *side = sides; side < sides + count; side++) {
        if (is_cg && side->only_multiplies)
            fail("%s is no peer of CG", side->name);
        void *result = allocate_zeros(system->n, system->element_size);
        side->run(side, CHECKED_ITERATIONS);
        side->read(side, result);
        double error = relative_error(system, result, side->only_multiplies ? product : iterate);
        if (isnan(error) || error > allowed)
            fail("%s differs from the reference by %g", side->name, error);
        free(result);
    }
    free(iterate);
    free(product);
}

/* Set-up and the last wait are in both runs, and cancel. The untimed one lets the threads of the
 * contender before go to sleep. */
static double time_iteration(const contender *side, size_t many)
{
    size_t few = many / 5;
    side->run(side, few);
    double shorter = time_run(side, few);
    return (time_run(side, many) - shorter) / (double)(many - few);
}

/* As many as fill `seconds`, but too few to converge. */
static size_t iterations_for(const contender *side, double seconds, bool is_cg)
{
    double fitting = seconds / time_run(side, FEWEST_ITERATIONS) * FEWEST_ITERATIONS;
    return (size_t)fmax(FEWEST_ITERATIONS, fmin(fitting, is_cg ? 100 : 2000));
}

int main(int argc, char **argv)
{
    if (argc < FIXED_ARGUMENTS || argc > FIXED_ARGUMENTS + MOST_PEERS)
        fail("usage: time-solve dense|grid SIDE f32|f64 jacobi|cg ROUNDS MILLISECONDS [MODULE...]");
    size_t side = (size_t)parse_number(argv[2]);
    bool is_double = strcmp(argv[3], "f64") == 0, is_cg = strcmp(argv[4], "cg") == 0;
    size_t rounds = (size_t)parse_number(argv[5]);
    double seconds = (double)parse_number(argv[6]) / 1e3;
    static linear_system system;
    system = (strcmp(argv[1], "dense") == 0 ? system_dense : system_grid)(side, is_double);

    prepared own = prepare(&system, is_cg ? KILN_METHOD_CG : KILN_METHOD_JACOBI);
    contender sides[1 + MOST_PEERS * MOST_VARIANTS] = {
        {.name = "kiln", .run = run_kiln, .read = read_kiln, .state = &own}};
    size_t count = 1, iterations[COUNT_OF(sides)] = {0};
    for (int i = FIXED_ARGUMENTS; i < argc; i++)
        count += open_peer(argv[i], &system, sides + count);
    check_results(&system, is_cg, sides, count);

    for (size_t i = 0; i < count; i++)
        iterations[i] = iterations_for(&sides[i], seconds, is_cg);
    take_turns(sides, count, iterations, rounds, time_iteration);
    kiln_close(own.k);
    return 0;
}
