/* Typed arrays on the device that know their length and can be resized. */
#include "base/array.h"
#include "base/type.h"
#include "runtime/memory/buffer.h"
#include "runtime/memory/mapped.h"
#include "runtime/memory/transfer.h"

#include <stdlib.h>
#include <sys/param.h>

struct kiln_vector {
    struct owned owned;
    kiln_type type;
    size_t element_size;
    size_t length, capacity;
    cl_mem buffer;          /* owned by the kiln with no holds, so kiln_release() refuses it */
    atomic_bool is_lent;    /* kiln_vector_buffer() has returned it */
    ARRAY(cl_mem) replaced; /* the earlier buffers that were lent */
};

/* A kiln that is closing may have destroyed the buffer already. */
static void drop_buffer(kiln *k, cl_mem buffer)
{
    struct owned *owned = buffer ? owned_find(k, buffer, &memory_kind) : NULL;
    if (owned)
        owned_destroy(k, owned);
}

static void destroy_vector(kiln *k, struct owned *owned)
{
    kiln_vector *vector = (kiln_vector *)owned;
    drop_buffer(k, vector->buffer);
    for (size_t i = 0; i < vector->replaced.count; i++)
        drop_buffer(k, vector->replaced.items[i]);
    ARRAY_FREE(&vector->replaced);
    free(vector);
}

static const struct owned_kind vector_kind = {.destroy = destroy_vector};

static cl_int check_vector(kiln *k, const char *operation, const kiln_vector *vector)
{
    cl_int status = state_check(k);
    if (status || owned_find(k, vector, &vector_kind))
        return status;
    state_fail(k, operation, CL_INVALID_VALUE, "%s",
               vector ? "this kiln does not own that vector" : "the vector is NULL");
    return CL_INVALID_VALUE;
}

static void set_length(kiln *k, kiln_vector *vector, size_t length)
{
    vector->length = length;
    memory_set_size(k, vector->buffer, length * vector->element_size);
}

/* Enqueues a barrier. On an out-of-order queue the caller has no other way to order the vector's
 * own commands. */
static cl_int follow_earlier_work(kiln *k, const char *operation)
{
    return state_check_call(k, operation, clEnqueueBarrierWithWaitList(k->queue, 0, NULL, NULL),
                            "clEnqueueBarrierWithWaitList");
}

/* The caller may still have the handle of a buffer that was lent. It stays alive, so that the
 * driver cannot give its address to another buffer, and every use of it fails. */
static void retire_buffer(kiln *k, kiln_vector *vector)
{
    if (!atomic_exchange(&vector->is_lent, false)) {
        drop_buffer(k, vector->buffer);
        return;
    }
    kiln_memory_withhold(k, vector->buffer,
                         "was replaced when its vector grew; call kiln_vector_buffer again");
    /* If memory runs out here, the kiln releases the buffer when it closes. */
    ARRAY_PUSH(&vector->replaced, vector->buffer);
}

static cl_int reallocate(kiln *k, const char *operation, kiln_vector *vector, size_t capacity)
{
    if (mapped_forbids(k, vector->buffer, true))
        return state_fail(k, operation, CL_INVALID_OPERATION,
                          "the vector cannot grow while it is mapped for writing");
    cl_mem buffer = device_buffer_create(k, operation,
                                         KILN_BUFFER_OPTIONS(.type = vector->type,
                                                             .element_size = vector->element_size,
                                                             .count = capacity));
    struct queue_command command = {.operation = operation,
                                    .bytes = vector->length * vector->element_size};
    if (!buffer || follow_earlier_work(k, operation) || command_begin(k, &command, NULL) ||
        transfer_end_copy(k, &command, buffer, 0, vector->buffer, 0)) {
        drop_buffer(k, buffer);
        return kiln_status(k);
    }
    owned_find(k, buffer, &memory_kind)->holds = 0;
    retire_buffer(k, vector);
    vector->buffer = buffer;
    vector->capacity = capacity;
    set_length(k, vector, vector->length);
    return CL_SUCCESS;
}

/* Growing by half keeps repeated appends linear, and the buffers that were replaced few. */
static cl_int ensure_capacity(kiln *k, const char *operation, kiln_vector *vector, size_t length)
{
    if (length <= vector->capacity)
        return CL_SUCCESS;
    size_t most = k->device->max_allocation / vector->element_size;
    size_t grown = MIN(most, vector->capacity + vector->capacity / 2);
    return reallocate(k, operation, vector, MAX(length, grown));
}

static cl_int resize(kiln *k, const char *operation, kiln_vector *vector, size_t length)
{
    size_t size = vector->element_size;
    if (length > vector->length &&
        (ensure_capacity(k, operation, vector, length) || follow_earlier_work(k, operation) ||
         device_buffer_zero(k, operation, vector->buffer, vector->length * size,
                            (length - vector->length) * size)))
        return kiln_status(k);
    set_length(k, vector, length);
    return CL_SUCCESS;
}

struct elements {
    kiln_type type;
    size_t size; /* of one */
    const void *host;
    size_t count;
};

static cl_int check_elements(kiln *k, const char *operation, const kiln_vector *vector,
                             struct elements elements)
{
    cl_int status = check_vector(k, operation, vector);
    if (status || elements.size == vector->element_size)
        return status;
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "the vector's elements have %zu bytes, but the host's have %zu",
                      vector->element_size, elements.size);
}

static cl_int check_span(kiln *k, const char *operation, const kiln_vector *vector, size_t first,
                         size_t count)
{
    if (first <= vector->length && count <= vector->length - first)
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "%zu elements from %zu were asked for, but the vector has %zu", count, first,
                      vector->length);
}

static cl_int move(kiln *k, const char *operation, const kiln_vector *vector,
                   enum direction direction, size_t first, struct elements elements,
                   const kiln_when *when)
{
    if (check_elements(k, operation, vector, elements) ||
        check_span(k, operation, vector, first, elements.count))
        return command_skip(k, when);
    struct transfer transfer =
        transfer_describe(direction, vector->buffer, first * elements.size, elements.type,
                          elements.host, elements.count * elements.size);
    transfer.buffer.name = "the vector";
    return transfer_run(k, operation, &transfer, when);
}

static cl_int lengthen(kiln *k, const char *operation, kiln_vector *vector, size_t count)
{
    size_t length;
    if (__builtin_add_overflow(vector->length, count, &length))
        return state_fail(k, operation, CL_INVALID_BUFFER_SIZE, "%zu more elements are too many",
                          count);
    cl_int status = ensure_capacity(k, operation, vector, length);
    if (!status)
        set_length(k, vector, length);
    return status;
}

static cl_int append(kiln *k, const char *operation, kiln_vector *vector, struct elements elements,
                     const kiln_when *when)
{
    if (check_elements(k, operation, vector, elements) ||
        lengthen(k, operation, vector, elements.count))
        return command_skip(k, when);
    size_t first = vector->length - elements.count;
    cl_int status = move(k, operation, vector, TO_DEVICE, first, elements, when);
    if (status)
        set_length(k, vector, first);
    return status;
}

kiln_vector *kiln_vector_create(kiln *k, kiln_type type, size_t element_size, size_t length,
                                const void *data)
{
    if (state_check(k))
        return NULL;
    size_t size = element_size ? element_size : type_size(type);
    if (size == 0) {
        state_fail(k, __func__, CL_INVALID_VALUE, "elements of no kiln_type need a size");
        return NULL;
    }
    kiln_vector *vector = malloc(sizeof *vector);
    if (!vector) {
        state_out_of_memory(k, __func__);
        return NULL;
    }
    *vector = (kiln_vector){
        .owned = {.handle = vector, .kind = &vector_kind}, .type = type, .element_size = size};
    if (owned_add(k, __func__, &vector->owned))
        return NULL;
    /* An empty vector has a buffer too, so that it can be a kernel's argument. */
    if (!reallocate(k, __func__, vector, MAX(length, 1)) &&
        !(data ? append(k, __func__, vector, (struct elements){type, size, data, length}, NULL)
               : resize(k, __func__, vector, length)))
        return vector;
    owned_destroy(k, &vector->owned);
    return NULL;
}

size_t kiln_vector_length(const kiln_vector *vector)
{
    return vector ? vector->length : 0;
}

size_t kiln_vector_capacity(const kiln_vector *vector)
{
    return vector ? vector->capacity : 0;
}

cl_mem kiln_vector_buffer(const kiln_vector *vector)
{
    if (!vector)
        return NULL;
    atomic_store_explicit(&((kiln_vector *)vector)->is_lent, true, memory_order_relaxed);
    return vector->buffer;
}

cl_int kiln_vector_resize(kiln *k, kiln_vector *vector, size_t length)
{
    cl_int status = check_vector(k, __func__, vector);
    return status ? status : resize(k, __func__, vector, length);
}

cl_int kiln_vector_reserve(kiln *k, kiln_vector *vector, size_t capacity)
{
    cl_int status = check_vector(k, __func__, vector);
    return status ? status : ensure_capacity(k, __func__, vector, capacity);
}

cl_int kiln_vector_read_typed(kiln *k, const kiln_vector *vector, size_t first, kiln_type host_type,
                              size_t element_size, void *host, size_t count, const kiln_when *when)
{
    struct elements elements = {host_type, element_size, host, count};
    return move(k, "kiln_vector_read", vector, TO_HOST, first, elements, when);
}

cl_int kiln_vector_write_typed(kiln *k, kiln_vector *vector, size_t first, kiln_type host_type,
                               size_t element_size, const void *host, size_t count,
                               const kiln_when *when)
{
    struct elements elements = {host_type, element_size, host, count};
    return move(k, "kiln_vector_write", vector, TO_DEVICE, first, elements, when);
}

cl_int kiln_vector_append_typed(kiln *k, kiln_vector *vector, kiln_type host_type,
                                size_t element_size, const void *host, size_t count,
                                const kiln_when *when)
{
    struct elements elements = {host_type, element_size, host, count};
    return append(k, "kiln_vector_append", vector, elements, when);
}
