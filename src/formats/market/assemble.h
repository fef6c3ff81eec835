/* Builds a matrix from a Matrix Market file's entries, which may be in any order and may cover
 * only one triangle. */
#ifndef FORMATS_MARKET_ASSEMBLE_H
#define FORMATS_MARKET_ASSEMBLE_H

#include "base/array.h"
#include "formats/error.h"
#include "formats/market/matrix.h"

struct market_entry {
    uint32_t row;
    uint32_t column;
    double value;
};

typedef ARRAY(struct market_entry) market_entries;

/* Refuses so many empty rows that a tiny file would take much memory. */
bool market_check_rows(size_t rows, size_t entry_count, size_t allowed_rows,
                       struct format_error *error);

/* These fill a matrix that has its sizes, and that the caller frees after a failure too. `mirror`
 * is as in struct market_header. The first overwrites the entries. */
bool market_assemble_sparse(market_entries *entries, int mirror, struct market_matrix *matrix,
                            struct format_error *error);
bool market_assemble_dense(const double *values, size_t count, int mirror,
                           struct market_matrix *matrix, struct format_error *error);

#endif
