/* Work-group sizes that divide a global size. */
#ifndef RUNTIME_KERNEL_WORK_GROUP_H
#define RUNTIME_KERNEL_WORK_GROUP_H

#include <stddef.h>

/* The largest divisor of `size` up to `most`; better, one that is a multiple of `step`. */
size_t work_group_divisor(size_t size, size_t most, size_t step);

#endif
