/* Buffers that remember their element type, and transfers between them and the host.
 *
 * Offsets and sizes are in bytes, and a transfer of none does nothing. Every call that takes a
 * buffer fails with CL_INVALID_MEM_OBJECT for NULL or an image, with CL_INVALID_CONTEXT for one of
 * another context, with CL_INVALID_OPERATION if its host access forbids the call, and with
 * CL_INVALID_VALUE for a range that leaves it or, between two typed sides, splits a scalar. */
#ifndef KILN_BUFFER_H
#define KILN_BUFFER_H

#include <kiln/options.h>
#include <kiln/type.h>
#include <kiln/when.h>

/* A device copy of `count` elements at `data`, with the type that `data` points to. */
#define kiln_array(k, data, count)                                                                 \
    kiln_buffer_from((k), KILN_HOST_TYPE_(data), sizeof *(data), (count), (data))

/* What kiln_array() calls. `element_size` may be 0 unless `type` is KILN_UNTYPED; one that is not
 * the type's is CL_INVALID_VALUE. The contents are undefined if `data` is NULL. A buffer may be
 * empty. One larger than the device allows is CL_INVALID_BUFFER_SIZE. */
KILN_API cl_mem kiln_buffer_from(kiln *k, kiln_type type, size_t element_size, size_t count,
                                 const void *data);

/* `count` elements, all zero; bytes, for KILN_UNTYPED. The zeros are written on the active queue
 * and waited for, so any queue may use them. Fails like kiln_buffer_from(). */
KILN_API cl_mem kiln_zeros(kiln *k, kiln_type type, size_t count);

typedef struct kiln_buffer_options {
    size_t struct_size;

    kiln_type type;
    size_t element_size; /* the type's; 1 for KILN_UNTYPED */
    size_t count;

    const void *copy_from; /* the first contents; without it or `backed_by` they are undefined */
    bool pinned;           /* in host memory that the device reaches quickly: see kiln_map() */

    /* The caller's memory is the buffer's storage. It must outlive the buffer and the work queued
     * on it, and may be touched only while it is mapped. Excludes the two fields above. */
    void *backed_by;

    cl_mem_flags access;      /* the kernels': CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY; zero: both */
    cl_mem_flags host_access; /* CL_MEM_HOST_READ_ONLY, _WRITE_ONLY or _NO_ACCESS; zero: all */

    /* Takes the buffer from the pool, for work on this queue (kiln/scratch.h). It excludes all
     * fields but the first three. */
    cl_command_queue scratch_queue;
} kiln_buffer_options;

#define KILN_BUFFER_OPTIONS(...) KILN_SIZED_(kiln_buffer_options, __VA_ARGS__)

/* The general form. Fails like kiln_buffer_from(); options that conflict are CL_INVALID_VALUE. */
KILN_API cl_mem kiln_buffer_create(kiln *k, const kiln_buffer_options *options);

/* A view of part of a buffer or of another view, with its type and access. It keeps the storage
 * alive. An offset that the devices cannot address is CL_MISALIGNED_SUB_BUFFER_OFFSET, and the
 * message gives the alignment. An empty view may have any offset up to the end. */
KILN_API cl_mem kiln_sub_buffer(kiln *k, cl_mem buffer, size_t offset, size_t size);

/* Copy the first `size` bytes of a buffer to or from the host, on the active queue, and return when
 * that is done. They fail with CL_INVALID_VALUE if the buffer is smaller, or if `host` points to
 * another scalar type than the buffer holds. void and char pointers fit any buffer. */
#define kiln_read(k, buffer, host, size)                                                           \
    kiln_read_typed((k), (buffer), KILN_HOST_TYPE_(host), (host), (size))
#define kiln_write(k, buffer, host, size)                                                          \
    kiln_write_typed((k), (buffer), KILN_HOST_TYPE_(host), (host), (size))

KILN_API cl_int kiln_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host,
                                size_t size);
KILN_API cl_int kiln_write_typed(kiln *k, cl_mem buffer, kiln_type host_type, const void *host,
                                 size_t size);

/* The same from any offset, blocking or not. */
#define kiln_read_at(k, buffer, offset, host, size, when)                                          \
    kiln_read_at_typed((k), (buffer), (offset), KILN_HOST_TYPE_(host), (host), (size), (when))
#define kiln_write_at(k, buffer, offset, host, size, when)                                         \
    kiln_write_at_typed((k), (buffer), (offset), KILN_HOST_TYPE_(host), (host), (size), (when))

KILN_API cl_int kiln_read_at_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type host_type,
                                   void *host, size_t size, const kiln_when *when);
KILN_API cl_int kiln_write_at_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type host_type,
                                    const void *host, size_t size, const kiln_when *when);

/* Buffers of different scalar types are CL_INVALID_VALUE, unless one holds chars or is untyped.
 * Ranges that share a byte, through sub-buffers too, are CL_MEM_COPY_OVERLAP. */
KILN_API cl_int kiln_copy(kiln *k, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset,
                          size_t size, const kiln_when *when);

/* Repeats the value that `pattern` points to, which is read during the call. Its type is checked as
 * in kiln_write(). Its size must be a power of two up to 128 that divides `offset` and `size`, or
 * the call fails with CL_INVALID_VALUE. */
#define kiln_fill(k, buffer, offset, pattern, size, when)                                          \
    kiln_fill_typed((k), (buffer), (offset), KILN_HOST_TYPE_(pattern), (pattern),                  \
                    sizeof *(pattern), (size), (when))

KILN_API cl_int kiln_fill_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type pattern_type,
                                const void *pattern, size_t pattern_size, size_t size,
                                const kiln_when *when);

/* A host pointer to part of a buffer, usable from the command's end until kiln_unmap() or
 * kiln_close(), even if the buffer is released first. `access` is CL_MAP_READ, CL_MAP_WRITE, both
 * (also for zero) or CL_MAP_WRITE_INVALIDATE_REGION; others are CL_INVALID_VALUE. An empty range
 * gives a pointer too. A mapped pinned buffer is the fastest host memory for transfers with other
 * buffers. */
KILN_API void *kiln_map(kiln *k, cl_mem buffer, size_t offset, size_t size, cl_map_flags access,
                        const kiln_when *when);

/* Ends a mapping that this kiln made; any other is CL_INVALID_VALUE, and NULL is ignored. After a
 * failure it still unmaps, on the mapping's own queue and with no wait list or event, and returns
 * that failure. */
KILN_API cl_int kiln_unmap(kiln *k, cl_mem buffer, void *pointer, const kiln_when *when);

/* Moves buffers or images to the queue's device ahead of their use, or to the host with
 * CL_MIGRATE_MEM_OBJECT_HOST. A NULL among them is CL_INVALID_MEM_OBJECT. */
KILN_API cl_int kiln_migrate(kiln *k, const cl_mem *objects, size_t count,
                             cl_mem_migration_flags flags, const kiln_when *when);

/* Kiln has two ways of its own to move data (docs/memory.md). By default each is used on the
 * drivers and sizes where it was measured to win; KILN_ON uses it wherever it can work. */
typedef struct kiln_transfer_options {
    size_t struct_size;
    kiln_switch copy_kernel; /* rectangles are copied by a kernel */
    kiln_switch staging;     /* blocking reads and writes go through pinned memory */
    size_t threads;          /* that stage one transfer, the caller's included; at most 8 */
    size_t piece_size;       /* bytes that a thread stages at a time; at most 2 MiB */
} kiln_transfer_options;

#define KILN_TRANSFER_OPTIONS(...) KILN_SIZED_(kiln_transfer_options, __VA_ARGS__)

/* Sets them for this kiln; NULL restores the defaults. A value out of range is CL_INVALID_VALUE. */
KILN_API cl_int kiln_transfer_configure(kiln *k, const kiln_transfer_options *options);

/* The element type of a buffer that a kiln on this context made, else KILN_UNTYPED. Never fails. */
KILN_API kiln_type kiln_buffer_type(const kiln *k, cl_mem buffer);

typedef struct kiln_buffer_info {
    size_t struct_size; /* set by the caller */
    kiln_type type;
    size_t element_size; /* 0 for a buffer that no kiln made */
    size_t size;         /* in bytes; an empty, a vector's or a scratch buffer has more in OpenCL */
    cl_mem_flags flags;
    cl_mem storage; /* the buffer that this is a view of, or else itself */
    size_t offset;  /* into that, in bytes */
} kiln_buffer_info;

/* Fills `info` in for any buffer of the kiln's context. Returns false for anything else. Never
 * fails. */
KILN_API bool kiln_buffer_describe(const kiln *k, cl_mem buffer, kiln_buffer_info *info);

#endif
