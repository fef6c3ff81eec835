/* One checked SGEMM of CLBlast's, and the time that it spends getting its kernels. */
#include "build_clock.h"
#include "plain.h"

#include <clblast_c.h>

#define SIDE ((size_t)512)

static float left[SIDE * SIDE], right[SIDE * SIDE], product[SIDE * SIDE];

static double weight(size_t column)
{
    return (double)column + 1;
}

/* Compares product × weights with left × (right × weights), which takes a small part of the time
 * that a second product would add to the process. Small whole numbers make both exact. */
static void check_product(void)
{
    double weighted[SIDE] = {0};
    for (size_t i = 0; i < SIDE * SIDE; i++)
        weighted[i / SIDE] += right[i] * weight(i % SIDE);
    for (size_t row = 0; row < SIDE; row++) {
        double expected = 0, found = 0;
        for (size_t column = 0; column < SIDE; column++) {
            expected += left[row * SIDE + column] * weighted[column];
            found += product[row * SIDE + column] * weight(column);
        }
        if (found != expected)
            fail("row %zu of the product is wrong", row);
    }
}

int main(void)
{
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        left[i] = (float)(i % 7);
        right[i] = (float)(i % 11);
    }
    plain opencl = plain_open();
    cl_mem a = plain_buffer(&opencl, left, sizeof left);
    cl_mem b = plain_buffer(&opencl, right, sizeof right);
    cl_mem c = plain_buffer(&opencl, product, sizeof product);
    check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIDE, SIDE,
                       SIDE, 1, a, 0, SIDE, b, 0, SIDE, 0, c, 0, SIDE, &opencl.queue, NULL),
          "CLBlastSgemm");
    plain_read(&opencl, c, product, sizeof product);
    check_product();
    double trace = 0;
    for (size_t i = 0; i < SIDE; i++)
        trace += product[i * SIDE + i];
    report("trace", trace);
    report("builds", build_clock_seconds());

    CLBlastClearCache();
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    clReleaseMemObject(c);
    plain_close(&opencl);
    return 0;
}
