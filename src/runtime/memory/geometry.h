/* The arithmetic of rectangles: pitches, bounds and overlap. */
#ifndef RUNTIME_MEMORY_GEOMETRY_H
#define RUNTIME_MEMORY_GEOMETRY_H

#include "runtime/memory/check.h"

/* Where a rectangle lies in its source or its destination, once that has been checked. */
struct rectangle_layout {
    size_t origin[3];
    size_t row_pitch, slice_pitch; /* the packed ones, where the caller gave none */
    size_t start;                  /* the offset of its first byte */
};

struct geometry {
    size_t extent[3];
    size_t bytes;
    struct rectangle_layout from, to;
};

/* The memory that a layout must fit in, with its name for messages. */
struct memory_bound {
    const char *name;
    size_t size;
};

cl_int geometry_resolve(struct geometry *geometry, const kiln_rectangle *given,
                        struct memory_bound to, struct memory_bound from, struct error *error);

/* Whether the rectangle is contiguous in both the source and the destination. */
bool geometry_is_linear(const struct geometry *geometry);

/* Fails if the source and the destination share storage in a way that OpenCL does not allow. */
cl_int geometry_check_overlap(const struct geometry *geometry, const struct operand *to,
                              const struct operand *from, struct error *error);

#endif
