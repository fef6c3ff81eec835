/* Conjugate gradients from a matrix and the primitives. The host waits only for the answer. */
#include <kiln/kiln.h>

#include <stdio.h>

enum {
    SIDE = 32,
    N = SIDE * SIDE
};

/* The Laplacian of a square grid, with zeros around it. Triplets may come in any order. */
static kiln_matrix *laplacian(kiln *k)
{
    static uint32_t rows[5 * N], columns[5 * N];
    static float values[5 * N];
    size_t count = 0;
    for (uint32_t row = 0; row < N; row++) {
        const uint32_t around[] = {row, row - SIDE, row + SIDE, row % SIDE > 0 ? row - 1 : N,
                                   row % SIDE < SIDE - 1 ? row + 1 : N};
        for (size_t i = 0; i < 5; i++)
            if (around[i] < N) {
                rows[count] = row;
                columns[count] = around[i];
                values[count++] = i == 0 ? 4 : -1;
            }
    }
    return kiln_matrix_create(k, KILN_MATRIX_OPTIONS(.row_count = N, .entry_count = count,
                                                     .rows = rows, .columns = columns,
                                                     .values_array = KILN_INPUT(values)));
}

/* Queues so many iterations. r starts as b - Ax. */
static void iterate(kiln *k, kiln_matrix *a, cl_mem x, cl_mem r, size_t n, int iterations)
{
    const kiln_when *async = KILN_ASYNC();
    const kiln_transform_options *queued = KILN_TRANSFORM_OPTIONS(.when = async);
    cl_mem p = kiln_scratch(k, KILN_FLOAT, n), q = kiln_scratch(k, KILN_FLOAT, n);
    cl_mem pq = kiln_scratch(k, KILN_FLOAT, 1), rr = kiln_scratch(k, KILN_FLOAT, 1);
    cl_mem next = kiln_scratch(k, KILN_FLOAT, 1);
    kiln_transform(k, "p = r", KILN_VARIABLES(p, r), queued);
    kiln_reduce_to(k, r, rr, KILN_REDUCE_OPTIONS(.map = "x * x", .when = async));
    for (int i = 0; i < iterations; i++) {
        kiln_matrix_multiply(k, 1, a, p, 0, q, KILN_MULTIPLY_OPTIONS(.when = async));
        kiln_reduce_to(
            k, p, pq,
            KILN_REDUCE_OPTIONS(.map = "x * q", .variables = KILN_VARIABLES(q), .when = async));
        kiln_transform(k, "float s = pq[0] > 0 ? rr[0] / pq[0] : 0; x += s * p; r -= s * q",
                       KILN_VARIABLES(x, r, p, q, rr, pq), queued);
        kiln_reduce_to(k, r, next, KILN_REDUCE_OPTIONS(.map = "x * x", .when = async));
        kiln_transform(k, "p = r + (rr[0] > 0 ? next[0] / rr[0] : 0) * p",
                       KILN_VARIABLES(p, r, next, rr), queued);
        cl_mem spare = rr;
        rr = next;
        next = spare;
    }
    const cl_mem used[] = {p, q, pq, rr, next};
    for (size_t i = 0; i < 5; i++)
        kiln_release(k, used[i]);
}

int main(void)
{
    kiln *k = kiln_open(NULL);
    kiln_matrix *a = laplacian(k);

    /* A system whose answer is known. */
    cl_mem known = kiln_zeros(k, KILN_FLOAT, N), r = kiln_zeros(k, KILN_FLOAT, N);
    kiln_transform(k, "known = 2 + cos((float)i)", KILN_VARIABLES(known), NULL);
    kiln_matrix_multiply(k, 1, a, known, 0, r, NULL);

    cl_mem x = kiln_zeros(k, KILN_FLOAT, N);
    iterate(k, a, x, r, N, 120);
    float error = 0;
    cl_int status = kiln_reduce(k, x, &error,
                                KILN_REDUCE_OPTIONS(.operation = KILN_NORM, .map = "x - known",
                                                    .variables = KILN_VARIABLES(known)));
    if (status)
        fprintf(stderr, "%s\n", kiln_error(k));
    else
        printf("the error's norm is %.5f\n", error);
    kiln_close(k);
    return status ? 1 : 0;
}
