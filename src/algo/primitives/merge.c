/* What compares keys: kiln_merge(), the merge sort, and kiln_search(). */
#include "algo/primitives/order.h"
#include "algo/primitives/policy.h"
#include "algo/primitives/run.h"
#include "algo/primitives/sort.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_merge_text[], primitives_search_text[], primitives_transform_text[];

/* One for each bit of a count. */
#define MOST_PASSES 64

void sort_by_merging(struct call *call, struct sort_buffers buffers,
                     const struct variable *segments)
{
    if (call->family == KILN_KERNELS_SINGLE_PASS)
        call->family = KILN_KERNELS_PORTABLE;
    call_set_shape(call, policy_shape(call, WORK_MERGE, 0, 0));
    struct variable *pass = sort_add_passes(call, buffers, element_of(KILN_UINT), MOST_PASSES);
    variables_add_number(call, "segment_count", KILN_LONG, segments ? segments->count : 0);
    call_define(call, "SORTS", true);
    call_define(call, "HAS_SEGMENTS", segments != NULL);
    call_define(call, "MOST_PASSES", MOST_PASSES);
    call_add_text(call, primitives_merge_text);
    call_launch(call, "kiln_prepare", call->shape.groups, LAUNCH_NOT_LAST);
    for (size_t i = 0; (size_t)1 << i < call->count; i++) {
        call_launch(call, "kiln_merge_runs", call->shape.groups, LAUNCH_NOT_LAST);
        variables_set_number(pass, i + 1);
    }
    call_launch(call, "kiln_copy_back", call->shape.groups, LAUNCH_LAST);
}

/* The three buffers of keys, or of values. */
struct merge_buffers {
    const char *names[3];
    cl_mem handles[3];
    const struct variable *variables[3];
};

static void add_merged(struct call *call, struct merge_buffers *buffers, const char *type_name)
{
    for (size_t i = 0; i < 3; i++) {
        buffers->variables[i] = variables_add_buffer(call, buffers->names[i], buffers->handles[i],
                                                     type_name, i < 2 ? READS_ANY : WRITES_ANY);
        variables_need_like(call, buffers->variables[i], buffers->variables[0]);
    }
    call->count = buffers->variables[0]->count + buffers->variables[1]->count;
    variables_need_room(call, buffers->variables[2], call->count);
}

cl_int kiln_merge(kiln *k, cl_mem first, cl_mem second, cl_mem out,
                  const kiln_merge_options *options)
{
    struct call call;
    kiln_merge_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_merge_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    struct merge_buffers keys = {{"first", "second", "out"}, {first, second, out}, {NULL}};
    struct merge_buffers values = {{"first_values", "second_values", "out_values"},
                                   {own.first_values, own.second_values, own.out_values},
                                   {NULL}};
    bool has_values = own.first_values || own.second_values || own.out_values;
    add_merged(&call, &keys, own.type_name);
    if (has_values)
        add_merged(&call, &values, NULL);
    for (size_t i = 0; i < 2 && has_values; i++)
        if (values.variables[i]->count != keys.variables[i]->count)
            call_refuse(&call, "%s has %zu elements, but %s has %zu", values.names[i],
                        values.variables[i]->count, keys.names[i], keys.variables[i]->count);
    call_define(&call, "HAS_VALUES", has_values);
    call_define(&call, "SORTS", false);
    order_add(&call, keys.variables[0], own.less, own.descending);
    call_set_shape(&call, policy_shape(&call, WORK_MERGE, 0, 0));
    variables_add_number(&call, "first_count", KILN_LONG, keys.variables[0]->count);
    call_add_text(&call, primitives_merge_text);
    call_launch(&call, "kiln_merge", call.shape.groups, LAUNCH_LAST);
    return call_end(&call);
}

cl_int kiln_search(kiln *k, cl_mem sorted, cl_mem keys, cl_mem out,
                   const kiln_search_options *options)
{
    struct call call;
    kiln_search_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_search_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    const struct variable *searched =
        variables_add_buffer(&call, "sorted", sorted, own.type_name, READS_ANY);
    const struct variable *sought =
        variables_add_buffer(&call, "keys", keys, own.type_name, READS_ELEMENT);
    call.count = sought->count;
    variables_need_like(&call, sought, searched);
    variables_add_indexes(&call, "out", out, searched->count, WRITES_ELEMENT);
    call_define(&call, "UPPER", own.upper);
    order_add(&call, searched, own.less, own.descending);
    /* A search is slow, so a work-item does few. */
    call_set_shape(&call, policy_shape(&call, WORK_TRANSFORM, 32, 0));
    variables_add_number(&call, "sorted_count", KILN_LONG, searched->count);
    call_add_text(&call, primitives_search_text);
    call_add_text(&call, primitives_transform_text);
    call_launch(&call, "kiln_transform", call.shape.groups, LAUNCH_LAST);
    return call_end(&call);
}
