/* Building the solver's kernels, and queueing them. */
#include "algo/solve/solver.h"

#include <CL/cl_ext.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

extern const char solve_control_text[], solve_common_text[], solve_verdict_text[], solve_row_text[],
    solve_dense_gpu_text[], solve_dense_cpu_text[], solve_csr_gpu_text[], solve_csr_cpu_text[],
    solve_multiply_text[], solve_update_text[], solve_inspect_text[], solve_scaling_text[];

#define TEXTS(...) ((const char *const[]){solve_control_text, solve_common_text, __VA_ARGS__, NULL})

struct share launch_share(const kiln_solver *solver, size_t units)
{
    size_t most = MAX(kiln_device_describe(solver->k)->compute_units, 1) *
                  solver->tuning.groups_per_compute_unit;
    size_t each = MAX(howmany(units, most), 1);
    return (struct share){units, each, howmany(units, each)};
}

/* `sum_type` is what rows are added up in. */
static cl_kernel build(kiln_solver *solver, struct kernel_recipe recipe, const char *name,
                       kiln_type sum_type)
{
    char options[400];
    snprintf(options, sizeof options,
             "-w -DREAL=%s -DSUM=%s -DWIDEST=%zu -DWIDTH=%zu -DGROUP=%zu %s",
             kiln_type_name(solver->type), kiln_type_name(sum_type), kiln_type_size(sum_type),
             solver->tuning.width, solver->tuning.group, recipe.options);
    recipe.options = options;
    return kiln_object_keep(solver->k, solver, support_kernel(solver->k, recipe, name));
}

cl_kernel launch_inspection_kernel(kiln_solver *solver)
{
    return build(solver, (struct kernel_recipe){"<kiln>/inspect.cl", TEXTS(solve_inspect_text), ""},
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

/* The residual that decides is added up in double precision, where the device has that. */
static void build_multiply(kiln_solver *solver, unsigned mode, bool is_weighted)
{
    static const struct {
        const char *name, *text;
    } layouts[2][2] = {
        {{"<kiln>/dense_cpu.cl", solve_dense_cpu_text},
         {"<kiln>/dense_gpu.cl", solve_dense_gpu_text}},
        {{"<kiln>/csr_cpu.cl", solve_csr_cpu_text}, {"<kiln>/csr_gpu.cl", solve_csr_gpu_text}}};
    const struct tuning *tuning = &solver->tuning;
    const struct matrix *matrix = &solver->matrix;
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
    struct kernel_recipe recipe = {layouts[is_csr][tuning->for_gpu].name,
                                   TEXTS(solve_verdict_text, solve_row_text,
                                         layouts[is_csr][tuning->for_gpu].text,
                                         solve_multiply_text),
                                   options};
    kiln_type sum_type = mode == MODE_RESIDUAL && kiln_device_describe(solver->k)->has_double
                             ? KILN_DOUBLE
                             : solver->type;
    solver->multiply[mode][is_weighted] = build(solver, recipe, "multiply", sum_type);
    if (matrix->piece_count)
        solver->add_pieces[mode][is_weighted] = build(solver, recipe, "add_pieces", sum_type);
}

static cl_kernel vector_kernel(kiln_solver *solver, cl_kernel *kept, const char *name,
                               bool is_weighted)
{
    if (!*kept)
        *kept = build(solver,
                      (struct kernel_recipe){"<kiln>/update.cl",
                                             TEXTS(solve_verdict_text, solve_update_text),
                                             is_weighted ? "-DIS_WEIGHTED=1" : "-DIS_WEIGHTED=0"},
                      name, solver->type);
    return *kept;
}

static kiln_range in_groups(const kiln_solver *solver, size_t groups)
{
    return kiln_grouped(kiln_1d(groups * solver->tuning.group), kiln_1d(solver->tuning.group));
}

static cl_uint4 shape_of(const kiln_solver *solver, const struct share *share)
{
    return (cl_uint4){{(cl_uint)solver->n, (cl_uint)solver->matrix.pitch, (cl_uint)share->units,
                       (cl_uint)share->units_per_group}};
}

void launch_multiply(kiln_solver *solver, unsigned mode, unsigned step)
{
    kiln *k = solver->k;
    const struct matrix *matrix = &solver->matrix;
    bool is_weighted =
        solver->is_weighted &&
        (mode == MODE_JACOBI || (mode == MODE_PRODUCT && step == STEP_BICGSTAB_SECOND_PRODUCT));
    cl_kernel *multiply = &solver->multiply[mode][is_weighted];
    cl_kernel *add_pieces = &solver->add_pieces[mode][is_weighted];
    if (!*multiply || (matrix->piece_count && !*add_pieces))
        build_multiply(solver, mode, is_weighted);
    cl_uint4 shape = shape_of(solver, &matrix->share);
    kiln_range range = in_groups(solver, matrix->share.groups + (mode == MODE_JACOBI));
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

void launch_update(kiln_solver *solver, enum step step)
{
    bool is_weighted =
        solver->is_weighted &&
        (step == STEP_CG_RESIDUAL || step == STEP_BICGSTAB_START || step == STEP_BICGSTAB_RESIDUAL);
    kiln_run(solver->k, vector_kernel(solver, &solver->update[is_weighted], "update", is_weighted),
             in_groups(solver, solver->vector_share.groups), solver->vectors, solver->control,
             shape_of(solver, &solver->vector_share), (cl_uint)step);
}

void launch_judge(kiln_solver *solver, enum step step, const struct share *share)
{
    kiln_run(solver->k, vector_kernel(solver, &solver->judge, "judge", false), in_groups(solver, 1),
             solver->control, (cl_uint)share->groups, (cl_uint)step);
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

struct total launch_total(kiln_solver *solver, const struct share *share)
{
    struct total total = {0};
    size_t count = 2 * share->groups;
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

struct triple launch_scaling(kiln_solver *solver, enum pass pass, struct triple floors)
{
    const struct share *share = &solver->vector_share;
    if (!solver->scale_rows)
        solver->scale_rows = build(
            solver, (struct kernel_recipe){"<kiln>/scaling.cl", TEXTS(solve_scaling_text), ""},
            "scale_rows", solver->type);
    kiln_run(solver->k, solver->scale_rows, in_groups(solver, share->groups), solver->vectors,
             solver->control, shape_of(solver, share), (cl_uint)pass, number(solver, floors.first),
             number(solver, floors.second), number(solver, floors.third));
    double totals[3] = {0};
    size_t count = 3 * share->groups;
    void *results = read_partials(solver, count);
    for (size_t i = 0; results && i < count; i++) {
        double own = solver_element(solver, results, i);
        totals[i % 3] = pass < PASS_WEIGH ? fmax(totals[i % 3], own) : totals[i % 3] + own;
    }
    free(results);
    return (struct triple){totals[0], totals[1], totals[2]};
}
