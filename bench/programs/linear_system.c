/* Makes the solver's systems, and iterates on them on the host. */
#include "linear_system.h"

#include <math.h>
#include <stdlib.h>

#define DOMINANCE 1.001

/* From 0 to 1, and exact as a float. peers/cupy_cg.py has the same. */
static inline double scattered(size_t i)
{
    uint32_t bits = (uint32_t)i * 2654435761U;
    bits = (bits ^ (bits >> 15)) * 2246822519U;
    return (bits >> 8) * 0x1p-24;
}

static linear_system start_system(size_t n, size_t entries, bool is_double)
{
    size_t size = is_double ? sizeof(double) : sizeof(float);
    linear_system system = {.is_double = is_double,
                            .element_size = size,
                            .n = n,
                            .entries = entries,
                            .values = allocate_zeros(entries, size),
                            .b = allocate_zeros(n, size),
                            .diagonal = allocate_zeros(n, sizeof(double))};
    for (size_t i = 0; i < n; i++)
        system_put(&system, system.b, i, scattered(i));
    return system;
}

linear_system system_dense(size_t n, bool is_double)
{
    linear_system system = start_system(n, n * n, is_double);
    for (size_t row = 0; row < n; row++) {
        double sum = 0;
        for (size_t column = 0; column < n; column++) {
            double value = column == row ? 0 : scattered((row + 1) * n + column);
            system_put(&system, system.values, row * n + column, -value);
            sum += value;
        }
        system.diagonal[row] = (float)(sum * DOMINANCE);
        system_put(&system, system.values, row * n + row, system.diagonal[row]);
    }
    return system;
}

linear_system system_grid(size_t side, bool is_double)
{
    size_t plane = side * side, n = plane * side, entry = 0;
    linear_system system = start_system(n, 7 * n - 6 * plane, is_double);
    system.row_starts = allocate_zeros(n + 1, sizeof(uint32_t));
    system.columns = allocate_zeros(system.entries, sizeof(uint32_t));
    for (size_t row = 0; row < n; row++) {
        size_t x = row % side, y = row / side % side, z = row / plane, last = side - 1;
        const bool inside[] = {z != 0, y != 0, x != 0, true, x != last, y != last, z != last};
        const size_t columns[] = {row - plane, row - side, row - 1,    row,
                                  row + 1,     row + side, row + plane};
        system.diagonal[row] = 6;
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            if (!inside[i])
                continue;
            system_put(&system, system.values, entry,
                       columns[i] == row ? system.diagonal[row] : -1);
            system.columns[entry++] = (uint32_t)columns[i];
        }
        system.row_starts[row + 1] = (uint32_t)entry;
    }
    return system;
}

static void multiply(const linear_system *system, const double *x, double *product)
{
    for (size_t row = 0; row < system->n; row++) {
        double sum = 0;
        if (system->row_starts)
            for (size_t i = system->row_starts[row]; i < system->row_starts[row + 1]; i++)
                sum += system_get(system, system->values, i) * x[system->columns[i]];
        else
            for (size_t i = 0; i < system->n; i++)
                sum += system_get(system, system->values, row * system->n + i) * x[i];
        product[row] = sum;
    }
}

static double *new_vector(const linear_system *system)
{
    return allocate_zeros(system->n, sizeof(double));
}

static double *copy_of_b(const linear_system *system)
{
    double *b = new_vector(system);
    for (size_t i = 0; i < system->n; i++)
        b[i] = system_get(system, system->b, i);
    return b;
}

double *reference_product(const linear_system *system)
{
    double *b = copy_of_b(system), *product = new_vector(system);
    multiply(system, b, product);
    free(b);
    return product;
}

double *reference_jacobi(const linear_system *system, size_t iterations)
{
    double *x = new_vector(system), *product = new_vector(system);
    for (size_t iteration = 0; iteration < iterations; iteration++) {
        if (iteration > 0)
            multiply(system, x, product);
        for (size_t i = 0; i < system->n; i++)
            x[i] += (system_get(system, system->b, i) - product[i]) / system->diagonal[i];
    }
    free(product);
    return x;
}

double *reference_cg(const linear_system *system, size_t iterations)
{
    double *x = new_vector(system), *residual = copy_of_b(system);
    double *direction = new_vector(system), *product = new_vector(system);
    double previous = INFINITY;
    for (size_t iteration = 0; iteration < iterations; iteration++) {
        double weight = 0, curvature = 0;
        for (size_t i = 0; i < system->n; i++)
            weight += residual[i] * residual[i] / system->diagonal[i];
        for (size_t i = 0; i < system->n; i++)
            direction[i] = residual[i] / system->diagonal[i] + weight / previous * direction[i];
        multiply(system, direction, product);
        for (size_t i = 0; i < system->n; i++)
            curvature += direction[i] * product[i];
        for (size_t i = 0; i < system->n; i++) {
            x[i] += weight / curvature * direction[i];
            residual[i] -= weight / curvature * product[i];
        }
        previous = weight;
    }
    free(residual);
    free(direction);
    free(product);
    return x;
}

double relative_error(const linear_system *system, const void *result, const double *expected)
{
    double error = 0, norm = 0;
    for (size_t i = 0; i < system->n; i++) {
        double difference = system_get(system, result, i) - expected[i];
        error += difference * difference;
        norm += expected[i] * expected[i];
    }
    return sqrt(error / norm);
}
