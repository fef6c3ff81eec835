/* Times one reading of a Matrix Market file, and says what it held and how much memory it took. */
#include "support.h"

#include "formats/market.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage: time-market FILE");
    FILE *stream = fopen(argv[1], "rb");
    if (!stream)
        fail("cannot open %s", argv[1]);
    struct market_matrix matrix;
    struct format_error error;
    double resident = resident_bytes(), start = now();
    if (!market_read(stream, 0, &matrix, &error))
        fail("%s: %s", argv[1], error.text);
    double seconds = now() - start, peak = peak_resident_bytes() - resident;

    size_t entries = market_value_count(&matrix), size = entries * sizeof *matrix.values;
    if (matrix.row_starts)
        size += (entries + matrix.rows + 1) * sizeof *matrix.row_starts;
    double sum = 0;
    for (size_t i = 0; i < entries; i++)
        sum += matrix.values[i];
    report("megabytes_a_second", (double)ftello(stream) / 1e6 / seconds);
    report("peak", peak / (double)size);
    report("rows", (double)matrix.rows);
    report("entries", (double)entries);
    report("sum", sum);
    market_free(&matrix);
    fclose(stream);
    return 0;
}
