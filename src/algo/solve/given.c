/* Checking a solve's options, and moving the caller's vectors. */
#include "algo/solve/given.h"

#include "algo/common/arguments.h"
#include "algo/solve/vectors.h"
#include "base/sized.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

struct vector_source {
    const char *name;
    const void *host;
    cl_mem buffer;
    bool is_needed;
};

static void check_vector(const kiln_solver *solver, size_t count, struct vector_source source,
                         struct error *error)
{
    if (source.host && source.buffer)
        error_set(error, CL_INVALID_VALUE, "%s is given both in host memory and as a buffer",
                  source.name);
    else if (source.buffer)
        algo_check_buffer(solver->k, source.name, source.buffer, solver->type, count, error);
    else if (source.is_needed && !source.host)
        error_set(error, CL_INVALID_VALUE, "%s is missing", source.name);
    else
        algo_check_host(solver->k, source.name, source.host, error);
}

cl_int given_read_options(const kiln_solver *solver, const kiln_solve_options *given,
                          kiln_solve_options *own, struct error *error)
{
    sized_read(own, sizeof *own, given, SIZE_THROUGH(kiln_solve_options, user_data), error);
    algo_take_input("b", own->b_array, solver->type, &own->b, error);
    algo_take_output("x", own->x_array, solver->type, &own->x, error);
    algo_take_input("guess", own->guess_array, solver->type, &own->guess, error);
    if (own->count && own->count != solver->n)
        error_set(error, CL_INVALID_VALUE,
                  "the vectors have %zu elements, but the matrix has %zu rows", own->count,
                  solver->n);
    own->vector_count = MAX(own->vector_count, 1);
    if (own->vector_count > PTRDIFF_MAX / sizeof(kiln_solution) / solver->n)
        return error_set(error, CL_INVALID_VALUE, "no memory can hold %zu vectors",
                         own->vector_count);
    const struct vector_source sources[] = {
        {"b", own->b, own->b_buffer, !solver->is_augmented || own->vector_count > 1},
        {"x", own->x, own->x_buffer, true},
        {"the guess", own->guess, own->guess_buffer, false}};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        check_vector(solver, solver->n * own->vector_count, sources[i], error);
    if (!(own->tolerance >= 0) || isinf(own->tolerance))
        error_set(error, CL_INVALID_VALUE, "the tolerance is %g, but must be a positive number",
                  own->tolerance);
    if (own->tolerance == 0)
        own->tolerance = solver_default_tolerance(solver);
    own->max_iterations =
        own->max_iterations ? MIN(own->max_iterations, INT32_MAX) : DEFAULT_ITERATIONS;
    return algo_check_queue(solver->k, solver->device, error);
}

static size_t start_of(const struct solve_state *state)
{
    return solver_bytes(state->solver, state->vector * state->solver->n);
}

static bool has_b(const struct solve_state *state)
{
    return state->options.b || state->options.b_buffer;
}

static kiln_rectangle last_column(const kiln_solver *solver)
{
    size_t element = solver_bytes(solver, 1);
    return *KILN_RECTANGLE(.extent = {element, solver->n, 1},
                           .from = {.origin = {solver->n * element},
                                    .row_pitch = solver->matrix->info.pitch * element});
}

static void load_vector(const struct solve_state *state, enum vector vector, const char *host,
                        cl_mem buffer)
{
    const kiln_solver *solver = state->solver;
    size_t offset = solver_offset(solver, vector), size = solver_bytes(solver, solver->n);
    if (host)
        kiln_write_at(solver->k, solver->vectors, offset, host + start_of(state), size, NULL);
    else if (buffer)
        kiln_copy(solver->k, solver->vectors, offset, buffer, start_of(state), size, KILN_ASYNC());
    else
        vectors_clear(solver, vector, 1);
}

void given_load(const struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    const kiln_solve_options *options = &state->options;
    if (has_b(state)) {
        load_vector(state, VECTOR_B, options->b, options->b_buffer);
    } else {
        kiln_rectangle column = last_column(solver);
        column.to = (kiln_layout){.origin = {0, VECTOR_B * solver->stride},
                                  .row_pitch = solver_bytes(solver, 1)};
        kiln_rectangle_copy(solver->k, solver->vectors, solver->matrix->info.values, &column,
                            KILN_ASYNC());
    }
    load_vector(state, VECTOR_X, options->guess, options->guess_buffer);
}

void given_store(const struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    const kiln_solve_options *options = &state->options;
    size_t offset = solver_offset(solver, VECTOR_X), size = solver_bytes(solver, solver->n);
    if (options->x)
        kiln_read_at(solver->k, solver->vectors, offset, (char *)options->x + start_of(state), size,
                     NULL);
    else
        kiln_copy(solver->k, options->x_buffer, start_of(state), solver->vectors, offset, size,
                  NULL);
}

/* Floats are read into the front of the doubles' memory, and widened from the back. */
static double *read_vector(const struct solve_state *state, const char *host, cl_mem buffer,
                           const kiln_rectangle *column)
{
    const kiln_solver *solver = state->solver;
    size_t size = solver_bytes(solver, solver->n);
    double *vector = calloc(solver->n, sizeof *vector);
    if (!vector)
        report_out_of_memory(solver->k, "kiln_solve");
    else if (column)
        kiln_rectangle_read(solver->k, solver->matrix->info.values, (void *)vector, size, column,
                            NULL);
    else if (buffer)
        kiln_read_at(solver->k, buffer, start_of(state), (void *)vector, size, NULL);
    else if (host)
        memcpy(vector, host + start_of(state), size);
    if (!vector || kiln_status(solver->k)) {
        free(vector);
        return NULL;
    }
    for (size_t i = solver->n; !solver_is_double(solver) && i-- > 0;) {
        float narrow;
        memcpy(&narrow, (char *)vector + i * sizeof narrow, sizeof narrow);
        vector[i] = narrow;
    }
    return vector;
}

double *given_read_b(const struct solve_state *state)
{
    kiln_rectangle column = last_column(state->solver);
    return read_vector(state, state->options.b, state->options.b_buffer,
                       has_b(state) ? NULL : &column);
}

double *given_read_guess(const struct solve_state *state)
{
    return read_vector(state, state->options.guess, state->options.guess_buffer, NULL);
}

void given_write_x(const struct solve_state *state, double *x)
{
    const kiln_solver *solver = state->solver;
    size_t size = solver_bytes(solver, solver->n);
    for (size_t i = 0; !solver_is_double(solver) && i < solver->n; i++) {
        float narrow = (float)x[i];
        memcpy((char *)x + i * sizeof narrow, &narrow, sizeof narrow);
    }
    if (state->options.x)
        memcpy((char *)state->options.x + start_of(state), x, size);
    else
        kiln_write_at(solver->k, state->options.x_buffer, start_of(state), (void *)x, size, NULL);
}
