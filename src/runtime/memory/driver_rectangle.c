/* Rectangles through the driver's own calls, including those that a driver gets wrong. */
#include "runtime/memory/driver_rectangle.h"

#include "runtime/context.h"

/* One clEnqueue...Rect call. If `to` or `from` is NULL, that operand is `host`. */
struct rectangle_call {
    cl_mem to, from;
    void *host;
    struct geometry geometry;
};

static cl_int enqueue(const struct queue_command *command, const struct rectangle_call *call)
{
    const struct rectangle_layout *from = &call->geometry.from, *to = &call->geometry.to;
    const size_t *extent = call->geometry.extent;
    if (!call->to)
        return clEnqueueReadBufferRect(command->queue, call->from, command->block, from->origin,
                                       to->origin, extent, from->row_pitch, from->slice_pitch,
                                       to->row_pitch, to->slice_pitch, call->host,
                                       COMMAND_EVENTS(command));
    if (!call->from)
        return clEnqueueWriteBufferRect(command->queue, call->to, command->block, to->origin,
                                        from->origin, extent, to->row_pitch, to->slice_pitch,
                                        from->row_pitch, from->slice_pitch, call->host,
                                        COMMAND_EVENTS(command));
    return clEnqueueCopyBufferRect(command->queue, call->from, call->to, from->origin, to->origin,
                                   extent, from->row_pitch, from->slice_pitch, to->row_pitch,
                                   to->slice_pitch, COMMAND_EVENTS(command));
}

typedef cl_int enqueuer(const struct queue_command *command, const struct rectangle_call *call);

/* Each call waits for the one before it, and the last gives the command's event. */
static cl_int enqueue_in_order(const struct queue_command *command, enqueuer *each,
                               const struct rectangle_call *calls, size_t count)
{
    struct queue_command step = *command;
    cl_event previous = NULL;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < count && !status; i++) {
        cl_event next = NULL;
        step.event_slot = i + 1 < count ? &next : command->event_slot;
        status = each(&step, &calls[i]);
        if (previous && status && !command->is_async)
            clWaitForEvents(1, &previous);
        if (previous)
            clReleaseEvent(previous);
        previous = next;
        step.after = &previous;
        step.after_count = 1;
    }
    return status;
}

static struct rectangle_layout layout_of_part(const struct rectangle_layout *layout,
                                              const size_t extent[3], int axis)
{
    size_t start = layout->start + (axis < 2 ? (extent[2] - 1) * layout->slice_pitch : 0) +
                   (axis < 1 ? (extent[1] - 1) * layout->row_pitch : 0);
    return (struct rectangle_layout){.origin = {start},
                                     .row_pitch = axis > 0 ? layout->row_pitch : 0,
                                     .slice_pitch = axis > 1 ? layout->slice_pitch : 0};
}

/* One of three parts that cover a rectangle: for axis 0 its last row, for axis 1 the other rows of
 * its last slice, and for axis 2 the other slices. */
static struct rectangle_call part_of(const struct rectangle_call *whole, int axis)
{
    const size_t *extent = whole->geometry.extent;
    struct rectangle_call part = *whole;
    part.geometry.from = layout_of_part(&whole->geometry.from, extent, axis);
    part.geometry.to = layout_of_part(&whole->geometry.to, extent, axis);
    for (int i = 1; i < 3; i++)
        part.geometry.extent[i] = i > axis ? 1 : extent[i] - (i == axis);
    return part;
}

/* NVIDIA's driver (580) refuses a rectangle unless the padding of its last slice is in the buffer
 * too. Three parts cover it without that. */
static cl_int enqueue_whole_or_in_parts(const struct queue_command *command,
                                        const struct rectangle_call *call)
{
    cl_int status = enqueue(command, call);
    if (status != CL_INVALID_VALUE)
        return status;
    struct rectangle_call parts[3];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (axis == 0 || call->geometry.extent[axis] > 1)
            parts[count++] = part_of(call, axis);
    return enqueue_in_order(command, enqueue, parts, count);
}

/* Copies within one buffer. The rectangles are known not to overlap, but drivers refuse some whose
 * rows interleave. Those are copied through a temporary buffer. */
static cl_int enqueue_within_buffer(kiln *k, const struct queue_command *command,
                                    const struct rectangle_call *call)
{
    cl_int status = enqueue(command, call);
    if (status != CL_MEM_COPY_OVERLAP && status != CL_INVALID_VALUE)
        return status;
    cl_mem packed = clCreateBuffer(kiln_context(k), 0, call->geometry.bytes, NULL, &status);
    if (status)
        return status;
    const size_t *extent = call->geometry.extent;
    struct rectangle_call legs[] = {*call, *call};
    legs[0].to = legs[1].from = packed;
    legs[0].geometry.to = legs[1].geometry.from =
        (struct rectangle_layout){.row_pitch = extent[0], .slice_pitch = extent[0] * extent[1]};
    status = enqueue_in_order(command, enqueue_whole_or_in_parts, legs, 2);
    clReleaseMemObject(packed);
    return status;
}

static cl_mem move_to_root(const struct operand *buffer, struct rectangle_layout *layout)
{
    layout->origin[0] += buffer->facts.origin;
    layout->start += buffer->facts.origin;
    return operand_root(buffer);
}

cl_int driver_rectangle_copy(kiln *k, struct queue_command *command,
                             const struct geometry *geometry, const struct operand *to,
                             const struct operand *from)
{
    struct rectangle_call call = {to->handle, from->handle, NULL, *geometry};
    if (k->context->targets[command->device->index].driver->crashes_on_sub_buffer_rectangles) {
        call.to = move_to_root(to, &call.geometry.to);
        call.from = move_to_root(from, &call.geometry.from);
    }
    cl_int status = operand_root(to) == operand_root(from)
                        ? enqueue_within_buffer(k, command, &call)
                        : enqueue_whole_or_in_parts(command, &call);
    return command_end(k, command, status, "clEnqueueCopyBufferRect");
}

cl_int driver_rectangle_transfer(kiln *k, struct queue_command *command,
                                 const struct geometry *geometry, const struct transfer *transfer)
{
    bool is_read = transfer->direction == TO_HOST;
    struct rectangle_call call = {.host = transfer->host, .geometry = *geometry};
    *(is_read ? &call.from : &call.to) = transfer->buffer.handle;
    return command_end(k, command, enqueue_whole_or_in_parts(command, &call),
                       is_read ? "clEnqueueReadBufferRect" : "clEnqueueWriteBufferRect");
}
