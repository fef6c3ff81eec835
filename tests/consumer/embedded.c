/* SAXPY from a kernel and a header that are compiled in, so that it runs in any folder. */
#include "scaled.kiln.h"

#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
    size_t n = sizeof x / sizeof *x;

    kiln *k = kiln_open(NULL);
    cl_program p = kiln_program_create(k, &scaled_program);
    cl_mem dx = kiln_array(k, x, n), dy = kiln_array(k, y, n);
    kiln_run(k, kiln_kernel(k, p, "saxpy"), kiln_1d(n), 2.0f, dx, dy);
    cl_int failed = kiln_read(k, dy, y, n * sizeof *y);
    if (failed)
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);

    return failed ? 1 : printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]) < 0;
}
