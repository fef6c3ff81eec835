/* The problems whose time to the answer is measured. harness/answers.py describes them. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "linear_system.h"

/* In double precision. `side` is that of the grid, or the order of a dense matrix. */
linear_system problem_named(const char *name, size_t side);

#endif
