/* The order of keys, and the values that move with them, for sorting, merging and searching. */
#ifndef ALGO_PRIMITIVES_ORDER_H
#define ALGO_PRIMITIVES_ORDER_H

#include "algo/primitives/call.h"

/* Adds kernels/order.cl for these keys, and with it kiln_before(). `less` may be NULL. */
void order_add(struct call *call, const struct variable *keys, const char *less, bool descending);

#endif
