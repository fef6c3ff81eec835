/* Building the solver's kernels, and queueing them. */
#include "algo/solve/launch.h"

#include "algo/common/kernel.h"

#include <CL/cl_ext.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

extern const char solve_control_text[], solve_common_text[], solve_convergence_text[],
    solve_row_text[], solve_dense_gpu_text[], solve_dense_cpu_text[], solve_csr_gpu_text[],
    solve_csr_cpu_text[], solve_multiply_text[], solve_update_text[], solve_inspect_text[],
    solve_scaling_text[];

#define TEXTS(...) ((const char *const[]){solve_control_text, solve_common_text, __VA_ARGS__, NULL})

/* `sum_type` is what rows are added up in. */
static cl_kernel build(kiln_solver *solver, struct embedded_program program, const char *name,
                       kiln_type sum_type)
{
    char options[400];
    snprintf(options, sizeof options, "-DWIDEST=%zu -DWIDTH=%zu -DGROUP=%zu %s",
             kiln_type_size(sum_type), solver->tuning.width, solver->tuning.group, program.options);
    program.options = options;
    program.types[0] = (struct type_macro){"REAL", solver->type};
    program.types[1] = (struct type_macro){"SUM", sum_type};
    return embedded_kernel(solver->k, solver, program, name);
}

cl_kernel launch_inspection_kernel(kiln_solver *solver)
{
    return build(
        solver,
        (struct embedded_program){"<kiln>/inspect.cl", TEXTS(solve_inspect_text), .options = ""},
        "inspect", solver->type);
}

/* NVIDIA's L1::no_allocate needs compute capability 7.0 and PTX 7.4, which driver 525 has. */
static bool has_streaming_loads(const kiln_device_info *device)
{
    cl_uint major = 0;
    if (kiln_device_matches(device, "ext=cl_nv_device_attribute_query,platform=NVIDIA"))
        clGetDeviceInfo(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major,
                        NULL);
    return major >= 7 && strtol(device->driver, NULL, 10) >= 525;
}

/* The true residual is added up in double precision, where the device has that. */
static void build_multiply(kiln_solver *solver, unsigned mode, bool is_weighted)
{
    static const struct {
        const char *name, *text;
    } layouts[2][2] = {
        {{"<kiln>/dense_cpu.cl", solve_dense_cpu_text},
         {"<kiln>/dense_gpu.cl", solve_dense_gpu_text}},
        {{"<kiln>/csr_cpu.cl", solve_csr_cpu_text}, {"<kiln>/csr_gpu.cl", solve_csr_gpu_text}}};
    const struct solver_tuning *tuning = &solver->tuning;
    const struct solver_matrix *matrix = &solver->matrix;
    bool is_csr = matrix->row_starts != NULL;
    char options[200];
    if (is_csr)
        snprintf(options, sizeof options, "-DMODE=%u -DIS_WEIGHTED=%d -DITEMS=%zu%s", mode,
                 is_weighted, tuning->items, matrix->piece_count ? " -DHAS_LONG_ROWS" : "");
    else
        snprintf(options, sizeof options,
                 "-DMODE=%u -DIS_WEIGHTED=%d -DLANES=%zu -DROWS=%zu -DUNROLL=%zu -DIS_ALIGNED=%d "
                 "-DHAS_STREAMING_LOADS=%d",
                 mode, is_weighted, tuning->lanes, tuning->rows, tuning->unroll,
                 tuning->for_gpu && matrix->is_aligned,
                 has_streaming_loads(kiln_device_describe(solver->k)));
    struct embedded_program program = {layouts[is_csr][tuning->for_gpu].name,
                                       TEXTS(solve_convergence_text, solve_row_text,
                                             layouts[is_csr][tuning->for_gpu].text,
                                             solve_multiply_text),
                                       .options = options};
    kiln_type sum_type = mode == MODE_RESIDUAL && kiln_device_describe(solver->k)->has_double
                             ? KILN_DOUBLE
                             : solver->type;
    solver->multiply[mode][is_weighted] = build(solver, program, "multiply", sum_type);
    if (matrix->piece_count)
        solver->add_pieces[mode][is_weighted] = build(solver, program, "add_pieces", sum_type);
}

static cl_kernel vector_kernel(kiln_solver *solver, cl_kernel *kept, const char *name,
                               bool is_weighted)
{
    if (!*kept)
        *kept = build(solver,
                      (struct embedded_program){
                          "<kiln>/update.cl", TEXTS(solve_convergence_text, solve_update_text),
                          .options = is_weighted ? "-DIS_WEIGHTED=1" : "-DIS_WEIGHTED=0"},
                      name, solver->type);
    return *kept;
}

static kiln_range in_groups(const kiln_solver *solver, size_t groups)
{
    return range_of_groups(groups, solver->tuning.group);
}

static cl_uint4 shape_of(const kiln_solver *solver, const struct partition *partition)
{
    return (cl_uint4){{(cl_uint)solver->n, (cl_uint)solver->matrix.pitch, (cl_uint)partition->units,
                       (cl_uint)partition->units_per_group}};
}

void launch_multiply(kiln_solver *solver, unsigned mode, unsigned step, enum weighting weighting)
{
    kiln *k = solver->k;
    const struct solver_matrix *matrix = &solver->matrix;
    bool is_weighted = solver->is_weighted && weighting == WEIGHTED;
    cl_kernel *multiply = &solver->multiply[mode][is_weighted];
    cl_kernel *add_pieces = &solver->add_pieces[mode][is_weighted];
    if (!*multiply || (matrix->piece_count && !*add_pieces))
        build_multiply(solver, mode, is_weighted);
    cl_uint4 shape = shape_of(solver, &matrix->partition);
    /* Jacobi has one more group, which tests for convergence. */
    kiln_range range = in_groups(solver, matrix->partition.groups + (mode == MODE_JACOBI));
    if (!matrix->row_starts) {
        kiln_run(k, *multiply, range, matrix->values, solver->vectors, solver->control, shape,
                 step);
        return;
    }
    kiln_argument columns = kiln_untyped(matrix->columns);
    if (matrix->piece_count)
        kiln_run(k, *add_pieces, in_groups(solver, matrix->piece_count), matrix->values, columns,
                 matrix->pieces, matrix->piece_sums, solver->vectors, solver->control, shape, step);
    kiln_run(k, *multiply, range, matrix->values, columns, kiln_untyped(matrix->row_starts),
             matrix->blocks, matrix->piece_count ? kiln_untyped(matrix->piece_sums) : kiln_null(),
             solver->vectors, solver->control, shape, step);
}

void launch_update(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    bool is_weighted = solver->is_weighted && weighting == WEIGHTED;
    kiln_run(solver->k, vector_kernel(solver, &solver->update[is_weighted], "update", is_weighted),
             in_groups(solver, solver->vector_partition.groups), solver->vectors, solver->control,
             shape_of(solver, &solver->vector_partition), (cl_uint)step);
}

static void launch_scalars(kiln_solver *solver, enum solver_step step,
                           const struct partition *partition)
{
    kiln_run(solver->k, vector_kernel(solver, &solver->update_scalars, "update_scalars", false),
             in_groups(solver, 1), solver->control, (cl_uint)partition->groups, (cl_uint)step);
}

void launch_product_step(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    launch_multiply(solver, MODE_PRODUCT, step, weighting);
    launch_scalars(solver, step, &solver->matrix.partition);
}

void launch_vector_step(kiln_solver *solver, enum solver_step step, enum weighting weighting)
{
    launch_update(solver, step, weighting);
    launch_scalars(solver, step, &solver->vector_partition);
}

/* The first `count` numbers that the last launch's groups left, for free(); NULL on failure. */
static void *read_partials(kiln_solver *solver, size_t count)
{
    void *partials = malloc(solver_bytes(solver, count));
    if (!partials)
        report_out_of_memory(solver->k, "kiln_solve");
    else if (!kiln_read_at(solver->k, solver->control, sizeof(struct control), partials,
                           solver_bytes(solver, count), NULL))
        return partials;
    free(partials);
    return NULL;
}

struct pair_total launch_total(kiln_solver *solver, const struct partition *partition)
{
    struct pair_total total = {0};
    size_t count = 2 * partition->groups;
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

static kiln_argument number(const kiln_solver *solver, double value)
{
    cell own = cell_of(solver, value);
    return kiln_scalar(solver->type, &own, solver_bytes(solver, 1));
}

struct triple launch_scaling(kiln_solver *solver, enum scaling_pass pass, struct triple floors)
{
    const struct partition *partition = &solver->vector_partition;
    if (!solver->scale_rows)
        solver->scale_rows =
            build(solver,
                  (struct embedded_program){"<kiln>/scaling.cl", TEXTS(solve_scaling_text),
                                            .options = ""},
                  "scale_rows", solver->type);
    kiln_run(solver->k, solver->scale_rows, in_groups(solver, partition->groups), solver->vectors,
             solver->control, shape_of(solver, partition), (cl_uint)pass,
             number(solver, floors.first), number(solver, floors.second),
             number(solver, floors.third));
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
