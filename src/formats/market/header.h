/* The header of a Matrix Market file: the banner ("%%MatrixMarket matrix ...") and the line with
 * the sizes. */
#ifndef FORMATS_MARKET_HEADER_H
#define FORMATS_MARKET_HEADER_H

#include "formats/market/text.h"

enum market_field {
    MARKET_REAL,
    MARKET_INTEGER,
    MARKET_PATTERN
};

struct market_header {
    bool is_vector; /* it has no count of columns, and no column indices */
    bool is_sparse;
    enum market_field field;
    int mirror; /* A(j, i) over A(i, j): 1, -1, or 0 for a general matrix */
    size_t rows;
    size_t columns;
    uint64_t entries; /* that the file promises */
    size_t size_line;
};

bool market_read_header(struct text *text, struct market_header *header);

#endif
