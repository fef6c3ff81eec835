/* Bins random particles into the cells of a grid, with no kernel of its own. */
#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    const size_t count = 200000;
    const cl_uint side = 16, cell_count = side * side;
    kiln *k = kiln_open(NULL);

    /* A cloud around the middle of the unit square. */
    cl_mem place = kiln_zeros(k, KILN_VECTOR(KILN_FLOAT, 2), count);
    kiln_random(
        k, place,
        KILN_RANDOM_OPTIONS(.seed = 1, .distribution = KILN_NORMAL, .mean = 0.4, .deviation = 0.1));

    /* Sorting by cell puts each cell's particles side by side. */
    cl_mem cell = kiln_zeros(k, KILN_UINT, count);
    kiln_transform(k,
                   "uint2 at = min(convert_uint2_sat(place * (float)side), side - 1);"
                   "cell = at.y * side + at.x",
                   KILN_VARIABLES(cell, place, side), NULL);
    kiln_sort(k, cell, KILN_SORT_OPTIONS(.values = place));

    /* Cell c has the particles from start[c] up to start[c + 1]. */
    cl_mem start = kiln_zeros(k, KILN_UINT, cell_count + 1);
    kiln_transform(k, "start = i", KILN_VARIABLES(start), NULL);
    kiln_search(k, cell, start, start, NULL);

    cl_uint most = 0;
    size_t fullest = 0;
    kiln_reduce(k, start, &most,
                KILN_REDUCE_OPTIONS(.operation = KILN_MAX, .map = "i + 1 < n ? x[i + 1] - x : 0",
                                    .place = &fullest));
    cl_float2 sum = {{0}};
    kiln_reduce(k, place, &sum, NULL);

    cl_int status = kiln_status(k);
    if (status)
        fprintf(stderr, "%s\n", kiln_error(k));
    else
        printf("the centre is at %.2f, %.2f\ncell %zu, %zu is the fullest, with %u particles\n",
               sum.s[0] / (float)count, sum.s[1] / (float)count, fullest % side, fullest / side,
               most);
    kiln_close(k);
    return status ? 1 : 0;
}
