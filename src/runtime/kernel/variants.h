/* Work-group sizes that keep a driver from compiling a kernel again for every global size. */
#ifndef RUNTIME_KERNEL_VARIANTS_H
#define RUNTIME_KERNEL_VARIANTS_H

#include "runtime/state.h"

#define SHARED_GROUP_COUNT 9

/* The global sizes that a kernel was launched with. Starts as all zeros. */
struct size_history {
    struct seen_size {
        size_t global[3];
        uint64_t work;  /* done at this size so far */
        bool is_fixed;  /* it may have a variant of its own */
    } recent[16];       /* the latest first */
    size_t count;       /* of those */
    size_t fixed_count; /* of sizes that ever became fixed */

    size_t first_row;                    /* the first launch's size along its first long axis */
    uint64_t missed[SHARED_GROUP_COUNT]; /* work-groups that each shared size would have saved */
};

enum size_kind {
    SIZE_FIRST,   /* the kernel's first launch; its size is fixed from now on */
    SIZE_FIXED,   /* the first size again, or one that has been repeated for long */
    SIZE_CHANGING /* any other */
};

/* Whether this device's driver compiles a kernel for each work-group size. */
bool variants_are_compiled(const kiln *k, const kiln_device_info *device);

/* Enters a launch in the history. An unused axis of `global` has 1, here and below. */
enum size_kind variants_note_size(struct size_history *history, const size_t global[3]);

/* Chooses one of a few work-group sizes that divides `global`, and has at most `most_items`. */
void variants_choose_group(struct size_history *history, const kiln_device_info *device,
                           size_t most_items, const size_t global[3], size_t local[3]);

/* Whether the kernel has run with several sizes, and `global` is not a fixed one. */
bool variants_size_is_changing(const struct size_history *history, const size_t global[3]);

/* The largest shared work-group size up to `most` that divides `size`. */
size_t variants_largest_shared(size_t size, size_t most);

/* The largest divisor of `size` up to `most`, preferring those that are multiples of `step`. */
size_t work_group_divisor(size_t size, size_t most, size_t step);

#endif
