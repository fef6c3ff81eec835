/* Building the solver's kernels, and queueing them. */
#include "algo/solve/launch.h"

#include "algo/solve/preconditioner.h"
#include "algo/solve/read.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern const char solve_control_text[], solve_common_text[], solve_convergence_text[],
    solve_row_text[], solve_multiply_text[], solve_update_text[], solve_inspect_text[],
    solve_scaling_text[];

#define TEXTS(...) ((const char *const[]){solve_control_text, solve_common_text, __VA_ARGS__, NULL})

static cl_kernel build(kiln_solver *solver, struct embedded_program program, const char *name)
{
    return matrix_kernel(solver->matrix, solver, program, name);
}

cl_kernel launch_inspection_kernel(kiln_solver *solver)
{
    return build(
        solver,
        (struct embedded_program){"<kiln>/inspect.cl", TEXTS(solve_inspect_text), .options = ""},
        "inspect");
}

static void build_multiply(kiln_solver *solver, unsigned mode, bool is_weighted)
{
    char options[64];
    snprintf(options, sizeof options, "-DMODE=%u -DIS_WEIGHTED=%d", mode, is_weighted);
    kiln_type sum_type = mode == MODE_RESIDUAL ? solver_residual_type(solver) : solver->type;
    product_build(&solver->multiply[mode][is_weighted], solver->matrix, solver,
                  (struct product_program){"solve", TEXTS(solve_convergence_text, solve_row_text),
                                           solve_multiply_text, options, sum_type});
}

cl_kernel launch_build(kiln_solver *solver, const char *file, const char *text, const char *name)
{
    return build(
        solver, (struct embedded_program){file, TEXTS(solve_convergence_text, text), .options = ""},
        name);
}

static cl_kernel vector_kernel(kiln_solver *solver, cl_kernel *kept, const char *name,
                               bool is_weighted)
{
    if (*kept)
        return *kept;
    char options[64];
    snprintf(options, sizeof options, "-DIS_WEIGHTED=%d -DIS_FUSED=%d", is_weighted,
             solver->preconditioner->is_fused);
    *kept = build(solver,
                  (struct embedded_program){"<kiln>/update.cl",
                                            TEXTS(solve_convergence_text, solve_update_text),
                                            .options = options},
                  name);
    return *kept;
}

kiln_range launch_groups(const kiln_solver *solver, size_t groups)
{
    return range_of_groups(groups, solver->tuning.group);
}

cl_uint4 launch_shape(const kiln_solver *solver)
{
    const struct partition *partition = &solver->vector_partition;
    return (cl_uint4){
        {(cl_uint)solver->n, 0, (cl_uint)partition->units, (cl_uint)partition->units_per_group}};
}

void launch_multiply(kiln_solver *solver, unsigned mode, unsigned step, enum weighting weighting)
{
    bool is_weighted = solver->is_weighted && weighting == WEIGHTED;
    struct product *product = &solver->multiply[mode][is_weighted];
    if (!product_is_current(product, solver->matrix))
        build_multiply(solver, mode, is_weighted);
    const kiln_argument arguments[] = {kiln_untyped(solver->vectors), kiln_untyped(solver->control),
                                       count_argument(step)};
    /* Jacobi has one more group, which tests for convergence. */
    product_run(solver->matrix, product,
                (struct product_launch){arguments, COUNT_OF(arguments),
                                        .extra_groups = mode == MODE_JACOBI});
}

void launch_update(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    bool is_weighted = solver->is_weighted && weighting == WEIGHTED;
    cl_kernel *kept = &solver->update[solver->preconditioner->is_fused][is_weighted];
    kiln_run(solver->k, vector_kernel(solver, kept, "update", is_weighted),
             launch_groups(solver, solver->vector_partition.groups), solver->vectors,
             solver->control, launch_shape(solver), (cl_uint)step);
}

static void launch_scalars(kiln_solver *solver, enum solver_step step, size_t groups)
{
    cl_kernel *kept = &solver->update_scalars[solver->preconditioner->is_fused];
    kiln_run(solver->k, vector_kernel(solver, kept, "update_scalars", false),
             launch_groups(solver, 1), solver->control, (cl_uint)groups, (cl_uint)step);
}

void launch_product_step(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    launch_multiply(solver, MODE_PRODUCT, step, weighting);
    launch_scalars(solver, step, product_groups(solver->matrix));
}

void launch_vector_step(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    launch_update(solver, step, weighting);
    launch_scalars(solver, step, solver->vector_partition.groups);
}

/* The first `count` numbers that the last launch's groups left, for free(); NULL on failure. */
static void *read_partials(kiln_solver *solver, size_t count)
{
    return read_device_bytes(solver->k, solver->control, sizeof(struct control),
                             solver_bytes(solver, count));
}

struct pair_total launch_total(kiln_solver *solver, size_t groups)
{
    struct pair_total total = {0};
    size_t count = 2 * groups;
    void *pairs = read_partials(solver, count);
    for (size_t i = 0; pairs && i < count; i += 2) {
        double second = solver_element(solver, pairs, i + 1);
        total.first += solver_element(solver, pairs, i);
        total.second_sum += second;
        total.second_largest = fmax(total.second_largest, second);
    }
    free(pairs);
    return total;
}

struct triple launch_scaling(kiln_solver *solver, enum scaling_pass pass, struct triple floors)
{
    const struct partition *partition = &solver->vector_partition;
    if (!solver->scale_rows)
        solver->scale_rows =
            build(solver,
                  (struct embedded_program){"<kiln>/scaling.cl", TEXTS(solve_scaling_text),
                                            .options = ""},
                  "scale_rows");
    kiln_run(solver->k, solver->scale_rows, launch_groups(solver, partition->groups),
             solver->vectors, solver->control, launch_shape(solver), (cl_uint)pass,
             real_argument(solver->type, floors.first), real_argument(solver->type, floors.second),
             real_argument(solver->type, floors.third));
    double totals[3] = {0};
    size_t count = 3 * partition->groups;
    void *results = read_partials(solver, count);
    for (size_t i = 0; results && i < count; i++) {
        double own = solver_element(solver, results, i);
        totals[i % 3] = pass < PASS_WEIGH ? fmax(totals[i % 3], own) : totals[i % 3] + own;
    }
    free(results);
    return (struct triple){totals[0], totals[1], totals[2]};
}
