/* Buffers that remember their element type. */
#ifndef KILN_BUFFER_H
#define KILN_BUFFER_H

#include <kiln/type.h>

/* A device copy of `count` elements at `data`, with the type that `data` points to. */
#define kiln_array(k, data, count)                                                                 \
    kiln_buffer_from((k), KILN_TYPE_OF(data), sizeof *(data), (count), (data))

/* What kiln_array() calls. `element_size` may be 0 unless `type` is KILN_UNTYPED. The contents are
 * undefined if `data` is NULL. An empty buffer, and one larger than the device allows, are
 * CL_INVALID_BUFFER_SIZE. */
KILN_API cl_mem kiln_buffer_from(kiln *k, kiln_type type, size_t element_size, size_t count,
                                 const void *data);

/* `count` elements, all zero; bytes, for KILN_UNTYPED. Fails like kiln_buffer_from(). */
KILN_API cl_mem kiln_zeros(kiln *k, kiln_type type, size_t count);

/* Copy the first `size` bytes of a buffer to or from the host, after earlier work on the queue,
 * and return when that is done. Fails with CL_INVALID_VALUE if the buffer is smaller, or if `host`
 * points to another scalar type than the buffer holds. void and char pointers fit any buffer. */
#define kiln_read(k, buffer, host, size)                                                           \
    kiln_read_typed((k), (buffer), KILN_TYPE_OF(host), (host), (size))
#define kiln_write(k, buffer, host, size)                                                          \
    kiln_write_typed((k), (buffer), KILN_TYPE_OF(host), (host), (size))

KILN_API cl_int kiln_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host,
                                size_t size);
KILN_API cl_int kiln_write_typed(kiln *k, cl_mem buffer, kiln_type host_type, const void *host,
                                 size_t size);

/* The element type of a buffer that a kiln on this context made, else KILN_UNTYPED. Never fails. */
KILN_API kiln_type kiln_buffer_type(const kiln *k, cl_mem buffer);

#endif
