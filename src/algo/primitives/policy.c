/* How each kind of kernel divides its work. The single-pass and portable rows were tuned on an
 * H200, and the CPU's on PoCL. */
#include "algo/primitives/policy.h"

#include <sys/param.h>

struct policy {
    size_t group;
    size_t chunk_bytes, item_bytes; /* of the largest buffer or value, for one work-item */
    size_t most_items;
    size_t groups_per_unit; /* 0 for a work-group for each tile */
    size_t most_registers;
};

static const struct policy policies[][WORK_KIND_COUNT] = {
    [KILN_KERNELS_CPU] = {[WORK_TRANSFORM] = {1, 128, 128, 16, 4, 0},
                          [WORK_FOLD] = {1, 128, 256, 32, 4, 0},
                          [WORK_SCAN] = {1, 128, 128, 16, 16, 0},
                          [WORK_SELECT] = {1, 128, 128, 16, 16, 0},
                          [WORK_RADIX_SORT] = {1, 0, 64, 4, 4, 0},
                          [WORK_MERGE] = {1, 0, 0, 1, 8, 0}},
    [KILN_KERNELS_PORTABLE] = {[WORK_TRANSFORM] = {256, 16, 32, 16, 0, 0},
                               [WORK_FOLD] = {256, 16, 64, 32, 8, 0},
                               [WORK_SCAN] = {256, 16, 16, 16, 8, 0},
                               [WORK_SELECT] = {256, 16, 16, 16, 8, 0},
                               [WORK_RADIX_SORT] = {256, 0, SIZE_MAX, 15, 4, 0},
                               [WORK_MERGE] = {128, 0, SIZE_MAX, 8, 0, 0}},
    [KILN_KERNELS_SINGLE_PASS] = {[WORK_TRANSFORM] = {128, 16, 32, 16, 0, 0},
                                  [WORK_FOLD] = {256, 16, 128, 32, 4, 0},
                                  [WORK_SCAN] = {256, 16, 192, 48, 0, 128},
                                  [WORK_SELECT] = {256, 0, 128, 32, 0, 64},
                                  [WORK_RADIX_SORT] = {256, 0, 152, 38, 0, 64},
                                  [WORK_RADIX_PAIRS] = {256, 0, 152, 38, 0, 128},
                                  [WORK_MERGE] = {128, 0, SIZE_MAX, 8, 0, 0}},
};

/* A CPU's thread is not worth waking for less than the first. The second keeps each sum of
 * floating-point numbers short, and so accurate. */
#define SHORTEST_CPU_SPAN 16384
#define LONGEST_CPU_SPAN 262144

/* This keeps a GPU's sums short too, and its loops within any driver's limit. */
#define MOST_TILES 64

/* Of one element for each work-item. A CPU keeps many copies of that on a thread's stack. */
#define MOST_ROW_BYTES 32768

static size_t largest_element(const struct call *call)
{
    size_t largest = 1;
    for (size_t i = 0; i < call->variable_count; i++) {
        const struct variable *variable = &call->variables[i];
        if (variable->is_buffer && variable->access & ACCESS_ELEMENT)
            largest = MAX(largest, variable->element.size);
    }
    return largest;
}

static size_t power_of_two_up_to(size_t most)
{
    size_t power = 1;
    while (power * 2 <= most)
        power *= 2;
    return power;
}

/* Half lets two work-groups share a compute unit. It also suits Rusticl 22.3, which counts a
 * kernel's local memory twice. NVIDIA's units have several times what the driver reports. */
size_t policy_local_memory(const struct call *call)
{
    bool takes_all = call->family == KILN_KERNELS_CPU || call->device->takes_ptx;
    return (size_t)call->device->local_memory / (takes_all ? 1 : 2);
}

/* Leaves some local memory for tables that do not grow with the work-group. */
static size_t choose_group(struct call *call, size_t wanted, size_t local_size)
{
    const size_t reserve = 4096;
    size_t room = MAX(policy_local_memory(call), 2 * reserve) - reserve;
    size_t most = MIN(call->device->max_work_group_size, room / MAX(local_size, 1));
    if (most < (call->family == KILN_KERNELS_SINGLE_PASS ? 32U : 1U))
        call_refuse(call, "the elements are too large for the local memory of %s",
                    call->device->name);
    return wanted <= most ? wanted : power_of_two_up_to(most);
}

struct launch_shape policy_shape(struct call *call, enum work work, size_t value_size,
                                 size_t local_size)
{
    const struct policy *policy = &policies[call->family][work];
    size_t element = largest_element(call), count = MAX(call->count, 1);
    size_t items = MAX(MIN(policy->item_bytes / MAX(element, value_size), policy->most_items), 1);
    size_t largest_group = MAX(power_of_two_up_to(MOST_ROW_BYTES / MAX(element, value_size)),
                               call->family == KILN_KERNELS_SINGLE_PASS ? 32 : 1);
    struct launch_shape shape = {
        .group = choose_group(call, MIN(policy->group, largest_group), local_size),
        .chunk = power_of_two_up_to(MIN(MIN(policy->chunk_bytes / element, items), 16)),
        .most_registers = policy->most_registers};
    shape.rows = items / shape.chunk;
    size_t tile = shape.group * shape.rows * shape.chunk;
    size_t groups = MAX(call->device->compute_units, 1) * policy->groups_per_unit;
    if (call->family == KILN_KERNELS_CPU)
        shape.span =
            roundup(MIN(MAX(howmany(count, groups), SHORTEST_CPU_SPAN), LONGEST_CPU_SPAN), tile);
    else
        shape.span = tile * (groups ? MIN(howmany(count, groups * tile), MOST_TILES) : 1);
    shape.groups = howmany(count, shape.span);
    return shape;
}
