/* kiln_scan(), and kiln_reduce_by_key(), which is a scan that writes only the end of each run. */
#include "algo/primitives/operation.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_scan_values_text[];

/* What kernels/scan_values.cl writes. */
enum scan_output {
    OUTPUT_INCLUSIVE,
    OUTPUT_EXCLUSIVE,
    OUTPUT_RUNS
};

struct scan_buffers {
    cl_mem x, out, keys;
};

/* Returns the variable for the keys, or NULL. */
static const struct variable *describe(struct call *call, const struct operation *operation,
                                       struct scan_buffers buffers, enum scan_output output,
                                       size_t *value_size)
{
    if ((unsigned)operation->kind > KILN_MAX)
        call_refuse(call, "the operation must be KILN_SUM, KILN_PRODUCT, KILN_MIN or KILN_MAX");
    const struct variable *x = variables_add_x(call, buffers.x, operation->type_name);
    const struct variable *out = variables_add_buffer(
        call, "out", buffers.out, operation_type_name(operation, buffers.out, call->k),
        output == OUTPUT_RUNS ? WRITES_ANY : WRITES_ELEMENT);
    variables_need_room(call, out, call->count);
    operation_check_result(call, operation, x, out);
    struct element item = operation_add(call, operation, out->element);

    const struct variable *keys = NULL;
    if (buffers.keys || output == OUTPUT_RUNS) {
        keys = variables_add_buffer(call, "keys", buffers.keys, NULL, READS_ELEMENT | READS_ANY);
        if (!element_is_number(keys->element))
            call_refuse(call, "keys must hold numbers");
    }
    struct element runs = element_for_count(call->count);
    bool is_plain = !operation->combine && !keys;
    call_define_type(call, "kiln_count", runs);
    call_define(call, "OUTPUT", output);
    call_define(call, "HAS_KEYS", keys != NULL);
    call_define(call, "COMMUTES", is_plain);
    call_define(call, "ADDS_NUMBERS",
                is_plain && operation->kind == KILN_SUM && element_is_number(out->element));
    *value_size = keys ? operation_add_pair(call, item, runs.size) : item.size;
    return keys;
}

cl_int kiln_scan(kiln *k, cl_mem x, cl_mem out, const kiln_scan_options *options)
{
    struct call call;
    kiln_scan_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_scan_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    struct operation operation = {own.operation, own.combine,   own.identity,
                                  own.map,       own.type_name, own.result_type_name};
    size_t value_size;
    describe(&call, &operation, (struct scan_buffers){x, out, own.keys},
             own.exclusive ? OUTPUT_EXCLUSIVE : OUTPUT_INCLUSIVE, &value_size);
    operation_scan(&call, WORK_SCAN, primitives_scan_values_text, value_size);
    return call_end(&call);
}

cl_int kiln_reduce_by_key(kiln *k, cl_mem keys, cl_mem x, cl_mem out_keys, cl_mem out, size_t *runs,
                          const kiln_reduce_options *options)
{
    struct call call;
    kiln_reduce_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_reduce_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    struct operation operation = {own.operation, own.combine,   own.identity,
                                  own.map,       own.type_name, own.result_type_name};
    if (own.place || own.place_buffer)
        call_refuse(&call, "a reduction by key has no place");
    size_t value_size;
    const struct variable *in_keys =
        describe(&call, &operation, (struct scan_buffers){x, out, keys}, OUTPUT_RUNS, &value_size);
    call_define(&call, "WRITES_KEYS", out_keys != NULL);
    if (out_keys) {
        const struct variable *written =
            variables_add_buffer(&call, "out_keys", out_keys, NULL, WRITES_ANY);
        variables_need_like(&call, written, in_keys);
        variables_need_room(&call, written, call.count);
    }
    variables_add_counts(
        &call, (struct count_outputs){"COUNTS", "count", "count_buffer", runs, own.count_buffer});
    operation_scan(&call, WORK_SCAN, primitives_scan_values_text, value_size);
    return call_end(&call);
}
