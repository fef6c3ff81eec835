/* kiln_reduce() and kiln_reduce_to(): all elements into one. */
#include "algo/primitives/operation.h"
#include "algo/primitives/run.h"
#include "algo/primitives/state.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_counts_text[], primitives_fold_text[], primitives_group_text[],
    primitives_reduce_values_text[], primitives_tile_text[];

/* The kinds of value in kernels/reduce_values.cl. */
enum reduction {
    REDUCE_ITEMS,
    REDUCE_PLACES,
    REDUCE_SQUARES,
    REDUCE_COUNTS
};

/* Where the result goes: to a buffer, or else to the host. */
struct reduce_target {
    cl_mem buffer;
    void *host;
    kiln_type type;
    size_t size;
};

static bool counts(kiln_operation kind)
{
    return kind == KILN_ANY || kind == KILN_ALL || kind == KILN_COUNT;
}

static struct variable *add_destination(struct call *call, const struct operation *operation,
                                        struct reduce_target to)
{
    const char *name = operation->result_type_name;
    if (!name && !counts(operation->kind) && !(operation->map && to.type))
        name = operation->type_name;
    if (!to.host) {
        struct variable *result = variables_add_buffer(call, "result", to.buffer, name, WRITES_ANY);
        variables_need_room(call, result, 1);
        return result;
    }
    if (counts(operation->kind) && !to.type && to.size == sizeof(bool))
        to.type = KILN_UCHAR;
    struct element element =
        element_resolve("result", to.type, to.size, bytes_of(name), &call->error);
    if (element.size != to.size)
        call_refuse(call, "result has %zu bytes, but %.*s has %zu", to.size,
                    BYTES_FORMAT(element.name), element.size);
    return variables_add_result(call, "result", element, to.host);
}

/* The operator adds counts, so only the map is the user's. */
static struct element add_counting(struct call *call, const struct operation *operation,
                                   const struct variable *x, const struct variable *result)
{
    size_t most = operation->kind == KILN_COUNT ? call->count : 1;
    variables_need_name(call, x);
    if (operation->combine || operation->identity)
        call_refuse(call, "give either operation or combine, not both");
    else if (!element_is_integer(result->element) || element_greatest(result->element) < most)
        call_refuse(call, "result must be an integer that can count to %zu", most);
    else if (!operation->map && !element_is_number(x->element))
        call_refuse(call, "vectors and structs need a map that tells which of them count");
    call_add_function(call, (struct user_function){FUNCTION_OF_ELEMENTS, "kiln_map", "the map",
                                                   operation->map ? operation->map : "x",
                                                   .result = bytes_of("bool")});
    call_define(call, "ANY", operation->kind == KILN_ANY);
    call_define(call, "ALL", operation->kind == KILN_ALL);
    struct element item = element_for_count(call->count);
    call_define_type(call, "kiln_value", item);
    call_add_text(call, primitives_counts_text);
    return item;
}

/* Returns the size of a value. */
static size_t add_values(struct call *call, const struct operation *operation, bool has_place,
                         const struct variable *x, const struct variable *result)
{
    kiln_operation kind = operation->kind;
    struct element item = result->element;
    if ((unsigned)kind > KILN_NORM)
        call_refuse(call, "the operation is no kiln_operation");
    else if (has_place && !((kind == KILN_MIN || kind == KILN_MAX) && element_is_number(item)))
        call_refuse(call, "only KILN_MIN and KILN_MAX of numbers have a place");
    else if (kind == KILN_NORM && !(element_is_number(item) && element_has_fraction(item)))
        call_refuse(call, "the result of KILN_NORM must be float or double");
    call_define(call, "REDUCTION",
                counts(kind)        ? REDUCE_COUNTS
                : has_place         ? REDUCE_PLACES
                : kind == KILN_NORM ? REDUCE_SQUARES
                                    : REDUCE_ITEMS);
    if (counts(kind))
        return add_counting(call, operation, x, result).size;
    operation_check_result(call, operation, x, result);
    item = operation_add(call, operation, item);
    call_define(call, "COMMUTES", !operation->combine);
    call_define(call, "IS_DOUBLE", item.type == KILN_DOUBLE);
    call_define(call, "IS_MIN", kind == KILN_MIN);
    return has_place           ? operation_add_pair(call, item, 8)
           : kind == KILN_NORM ? 3 * item.size
                               : item.size;
}

static void fold(struct call *call, size_t value_size)
{
    bool is_single_pass = call->family == KILN_KERNELS_SINGLE_PASS;
    size_t groups = call->shape.groups;
    call_add_text(call, primitives_reduce_values_text);
    call_add_text(call, primitives_tile_text);
    if (is_single_pass)
        primitives_add_tagged(call, groups, value_size);
    else
        variables_add_scratch(call, "partials", (struct element){.size = value_size}, groups);
    call_add_text(call, primitives_group_text);
    call_add_text(call, primitives_fold_text);
    bool is_done = is_single_pass || groups == 1;
    call_launch(call, "kiln_fold", groups, is_done ? LAUNCH_LAST : LAUNCH_NOT_LAST);
    if (!is_done)
        call_launch(call, "kiln_fold_partials", 1, LAUNCH_LAST);
}

static cl_int reduce(kiln *k, const char *name, cl_mem input, struct reduce_target to,
                     const kiln_reduce_options *options)
{
    struct call call;
    kiln_reduce_options own;
    if (!call_begin(&call, k, name, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_reduce_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    struct operation operation = {own.operation, own.combine,   own.identity,
                                  own.map,       own.type_name, own.result_type_name};
    if (own.count_buffer)
        call_refuse(&call, "count_buffer is only for kiln_reduce_by_key");
    else if (!to.host && !to.buffer)
        call_refuse(&call, "the result is NULL");
    const struct variable *x = variables_add_x(&call, input, own.type_name);
    const struct variable *result = add_destination(&call, &operation, to);
    variables_add_counts(&call, (struct count_outputs){"PLACES", "place", "place_buffer", own.place,
                                                       own.place_buffer});
    size_t value_size = add_values(&call, &operation, own.place || own.place_buffer, x, result);
    variables_find_access(&call);
    call_set_shape(&call,
                   policy_shape(&call, WORK_FOLD, own.combine ? value_size : 0, 2 * value_size));
    fold(&call, value_size);
    return call_end(&call);
}

cl_int kiln_reduce_typed(kiln *k, cl_mem x, kiln_type result_type, void *result, size_t result_size,
                         const kiln_reduce_options *options)
{
    return reduce(k, "kiln_reduce", x,
                  (struct reduce_target){.host = result, .type = result_type, .size = result_size},
                  options);
}

cl_int kiln_reduce_to(kiln *k, cl_mem x, cl_mem result, const kiln_reduce_options *options)
{
    return reduce(k, __func__, x,
                  (struct reduce_target){.buffer = result, .type = kiln_buffer_type(k, result)},
                  options);
}
