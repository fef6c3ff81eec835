/* Writes arrays and coordinates with 17 digits, which tell any two doubles apart. */
#include "base/ascii.h"
#include "formats/market.h"

void market_write_array(FILE *stream, struct market_array array)
{
    locale_t before = uselocale(ascii_locale());
    fprintf(stream, "%%%%MatrixMarket matrix array real general\n%zu %zu\n", array.rows,
            array.columns);
    for (size_t column = 0; column < array.columns; column++)
        for (size_t row = 0; row < array.rows; row++)
            fprintf(stream, "%.17g\n",
                    array.values[row * array.row_step + column * array.column_step]);
    uselocale(before);
}

void market_write_coordinates(FILE *stream, const struct market_matrix *matrix)
{
    locale_t before = uselocale(ascii_locale());
    fprintf(stream, "%%%%MatrixMarket matrix coordinate real general\n%zu %zu %zu\n", matrix->rows,
            matrix->columns, market_value_count(matrix));
    for (size_t row = 0; row < matrix->rows && !ferror(stream); row++)
        for (size_t at = matrix->row_starts[row]; at < matrix->row_starts[row + 1]; at++)
            fprintf(stream, "%zu %zu %.17g\n", row + 1, (size_t)matrix->column_indices[at] + 1,
                    matrix->values[at]);
    uselocale(before);
}
