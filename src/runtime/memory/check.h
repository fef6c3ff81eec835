/* The checks that commands on buffers share. Each records its failure and returns the code. */
#ifndef RUNTIME_MEMORY_CHECK_H
#define RUNTIME_MEMORY_CHECK_H

#include "runtime/memory/memory.h"

enum direction {
    TO_HOST,
    TO_DEVICE
};

/* A buffer that a command uses. */
struct operand {
    const char *name; /* for messages, such as "the source" */
    cl_mem handle;
    struct memory_facts facts; /* set by check_buffer() */
};

/* A read or a write of one range of a buffer. */
struct transfer {
    enum direction direction;
    struct operand buffer;
    size_t offset;
    kiln_type host_type;
    char *host; /* only read, on the way to the device */
    size_t size;
};

/* The buffer that has the operand's storage. */
static inline cl_mem operand_root(const struct operand *operand)
{
    return operand->facts.parent ? operand->facts.parent : operand->handle;
}

cl_int check_buffer(kiln *k, const char *operation, struct operand *buffer);

/* Includes check_buffer(). */
cl_int check_range(kiln *k, const char *operation, struct operand *buffer, size_t offset,
                   size_t size);

cl_int check_host_access(kiln *k, const char *operation, const struct operand *buffer,
                         enum direction direction);

/* `host` may be NULL only if `size` is zero. */
cl_int check_host_pointer(kiln *k, const char *operation, const struct operand *buffer,
                          kiln_type host_type, const void *host, size_t size);

cl_int check_copy_types(kiln *k, const char *operation, const struct operand *to,
                        const struct operand *from);

/* Fails if the range splits one of the buffer's scalars, unless the buffer or the `other` operand
 * holds plain bytes. */
cl_int check_whole_scalars(kiln *k, const char *operation, const struct operand *buffer,
                           kiln_type other, size_t offset, size_t size);

#endif
