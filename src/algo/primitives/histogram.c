/* kiln_histogram(): how an element finds its bin, and where the counts are kept meanwhile. */
#include "algo/primitives/policy.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

#include <math.h>
#include <sys/param.h>

extern const char primitives_histogram_text[];

/* A float has every whole number up to this. */
#define MOST_BINS ((size_t)1 << 24)

/* By one work-group. */
#define CLEARED_BINS 8192

/* The ways to find a bin in kernels/histogram.cl. */
enum binning {
    BIN_BY_EDGES,
    BIN_REAL,
    BIN_NARROW, /* integers in a range of at most 2^32 */
    BIN_WIDE,   /* any integers */
    BIN_SHIFTED /* integers in bins whose width is a power of two */
};

/* floor(2^64 * part / (span + 1)), where part <= span. It is a long division. */
static uint64_t fraction_of(uint64_t part, uint64_t span)
{
    uint64_t fraction = 0;
    for (int i = 0; i < 64; i++) {
        bool is_set = part > span - part;
        part = is_set ? part - (span - part) - 1 : 2 * part;
        fraction = fraction << 1 | is_set;
    }
    return fraction;
}

static enum binning add_whole_bins(struct call *call, struct element item, double low, double high,
                                   size_t bins)
{
    struct whole_range range = {0, MIN(bins - 1, INT64_MAX)};
    if (low != 0 || high != 0)
        range = element_read_range(item, low, high, false, &call->error);
    variables_add_number(call, "low", KILN_ULONG, range.low);
    variables_add_number(call, "last", KILN_ULONG, range.span);
    uint64_t width = range.span / bins + 1;
    if (range.span % bins == bins - 1 && width && !(width & (width - 1))) {
        variables_add_number(call, "shift", KILN_UINT, (uint64_t)__builtin_ctzll(width));
        return BIN_SHIFTED;
    }
    uint64_t whole = bins > range.span ? bins / (range.span + 1) : 0;
    uint64_t fraction = fraction_of(bins - whole * (range.span + 1), range.span);
    variables_add_number(call, "whole", KILN_ULONG, whole);
    variables_add_number(call, "fraction", KILN_ULONG, fraction);
    return range.span <= UINT32_MAX ? BIN_NARROW : BIN_WIDE;
}

/* The kernel multiplies differences by the number of bins. Scaling them by a power of two first
 * changes no comparison, and keeps those products from overflowing. */
static enum binning add_real_bins(struct call *call, struct element item, double low, double high,
                                  size_t bins)
{
    high = low == 0 && high == 0 ? 1 : high;
    if (element_round_range(item, &low, &high, &call->error))
        return BIN_REAL;
    int exponent =
        MAX(MIN(ilogb(high - low), item.size == 4 ? 126 : 1022), item.size == 4 ? -126 : -1022);
    double width = ldexp(item.size == 4 ? (float)(high - low) : high - low, -exponent);
    variables_add_real(call, "low", item.type, low);
    variables_add_real(call, "high", item.type, high);
    variables_add_real(call, "unit", item.type, ldexp(1, -exponent));
    variables_add_real(call, "width", item.type, width);
    variables_add_real(call, "scale", item.type, (double)bins / width);
    return BIN_REAL;
}

static void add_bins(struct call *call, const kiln_histogram_options *options,
                     const struct variable *x, size_t bins)
{
    const struct variable *edges =
        options->edges ? variables_add_buffer(call, "edges", options->edges, NULL, READS_ANY)
                       : NULL;
    struct element item = options->map_type       ? element_of(options->map_type)
                          : options->map && edges ? edges->element
                                                  : x->element;
    variables_need_name(call, x);
    if (options->map_type && !options->map)
        call_refuse(call, "map_type needs a map");
    else if (!element_is_number(item) || item.type == KILN_HALF)
        call_refuse(call, "only numbers have bins, so give map and map_type");
    else if (edges && (options->low != 0 || options->high != 0))
        call_refuse(call, "give either edges, or low and high");
    else if (edges && edges->count != bins + 1)
        call_refuse(call, "edges has %zu elements, but %zu bins have %zu", edges->count, bins,
                    bins + 1);
    else if (edges && !element_equal(edges->element, item))
        call_refuse(call, "edges holds %s, but what is binned is %s",
                    kiln_type_name(edges->element.type), kiln_type_name(item.type));
    if (call_has_failed(call))
        return;
    call_define_type(call, "kiln_item", item);
    call_add_function(call, (struct user_function){FUNCTION_OF_ELEMENTS, "kiln_map", "the map",
                                                   options->map ? options->map : "x",
                                                   .result = item.name});
    call_define(call, "BINNING",
                edges ? BIN_BY_EDGES
                : element_has_fraction(item)
                    ? add_real_bins(call, item, options->low, options->high, bins)
                    : add_whole_bins(call, item, options->low, options->high, bins));
}

/* The size of a work-group's own table, or 0 if it counts in `counts` itself. Few sizes are used,
 * since each is a program of its own. */
static size_t choose_local_bins(const struct call *call, size_t bins)
{
    static const size_t sizes[] = {256, 2048, 8000, 65536};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (bins <= sizes[i])
            return (sizes[i] + 1) * sizeof(cl_uint) <= policy_local_memory(call) ? sizes[i] : 0;
    return 0;
}

cl_int kiln_histogram(kiln *k, cl_mem x, cl_mem counts, const kiln_histogram_options *options)
{
    struct call call;
    kiln_histogram_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_histogram_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, own.variables);
    const struct variable *input = variables_add_x(&call, x, own.type_name);
    size_t bins =
        variables_add_indexes(&call, "counts", counts, call.count, READS_ANY | WRITES_ANY)->count;
    if (bins < 1 || bins > MOST_BINS)
        call_refuse(&call, "counts has %zu elements, but must have from 1 to %zu", bins, MOST_BINS);
    add_bins(&call, &own, input, MAX(bins, 1));
    variables_find_access(&call);
    call_set_shape(&call, policy_shape(&call, WORK_FOLD, 0, 0));
    variables_add_number(&call, "bins", KILN_UINT, bins);
    call_define(&call, "LOCAL_BINS", choose_local_bins(&call, bins));
    call_define(&call, "CLEARED_BINS", CLEARED_BINS);
    call_add_text(&call, primitives_histogram_text);
    call_launch(&call, "kiln_clear", howmany(bins, CLEARED_BINS), LAUNCH_NOT_LAST);
    call_launch(&call, "kiln_histogram", call.shape.groups, LAUNCH_LAST);
    return call_end(&call);
}
