/* Whether the places of a matrix's entries alone make it singular. */
#ifndef ALGO_DIRECT_MATCHING_H
#define ALGO_DIRECT_MATCHING_H

#include "algo/direct/host_matrix.h"

/* Gives as many columns as possible a row of their own in which they have an entry. `row` becomes
 * one that is left over, an empty one if there is any, or SIZE_MAX. With a row left over, the
 * matrix is singular whatever its values are. Returns false if there is no memory. */
bool matching_find_spare_row(const struct host_matrix *matrix, size_t *row);

#endif
