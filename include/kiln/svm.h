/* Shared virtual memory: pointers that mean the same to the host and to kernels.
 *
 * Counts are in elements. A pointer may be anywhere inside an allocation of any kiln on the
 * context; a range that leaves the allocation is CL_INVALID_VALUE, and nothing is queued. A device
 * without SVM gives CL_INVALID_OPERATION. Pass a pointer to a kernel with kiln_svm(). */
#ifndef KILN_SVM_H
#define KILN_SVM_H

#include <kiln/when.h>

typedef struct kiln_svm_options {
    size_t struct_size;
    bool fine_grain;     /* the host needs no mapping */
    bool atomics;        /* the host's and the kernels' atomics see each other; implies the above */
    size_t alignment;    /* any power of two; never less than the type's, or than 128 bytes */
    cl_mem_flags access; /* the kernels': CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY; zero: both */
} kiln_svm_options;

#define KILN_SVM_OPTIONS(...) KILN_SIZED_(kiln_svm_options, __VA_ARGS__)

/* A `type *` to `count` elements with undefined contents; `options` may be NULL. It may be empty.
 * An allocation that is larger than the device allows is CL_INVALID_BUFFER_SIZE. A grain that the
 * device lacks is CL_INVALID_OPERATION.
 *
 * kiln_release() frees it. That first waits as kiln_wait() does, then for every other queue that
 * has mapped, copied or filled the allocation or passed it to a kernel. It also ends the
 * allocation's mappings. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot be bracketed. */
#define kiln_svm_alloc(k, type, count, options)                                                    \
    ((type *)kiln_svm_alloc_sized((k), sizeof(type), __alignof__(type), (count), (options)))
/* NOLINTEND(bugprone-macro-parentheses) */

KILN_API void *kiln_svm_alloc_sized(kiln *k, size_t element_size, size_t element_alignment,
                                    size_t count, const kiln_svm_options *options);

/* Lets the host use coarse-grained memory until kiln_svm_unmap(); harmless for fine grain. `access`
 * is CL_MAP_READ, CL_MAP_WRITE, both (also for zero) or CL_MAP_WRITE_INVALIDATE_REGION. A count of
 * zero is the rest of the allocation. Memory that Kiln did not allocate is CL_INVALID_VALUE. */
#define kiln_svm_map(k, pointer, count, access, when)                                              \
    kiln_svm_map_sized((k), (pointer), sizeof *(pointer), (count), (access), (when))

KILN_API cl_int kiln_svm_map_sized(kiln *k, void *pointer, size_t element_size, size_t count,
                                   cl_map_flags access, const kiln_when *when);

/* Takes the pointer that was mapped, and ignores NULL; any other is CL_INVALID_VALUE. After a
 * failure it still unmaps, but blocks, ignores the wait list and returns that failure. */
KILN_API cl_int kiln_svm_unmap(kiln *k, void *pointer, const kiln_when *when);

/* Either side may be host memory or SVM made elsewhere, whose size Kiln cannot check. Pointers to
 * two different types do not compile. Ranges that overlap are CL_MEM_COPY_OVERLAP. */
#define kiln_svm_copy(k, destination, source, count, when)                                         \
    kiln_svm_copy_sized((k), (destination), (source), KILN_SVM_ELEMENT_(destination, source),      \
                        (count), (when))

KILN_API cl_int kiln_svm_copy_sized(kiln *k, void *destination, const void *source,
                                    size_t element_size, size_t count, const kiln_when *when);

/* Sets `count` elements to the one at `value`, which has the same type. Its bytes must repeat every
 * 1, 2, 4 ... or 128 bytes, with `pointer` a multiple of that: true of every scalar and vector, and
 * of a struct of zeros. Else, and for memory that Kiln did not allocate, CL_INVALID_VALUE. */
#define kiln_svm_fill(k, pointer, value, count, when)                                              \
    kiln_svm_fill_sized((k), (pointer), (value), KILN_SVM_ELEMENT_(pointer, value), (count), (when))

KILN_API cl_int kiln_svm_fill_sized(kiln *k, void *pointer, const void *value, size_t element_size,
                                    size_t count, const kiln_when *when);

/* Names the allocations that a kernel reaches through stored pointers, and not as arguments. The
 * list replaces the kernel's last one; replace it before a launch if one of them has been freed.
 * A NULL in the list is CL_INVALID_VALUE, and a NULL kernel CL_INVALID_KERNEL. */
KILN_API cl_int kiln_svm_declare(kiln *k, cl_kernel kernel, const void *const *pointers,
                                 size_t count);

/* Only pointers to one type can be subtracted. Neither is evaluated. */
#define KILN_SVM_ELEMENT_(a, b) ((void)sizeof((a) - (b)), sizeof *(a))

#endif
