/* The solver's cases for the tuner, and the use of their winners. The product of the matrix and a
 * vector is what is timed. */
#include "algo/solve/solver.h"
#include "algo/tune/tuner.h"

#include <sys/param.h>

/* The classes. */
#define LEAST_DENSE_ROWS 4096
#define LEAST_CSR_ROWS 250000
#define LEAST_CSR_ROW 4 /* entries on average */
#define LONGEST_CSR_ROW 8

#define STENCIL_POINTS 7
#define MOST_CHANGES 6

/* A candidate is a change to the default, in which zero keeps a constant. The first is none. */
struct solve_class {
    struct tuning for_gpu[MOST_CHANGES], for_cpu[MOST_CHANGES];
};

static const struct solve_class dense = {
    .for_gpu = {{0},
                {.group = 256, .lanes = 256, .rows = 1, .unroll = 4},
                {.group = 256, .lanes = 256, .rows = 2, .unroll = 4},
                {.group = 256, .lanes = 64, .rows = 1, .unroll = 8},
                {.group = 256, .lanes = 32, .rows = 2, .unroll = 4},
                {.group = 128, .lanes = 128, .rows = 1, .unroll = 8}},
    .for_cpu = {{0}, {.rows = 2}, {.rows = 8}, {.groups_per_compute_unit = 2}}};

static const struct solve_class csr = {
    .for_gpu = {{0},
                {.groups_per_compute_unit = 8},
                {.groups_per_compute_unit = 128},
                {.items = 4},
                {.group = 128, .groups_per_compute_unit = 64}},
    .for_cpu = {{0}, {.items = 2048}, {.items = 131072}, {.groups_per_compute_unit = 2}}};

static bool has_gpu_kernels(const kiln *k)
{
    return case_is_for_gpu(k) && support_group_size(k, LEAST_GPU_GROUP) == LEAST_GPU_GROUP;
}

static const struct tuning *changes_of(const kiln *k, const struct tuning_case *own)
{
    const struct solve_class *class = own->details;
    return has_gpu_kernels(k) ? class->for_gpu : class->for_cpu;
}

static void add_constant(struct buffer *labels, size_t start, const char *name, size_t value)
{
    if (value)
        buffer_format(labels, "%s%s=%zu", labels->size > start ? " " : "", name, value);
}

static void list(const kiln *k, const struct tuning_case *own, struct buffer *labels)
{
    buffer_add_text(labels, "default\n");
    for (size_t i = 1; i < MOST_CHANGES; i++) {
        const struct tuning *change = &changes_of(k, own)[i];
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

static void apply(struct tuning *tuning, const struct tuning *change)
{
    replace(&tuning->group, change->group);
    replace(&tuning->lanes, change->lanes);
    replace(&tuning->rows, change->rows);
    replace(&tuning->unroll, change->unroll);
    replace(&tuning->items, change->items);
    replace(&tuning->groups_per_compute_unit, change->groups_per_compute_unit);
}

struct course {
    kiln *k;
    const struct tuning *changes;
    kiln_solver_options options;
    struct buffer values, columns, row_starts, x, product, found;
};

static void put(const struct course *course, struct buffer *array, size_t place, int number)
{
    if (course->options.type == KILN_DOUBLE)
        BUFFER_ITEMS(array, double)[place] = number;
    else
        BUFFER_ITEMS(array, float)[place] = (float)number;
}

/* Sets an entry, and returns its share of the row's product. No entry is zero. */
static int put_entry(struct course *course, size_t place, size_t column)
{
    int entry = case_number(place) + 5;
    put(course, &course->values, place, entry);
    return entry * (case_number(column) + 5);
}

static void fill_dense(struct course *course)
{
    size_t n = course->options.n;
    for (size_t row = 0; row < n; row++) {
        int sum = 0;
        for (size_t column = 0; column < n; column++)
            sum += put_entry(course, row * n + column, column);
        put(course, &course->product, row, sum);
    }
}

/* A cube of points, whose rows and layers run on into each other. */
static void fill_stencil(struct course *course, size_t side)
{
    size_t n = course->options.n, layer = side * side;
    uint32_t place = 0, *starts = BUFFER_ITEMS(&course->row_starts, uint32_t);
    for (size_t row = 0; row < n; row++) {
        const size_t columns[STENCIL_POINTS] = {row - layer, row - side, row - 1,    row,
                                                row + 1,     row + side, row + layer};
        int sum = 0;
        starts[row] = place;
        for (size_t i = 0; i < STENCIL_POINTS; i++) {
            if (columns[i] >= n)
                continue;
            BUFFER_ITEMS(&course->columns, uint32_t)[place] = (uint32_t)columns[i];
            sum += put_entry(course, place++, columns[i]);
        }
        put(course, &course->product, row, sum);
    }
    starts[n] = place;
}

/* It is larger than the device's caches, unless that does not fit. */
static cl_int make_system(struct course *course, const struct solve_class *class,
                          struct error *error)
{
    bool is_csr = class == &csr;
    kiln *k = course->k;
    kiln_solver_options *options = &course->options;
    const kiln_device_info *device = kiln_device_describe(k);
    bool is_large = case_is_for_gpu(k) && device->max_allocation >= UINT64_C(1) << 30;
    size_t side = is_large ? 160 : 100, element = kiln_type_size(options->type);
    size_t n = is_csr ? side * side * side : (size_t)LEAST_DENSE_ROWS << is_large;
    size_t entries = n * (is_csr ? STENCIL_POINTS : n);
    options->n = n;
    if (!buffer_extend(&course->values, entries * element) ||
        !buffer_extend(&course->x, n * element) || !buffer_extend(&course->product, n * element) ||
        !buffer_extend(&course->found, n * element) ||
        (is_csr && (!buffer_extend(&course->columns, entries * sizeof(uint32_t)) ||
                    !buffer_extend(&course->row_starts, (n + 1) * sizeof(uint32_t)))))
        return error_out_of_memory(error);
    for (size_t i = 0; i < n; i++)
        put(course, &course->x, i, case_number(i) + 5);
    if (is_csr) {
        fill_stencil(course, side);
        options->row_starts = BUFFER_ITEMS(&course->row_starts, uint32_t);
        entries = options->row_starts[n];
        options->columns_buffer =
            kiln_buffer_from(k, KILN_UINT, sizeof(uint32_t), entries, course->columns.data);
    } else {
        fill_dense(course);
    }
    options->values_buffer =
        kiln_buffer_from(k, options->type, element, entries, course->values.data);
    return CL_SUCCESS;
}

static void launch(void *state, struct entrant *entrant)
{
    (void)state;
    launch_multiply(entrant->built, MODE_PRODUCT, STEP_CG_PRODUCT);
}

/* A solver builds a kernel at its first launch. */
static void build(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    kiln_solver *solver =
        solver_create(course->k, &course->options, &course->changes[entrant->shown.index]);
    if (!solver)
        return;
    entrant->built = solver;
    kiln_write_at(course->k, solver->vectors, solver_offset(solver, VECTOR_P),
                  (const void *)course->x.data, course->x.size, NULL);
    launch(state, entrant);
}

static void reset(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    const kiln_solver *solver = entrant->built;
    kiln_fill_typed(course->k, solver->vectors, solver_offset(solver, VECTOR_Q), KILN_UNTYPED,
                    &(cl_uint){0}, sizeof(cl_uint), course->found.size, NULL);
}

static bool check(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    const kiln_solver *solver = entrant->built;
    return !kiln_read_at(course->k, solver->vectors, solver_offset(solver, VECTOR_Q),
                         (void *)course->found.data, course->found.size, NULL) &&
           bytes_equal(buffer_bytes(&course->found), buffer_bytes(&course->product));
}

static void run(const struct tuning_case *own, struct race *race, struct result *result,
                struct error *error)
{
    struct course course = {
        .k = race->trial,
        .changes = changes_of(race->trial, own),
        .options = *KILN_SOLVER_OPTIONS(.type = own->type, .method = KILN_METHOD_JACOBI)};
    if (!make_system(&course, own->details, error))
        race_run(&(struct race){race->trial, &course, build, reset, launch, check, race->progress,
                                race->user_data},
                 result, error);
    struct buffer *all[] = {&course.values, &course.columns, &course.row_starts,
                            &course.x,      &course.product, &course.found};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
}

static const struct case_family family = {list, run};

const struct tuning_case solve_cases[] = {{"solve/dense-f32", KILN_FLOAT, &dense, &family},
                                          {"solve/dense-f64", KILN_DOUBLE, &dense, &family},
                                          {"solve/csr-f32", KILN_FLOAT, &csr, &family},
                                          {"solve/csr-f64", KILN_DOUBLE, &csr, &family},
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
                   const struct tuning *trial)
{
    if (trial) {
        apply(&solver->tuning, trial);
        return;
    }
    const struct solve_class *class = class_of(options);
    for (const struct tuning_case *own = solve_cases; own->name; own++) {
        if (own->details != class || own->type != solver->type ||
            solver->tuning.for_gpu != has_gpu_kernels(solver->k))
            continue;
        const struct tuning *change = &changes_of(solver->k, own)[case_winner(solver->k, own)];
        if (change->group <= kiln_device_describe(solver->k)->max_work_group_size)
            apply(&solver->tuning, change);
    }
}
