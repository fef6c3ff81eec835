/* Enlarges a ramp of two pixels to four with a linear sampler. Run it beside enlarge.cl. */
#include <kiln/kiln.h>

#include <math.h>
#include <stdio.h>

int main(void)
{
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const float ramp[2][4] = {{0, 0, 0, 1}, {8, 0, 0, 1}}, wanted[4] = {0, 2, 6, 8};
    float row[4][4] = {{0}};

    kiln *k = kiln_open(NULL);
    cl_mem in = kiln_image_create(k, KILN_IMAGE_OPTIONS(.width = 2, .height = 1, .format = format,
                                                        .data = ramp, .data_size = sizeof ramp));
    cl_mem out =
        kiln_image_create(k, KILN_IMAGE_OPTIONS(.width = 4, .height = 2, .format = format));
    cl_sampler linear = kiln_sampler_create(
        k, KILN_SAMPLER_OPTIONS(.normalized = true, .filter = CL_FILTER_LINEAR));
    cl_program program = kiln_program_file(k, "enlarge.cl", NULL);
    kiln_run(k, kiln_kernel(k, program, "enlarge"), kiln_2d(4, 2), in, linear, out);
    cl_int failed = kiln_image_read(k, out, row, sizeof row, KILN_IMAGE_AREA(.origin[1] = 1), NULL);
    if (failed)
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);

    for (size_t x = 0; x < 4; x++)
        failed |= !(fabsf(row[x][0] - wanted[x]) < 0.1f);
    printf("%.1f %.1f %.1f %.1f\n", row[0][0], row[1][0], row[2][0], row[3][0]);
    return failed ? 1 : 0;
}
