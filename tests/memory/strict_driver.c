/* Makes any driver refuse the rectangles that NVIDIA's does, by standing in front of the loader. */
#include "memory/strict_driver.h"

#include "memory/bytes.h"

bool driver_is_strict;
size_t strict_refusals;

/* The padding of the last slice must be in the buffer. */
static bool refuses(cl_mem buffer, const size_t *origin, const size_t *region, size_t row_pitch,
                    size_t slice_pitch)
{
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (!slice_pitch)
        slice_pitch = (row_pitch ? row_pitch : region[0]) * region[1];
    bool refused = driver_is_strict && (origin[2] + region[2]) * slice_pitch > size;
    strict_refusals += refused;
    return refused;
}

STAND_IN cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer,
                                        cl_mem dst_buffer, const size_t *src_origin,
                                        const size_t *dst_origin, const size_t *region,
                                        size_t src_row_pitch, size_t src_slice_pitch,
                                        size_t dst_row_pitch, size_t dst_slice_pitch,
                                        cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    if (refuses(src_buffer, src_origin, region, src_row_pitch, src_slice_pitch) ||
        refuses(dst_buffer, dst_origin, region, dst_row_pitch, dst_slice_pitch))
        return CL_INVALID_VALUE;
    return REAL(clEnqueueCopyBufferRect)(command_queue, src_buffer, dst_buffer, src_origin,
                                         dst_origin, region, src_row_pitch, src_slice_pitch,
                                         dst_row_pitch, dst_slice_pitch, num_events_in_wait_list,
                                         event_wait_list, event);
}

STAND_IN cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                        cl_bool blocking_read, const size_t *buffer_origin,
                                        const size_t *host_origin, const size_t *region,
                                        size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                        size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
                                        cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
    if (refuses(buffer, buffer_origin, region, buffer_row_pitch, buffer_slice_pitch))
        return CL_INVALID_VALUE;
    return REAL(clEnqueueReadBufferRect)(command_queue, buffer, blocking_read, buffer_origin,
                                         host_origin, region, buffer_row_pitch, buffer_slice_pitch,
                                         host_row_pitch, host_slice_pitch, ptr,
                                         num_events_in_wait_list, event_wait_list, event);
}
