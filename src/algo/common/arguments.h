/* Checks of the queues, buffers and arrays that callers give to an algorithm. Those that take an
 * `error` record the problem there, and return its code. */
#ifndef ALGO_COMMON_ARGUMENTS_H
#define ALGO_COMMON_ARGUMENTS_H

#include "base/report.h"

#include <kiln/kiln.h>

/* The active queue must be in order, and on `device`. */
cl_int algo_check_queue(const kiln *k, cl_device_id device, struct error *error);

/* The same for any queue. */
cl_int algo_check_given_queue(cl_command_queue queue, cl_device_id device, struct error *error);

/* `buffer` must be a buffer of this context. */
cl_int algo_describe_buffer(const kiln *k, const char *name, cl_mem buffer, kiln_buffer_info *info,
                            struct error *error);

/* Where a buffer starts: at an offset into `storage`, or if that is NULL, at a host address. */
struct placement {
    cl_mem storage;
    uintptr_t start;
};
struct placement algo_locate(const kiln_buffer_info *info);

/* Whether so many bytes from the start of each of two buffers have one in common. */
bool algo_overlap(const kiln *k, cl_mem a, size_t a_size, cl_mem b, size_t b_size);

/* `buffer` must be a buffer of this context, with at least `count` elements of `type`. A buffer of
 * ints is accepted for KILN_UINT. */
cl_int algo_check_buffer(const kiln *k, const char *name, cl_mem buffer, kiln_type type,
                         size_t count, struct error *error);

/* `host` must not be one of Kiln's typed buffers. C converts a cl_mem to void * without warning. */
cl_int algo_check_host(const kiln *k, const char *name, const void *host, struct error *error);

/* Options take host memory either as a bare pointer, `*host`, or as a typed array. These set
 * `*host` to the array's elements, if there is an array. The elements must fit `type` by
 * kiln_read()'s rule, and the caller may set only one of the two. */
cl_int algo_take_input(const char *name, kiln_input array, kiln_type type, const void **host,
                       struct error *error);
cl_int algo_take_output(const char *name, kiln_output array, kiln_type type, void **host,
                        struct error *error);

/* Whether a buffer starts at a multiple of `bytes`, up to 128. One that is backed by the caller's
 * memory may not. */
bool algo_is_aligned(cl_mem buffer, size_t bytes);

#endif
