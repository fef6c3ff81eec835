/* Multiplies on the host, on all cores, and compares each row. */
#include "product_check.h"

#include "parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct multiplication {
    const linear_system *a;
    expected_vector x, y; /* without an x, it is a's b */
} multiplication;

static void multiply_rows(void *context, size_t first, size_t end)
{
    const multiplication *work = context;
    const linear_system *a = work->a;
    for (size_t row = first; row < end; row++) {
        double sum = 0, size = 0;
        for (size_t i = a->row_starts[row]; i < a->row_starts[row + 1]; i++) {
            uint32_t column = a->columns[i];
            double value = system_get(a, a->values, i);
            double x = work->x.values ? work->x.values[column] : system_get(a, a->b, column);
            sum += value * x;
            size += fabs(value) * (work->x.values ? work->x.sizes[column] : fabs(x));
        }
        work->y.values[row] = sum;
        work->y.sizes[row] = size;
    }
}

expected_vector expect_product(const linear_system *a, bool twice)
{
    multiplication work = {.a = a};
    for (int times = twice ? 2 : 1; times > 0; times--) {
        work.x = work.y;
        work.y = (expected_vector){allocate_zeros(a->n, sizeof(double)),
                                   allocate_zeros(a->n, sizeof(double))};
        in_parallel(a->n, multiply_rows, &work);
        expected_free(work.x);
    }
    return work.y;
}

void expected_free(expected_vector expected)
{
    free(expected.values);
    free(expected.sizes);
}

typedef struct comparison {
    const linear_system *a;
    expected_vector expected;
    const void *result; /* a vector, or a linear_system */
    size_t stride;
    double factor;
    atomic_bool differs;
} comparison;

static bool is_close(const comparison *work, size_t row, double value)
{
    double allowed = work->a->is_double ? 1e-13 : 1e-5;
    return fabs(value - work->expected.values[row]) <= allowed * work->expected.sizes[row];
}

static void compare_elements(void *context, size_t first, size_t end)
{
    comparison *work = context;
    for (size_t i = first; i < end; i++)
        if (!is_close(work, i, system_get(work->a, work->result, i * work->stride) / work->factor))
            work->differs = true;
}

bool vector_is_right(const linear_system *a, expected_vector expected, const void *y, size_t stride,
                     double factor)
{
    comparison work = {a, expected, y, stride, factor, false};
    in_parallel(a->n, compare_elements, &work);
    return !work.differs;
}

static bool row_is_right(const comparison *work, size_t row)
{
    const linear_system *a = work->a, *square = work->result;
    size_t start = square->row_starts[row], end = square->row_starts[row + 1];
    if (start > end || end > square->entries)
        return false;
    double sum = 0;
    for (size_t i = start; i < end; i++) {
        uint32_t column = square->columns[i];
        if (column >= a->n || (i > start && column <= square->columns[i - 1]))
            return false;
        sum += system_get(a, square->values, i) * system_get(a, a->b, column);
    }
    return is_close(work, row, sum);
}

static void compare_rows(void *context, size_t first, size_t end)
{
    comparison *work = context;
    for (size_t row = first; row < end; row++)
        if (!row_is_right(work, row))
            work->differs = true;
}

bool square_is_right(const linear_system *a, expected_vector expected, const linear_system *square)
{
    comparison work = {a, expected, square, 1, 1, false};
    in_parallel(a->n, compare_rows, &work);
    return !work.differs;
}
