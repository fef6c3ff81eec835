/* The constants that a matrix's kernels are built with. */
#include "algo/matrix/tuned.h"

#include <sys/param.h>

/* The CSR matrices that belong to a case. */
#define LEAST_CSR_ROWS 250000
#define LEAST_CSR_ROW 4 /* entries on average */
#define LONGEST_CSR_ROW 8

static const struct matrix_class dense = {
    .for_gpu = {{0},
                {.group = 256, .lanes = 256, .rows = 1, .unroll = 4},
                {.group = 256, .lanes = 256, .rows = 2, .unroll = 4},
                {.group = 256, .lanes = 64, .rows = 1, .unroll = 8},
                {.group = 256, .lanes = 32, .rows = 2, .unroll = 4},
                {.group = 128, .lanes = 128, .rows = 1, .unroll = 8}},
    .for_cpu = {{0}, {.rows = 2}, {.rows = 8}, {.groups_per_compute_unit = 2}}};

static const struct matrix_class csr = {
    .is_csr = true,
    .for_gpu = {{0},
                {.groups_per_compute_unit = 8},
                {.groups_per_compute_unit = 128},
                {.items = 4},
                {.group = 128, .groups_per_compute_unit = 64}},
    .for_cpu = {{0}, {.items = 2048}, {.items = 131072}, {.groups_per_compute_unit = 2}}};

bool tuning_is_for_gpu(const kiln *k, cl_device_type tuned_for, struct error *error)
{
    return uses_gpu_kernels(k, tuned_for, error) &&
           group_size_up_to(k, LEAST_GPU_GROUP) == LEAST_GPU_GROUP;
}

static bool has_gpu_kernels(const kiln *k)
{
    return tuning_is_for_gpu(k, 0, &(struct error){0});
}

const struct matrix_tuning *tuning_candidates(const kiln *k, const struct tuning_case *tuning_case)
{
    const struct matrix_class *class = tuning_case->details;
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
        const struct matrix_tuning *change = &tuning_candidates(k, tuning_case)[i];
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

static void apply(struct matrix_tuning *tuning, const struct matrix_tuning *change)
{
    replace(&tuning->group, change->group);
    replace(&tuning->lanes, change->lanes);
    replace(&tuning->rows, change->rows);
    replace(&tuning->unroll, change->unroll);
    replace(&tuning->items, change->items);
    replace(&tuning->groups_per_compute_unit, change->groups_per_compute_unit);
}

const struct tuning_case matrix_cases[] = {{"solve/dense-f32", KILN_FLOAT, &dense, list},
                                           {"solve/dense-f64", KILN_DOUBLE, &dense, list},
                                           {"solve/csr-f32", KILN_FLOAT, &csr, list},
                                           {"solve/csr-f64", KILN_DOUBLE, &csr, list},
                                           {0}};

static const struct matrix_class *class_of(const kiln_matrix_info *info)
{
    if (info->layout == KILN_LAYOUT_DENSE)
        return MIN(info->row_count, info->column_count) >= LEAST_DENSE_ROWS ? &dense : NULL;
    size_t mean = howmany(info->entry_count, info->row_count);
    return info->row_count >= LEAST_CSR_ROWS && mean >= LEAST_CSR_ROW && mean <= LONGEST_CSR_ROW
               ? &csr
               : NULL;
}

static void apply_winner(kiln_matrix *matrix)
{
    const struct matrix_class *class = class_of(&matrix->info);
    for (const struct tuning_case *tuning_case = matrix_cases; tuning_case->name; tuning_case++) {
        if (tuning_case->details != class || tuning_case->type != matrix->info.type ||
            matrix->tuning.for_gpu != has_gpu_kernels(matrix->k))
            continue;
        const struct matrix_tuning *change =
            &tuning_candidates(matrix->k, tuning_case)[case_winner(matrix->k, tuning_case)];
        if (change->group <= kiln_device_describe(matrix->k)->max_work_group_size)
            apply(&matrix->tuning, change);
    }
}

/* A GPU's dense row gets more lanes as it gets longer, until each has a few loads to make. Groups
 * are many, so that the last ones end together; a CSR group gains from a run of blocks that use the
 * same part of x. */
static struct matrix_tuning defaults_for_gpu(const kiln_matrix *matrix)
{
    const kiln_matrix_info *info = &matrix->info;
    struct matrix_tuning tuning = {.for_gpu = true,
                                   .group = group_size_up_to(matrix->k, 256),
                                   .width = 16 / kiln_type_size(info->type),
                                   .lanes = 8,
                                   .rows = 1,
                                   .unroll = 4,
                                   .items = 8,
                                   .groups_per_compute_unit =
                                       info->layout == KILN_LAYOUT_CSR ? 32 : 256};
    size_t length = info->column_count;
    while (tuning.lanes < tuning.group && tuning.lanes * tuning.width * tuning.unroll < length)
        tuning.lanes *= 2;
    if (tuning.lanes * tuning.width * tuning.unroll * 2 <= length)
        tuning.unroll *= 2;
    /* A block's slots take an eighth more with their chunks' sums. */
    size_t room = (size_t)kiln_device_describe(matrix->k)->local_memory;
    if (!kiln_device_describe(matrix->k)->takes_ptx)
        room /= 2;
    while (tuning.items > 2 && tuning.items * tuning.group * sizeof(double) / 8 * 9 > room)
        tuning.items /= 2;
    return tuning;
}

static struct matrix_tuning defaults_for_cpu(const kiln_matrix *matrix)
{
    return (struct matrix_tuning){.group = 1,
                                  .width = 64 / kiln_type_size(matrix->info.type),
                                  .lanes = 1,
                                  .rows = 4,
                                  .unroll = 1,
                                  .items = 16384,
                                  .groups_per_compute_unit = 16};
}

void tuning_choose(kiln_matrix *matrix, const struct matrix_tuning *trial)
{
    matrix->tuning = matrix->tuning.for_gpu ? defaults_for_gpu(matrix) : defaults_for_cpu(matrix);
    if (trial)
        apply(&matrix->tuning, trial);
    else
        apply_winner(matrix);
}
