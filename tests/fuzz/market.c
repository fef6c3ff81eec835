/* Fuzzes the Matrix Market reader, and compares its numbers with strtod's. */
#include "harness/harness.h"

#include "formats/market.h"
#include "formats/market/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void fuzz_prepare(void)
{
    static const char *const seeds[] = {
        "%%MatrixMarket matrix coordinate real general\n% a\n\n2 3 3\n1 3 1e-3\n2 1 -.5\n1 3 inf\n",
        "%%MatrixMarket matrix coordinate real symmetric\r3 3 3\r2 1 1D+2\r1 2 100\r2 3 7",
        "%MatrixMarket matrix coordinate integer skew-symmetric\r\n2 2 1\r\n2 1 4\r\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
        "\xef\xbb\xbf%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n",
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
        "%%MatrixMarket vector coordinate double general\n4 1\n3 2.5\n",
        "-1.2345678901234567e-100"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_add_seed(bytes_of(seeds[i]));
    decimal_prepare();
}

static void check_number(struct bytes input)
{
    char text[64] = "";
    memcpy(text, input.data, input.size < sizeof text - 2 ? input.size : sizeof text - 2);
    text[strspn(text, "0123456789+-.eE")] = '\n';
    double value = 0;
    char *end = decimal_parse(text, &value), *expected_end;
    double expected = strtod(text, &expected_end);
    if (end)
        fuzz_require(end == expected_end && value == expected &&
                     !signbit(value) == !signbit(expected));
}

static void check_rows(const struct market_matrix *matrix, size_t input_size)
{
    fuzz_require(matrix->rows <= MARKET_FREE_ROWS || matrix->rows <= input_size);
    fuzz_require(matrix->row_starts[0] == 0);
    for (size_t row = 0; row < matrix->rows; row++) {
        size_t start = matrix->row_starts[row], end = matrix->row_starts[row + 1];
        fuzz_require(start <= end);
        for (size_t at = start; at < end; at++)
            fuzz_require(
                matrix->column_indices[at] < matrix->columns &&
                (at == start || matrix->column_indices[at - 1] < matrix->column_indices[at]));
    }
}

void fuzz_one(struct bytes input)
{
    if (input.size == 0)
        return;
    check_number(input);
    FILE *stream = fmemopen((void *)input.data, input.size, "r");
    fuzz_require(stream);
    struct market_matrix matrix;
    struct format_error error = {""};
    if (market_read(stream, 0, &matrix, &error))
        fuzz_require(matrix.values && market_value_count(&matrix) <= 2 * input.size);
    else
        fuzz_require(!matrix.values && !matrix.row_starts && *error.text);
    if (matrix.row_starts)
        check_rows(&matrix, input.size);
    market_free(&matrix);
    fclose(stream);
}
