/* Work-group sizes that keep a driver from compiling a kernel again for every global size.
 *
 * PoCL compiles a variant of a kernel for each work-group size, which takes a tenth of a second or
 * more. Left to choose, it takes the largest divisor of the global size, so nearly every new size
 * is a compile. A launch cannot be padded or split, because the kernel would see that. So sizes
 * that change share a few small groups, and a size that stays gets the driver's choice.
 *
 * Small groups run slower. A further variant is therefore compiled once the lack of it has cost
 * about as much as a compile. Work is counted and not timed, so that every run chooses alike. */
#include "runtime/kernel/variants.h"

#include "runtime/context.h"

#include <sys/param.h>

/* About how many work-groups PoCL starts in the time of one compile. */
#define COMPILE_COST (UINT64_C(1) << 24)

/* A small launch counts as at least this many items, since each may be costly. */
#define LEAST_WORK (COMPILE_COST / 64)

/* Each size that becomes fixed doubles the work that the next one needs, up to this many times. */
#define MOST_DOUBLINGS 6

/* Larger rows gain nothing, and may leave too few groups. */
#define LONGEST_ROW 1024

/* Two of the shared sizes are in use from the start: this one, and 1. */
#define USUAL_GROUP 16

/* The work-group sizes that changing global sizes share. Zero stands for a divisor of the first
 * launch's row length, which suits grids of constant width. */
static const size_t shared_groups[SHARED_GROUP_COUNT] = {0, 256, 64, USUAL_GROUP, 8, 4, 3, 2, 1};

size_t work_group_divisor(size_t size, size_t most, size_t step)
{
    size_t largest = 0;
    for (size_t divisor = MIN(size, most); divisor > 1; divisor--) {
        if (size % divisor == 0 && divisor % step == 0)
            return divisor;
        if (size % divisor == 0 && !largest)
            largest = divisor;
    }
    return largest ? largest : 1;
}

bool variants_are_compiled(const kiln *k, const kiln_device_info *device)
{
    return device->type & CL_DEVICE_TYPE_CPU &&
           k->context->targets[device->index].driver->compiles_each_group_size;
}

static size_t first_long_axis(const size_t global[3])
{
    return global[0] > 1 ? 0 : global[1] > 1 ? 1 : 2;
}

/* The size's index in the history, or the history's count if it is not there. */
static size_t find(const struct size_history *history, const size_t global[3])
{
    size_t index = 0;
    while (index < history->count &&
           memcmp(history->recent[index].global, global, sizeof history->recent->global) != 0)
        index++;
    return index;
}

static struct seen_size *move_to_front(struct size_history *history, const size_t global[3])
{
    size_t index = find(history, global);
    struct seen_size seen = {.global = {global[0], global[1], global[2]}};
    if (index < history->count)
        seen = history->recent[index];
    else if (index < COUNT_OF(history->recent))
        history->count++;
    else
        index--;
    memmove(history->recent + 1, history->recent, index * sizeof seen);
    history->recent[0] = seen;
    return history->recent;
}

enum size_kind variants_note_size(struct size_history *history, const size_t global[3])
{
    bool is_first = history->count == 0;
    struct seen_size *seen = move_to_front(history, global);
    if (is_first) {
        history->first_row = global[first_long_axis(global)];
        seen->is_fixed = true;
        return SIZE_FIRST;
    }
    if (!seen->is_fixed && seen->work >= COMPILE_COST
                                             << MIN(history->fixed_count, MOST_DOUBLINGS)) {
        seen->is_fixed = true;
        history->fixed_count++;
    }
    seen->work += MAX(global[0] * global[1] * global[2], LEAST_WORK);
    return seen->is_fixed ? SIZE_FIXED : SIZE_CHANGING;
}

void variants_choose_group(struct size_history *history, const kiln_device_info *device,
                           size_t most_items, const size_t global[3], size_t local[3])
{
    size_t axis = first_long_axis(global), row = global[axis];
    size_t items = global[0] * global[1] * global[2];
    size_t most = MIN(most_items, MAX(USUAL_GROUP, items / 4 / MAX(device->compute_units, 1)));
    size_t chosen = 1, best = 1, best_index = 0;
    for (size_t i = 0; i < SHARED_GROUP_COUNT; i++) {
        size_t group = shared_groups[i];
        if (!group && row == history->first_row)
            group = work_group_divisor(row, MIN(most_items, LONGEST_ROW), 1);
        if (!group || group > most || row % group)
            continue;
        if (group > best) {
            best = group;
            best_index = i;
        }
        if (group == USUAL_GROUP || history->missed[i] >= COMPILE_COST)
            chosen = MAX(chosen, group);
    }
    history->missed[best_index] += items / chosen - items / best;
    local[0] = local[1] = local[2] = 1;
    local[axis] = chosen;
}

bool variants_size_is_changing(const struct size_history *history, const size_t global[3])
{
    size_t index = find(history, global);
    return history->count > 1 && (index == history->count || !history->recent[index].is_fixed);
}

size_t variants_largest_shared(size_t size, size_t most)
{
    size_t i = 1;
    while (shared_groups[i] > 1 && (shared_groups[i] > most || size % shared_groups[i]))
        i++;
    return shared_groups[i];
}
