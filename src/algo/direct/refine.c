/* Iterative refinement with residuals in long double, and the error bound of Arioli, Demmel and
 * Duff. All work is on the scaled system, with b brought near 1 by a power of two. */
#include "algo/direct/refine.h"

#include "algo/direct/factors.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MOST_STEPS 10

/* An unknown that should be zero comes out as noise. So in a row's size, each one counts as at
 * least this share of the largest. */
#define LEAST_SHARE 1e-6

/* A matrix counts as singular if rounding it could move x by this share of itself. For one that is
 * exactly singular the estimate comes out near 1 or above. */
#define SINGULAR_ERROR 0.1

#define RECOVERED_ERROR 0.05

struct refinement {
    int exponent; /* b and x are the caller's, over 2 to this power */
    long double *residual;
    double *b, *x, *sizes, *step, *work;
    int *signs;
};
#define DOUBLE_VECTORS 5

struct refinement *refinement_create(size_t n)
{
    struct refinement *own = malloc(sizeof *own);
    long double *residual =
        calloc(n, sizeof(long double) + DOUBLE_VECTORS * sizeof(double) + sizeof(int));
    if (!own || !residual) {
        free(own);
        free(residual);
        return NULL;
    }
    double *b = (double *)(residual + n);
    *own = (struct refinement){.residual = residual,
                               .b = b,
                               .x = b + n,
                               .sizes = b + 2 * n,
                               .step = b + 3 * n,
                               .work = b + 4 * n,
                               .signs = (int *)(b + DOUBLE_VECTORS * n)};
    return own;
}

void refinement_free(struct refinement *refinement)
{
    if (refinement)
        free(refinement->residual);
    free(refinement);
}

/* NaN if any element is. */
static double largest_of(const double *vector, int n)
{
    double largest = 0;
    for (int i = 0; i < n && !isnan(largest); i++)
        largest = fabs(vector[i]) <= largest ? largest : fabs(vector[i]);
    return largest;
}

/* Scales the caller's vectors. Without an x, it starts from zeros. */
static void load(struct direct_solver *direct, const double *b, const double *x)
{
    const struct host_matrix *matrix = &direct->matrix;
    struct refinement *own = direct->refinement;
    own->exponent = 4 * DBL_MIN_EXP;
    for (int i = 0; i < matrix->n; i++)
        if (b[i] != 0 && ilogb(b[i]) + ilogb(matrix->row_scales[i]) > own->exponent)
            own->exponent = ilogb(b[i]) + ilogb(matrix->row_scales[i]);
    for (int i = 0; i < matrix->n; i++) {
        own->b[i] = ldexp(b[i], ilogb(matrix->row_scales[i]) - own->exponent);
        own->x[i] = x ? ldexp(x[i], -ilogb(matrix->column_scales[i]) - own->exponent) : 0;
    }
}

/* Also finds the rows' sizes, |A||x| + |b|, in which no unknown counts as less than `least`. */
static void find_residual(struct direct_solver *direct, double least)
{
    const struct host_matrix *matrix = &direct->matrix;
    struct refinement *own = direct->refinement;
    for (int row = 0; row < matrix->n; row++) {
        own->residual[row] = own->b[row];
        own->sizes[row] = fabs(own->b[row]);
    }
    for (int column = 0; column < matrix->n; column++) {
        long double x = own->x[column];
        double size = fmax(fabs(own->x[column]), least);
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++) {
            own->residual[matrix->rows[place]] -= matrix->values[place] * x;
            own->sizes[matrix->rows[place]] += fabs(matrix->values[place]) * size;
        }
    }
}

/* Puts the correction for x into `step`, and returns its largest element. */
static double find_step(struct direct_solver *direct)
{
    struct refinement *own = direct->refinement;
    find_residual(direct, 0);
    for (int i = 0; i < direct->matrix.n; i++)
        own->step[i] = (double)own->residual[i];
    direct->factors->factoriser->solve(direct->factors, own->step, false);
    return largest_of(own->step, direct->matrix.n);
}

/* Starts from x = 0. */
static void refine(struct direct_solver *direct)
{
    struct refinement *own = direct->refinement;
    double last = INFINITY;
    for (int count = 0; count < MOST_STEPS; count++) {
        double size = find_step(direct);
        if (count > 0 && !(size < last / 2))
            break;
        for (int i = 0; i < direct->matrix.n; i++)
            own->x[i] += own->step[i];
        if (size <= DBL_EPSILON * largest_of(own->x, direct->matrix.n))
            break;
        last = size;
    }
}

bool refine_solve(struct direct_solver *direct, const double *b, double *x)
{
    const struct host_matrix *matrix = &direct->matrix;
    const struct refinement *own = direct->refinement;
    load(direct, b, NULL);
    refine(direct);
    bool underflows = false;
    for (int i = 0; i < matrix->n; i++) {
        x[i] = ldexp(own->x[i], ilogb(matrix->column_scales[i]) + own->exponent);
        underflows |= own->x[i] != 0 && fabs(x[i]) < DBL_MIN;
    }
    return underflows;
}

struct direct_residuals refine_residuals(struct direct_solver *direct, const double *b,
                                         const double *x)
{
    const struct host_matrix *matrix = &direct->matrix;
    const struct refinement *own = direct->refinement;
    load(direct, b, x);
    find_residual(direct, LEAST_SHARE * largest_of(own->x, matrix->n));
    long double plain = 0, plain_b = 0, scaled = 0, scaled_b = 0;
    for (int i = 0; i < matrix->n; i++) {
        long double squared = own->residual[i] * own->residual[i];
        long double b_squared = (long double)own->b[i] * own->b[i];
        long double unit = matrix->row_scales[i], size = fmax(own->sizes[i], DBL_MIN);
        plain += squared / (unit * unit);
        plain_b += b_squared / (unit * unit);
        scaled += squared / (size * size);
        scaled_b += b_squared / (size * size);
    }
    return (struct direct_residuals){(double)sqrtl(plain / plain_b),
                                     (double)sqrtl(scaled / scaled_b)};
}

static void multiply_elements(double *vector, const double *factors, int n)
{
    for (int i = 0; factors && i < n; i++)
        vector[i] *= factors[i];
}

/* Estimates the largest element of |inverse of A| times `sizes`. Each is first multiplied by its
 * unit, if there are any. */
static double estimate_effect(struct direct_solver *direct, const double *units)
{
    struct refinement *own = direct->refinement;
    struct factors *factors = direct->factors;
    int n = direct->matrix.n, request = 0, saved[3] = {0};
    double estimate = 0;
    for (;;) {
        factors->estimate_norm(&n, own->work, own->step, own->signs, &estimate, &request, saved);
        if (request == 0)
            return estimate;
        multiply_elements(own->step, request == 1 ? units : own->sizes, n);
        factors->factoriser->solve(factors, own->step, request == 1);
        multiply_elements(own->step, request == 1 ? own->sizes : units, n);
    }
}

struct direct_errors refine_errors(struct direct_solver *direct, const double *b, const double *x,
                                   double rounding)
{
    const struct host_matrix *matrix = &direct->matrix;
    struct refinement *own = direct->refinement;
    load(direct, b, x);
    find_residual(direct, 0);
    for (int i = 0; i < matrix->n; i++)
        own->sizes[i] = (double)fabsl(own->residual[i]) + rounding * own->sizes[i];
    double effect = estimate_effect(direct, matrix->column_scales);
    double bound = effect / ldexp(largest_of(x, matrix->n), -own->exponent);

    /* Singularity is judged without the units, in which a singular part of x may be too small to
     * show, and for f64 whatever the caller's type is. Mostly the first estimate rules it out. */
    double least_unit = INFINITY, largest = largest_of(own->x, matrix->n);
    for (int i = 0; i < matrix->n; i++)
        least_unit = fmin(least_unit, matrix->column_scales[i]);
    double sensitivity = effect / least_unit / rounding / largest;
    if (!(sensitivity * DBL_EPSILON < SINGULAR_ERROR)) {
        find_residual(direct, 0);
        sensitivity = estimate_effect(direct, NULL) / largest;
    }
    return (struct direct_errors){.bound = isnan(bound) ? INFINITY : bound,
                                  .is_singular = !(sensitivity * DBL_EPSILON < SINGULAR_ERROR)};
}

static double known_x(int i)
{
    return 2 + sin(i);
}

/* Makes b that of the known x, and x zero. */
static void load_known(struct direct_solver *direct)
{
    struct refinement *own = direct->refinement;
    for (int i = 0; i < direct->matrix.n; i++) {
        own->b[i] = 0;
        own->x[i] = -known_x(i);
    }
    find_residual(direct, 0);
    for (int i = 0; i < direct->matrix.n; i++) {
        own->b[i] = (double)own->residual[i];
        own->x[i] = 0;
    }
}

bool refine_recovers(struct direct_solver *direct)
{
    struct refinement *own = direct->refinement;
    load_known(direct);
    refine(direct);
    for (int i = 0; i < direct->matrix.n; i++)
        own->x[i] -= known_x(i);
    return largest_of(own->x, direct->matrix.n) < RECOVERED_ERROR;
}

double refine_trial(struct direct_solver *direct)
{
    struct refinement *own = direct->refinement;
    int n = direct->matrix.n;
    load_known(direct);
    find_step(direct);
    for (int i = 0; i < n; i++)
        own->x[i] = own->step[i];
    find_residual(direct, 1);
    for (int i = 0; i < n; i++)
        own->step[i] = (double)own->residual[i] / own->sizes[i];
    return largest_of(own->step, n);
}
