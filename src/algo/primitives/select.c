/* kiln_select(): a scan of the number of elements that are kept, which tells where each goes. */
#include "algo/primitives/operation.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_counts_text[], primitives_select_values_text[];

static struct variable *add_output(struct call *call, const char *name, cl_mem buffer,
                                   const struct operation *operation)
{
    struct variable *output = variables_add_buffer(
        call, name, buffer, operation_type_name(operation, buffer, call->k), WRITES_ANY);
    variables_need_room(call, output, call->count);
    return output;
}

cl_int kiln_select(kiln *k, cl_mem x, cl_mem out, const char *condition, size_t *kept,
                   const kiln_select_options *options)
{
    struct call call;
    kiln_select_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_select_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    if (own.partition && own.rejected)
        call_refuse(&call, "give either partition or rejected, not both");
    /* A partition needs the total before it writes, which a single pass does not have. */
    if (own.partition && call.family == KILN_KERNELS_SINGLE_PASS)
        call.family = KILN_KERNELS_PORTABLE;

    struct operation operation = {
        .map = own.map, .type_name = own.type_name, .result_type_name = own.result_type_name};
    const struct variable *input = variables_add_x(&call, x, own.type_name);
    const struct variable *output = add_output(&call, "out", out, &operation);
    operation_check_result(&call, &operation, input, output);
    if (own.rejected)
        variables_need_like(&call, add_output(&call, "rejected", own.rejected, &operation), output);
    variables_add_counts(
        &call, (struct count_outputs){"COUNTS", "count", "count_buffer", kept, own.count_buffer});
    call_add_function(&call, (struct user_function){FUNCTION_OF_ELEMENTS, "kiln_condition",
                                                    "the condition", condition,
                                                    .result = bytes_of("bool")});
    call_add_function(&call, (struct user_function){FUNCTION_OF_ELEMENTS, "kiln_map", "the map",
                                                    own.map ? own.map : "x",
                                                    .result = output->element.name});
    struct element count = element_for_count(call.count);
    call_define_type(&call, "kiln_value", count);
    call_define(&call, "PARTITIONS", own.partition);
    call_define(&call, "HAS_REJECTED", own.rejected != NULL);
    call_define(&call, "HAS_MAP", own.map != NULL);
    call_add_text(&call, primitives_counts_text);
    operation_scan(&call, WORK_SELECT, primitives_select_values_text, count.size);
    return call_end(&call);
}
