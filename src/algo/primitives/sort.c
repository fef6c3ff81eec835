/* kiln_sort(): checking its buffers, and choosing how to sort. */
#include "algo/primitives/sort.h"

#include "algo/primitives/order.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_passes_text[];

struct variable *sort_add_passes(struct call *call, struct sort_buffers buffers,
                                 struct element word, size_t table_size)
{
    variables_add_scratch(call, "other_keys", buffers.keys->element, call->count);
    if (buffers.values)
        variables_add_scratch(call, "other_values", buffers.values->element, call->count);
    variables_add_scratch(call, "tables", word, table_size);
    call_add_text(call, primitives_passes_text);
    return variables_add_number(call, "pass", KILN_UINT, 0);
}

static const struct variable *add_values(struct call *call, const kiln_sort_options *options)
{
    const unsigned access = READS_ANY | WRITES_ANY;
    if (options->values && options->permutation)
        call_refuse(call, "give either values or permutation; a permutation can gather the values");
    if (options->values) {
        struct variable *values =
            variables_add_buffer(call, "values", options->values, NULL, access);
        variables_need_count(call, values);
        return values;
    }
    if (!options->permutation)
        return NULL;
    struct variable *values =
        variables_add_indexes(call, "permutation", options->permutation, call->count, access);
    variables_need_room(call, values, call->count);
    return values;
}

cl_int kiln_sort(kiln *k, cl_mem keys, const kiln_sort_options *options)
{
    struct call call;
    kiln_sort_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_sort_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    struct sort_buffers buffers = {
        .keys = variables_add_buffer(&call, "keys", keys, own.type_name, READS_ANY | WRITES_ANY),
        .numbers_values = own.permutation != NULL};
    call.count = buffers.keys->count;
    buffers.values = add_values(&call, &own);
    const struct variable *segments =
        own.segments ? variables_add_indexes(&call, "segments", own.segments, 0, READS_ANY) : NULL;
    call_define(&call, "HAS_VALUES", buffers.values != NULL);
    call_define(&call, "NUMBERS_VALUES", buffers.numbers_values);
    order_add(&call, buffers.keys, own.less, own.descending);
    call_define(&call, "BY_DIGITS", !own.less && !segments);
    if (own.less || segments)
        sort_by_merging(&call, buffers, segments);
    else
        sort_by_digits(&call, buffers);
    return call_end(&call);
}
