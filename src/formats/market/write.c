/* Writes a vector as an array of one column. */
#include "base/ascii.h"
#include "formats/market.h"
#include "formats/output_file.h"

bool market_save_vector(const char *path, const double *values, size_t count,
                        struct format_error *error)
{
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    locale_t before = uselocale(ascii_locale());
    fprintf(file.stream, "%%%%MatrixMarket matrix array real general\n%zu 1\n", count);
    for (size_t i = 0; i < count; i++)
        fprintf(file.stream, "%.17g\n", values[i]);
    uselocale(before);
    return output_file_commit(&file, error);
}
