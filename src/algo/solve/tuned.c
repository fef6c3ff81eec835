/* The solver's tuning cases, and the use of their stored winners. */
#include "algo/solve/tuned.h"

#include <sys/param.h>

/* The CSR matrices that belong to a case. */
#define LEAST_CSR_ROWS 250000
#define LEAST_CSR_ROW 4 /* entries on average */
#define LONGEST_CSR_ROW 8

static const struct solve_class dense = {
    .for_gpu = {{0},
                {.group = 256, .lanes = 256, .rows = 1, .unroll = 4},
                {.group = 256, .lanes = 256, .rows = 2, .unroll = 4},
                {.group = 256, .lanes = 64, .rows = 1, .unroll = 8},
                {.group = 256, .lanes = 32, .rows = 2, .unroll = 4},
                {.group = 128, .lanes = 128, .rows = 1, .unroll = 8}},
    .for_cpu = {{0}, {.rows = 2}, {.rows = 8}, {.groups_per_compute_unit = 2}}};

static const struct solve_class csr = {
    .is_csr = true,
    .for_gpu = {{0},
                {.groups_per_compute_unit = 8},
                {.groups_per_compute_unit = 128},
                {.items = 4},
                {.group = 128, .groups_per_compute_unit = 64}},
    .for_cpu = {{0}, {.items = 2048}, {.items = 131072}, {.groups_per_compute_unit = 2}}};

static bool has_gpu_kernels(const kiln *k)
{
    return device_is_gpu(k) && group_size_up_to(k, LEAST_GPU_GROUP) == LEAST_GPU_GROUP;
}

const struct solver_tuning *tuning_candidates(const kiln *k, const struct tuning_case *tuning_case)
{
    const struct solve_class *class = tuning_case->details;
    return has_gpu_kernels(k) ? class->for_gpu : class->for_cpu;
}

static void add_constant(struct buffer *labels, size_t start, const char *name, size_t value)
{
    if (value)
        buffer_format(labels, "%s%s=%zu", labels->size > start ? " " : "", name, value);
}

static void list(const kiln *k, const struct tuning_case *tuning_case, struct buffer *labels)
{
    buffer_add_text(labels, "default\n");
    for (size_t i = 1; i < MOST_CHANGES; i++) {
        const struct solver_tuning *change = &tuning_candidates(k, tuning_case)[i];
        size_t start = labels->size;
        add_constant(labels, start, "group", change->group);
        add_constant(labels, start, "lanes", change->lanes);
        add_constant(labels, start, "rows", change->rows);
        add_constant(labels, start, "unroll", change->unroll);
        add_constant(labels, start, "items", change->items);
        add_constant(labels, start, "groups-per-unit", change->groups_per_compute_unit);
        buffer_add_text(labels, labels->size > start ? "\n" : "");
    }
}

static void replace(size_t *constant, size_t value)
{
    *constant = value ? value : *constant;
}

static void apply(struct solver_tuning *tuning, const struct solver_tuning *change)
{
    replace(&tuning->group, change->group);
    replace(&tuning->lanes, change->lanes);
    replace(&tuning->rows, change->rows);
    replace(&tuning->unroll, change->unroll);
    replace(&tuning->items, change->items);
    replace(&tuning->groups_per_compute_unit, change->groups_per_compute_unit);
}

const struct tuning_case solve_cases[] = {{"solve/dense-f32", KILN_FLOAT, &dense, list},
                                          {"solve/dense-f64", KILN_DOUBLE, &dense, list},
                                          {"solve/csr-f32", KILN_FLOAT, &csr, list},
                                          {"solve/csr-f64", KILN_DOUBLE, &csr, list},
                                          {0}};

/* The arrays have not been checked yet, so those on the device are only measured. */
static const struct solve_class *class_of(const kiln_solver_options *options)
{
    if (!options->row_starts && !options->row_starts_buffer)
        return options->n >= LEAST_DENSE_ROWS ? &dense : NULL;
    if (options->n < LEAST_CSR_ROWS)
        return NULL;
    size_t size = 0;
    if (!options->row_starts && options->columns_buffer)
        clGetMemObjectInfo(options->columns_buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    size_t entries =
        options->row_starts ? options->row_starts[options->n] : size / sizeof(uint32_t);
    size_t mean = howmany(entries, options->n);
    return mean >= LEAST_CSR_ROW && mean <= LONGEST_CSR_ROW ? &csr : NULL;
}

void tuning_adjust(kiln_solver *solver, const kiln_solver_options *options,
                   const struct solver_tuning *trial)
{
    if (trial) {
        apply(&solver->tuning, trial);
        return;
    }
    const struct solve_class *class = class_of(options);
    for (const struct tuning_case *tuning_case = solve_cases; tuning_case->name; tuning_case++) {
        if (tuning_case->details != class || tuning_case->type != solver->type ||
            solver->tuning.for_gpu != has_gpu_kernels(solver->k))
            continue;
        const struct solver_tuning *change =
            &tuning_candidates(solver->k, tuning_case)[case_winner(solver->k, tuning_case)];
        if (change->group <= kiln_device_describe(solver->k)->max_work_group_size)
            apply(&solver->tuning, change);
    }
}
