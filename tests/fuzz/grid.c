/* Fuzzes the reader of typed weights and vectors. */
#include "harness/harness.h"

#include "formats/grid.h"

#include <math.h>
#include <stdlib.h>

void fuzz_prepare(void)
{
    static const char *const seeds[] = {"1 2\r\n3 4 # a\n", "\xef\xbb\xbfsep=;\n\"1/9\";-2e1;\n",
                                        "[1, 2; 3, 4]", "[[0,5 1],\n {2,3}] // b",
                                        "Title\n,0\n0,2.5\n1,(1+2j)"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_add_seed(bytes_of(seeds[i]));
    fuzz_add_seed((struct bytes){"\xff\xfe\x31\0\t\0\x12\x22\x32\0", 10});
    fuzz_add_seed(bytes_of("%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 1 5\n"));
}

static void check_vectors(struct input_file file)
{
    struct grid grid;
    struct format_error error = {""};
    if (grid_parse_vectors(file, 2, &grid, &error))
        fuzz_require(grid.width && grid.height && grid.width * grid.height <= file.size);
    else
        fuzz_require(!grid.values && *error.text);
    for (size_t i = 0; i < grid.width * grid.height; i++)
        fuzz_require(isfinite(grid.values[i]));
    free(grid.values);
}

void fuzz_one(struct bytes input)
{
    struct input_file file = {(unsigned char *)input.data, input.size};
    check_vectors(file);
    struct grid grid;
    struct format_error error = {""};
    if (grid_parse(file, &grid, &error))
        fuzz_require(grid.width && grid.height && grid.width * grid.height <= GRID_LARGEST_FILE);
    else
        fuzz_require(!grid.values && *error.text);
    for (size_t i = 0; i < grid.width * grid.height; i++)
        fuzz_require(isfinite(grid.values[i]));
    free(grid.values);
}
