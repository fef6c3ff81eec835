/* From a file's entries to a matrix. */
#ifndef FORMATS_MARKET_ASSEMBLE_H
#define FORMATS_MARKET_ASSEMBLE_H

#include "formats/market/header.h"

struct market_entry {
    uint32_t row;
    uint32_t column;
    double value;
};

struct market_entries {
    void *items; /* struct market_entry, or double for an array */
    size_t count;
    size_t capacity;
};

/* These fill a matrix that has its sizes. The caller frees it and the items in any case. */
bool market_assemble_sparse(struct market_entries *entries, int mirror,
                            struct market_matrix *matrix, struct format_error *error);
bool market_assemble_dense(const struct market_entries *entries, int mirror,
                           struct market_matrix *matrix, struct format_error *error);

#endif
