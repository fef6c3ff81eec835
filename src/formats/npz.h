/* Reads the matrix that scipy.sparse.save_npz has written: a zip archive of .npy files. */
#ifndef FORMATS_NPZ_H
#define FORMATS_NPZ_H

#include "formats/archive.h"
#include "formats/market/matrix.h"

bool npz_is_sparse(const archive_members *members);

/* Reads CSR, CSC, COO, BSR or DIA as CSR, and one dimension as a row. The values may take `limit`
 * bytes in f64. `allowed_rows` is as in market_read(). Free the matrix after a failure too. */
bool npz_read_sparse(const archive_members *members, uint64_t limit, size_t allowed_rows,
                     struct market_matrix *matrix, struct format_error *error);

#endif
