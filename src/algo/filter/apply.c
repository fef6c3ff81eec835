/* A frame's way to the device and back, whole or in strips. */
#include "algo/filter/border.h"
#include "algo/filter/filter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_SIDE ((size_t)1 << 28)

/* Rows of the filter's own buffers start at multiples of this many bytes. */
#define ROW_ALIGNMENT 32

struct journey {
    kiln_filter *filter;
    kiln_frame frame;
    size_t element, row_size, own_pitch; /* in bytes */
};

static size_t extent(const struct journey *journey, size_t pitch, size_t rows)
{
    return (rows - 1) * pitch + journey->row_size;
}

struct side {
    const char *name;
    const void *host;
    cl_mem buffer;
    size_t *pitch;
};

static void check_side(const struct journey *journey, struct side side, struct error *error)
{
    const kiln_frame *frame = &journey->frame;
    if (!*side.pitch)
        *side.pitch = journey->row_size;
    if (!side.host == !side.buffer)
        error_set(error, CL_INVALID_VALUE, "give either %s or %s_buffer", side.name, side.name);
    else if (*side.pitch / journey->element > INT32_MAX)
        error_set(error, CL_INVALID_VALUE, "%s_pitch is %zu, but must be below 2^31 channels",
                  side.name, *side.pitch);
    else if (*side.pitch < journey->row_size || *side.pitch % journey->element)
        error_set(error, CL_INVALID_VALUE,
                  "%s_pitch is %zu, but must be a multiple of %zu, and at least a row's %zu bytes",
                  side.name, *side.pitch, journey->element, journey->row_size);
    else if (side.buffer)
        support_check_buffer(journey->filter->k, side.name, side.buffer, frame->type,
                             extent(journey, *side.pitch, frame->height) / journey->element, error);
    else
        support_check_host(journey->filter->k, side.name, side.host, error);
}

/* A sub-buffer's place in its whole, or any buffer's in host memory that backs it. */
static uintptr_t locate(cl_mem buffer, cl_mem *storage)
{
    void *host = NULL;
    size_t offset = 0;
    *storage = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    if (host)
        return (uintptr_t)host;
    clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof *storage, storage, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
    *storage = *storage ? *storage : buffer;
    return offset;
}

static bool sides_overlap(const struct journey *journey)
{
    const kiln_frame *frame = &journey->frame;
    cl_mem storages[2] = {NULL, NULL};
    uintptr_t from =
        frame->from ? (uintptr_t)frame->from : locate(frame->from_buffer, &storages[0]);
    uintptr_t to = frame->to ? (uintptr_t)frame->to : locate(frame->to_buffer, &storages[1]);
    return storages[0] == storages[1] &&
           from < to + extent(journey, frame->to_pitch, frame->height) &&
           to < from + extent(journey, frame->from_pitch, frame->height);
}

static cl_int read_frame(struct journey *journey, const kiln_frame *given, struct error *error)
{
    kiln_frame *frame = &journey->frame;
    sized_read(frame, sizeof *frame, given, SIZE_THROUGH(kiln_frame, to_pitch), error);
    frame->channels = MAX(frame->channels, 1);
    if (frame->type != KILN_UCHAR && frame->type != KILN_USHORT && frame->type != KILN_FLOAT)
        error_set(error, CL_INVALID_VALUE,
                  "the type must be KILN_UCHAR, KILN_USHORT or KILN_FLOAT");
    if (frame->channels > 4)
        error_set(error, CL_INVALID_VALUE, "there are %zu channels, not 1 to 4", frame->channels);
    if (frame->keeps_alpha && frame->channels % 2)
        error_set(error, CL_INVALID_VALUE, "keeps_alpha needs 2 or 4 channels");
    if (frame->width > LONGEST_SIDE || frame->height > LONGEST_SIDE)
        error_set(error, CL_INVALID_VALUE, "the frame is %zu by %zu, and a side's limit is %zu",
                  frame->width, frame->height, LONGEST_SIDE);
    if (error->code || !frame->width || !frame->height)
        return error->code;
    journey->element = kiln_type_size(frame->type);
    journey->row_size = frame->width * frame->channels * journey->element;
    journey->own_pitch = kiln_round_up(journey->row_size, ROW_ALIGNMENT);
    check_side(journey, (struct side){"from", frame->from, frame->from_buffer, &frame->from_pitch},
               error);
    check_side(journey, (struct side){"to", frame->to, frame->to_buffer, &frame->to_pitch}, error);
    if (!error->code && frame->from_buffer && frame->to_buffer && sides_overlap(journey))
        error_set(error, CL_MEM_COPY_OVERLAP, "from_buffer and to_buffer overlap");
    return filter_take_queue(journey->filter, error);
}

static struct plane own_plane(const struct journey *journey, struct room *room, size_t rows)
{
    return (struct plane){filter_room(journey->filter, room, rows * journey->own_pitch),
                          journey->own_pitch / journey->element, rows};
}

/* Rows without gaps go in one piece, which drivers move faster. */
static void upload(const struct journey *journey, cl_mem buffer, size_t place, size_t row,
                   size_t count)
{
    kiln *k = journey->filter->k;
    size_t pitch = journey->frame.from_pitch, size = extent(journey, pitch, count);
    const char *rows = (const char *)journey->frame.from + row * pitch;
    if (count == 1 || (pitch == journey->own_pitch && pitch == journey->row_size))
        kiln_write_at(k, buffer, place * journey->own_pitch, rows, size, NULL);
    else
        kiln_rectangle_write(
            k, buffer, rows, size,
            KILN_RECTANGLE(.extent = {journey->row_size, count, 1}, .from.row_pitch = pitch,
                           .to = {.origin = {0, place}, .row_pitch = journey->own_pitch}),
            NULL);
}

static void download(const struct journey *journey, struct plane plane, size_t row)
{
    kiln *k = journey->filter->k;
    size_t pitch = journey->frame.to_pitch, size = extent(journey, pitch, plane.rows);
    char *rows = (char *)journey->frame.to + row * pitch;
    if (pitch == journey->own_pitch && pitch == journey->row_size)
        kiln_read(k, plane.buffer, rows, size);
    else
        kiln_rectangle_read(k, plane.buffer, rows, size,
                            KILN_RECTANGLE(.extent = {journey->row_size, plane.rows, 1},
                                           .from.row_pitch = journey->own_pitch,
                                           .to.row_pitch = pitch),
                            NULL);
}

static void filter_whole(const struct journey *journey)
{
    kiln_filter *filter = journey->filter;
    const kiln_frame *frame = &journey->frame;
    struct job job = {frame,
                      {frame->from_buffer, frame->from_pitch / journey->element, frame->height},
                      {frame->to_buffer, frame->to_pitch / journey->element, frame->height},
                      0};
    if (frame->from) {
        job.from = own_plane(journey, &filter->from_room, frame->height);
        upload(journey, job.from.buffer, 0, 0, frame->height);
    }
    if (frame->to)
        job.to = own_plane(journey, &filter->to_room, frame->height);
    pass_queue_all(filter, &job);
    if (frame->to)
        download(journey, job.to, 0);
}

/* The strip brings the rows above and below it along, so its kernels meet no border there. */
static void filter_strip(const struct journey *journey, size_t top, size_t rows)
{
    kiln_filter *filter = journey->filter;
    const kiln_filter_info *info = &filter->weights.info;
    int height = (int)journey->frame.height;
    struct job job = {&journey->frame,
                      own_plane(journey, &filter->from_room, rows + info->height - 1),
                      own_plane(journey, &filter->to_room, rows), info->anchor_y};
    for (size_t place = 0, count; place < job.from.rows; place += count) {
        int wanted = (int)(top + place) - (int)info->anchor_y;
        int row = border_fold(wanted, height, (int)filter->border);
        count = row >= 0 && row == wanted ? MIN(job.from.rows - place, (size_t)(height - row)) : 1;
        if (row >= 0)
            upload(journey, job.from.buffer, place, (size_t)row, count);
        else
            kiln_fill(filter->k, job.from.buffer, place * journey->own_pitch, &(char){0},
                      journey->own_pitch, KILN_ASYNC());
    }
    pass_queue_all(filter, &job);
    download(journey, job.to, top);
}

static void filter_in_strips(struct journey *journey, size_t most_rows, struct error *error)
{
    kiln_frame *frame = &journey->frame;
    size_t margin = journey->filter->weights.info.height - 1;
    if (most_rows <= margin) {
        error_set(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  "a strip has room for %zu rows of this width, but these weights need %zu",
                  most_rows, margin + 1);
        return;
    }
    /* Later strips need rows that earlier ones would overwrite. Queued work may still be filling
     * them, so the copy waits for that. */
    size_t size = extent(journey, frame->from_pitch, frame->height);
    void *copy = NULL;
    if (sides_overlap(journey) && !kiln_marker(journey->filter->k, NULL)) {
        if ((copy = malloc(size)))
            frame->from = memcpy(copy, frame->from, size);
        else
            error_out_of_memory(error);
    }
    for (size_t top = 0; top < frame->height && !error->code && !kiln_status(journey->filter->k);
         top += most_rows - margin)
        filter_strip(journey, top, MIN(most_rows - margin, frame->height - top));
    free(copy);
}

/* The device holds the image, the result, and for some filters floats between them. */
static size_t count_fitting_rows(const struct journey *journey)
{
    const kiln_filter *filter = journey->filter;
    const kiln_device_info *device = kiln_device_describe(filter->k);
    size_t limit = MIN(device->max_allocation, device->global_memory / 8);
    return MIN(limit, filter->strip_size ? filter->strip_size : limit) / journey->own_pitch;
}

static void filter_frame(struct journey *journey, struct error *error)
{
    size_t most_rows = count_fitting_rows(journey);
    if (journey->frame.from && journey->frame.to && most_rows < journey->frame.height)
        filter_in_strips(journey, most_rows, error);
    else
        filter_whole(journey);
}

/* The queue is in order, so one command before the work takes the wait list, and one after it gives
 * the event. */
cl_int kiln_filter_apply(kiln *k, kiln_filter *filter, const kiln_frame *frame,
                         const kiln_when *when)
{
    struct error error = {0};
    kiln_when own;
    sized_read(&own, sizeof own, when, SIZE_THROUGH(kiln_when, queue), &error);
    cl_command_queue previous = own.queue ? kiln_queue_activate(k, own.queue) : NULL;
    struct journey journey = {.filter = filter};
    if (!filter_check(k, filter, __func__) && !error.code && !read_frame(&journey, frame, &error)) {
        if (own.after_count)
            kiln_barrier(k, KILN_BLOCKING(.async = own.async, .after = own.after,
                                          .after_count = own.after_count));
        if (journey.row_size)
            filter_frame(&journey, &error);
    }
    report_error(k, __func__, &error);
    if (!own.async || own.event || own.replace)
        kiln_marker(k,
                    KILN_BLOCKING(.async = own.async, .event = own.event, .replace = own.replace));
    if (previous)
        kiln_queue_activate(k, previous);
    return kiln_status(k);
}
