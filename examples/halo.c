/* Wraps the last column of a grid round to its first, and cuts that out into a vector. */
#include <kiln/kiln.h>

#include <stdio.h>

#define ROWS 4
#define COLUMNS 6

int main(void)
{
    float grid[ROWS][COLUMNS], column[ROWS + 1] = {0};
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            grid[y][x] = (float)(10 * y + x);
    const kiln_layout last = {.origin = {(COLUMNS - 1) * sizeof(float)}, .row_pitch = sizeof *grid};
    const kiln_layout first = {.row_pitch = sizeof *grid};

    kiln *k = kiln_open(NULL);
    cl_mem cells = kiln_array(k, &grid[0][0], sizeof grid / sizeof(float));
    kiln_rectangle_copy(
        k, cells, cells,
        KILN_RECTANGLE(.extent = {sizeof(float), ROWS, 1}, .from = last, .to = first), NULL);

    kiln_vector *edge = kiln_vector_create(k, KILN_FLOAT, 0, ROWS, NULL);
    kiln_rectangle_copy(k, kiln_vector_buffer(edge), cells,
                        KILN_RECTANGLE(.extent = {sizeof(float), ROWS, 1}, .from = first), NULL);
    kiln_vector_append(k, edge, &(float){-1}, 1, NULL);
    kiln_vector_read(k, edge, 0, column, kiln_vector_length(edge), NULL);
    bool failed = kiln_status(k) != CL_SUCCESS;
    if (failed)
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);

    for (int y = 0; y <= ROWS; y++) {
        printf("%g%c", column[y], y < ROWS ? ' ' : '\n');
        failed |= column[y] != (y < ROWS ? grid[y][COLUMNS - 1] : -1);
    }
    return failed;
}
