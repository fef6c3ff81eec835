/* Which parts of buffers and images are mapped now, by any kiln on the context. */
#ifndef RUNTIME_MEMORY_MAPPED_H
#define RUNTIME_MEMORY_MAPPED_H

#include "runtime/memory/memory.h"

/* One mapping. The code that maps owns it, and keeps the memory object alive. */
struct mapped_range {
    struct mapped_range *prev, *next;
    cl_mem root;       /* the memory object that has the storage; NULL while this is not listed */
    size_t start, end; /* in bytes of that */
    bool is_read_only;
};

/* Lists `size` bytes at `offset` of a memory object. `facts` are that object's. */
void mapped_add(kiln *k, struct mapped_range *range, cl_mem handle,
                const struct memory_facts *facts, size_t offset, size_t size, cl_map_flags access);

/* Does nothing if the range is not listed. */
void mapped_remove(kiln *k, struct mapped_range *range);

/* Whether a mapping forbids the device to use a memory object. OpenCL allows one overlap only: the
 * device may read what is mapped for reading. */
bool mapped_forbids(const kiln *k, cl_mem handle, bool only_reads);

#endif
