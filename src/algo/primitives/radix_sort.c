/* Sorting numbers by their bytes, the least significant first. A byte that all keys share is
 * skipped. The device decides that, so the host never waits. */
#include "algo/primitives/policy.h"
#include "algo/primitives/run.h"
#include "algo/primitives/sort.h"
#include "algo/primitives/variables.h"

#include <sys/param.h>

extern const char primitives_counts_text[], primitives_group_text[],
    primitives_radix_counted_text[], primitives_radix_cpu_text[], primitives_radix_portable_text[],
    primitives_radix_single_pass_text[], primitives_warp_text[];

#define BINS ((size_t)256)

/* A work-group's table of bins is at most this part of its data. */
#define TABLE_SHARE 24

/* A word of a single pass's table has two bits that are no count. */
#define MOST_FOR_SINGLE_PASS ((size_t)1 << 30)

static size_t value_size(struct sort_buffers buffers)
{
    return buffers.values ? buffers.values->element.size : 0;
}

/* Each pass reads the keys once: a tile learns where its digits go from the tiles before it.
 * Returns false if that does not suit the buffers. */
static bool sort_in_single_passes(struct call *call, struct sort_buffers buffers)
{
    size_t key = buffers.keys->element.size, value = value_size(buffers);
    if (call->family != KILN_KERNELS_SINGLE_PASS || call->count >= MOST_FOR_SINGLE_PASS ||
        key == 1 || value > 8)
        return false;
    struct launch_shape shape =
        policy_shape(call, value ? WORK_RADIX_PAIRS : WORK_RADIX_SORT, MAX(MAX(key, value), 4), 0);
    if (shape.span * (key + value) < TABLE_SHARE * BINS * sizeof(cl_uint))
        return false;
    call_set_shape(call, shape);
    /* The plan, the counts of each pass, and a table for each tile. */
    struct variable *pass =
        sort_add_passes(call, buffers, element_of(KILN_UINT), BINS * (1 + key + shape.groups));
    call_add_text(call, primitives_warp_text);
    call_add_text(call, primitives_radix_single_pass_text);
    call_launch(call, "kiln_clear", 1, LAUNCH_NOT_LAST);
    call_launch(call, "kiln_count", MIN(shape.groups, 4 * (size_t)call->device->compute_units),
                LAUNCH_NOT_LAST);
    call_launch(call, "kiln_plan", 1, LAUNCH_NOT_LAST);
    for (size_t i = 0; i < key; i++) {
        variables_set_number(pass, i);
        call_launch(call, "kiln_scatter", shape.groups,
                    i + 1 < key ? LAUNCH_NOT_LAST : LAUNCH_LAST);
    }
    return true;
}

/* Each pass first counts the digits of each work-group's span, and scans those counts. */
static void sort_in_counted_passes(struct call *call, struct sort_buffers buffers)
{
    size_t key = buffers.keys->element.size;
    struct element offset = element_for_count(call->count);
    bool is_cpu = call->family == KILN_KERNELS_CPU;
    call->family = is_cpu ? KILN_KERNELS_CPU : KILN_KERNELS_PORTABLE;
    struct launch_shape shape =
        policy_shape(call, WORK_RADIX_SORT, key, is_cpu ? 0 : 15 * (key + 4) + 2 * offset.size);
    size_t tile = shape.group * shape.rows;
    size_t shortest = TABLE_SHARE * BINS * offset.size / (key + value_size(buffers));
    shape.span = MAX(shape.span, roundup(shortest, tile));
    shape.groups = howmany(MAX(call->count, 1), shape.span);
    call_set_shape(call, shape);
    /* Which passes are skipped, each bin's total, and its count for each work-group. */
    struct variable *pass = sort_add_passes(call, buffers, offset, BINS * (2 + shape.groups));
    call_define_type(call, "kiln_value", offset);
    call_add_text(call, primitives_counts_text);
    call_add_text(call, primitives_group_text);
    call_add_text(call, primitives_radix_counted_text);
    call_add_text(call, is_cpu ? primitives_radix_cpu_text : primitives_radix_portable_text);
    for (size_t i = 0; i < key; i++) {
        variables_set_number(pass, i);
        call_launch(call, "kiln_count", shape.groups, LAUNCH_NOT_LAST);
        call_launch(call, "kiln_place_bins", BINS, LAUNCH_NOT_LAST);
        call_launch(call, "kiln_scatter", shape.groups, LAUNCH_NOT_LAST);
    }
    variables_set_number(pass, key);
    call_launch(call, "kiln_copy_back", shape.groups, LAUNCH_LAST);
}

void sort_by_digits(struct call *call, struct sort_buffers buffers)
{
    if (!call_has_failed(call) && !sort_in_single_passes(call, buffers))
        sort_in_counted_passes(call, buffers);
}
