/* Typed arrays on the device that know their length and can be resized.
 *
 * Lengths and indices count elements. A vector belongs to the kiln that made it, until
 * kiln_release() or kiln_close(); any other is CL_INVALID_VALUE. A length that no buffer of the
 * device can hold is CL_INVALID_BUFFER_SIZE. A call that fails leaves the length as it was. */
#ifndef KILN_VECTOR_H
#define KILN_VECTOR_H

#include <kiln/type.h>
#include <kiln/when.h>

typedef struct kiln_vector kiln_vector;

/* A vector of the `length` elements at `data`, with the type that `data` points to. */
#define kiln_vector_from(k, data, length)                                                          \
    kiln_vector_create((k), KILN_HOST_TYPE_(data), sizeof *(data), (length), (data))

/* `element_size` may be 0 unless `type` is KILN_UNTYPED. The elements are zero if `data` is NULL.
 * A vector may be empty. */
KILN_API kiln_vector *kiln_vector_create(kiln *k, kiln_type type, size_t element_size,
                                         size_t length, const void *data);

/* These never fail, and give zero or NULL for a NULL vector. The buffer is borrowed, for kernels
 * and for the calls of kiln/buffer.h, which check against the vector's length. Another takes its
 * place when the capacity grows, and using the old one is then CL_INVALID_OPERATION. */
KILN_API size_t kiln_vector_length(const kiln_vector *vector);
KILN_API size_t kiln_vector_capacity(const kiln_vector *vector);
KILN_API cl_mem kiln_vector_buffer(const kiln_vector *vector);

/* Both keep the elements, and new ones are zero. The capacity never shrinks, and grows by half or
 * more. Growing waits for earlier work on the active queue; work on other queues must be done by
 * then. While the buffer is mapped for writing, growing is CL_INVALID_OPERATION. */
KILN_API cl_int kiln_vector_resize(kiln *k, kiln_vector *vector, size_t length);
KILN_API cl_int kiln_vector_reserve(kiln *k, kiln_vector *vector, size_t capacity);

/* Transfers of `count` elements. A range past the length, and a host pointer to another type or to
 * elements of another size, are CL_INVALID_VALUE. Appending grows the vector as above. */
#define kiln_vector_read(k, vector, first, host, count, when)                                      \
    kiln_vector_read_typed((k), (vector), (first), KILN_HOST_TYPE_(host), sizeof *(host), (host),  \
                           (count), (when))
#define kiln_vector_write(k, vector, first, host, count, when)                                     \
    kiln_vector_write_typed((k), (vector), (first), KILN_HOST_TYPE_(host), sizeof *(host), (host), \
                            (count), (when))
#define kiln_vector_append(k, vector, host, count, when)                                           \
    kiln_vector_append_typed((k), (vector), KILN_HOST_TYPE_(host), sizeof *(host), (host),         \
                             (count), (when))

KILN_API cl_int kiln_vector_read_typed(kiln *k, const kiln_vector *vector, size_t first,
                                       kiln_type host_type, size_t element_size, void *host,
                                       size_t count, const kiln_when *when);
KILN_API cl_int kiln_vector_write_typed(kiln *k, kiln_vector *vector, size_t first,
                                        kiln_type host_type, size_t element_size, const void *host,
                                        size_t count, const kiln_when *when);
KILN_API cl_int kiln_vector_append_typed(kiln *k, kiln_vector *vector, kiln_type host_type,
                                         size_t element_size, const void *host, size_t count,
                                         const kiln_when *when);

#endif
