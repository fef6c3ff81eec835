/* Copying 2D and 3D rectangles between buffers, and to and from the host.
 *
 * Everything is checked before anything is queued. The failures are those of kiln/buffer.h, and a
 * rectangle that breaks a rule below is CL_INVALID_VALUE, with the side and axis in the message. */
#ifndef KILN_RECTANGLE_H
#define KILN_RECTANGLE_H

#include <kiln/type.h>
#include <kiln/when.h>

/* Where a rectangle lies on one side. It must end within the memory, and within any pitch that is
 * given. A slice pitch is a multiple of the row pitch. */
typedef struct kiln_layout {
    size_t origin[3];   /* in bytes, rows and slices */
    size_t row_pitch;   /* in bytes; zero packs the rectangle's rows */
    size_t slice_pitch; /* in bytes; zero packs its slices */
} kiln_layout;

typedef struct kiln_rectangle {
    size_t struct_size;
    /* In bytes, rows and slices, so 2D is {width, height, 1}. With a width or a height of zero,
     * nothing moves. A width with no slices is CL_INVALID_VALUE, since the 1 may be forgotten. */
    size_t extent[3];
    kiln_layout from;
    kiln_layout to;
} kiln_rectangle;

/* KILN_RECTANGLE(.extent = {16, 4, 1}, .from = {.origin = {8, 2}, .row_pitch = 64}) */
#define KILN_RECTANGLE(...) KILN_SIZED_(kiln_rectangle, __VA_ARGS__)

/* Sides that share a byte, through sub-buffers too, are CL_MEM_COPY_OVERLAP. Sides in the same
 * buffer, or in sub-buffers that overlap, must have the same pitches. */
KILN_API cl_int kiln_rectangle_copy(kiln *k, cl_mem to, cl_mem from,
                                    const kiln_rectangle *rectangle, const kiln_when *when);

/* `host_size` is the size in bytes of all the memory at `host`. */
#define kiln_rectangle_read(k, buffer, host, host_size, rectangle, when)                           \
    kiln_rectangle_read_typed((k), (buffer), KILN_HOST_TYPE_(host), (host), (host_size),           \
                              (rectangle), (when))
#define kiln_rectangle_write(k, buffer, host, host_size, rectangle, when)                          \
    kiln_rectangle_write_typed((k), (buffer), KILN_HOST_TYPE_(host), (host), (host_size),          \
                               (rectangle), (when))

KILN_API cl_int kiln_rectangle_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host,
                                          size_t host_size, const kiln_rectangle *rectangle,
                                          const kiln_when *when);
KILN_API cl_int kiln_rectangle_write_typed(kiln *k, cl_mem buffer, kiln_type host_type,
                                           const void *host, size_t host_size,
                                           const kiln_rectangle *rectangle, const kiln_when *when);

#endif
