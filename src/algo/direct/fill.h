/* Predicting the size of a sparse matrix's factors, in about the time that it takes to read it. */
#ifndef ALGO_DIRECT_FILL_H
#define ALGO_DIRECT_FILL_H

#include "algo/direct/host_matrix.h"

enum pivoting {
    PIVOTING_DIAGONAL, /* rows go in the order of the columns */
    PIVOTING_PARTIAL   /* the largest entry of each column */
};

struct fill {
    double entries; /* of each of the two factors */
    double operations;
};

/* `places` has each column's place in the order of elimination. It is changed to an order with the
 * same fill, in which related columns are neighbours.
 *
 * The result is an upper bound, provided that partial pivoting takes the dense rows last. Returns
 * false if there is no memory. */
bool fill_predict(const struct host_matrix *matrix, enum pivoting pivoting, int *places,
                  struct fill *fill);

#endif
