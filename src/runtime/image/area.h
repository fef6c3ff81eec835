/* The area of an image command: the pixels that it works on, checked against the image and against
 * the other operand (host memory, a buffer or a second image). */
#ifndef RUNTIME_IMAGE_AREA_H
#define RUNTIME_IMAGE_AREA_H

#include "runtime/queue/command.h"

enum area_use {
    AREA_ALONE,
    AREA_WITH_HOST,
    AREA_WITH_BUFFER,
    AREA_WITH_IMAGE
};

struct image_area {
    /* Set by the caller. */
    struct queue_command command;
    enum area_use use;

    /* Set by area_begin(). */
    kiln_image_info image;
    kiln_image_area part; /* with its region filled in */
};

/* Describes an image. `role` is its name in messages, such as "source". */
cl_int area_describe_image(kiln *k, const char *operation, const char *role, cl_mem image,
                           kiln_image_info *info);

/* Begins the command, and checks that the area is inside the image. */
cl_int area_begin(kiln *k, struct image_area *area, cl_mem image, const kiln_image_area *given,
                  const kiln_when *when);

/* Checks the area's region at another origin, in another image. */
cl_int area_check_inside(kiln *k, const struct image_area *area, const char *role,
                         const kiln_image_info *image, const size_t origin[3]);

/* Fills in the pitches, and checks that the pixels fit in `size` bytes of plain memory. */
cl_int area_check_memory(kiln *k, struct image_area *area, const char *role, size_t size);

#endif
