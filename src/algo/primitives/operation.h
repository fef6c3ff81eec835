/* What reductions and scans share: their operator, and the launches that apply it. */
#ifndef ALGO_PRIMITIVES_OPERATION_H
#define ALGO_PRIMITIVES_OPERATION_H

#include "algo/primitives/policy.h"

struct operation {
    kiln_operation kind;
    const char *combine, *identity, *map;
    const char *type_name, *result_type_name;
};

/* The name of the type that the operation gives, for a buffer that has none; or NULL. */
const char *operation_type_name(const struct operation *operation, cl_mem result, const kiln *k);

/* Without a map, the result must have x's type. */
void operation_check_result(struct call *call, const struct operation *operation,
                            const struct variable *x, const struct variable *result);

/* Adds the type kiln_item, and the functions kiln_map, kiln_operator and kiln_neutral for it.
 * Returns that type, which may be wider than `item`. */
struct element operation_add(struct call *call, const struct operation *operation,
                             struct element item);

/* Returns the size of a struct that has a kiln_pair_item, PAIR_GAP bytes and a number, and defines
 * the first two. Some drivers miscompile padding, or fields that add up to an odd size. */
size_t operation_add_pair(struct call *call, struct element item, size_t number_size);

/* Scans the values that the text defines (kernels/tile.cl), which have at most `value_size` bytes.
 * `work` is WORK_SCAN or WORK_SELECT. This sets the shape, and makes the call's last launch. */
void operation_scan(struct call *call, enum work work, const char *values_text, size_t value_size);

#endif
