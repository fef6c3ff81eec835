/* The V-cycle, and its own copy of the hierarchy.
 *
 * A cycle is bound by memory, and only has to approximate, so it runs in f32 unless the matrix's
 * range or condition is beyond that. The smoother is a Chebyshev polynomial, which needs nothing
 * but products. */
#include "algo/matrix/create.h"
#include "algo/matrix/product.h"
#include "algo/multigrid/hierarchy.h"

#include <math.h>
#include <sys/param.h>

/* For a cycle in f32, as binary exponents. Its rounding errors have an energy of about the
 * condition number times 2^-46, relative to the result's. */
#define WIDEST_F32_RANGE 64
#define MOST_F32_CANCELLATION 32

/* The coarser levels are cheap, and their errors add up, so they are smoothed more. The polynomial
 * is least from this share of the greatest eigenvalue upwards. */
#define FINEST_DEGREE (size_t)2
#define COARSER_DEGREE (size_t)3
#define SMOOTHED_FROM 0.15
#define JACOBI_STEP 1.25

extern const char multigrid_cycle_rows_text[], multigrid_cycle_text[], multigrid_vectors_text[];

struct cycle_matrix {
    kiln_matrix *matrix;
    struct product product;
};

struct cycle_level {
    struct cycle_matrix a, p, r;
    cl_mem inverse, y; /* see kernels/cycle_rows.cl */
    cl_mem x, spare;
    size_t degree;
    double steps[COARSER_DEGREE];
};

struct multigrid {
    kiln *k;
    kiln_type type, outer_type;
    cl_device_type tuned_for;
    int matrix_shift;   /* the cycle's matrices are the hierarchy's times 2 to this power */
    int input_exponent; /* half of their diagonal's, so that b and x are equally far from 1 */
    cl_kernel narrow, choose_factors, enter, leave;
    cl_mem factors; /* see kernels/vectors.cl */
    struct cycle_level levels[MOST_LEVELS];
    size_t level_count;
};

static cl_mem new_vector(struct multigrid *multigrid, kiln_type type, size_t count)
{
    return kiln_object_keep(multigrid->k, multigrid,
                            kiln_buffer_from(multigrid->k, type, 0, count, NULL));
}

static kiln_range range_for(const struct multigrid *multigrid, size_t count)
{
    size_t group = group_size_up_to(multigrid->k, 256);
    return range_of_groups(howmany(count, group), group);
}

/* Returns the values in the cycle's type. Takes over the hold on them, if the hierarchy has it. */
static cl_mem take_values(struct multigrid *multigrid, cl_mem *values, bool is_held, size_t count,
                          int shift)
{
    kiln *k = multigrid->k;
    cl_mem given = *values, taken = given;
    if (multigrid->type != multigrid->outer_type) {
        taken = new_vector(multigrid, multigrid->type, count);
        kiln_run(k, multigrid->narrow, range_for(multigrid, count), count, kiln_untyped(given),
                 real_argument(multigrid->outer_type, ldexp(1, shift)), taken);
        /* The memory is free for the next matrix only once this is over. */
        kiln_check(k, "clFinish", clFinish(kiln_queue(k)));
    }
    if (is_held) {
        *values = NULL;
        if (taken == given)
            kiln_object_keep(k, multigrid, given);
        else
            kiln_release(k, given);
    }
    return taken;
}

static void take_matrix(struct multigrid *multigrid, const char *call, kiln_matrix_info *arrays,
                        bool is_held, int shift, struct cycle_matrix *taken)
{
    kiln *k = multigrid->k;
    cl_mem values = take_values(multigrid, &arrays->values, is_held, arrays->entry_count, shift);
    taken->matrix = kiln_object_keep(
        k, multigrid,
        matrix_create(k, call,
                      KILN_MATRIX_OPTIONS(.type = multigrid->type, .row_count = arrays->row_count,
                                          .column_count = arrays->column_count,
                                          .values_buffer = values,
                                          .row_starts_buffer = arrays->row_starts,
                                          .columns_buffer = arrays->columns,
                                          .tuned_for = multigrid->tuned_for),
                      NULL));
    if (taken->matrix)
        product_build(&taken->product, taken->matrix, multigrid,
                      (struct product_program){
                          "cycle", (const char *const[]){multigrid_cycle_rows_text, NULL},
                          multigrid_cycle_text, "", multigrid->type});
}

/* The steps are the inverses of the polynomial's roots. A matrix that is not symmetric may have
 * complex eigenvalues, where only plain Jacobi steps are safe. */
static void choose_steps(struct cycle_level *level, size_t degree, bool is_symmetric)
{
    const double middle = (1 + SMOOTHED_FROM) / 2, radius = (1 - SMOOTHED_FROM) / 2;
    level->degree = degree;
    for (size_t i = 0; i < degree; i++)
        level->steps[i] =
            is_symmetric ? 1 / (middle + radius * cos(M_PI * ((double)i + 0.5) / (double)degree))
                         : JACOBI_STEP;
}

static void take_levels(struct multigrid *multigrid, const char *call, struct hierarchy *hierarchy,
                        bool is_symmetric)
{
    int shift = multigrid->matrix_shift;
    multigrid->level_count = hierarchy->level_count;
    /* The finest comes last, since its copy frees nothing. */
    for (size_t i = hierarchy->level_count; i-- > 0;) {
        struct level_arrays *arrays = &hierarchy->levels[i];
        struct cycle_level *level = &multigrid->levels[i];
        size_t rows = arrays->a.row_count;
        if (i + 1 < hierarchy->level_count) {
            take_matrix(multigrid, call, &arrays->p, true, 0, &level->p);
            take_matrix(multigrid, call, &arrays->r, true, 0, &level->r);
        }
        level->inverse = take_values(multigrid, &arrays->inverse, true, rows, -shift);
        take_matrix(multigrid, call, &arrays->a, i > 0 || hierarchy->owns_finest, shift, &level->a);
        level->y = new_vector(multigrid, multigrid->type, rows);
        level->x = new_vector(multigrid, multigrid->type, rows);
        level->spare = new_vector(multigrid, multigrid->type, rows);
        choose_steps(level, i ? COARSER_DEGREE : FINEST_DEGREE, is_symmetric);
    }
}

static void choose_type(struct multigrid *multigrid, struct diagonal_range range)
{
    int middle = (range.least + range.most) / 2;
    bool narrows = multigrid->outer_type == KILN_DOUBLE &&
                   range.most - range.least <= WIDEST_F32_RANGE &&
                   range.cancellation <= MOST_F32_CANCELLATION;
    multigrid->type = narrows ? KILN_FLOAT : multigrid->outer_type;
    multigrid->matrix_shift = narrows ? -middle : 0;
    multigrid->input_exponent = narrows ? 0 : middle / 2;
}

static void build_vector_kernels(struct multigrid *multigrid)
{
    kiln *k = multigrid->k;
    const struct embedded_program program = {
        "<kiln>/cycle/vectors.cl", (const char *const[]){multigrid_vectors_text, NULL}, "",
        .types = {{"REAL", multigrid->type}, {"OUTER", multigrid->outer_type}}};
    multigrid->narrow = embedded_kernel(k, multigrid, program, "narrow");
    multigrid->choose_factors = embedded_kernel(k, multigrid, program, "choose_factors");
    multigrid->enter = embedded_kernel(k, multigrid, program, "enter");
    multigrid->leave = embedded_kernel(k, multigrid, program, "leave");
    multigrid->factors = new_vector(multigrid, multigrid->outer_type, 3);
}

struct multigrid *multigrid_create(const char *call, struct multigrid_problem problem)
{
    static const kiln_object_kind kind = {sizeof kind, sizeof(struct multigrid), NULL};
    kiln *k = problem.matrix->k;
    struct multigrid *multigrid = kiln_object_create(k, &kind);
    if (!multigrid)
        return NULL;
    *multigrid = (struct multigrid){k, .outer_type = problem.matrix->info.type,
                                    .tuned_for = matrix_tuned_for(problem.matrix)};
    struct hierarchy hierarchy;
    hierarchy_build(&hierarchy, work_on(problem.matrix, call), problem);
    if (!kiln_status(k)) {
        choose_type(multigrid, hierarchy.range);
        build_vector_kernels(multigrid);
        take_levels(multigrid, call, &hierarchy, problem.is_symmetric);
    }
    hierarchy_release(&hierarchy, k);
    if (!kiln_status(k))
        return multigrid;
    kiln_release(k, multigrid);
    return NULL;
}

/* As in kernels/cycle_rows.cl. */
struct cycle_product {
    cl_mem in, own, y, inverse, out;
    double own_factor, y_factor, product_factor;
    bool is_residual;
};

static void multiply(const struct cycle_matrix *matrix, struct cycle_product with)
{
    kiln_type type = matrix->matrix->info.type;
    const kiln_argument arguments[] = {kiln_untyped(with.in),
                                       buffer_or_null(with.own),
                                       buffer_or_null(with.y),
                                       buffer_or_null(with.inverse),
                                       kiln_untyped(with.out),
                                       real_argument(type, with.own_factor),
                                       real_argument(type, with.y_factor),
                                       real_argument(type, with.product_factor),
                                       count_argument(with.is_residual)};
    product_run(matrix->matrix, &matrix->product,
                (struct product_launch){arguments, .argument_count = COUNT_OF(arguments)});
}

/* Takes the smoother's steps from `first` on. Each is x + step * (y - WAx). */
static void smooth(struct cycle_level *level, size_t first)
{
    for (size_t i = first; i < level->degree; i++) {
        cl_mem x = level->x;
        multiply(&level->a, (struct cycle_product){x, x, level->y, level->inverse, level->spare,
                                                   .own_factor = 1, .y_factor = level->steps[i],
                                                   .product_factor = -level->steps[i]});
        level->x = level->spare;
        level->spare = x;
    }
}

/* From x = 0, the first two steps take one product. */
static void smooth_from_zero(struct cycle_level *level)
{
    const double *steps = level->steps;
    multiply(&level->a, (struct cycle_product){level->y, NULL, level->y, level->inverse, level->x,
                                               .y_factor = steps[0] + steps[1],
                                               .product_factor = -steps[0] * steps[1]});
    smooth(level, 2);
}

static void queue_cycle(struct multigrid *multigrid)
{
    struct cycle_level *level = multigrid->levels, *last = level + multigrid->level_count - 1;
    for (; level < last; level++) {
        smooth_from_zero(level);
        multiply(&level->a, (struct cycle_product){level->x, NULL, level->y, level->inverse,
                                                   level->spare, .is_residual = true});
        multiply(&level->r, (struct cycle_product){level->spare, .inverse = level[1].inverse,
                                                   .out = level[1].y, .product_factor = 1});
    }
    smooth_from_zero(last);
    while (level-- > multigrid->levels) {
        multiply(&level->p, (struct cycle_product){level[1].x, level->x, .out = level->x,
                                                   .own_factor = 1, .product_factor = 1});
        smooth(level, 0);
    }
}

void multigrid_apply(struct multigrid *multigrid, struct vector_place from, struct vector_place to)
{
    kiln *k = multigrid->k;
    struct cycle_level *finest = multigrid->levels;
    size_t rows = finest->a.matrix->info.row_count;
    cl_mem input = from.buffer;
    cl_ulong first = from.first;
    kiln_reduce_to(k, finest->y, multigrid->factors,
                   KILN_REDUCE_OPTIONS(.operation = KILN_MAX, .map = "fabs(input[first + i])",
                                       .variables = KILN_VARIABLES(input, first),
                                       .when = KILN_ASYNC()));
    kiln_run(k, multigrid->choose_factors, range_of_groups(1, 1), multigrid->factors,
             multigrid->input_exponent, multigrid->matrix_shift);
    kiln_run(k, multigrid->enter, range_for(multigrid, rows), rows, kiln_untyped(input), first,
             multigrid->factors, finest->inverse, finest->y);
    queue_cycle(multigrid);
    kiln_run(k, multigrid->leave, range_for(multigrid, rows), rows, finest->x, multigrid->factors,
             kiln_untyped(to.buffer), (cl_ulong)to.first);
}
