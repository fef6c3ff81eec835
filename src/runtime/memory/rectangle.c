/* Copying, reading and writing rectangles. */
#include "runtime/memory/copy_kernel.h"
#include "runtime/memory/driver_rectangle.h"

static struct memory_bound bound_of(const struct operand *buffer)
{
    return (struct memory_bound){buffer->name, buffer->facts.size};
}

/* Checks that no row splits a scalar. Rows are evenly spaced, so the first two tell. */
static cl_int check_rows(kiln *k, const char *operation, const struct operand *buffer,
                         kiln_type other, const struct geometry *geometry,
                         const struct rectangle_layout *layout)
{
    size_t width = geometry->extent[0];
    cl_int status = check_whole_scalars(k, operation, buffer, other, layout->start, width);
    if (status || geometry->bytes == width)
        return status;
    size_t step = geometry->extent[1] > 1 ? layout->row_pitch : layout->slice_pitch;
    return check_whole_scalars(k, operation, buffer, other, layout->start + step, width);
}

cl_int kiln_rectangle_copy(kiln *k, cl_mem to, cl_mem from, const kiln_rectangle *rectangle,
                           const kiln_when *when)
{
    struct queue_command command = {.operation = __func__};
    struct operand source = {.name = "the source", .handle = from};
    struct operand destination = {.name = "the destination", .handle = to};
    if (command_begin(k, &command, when) || check_buffer(k, __func__, &source) ||
        check_buffer(k, __func__, &destination) ||
        check_copy_types(k, __func__, &destination, &source))
        return kiln_status(k);
    struct geometry geometry;
    struct error error = {0};
    if (geometry_resolve(&geometry, rectangle, bound_of(&destination), bound_of(&source), &error))
        return state_report(k, __func__, &error);
    if (geometry.bytes == 0)
        return command_end_empty(k, &command);
    if (geometry_check_overlap(&geometry, &destination, &source, &error))
        return state_report(k, __func__, &error);
    if (check_rows(k, __func__, &source, destination.facts.type, &geometry, &geometry.from) ||
        check_rows(k, __func__, &destination, source.facts.type, &geometry, &geometry.to))
        return kiln_status(k);

    command.bytes = geometry.bytes;
    if (geometry_is_linear(&geometry))
        return transfer_end_copy(k, &command, to, geometry.to.start, from, geometry.from.start);
    if (copy_kernel_try(k, &command, &geometry, &destination, &source))
        return command_end(k, &command, CL_SUCCESS, "clEnqueueNDRangeKernel");
    return driver_rectangle_copy(k, &command, &geometry, &destination, &source);
}

/* The transfer's size is that of the host memory. */
static cl_int run_transfer(kiln *k, const char *operation, struct transfer *transfer,
                           const kiln_rectangle *rectangle, const kiln_when *when)
{
    struct queue_command command = {.operation = operation, .can_block = true};
    struct operand *buffer = &transfer->buffer;
    if (command_begin(k, &command, when) || check_buffer(k, operation, buffer) ||
        check_host_pointer(k, operation, buffer, transfer->host_type, transfer->host,
                           transfer->size) ||
        check_host_access(k, operation, buffer, transfer->direction))
        return kiln_status(k);
    struct memory_bound host = {"the host memory", transfer->size}, device = bound_of(buffer);
    bool is_read = transfer->direction == TO_HOST;
    struct geometry geometry;
    struct error error = {0};
    if (geometry_resolve(&geometry, rectangle, is_read ? host : device, is_read ? device : host,
                         &error))
        return state_report(k, operation, &error);
    if (geometry.bytes == 0)
        return command_end_empty(k, &command);
    if (check_rows(k, operation, buffer, transfer->host_type, &geometry,
                   is_read ? &geometry.from : &geometry.to))
        return kiln_status(k);
    command.bytes = geometry.bytes;
    if (!geometry_is_linear(&geometry))
        return driver_rectangle_transfer(k, &command, &geometry, transfer);
    transfer->offset = is_read ? geometry.from.start : geometry.to.start;
    transfer->host += is_read ? geometry.to.start : geometry.from.start;
    transfer->size = geometry.bytes;
    return transfer_end(k, &command, transfer);
}

cl_int kiln_rectangle_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host,
                                 size_t host_size, const kiln_rectangle *rectangle,
                                 const kiln_when *when)
{
    struct transfer transfer = transfer_describe(TO_HOST, buffer, 0, host_type, host, host_size);
    return run_transfer(k, "kiln_rectangle_read", &transfer, rectangle, when);
}

cl_int kiln_rectangle_write_typed(kiln *k, cl_mem buffer, kiln_type host_type, const void *host,
                                  size_t host_size, const kiln_rectangle *rectangle,
                                  const kiln_when *when)
{
    struct transfer transfer = transfer_describe(TO_DEVICE, buffer, 0, host_type, host, host_size);
    return run_transfer(k, "kiln_rectangle_write", &transfer, rectangle, when);
}
