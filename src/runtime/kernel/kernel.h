/* A kiln's kernels, and the cache that finds them again. */
#ifndef RUNTIME_KERNEL_KERNEL_H
#define RUNTIME_KERNEL_KERNEL_H

#include "runtime/kernel/parameters.h"
#include "runtime/kernel/variants.h"
#include "runtime/owned.h"

/* What is remembered of a kernel's launches, to speed up the next. Starts as all zeros. */
struct range_history {
    kiln_range plain_range;       /* the last range that needed no special handling */
    const size_t *offset, *local; /* what the driver was given for it */
    struct size_history sizes;
};

/* What a launch needs to know. */
struct kernel_facts {
    cl_kernel handle;
    struct parameters parameters;
    size_t required_group[3];  /* zeros if the kernel takes any */
    cl_ulong own_local_memory; /* declared in the kernel; zero if that is unknown */
    struct range_history *history;
};

/* A launch as the caller gave it. */
struct kernel_launch {
    const struct kernel_facts *kernel;
    const kiln_range *range;
    const kiln_argument *arguments;
    size_t count;
};

/* NULL unless the kiln made the kernel. */
const struct kernel_facts *kernel_find(const kiln *k, cl_kernel handle);

/* Asks the driver about any kernel. Free facts->parameters whatever the result. */
cl_int kernel_ask_driver(kiln *k, const char *operation, cl_kernel handle,
                         struct kernel_facts *facts);

/* Destroys the idle kernels that kiln_kernel() made from a program. */
void kernel_drop_idle(kiln *k, const void *program);

/* Makes later lookups of a registered source's kernels build it again. Those in use stay valid. */
void kernel_forget_registered(kiln *k, const char *program_name);

/* What a kernel is looked up with. Names that do not apply are "". */
struct kernel_key {
    const void *program; /* NULL for a registered source */
    const char *names[3];
};

/* The kernel cached under a key, with one more hold; or NULL. */
cl_kernel kernel_cache_find(kiln *k, const struct kernel_key *key);

/* Makes a kernel and caches it under the key of the last kernel_cache_find(), which must have
 * failed. It takes over one use of `live`, which is the program's record or NULL. */
cl_kernel kernel_create(kiln *k, const char *operation, cl_program program,
                        struct live_program *live, const char *name);

#endif
