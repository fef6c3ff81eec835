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
