/* What reductions and scans share. */
#include "algo/primitives/operation.h"

#include "algo/primitives/run.h"
#include "algo/primitives/state.h"
#include "algo/primitives/variables.h"

#include <sys/param.h>

extern const char primitives_fold_text[], primitives_group_text[], primitives_look_back_text[],
    primitives_scan_cpu_text[], primitives_scan_portable_text[], primitives_scan_text[],
    primitives_scan_single_pass_text[], primitives_select_single_pass_text[],
    primitives_tile_text[], primitives_warp_text[];

/* The tiles whose values one warp reads at once (kernels/look_back.cl). */
#define BATCH 32

const char *operation_type_name(const struct operation *operation, cl_mem result, const kiln *k)
{
    if (operation->result_type_name)
        return operation->result_type_name;
    return operation->map && kiln_buffer_type(k, result) ? NULL : operation->type_name;
}

void operation_check_result(struct call *call, const struct operation *operation,
                            const struct variable *x, const struct variable *result)
{
    variables_need_name(call, x);
    if (operation->map)
        variables_need_name(call, result);
    else
        variables_need_like(call, result, x);
}

static const char *extreme(struct element item, bool is_greatest)
{
    static const char *const extremes[][2] = {
        [KILN_CHAR] = {"CHAR_MIN", "CHAR_MAX"},   [KILN_UCHAR] = {"0", "UCHAR_MAX"},
        [KILN_SHORT] = {"SHRT_MIN", "SHRT_MAX"},  [KILN_USHORT] = {"0", "USHRT_MAX"},
        [KILN_INT] = {"INT_MIN", "INT_MAX"},      [KILN_UINT] = {"0", "UINT_MAX"},
        [KILN_LONG] = {"LONG_MIN", "LONG_MAX"},   [KILN_ULONG] = {"0", "ULONG_MAX"},
        [KILN_FLOAT] = {"-INFINITY", "INFINITY"}, [KILN_DOUBLE] = {"-INFINITY", "INFINITY"}};
    return extremes[kiln_type_scalar(item.type)][is_greatest];
}

static void choose_built_in(kiln_operation kind, struct element item, const char **combine,
                            const char **identity)
{
    bool is_real = element_has_fraction(item);
    *combine = kind == KILN_PRODUCT ? "a * b" : "a + b";
    /* Signed numbers must wrap too, since the parts of a total that fits may not. */
    if (element_is_integer(item) && item.size == 8)
        *combine = kind == KILN_PRODUCT ? "(ulong)a * b" : "(ulong)a + b";
    else if (element_is_integer(item))
        *combine = kind == KILN_PRODUCT ? "(uint)a * b" : "(uint)a + b";
    *identity = kind == KILN_PRODUCT ? "1" : "0";
    if (kind == KILN_MIN)
        *combine = is_real ? "fmin(a, b)" : "min(a, b)";
    if (kind == KILN_MAX)
        *combine = is_real ? "fmax(a, b)" : "max(a, b)";
    if (kind == KILN_MIN || kind == KILN_MAX)
        *identity = extreme(item, kind == KILN_MIN);
}

static struct element widen(struct element item)
{
    return element_is_integer(item) && item.size < 4 ? element_of(KILN_INT) : item;
}

struct element operation_add(struct call *call, const struct operation *operation,
                             struct element item)
{
    const char *combine = operation->combine, *identity = operation->identity;
    if (!combine != !identity)
        call_refuse(call, "combine and identity go together");
    else if (combine && operation->kind != KILN_SUM)
        call_refuse(call, "give either operation or combine, not both");
    else if (!combine && !item.type)
        call_refuse(call, "structs need combine and identity");
    if (call_has_failed(call))
        return item;
    if (!combine)
        choose_built_in(operation->kind, item, &combine, &identity);
    call_add_function(call, (struct user_function){FUNCTION_OF_ELEMENTS, "kiln_map", "the map",
                                                   operation->map ? operation->map : "x",
                                                   .result = item.name});
    /* This costs a GPU nothing, and llvmpipe with LLVM 15 crashes on a scan in bytes. */
    if (!operation->combine && call->family == KILN_KERNELS_PORTABLE)
        item = widen(item);
    call_define_type(call, "kiln_item", item);
    call_add_function(call, (struct user_function){FUNCTION_OF_PAIR, "kiln_operator",
                                                   "the operator", combine, item.name, item.name});
    call_add_function(call, (struct user_function){FUNCTION_CONSTANT, "kiln_neutral",
                                                   "the identity", identity, .result = item.name});
    return item;
}

size_t operation_add_pair(struct call *call, struct element item, size_t number_size)
{
    item = widen(item);
    call_define_type(call, "kiln_pair_item", item);
    size_t alignment = MAX(MIN(item.size & -item.size, 128), number_size);
    size_t size = roundup(item.size + number_size, alignment);
    call_define(call, "PAIR_GAP", size - item.size - number_size);
    return size;
}

static void scan_in_one_pass(struct call *call, enum work work, size_t value_size)
{
    size_t tiles = call->shape.groups;
    primitives_add_tagged(call, tiles + tiles / BATCH, value_size);
    call_add_text(call, primitives_warp_text);
    call_add_text(call, primitives_look_back_text);
    call_add_text(call, work == WORK_SELECT ? primitives_select_single_pass_text
                                            : primitives_scan_single_pass_text);
    call_launch(call, "kiln_scan", tiles, LAUNCH_LAST);
}

void operation_scan(struct call *call, enum work work, const char *values_text, size_t value_size)
{
    variables_find_access(call);
    bool is_single_pass = call->family == KILN_KERNELS_SINGLE_PASS;
    call_set_shape(call, policy_shape(call, work, work == WORK_SELECT ? 0 : value_size,
                                      is_single_pass ? howmany(value_size, 32) : 2 * value_size));
    call_add_text(call, values_text);
    call_add_text(call, primitives_tile_text);
    if (is_single_pass) {
        scan_in_one_pass(call, work, value_size);
        return;
    }
    size_t groups = call->shape.groups;
    variables_add_scratch(call, "partials", (struct element){.size = value_size}, groups);
    call_add_text(call, primitives_group_text);
    call_add_text(call, primitives_fold_text);
    call_add_text(call, call->family == KILN_KERNELS_CPU ? primitives_scan_cpu_text
                                                         : primitives_scan_portable_text);
    call_add_text(call, primitives_scan_text);
    if (groups > 1 || work == WORK_SELECT)
        call_launch(call, "kiln_fold", groups, LAUNCH_NOT_LAST);
    call_launch(call, "kiln_scan", groups, LAUNCH_LAST);
}
