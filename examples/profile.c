/* Prints where the device's time went. With KILN_TRACE=trace.json it also leaves a timeline.
 * Run it in the folder that has saxpy.cl. */
#include <kiln/kiln.h>

#include <stdio.h>

#define COUNT 100000
#define STEPS 20

int main(void)
{
    static float values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 1;

    kiln *k = kiln_open(KILN_OPTIONS(.profile = true));
    cl_kernel saxpy = kiln_kernel(k, kiln_program_file(k, "saxpy.cl", NULL), "saxpy");
    cl_mem x = kiln_array(k, values, COUNT), y = kiln_array(k, values, COUNT);
    for (int step = 0; step < STEPS; step++)
        kiln_run(k, saxpy, kiln_1d(COUNT), 2.0f, x, y);
    kiln_read(k, y, values, sizeof values);

    fputs(kiln_profile_text(k), stdout);
    cl_int failed = kiln_status(k);
    if (failed)
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);
    return failed || values[COUNT - 1] != 1 + 2 * STEPS;
}
