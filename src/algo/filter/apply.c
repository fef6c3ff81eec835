/* kiln_filter_apply(): checking a frame, and moving it to the device and back, whole or in strips.
 */
#include "algo/common/arguments.h"
#include "algo/filter/border.h"
#include "algo/filter/pass.h"
#include "base/sized.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_SIDE ((size_t)1 << 28)

/* Rows of the filter's own buffers start at multiples of this many bytes, unless that would add
 * more than a quarter to an image, and more than SPARE_BYTES. */
#define ROW_ALIGNMENT 32
#define SPARE_BYTES ((size_t)4 << 20)

/* The layout of the input's or the result's rows, in bytes. */
struct row_layout {
    size_t element, size;
    size_t pitch, scratch_pitch; /* the caller's, and that in the filter's own buffer */
};

/* One call of kiln_filter_apply(). */
struct filter_call {
    kiln_filter *filter;
    kiln_frame frame;
    struct row_layout from, to;
};

static size_t extent(const struct row_layout *rows, size_t count)
{
    return (count - 1) * rows->pitch + rows->size;
}

/* The frame's input or its result, as the caller gave it. */
struct frame_image {
    const char *name;
    const void *host;
    cl_mem buffer;
    kiln_type type;
    size_t pitch;
};

static struct row_layout read_image(const struct filter_call *call, struct frame_image image,
                                    struct error *error)
{
    const kiln_frame *frame = &call->frame;
    struct row_layout rows = {.element = kiln_type_size(image.type)};
    rows.size = frame->width * frame->channels * rows.element;
    rows.pitch = image.pitch ? image.pitch : rows.size;
    size_t padding = kiln_round_up(rows.size, ROW_ALIGNMENT) - rows.size;
    bool is_wasteful = padding > rows.size / 4 && padding * frame->height > SPARE_BYTES;
    rows.scratch_pitch = rows.size + (is_wasteful ? 0 : padding);
    if (!image.host == !image.buffer)
        error_set(error, CL_INVALID_VALUE, "give one of %s_array, %s_buffer and %s", image.name,
                  image.name, image.name);
    else if (rows.pitch / rows.element > INT32_MAX)
        error_set(error, CL_INVALID_VALUE, "%s_pitch is %zu, but must be below 2^31 channels",
                  image.name, rows.pitch);
    else if (rows.pitch < rows.size || rows.pitch % rows.element)
        error_set(error, CL_INVALID_VALUE,
                  "%s_pitch is %zu, but must be a multiple of %zu, and at least a row's %zu bytes",
                  image.name, rows.pitch, rows.element, rows.size);
    else if (image.buffer)
        algo_check_buffer(call->filter->k, image.name, image.buffer, image.type,
                          extent(&rows, frame->height) / rows.element, error);
    else
        algo_check_host(call->filter->k, image.name, image.host, error);
    return rows;
}

static struct placement locate(const kiln *k, const void *host, cl_mem buffer)
{
    kiln_buffer_info info = {.struct_size = sizeof info};
    return !host && kiln_buffer_describe(k, buffer, &info)
               ? algo_locate(&info)
               : (struct placement){NULL, (uintptr_t)host};
}

static bool images_overlap(const struct filter_call *call)
{
    const kiln_frame *frame = &call->frame;
    const kiln *k = call->filter->k;
    struct placement from = locate(k, frame->from, frame->from_buffer);
    struct placement to = locate(k, frame->to, frame->to_buffer);
    return from.storage == to.storage && from.start < to.start + extent(&call->to, frame->height) &&
           to.start < from.start + extent(&call->from, frame->height);
}

static bool is_image_type(kiln_type type)
{
    return type == KILN_UCHAR || type == KILN_USHORT || type == KILN_FLOAT || type == KILN_DOUBLE;
}

static void read_types(const kiln_filter *filter, kiln_frame *frame, struct error *error)
{
    const kiln_device_info *device = kiln_device_describe(filter->k);
    frame->to_type = frame->to_type ? frame->to_type : frame->type;
    if (!is_image_type(frame->type))
        error_set(error, CL_INVALID_VALUE,
                  "the type must be KILN_UCHAR, KILN_USHORT, KILN_FLOAT or KILN_DOUBLE");
    else if (!is_image_type(frame->to_type) && frame->to_type != KILN_SHORT)
        error_set(error, CL_INVALID_VALUE,
                  "to_type must be KILN_UCHAR, KILN_USHORT, KILN_SHORT, KILN_FLOAT or KILN_DOUBLE");
    else if ((frame->type == KILN_DOUBLE || frame->to_type == KILN_DOUBLE) && !device->has_double)
        error_set(error, CL_INVALID_OPERATION, "%s has no double precision", device->name);
}

/* Elsewhere in Kiln an array of uchar stands for bytes of any type. Here it is an 8-bit image, and
 * reading it as a wider type would overrun it. */
static void read_arrays(kiln_frame *frame, struct error *error)
{
    if (kiln_type_scalar(frame->from_array.type) == KILN_UCHAR && frame->from_array.elements &&
        frame->type != KILN_UCHAR)
        error_set(error, CL_INVALID_VALUE, "from_array points to uchar, but the type is %s",
                  kiln_type_name(frame->type));
    if (kiln_type_scalar(frame->to_array.type) == KILN_UCHAR && frame->to_array.elements &&
        frame->to_type != KILN_UCHAR)
        error_set(error, CL_INVALID_VALUE, "to_array points to uchar, but the type is %s",
                  kiln_type_name(frame->to_type));
    algo_take_input("from", frame->from_array, frame->type, &frame->from, error);
    algo_take_output("to", frame->to_array, frame->to_type, &frame->to, error);
}

static void read_switch(const char *name, kiln_switch *value, bool is_on_by_default,
                        struct error *error)
{
    if ((unsigned)*value > KILN_OFF)
        error_set(error, CL_INVALID_VALUE, "%s must be KILN_ON or KILN_OFF", name);
    if (*value == KILN_SWITCH_DEFAULT)
        *value = is_on_by_default ? KILN_ON : KILN_OFF;
}

static cl_int read_frame(struct filter_call *call, const kiln_frame *given, struct error *error)
{
    kiln_frame *frame = &call->frame;
    sized_read(frame, sizeof *frame, given, SIZE_THROUGH(kiln_frame, to_pitch), error);
    frame->channels = MAX(frame->channels, 1);
    read_types(call->filter, frame, error);
    read_arrays(frame, error);
    bool is_unsigned = frame->to_type == KILN_UCHAR || frame->to_type == KILN_USHORT;
    read_switch("absolute", &frame->absolute,
                is_unsigned && call->filter->weights.grid.detects_edges, error);
    read_switch("weight_by_alpha", &frame->weight_by_alpha, frame->keeps_alpha, error);
    if (frame->channels > 4)
        error_set(error, CL_INVALID_VALUE, "there are %zu channels, not 1 to 4", frame->channels);
    if ((frame->keeps_alpha || frame->weight_by_alpha == KILN_ON) && frame->channels % 2)
        error_set(error, CL_INVALID_VALUE, "%s needs 2 or 4 channels",
                  frame->keeps_alpha ? "keeps_alpha" : "weight_by_alpha");
    if (frame->width > LONGEST_SIDE || frame->height > LONGEST_SIDE)
        error_set(error, CL_INVALID_VALUE, "the frame is %zu by %zu, and a side's limit is %zu",
                  frame->width, frame->height, LONGEST_SIDE);
    if (error->code || !frame->width || !frame->height)
        return error->code;
    call->from = read_image(call,
                            (struct frame_image){"from", frame->from, frame->from_buffer,
                                                 frame->type, frame->from_pitch},
                            error);
    call->to = read_image(
        call,
        (struct frame_image){"to", frame->to, frame->to_buffer, frame->to_type, frame->to_pitch},
        error);
    if (!error->code && frame->from_buffer && frame->to_buffer && images_overlap(call))
        error_set(error, CL_MEM_COPY_OVERLAP, "from_buffer and to_buffer overlap");
    return filter_take_queue(call->filter, error);
}

static struct image_plane scratch_plane(kiln_filter *filter, struct scratch *scratch,
                                        const struct row_layout *rows, size_t count)
{
    return (struct image_plane){
        scratch_reserve(filter->k, filter, scratch, count * rows->scratch_pitch),
        rows->scratch_pitch / rows->element, count};
}

/* Rows without gaps go in one piece, which drivers move faster. */
static void upload(const struct filter_call *call, cl_mem buffer, size_t to_row, size_t row,
                   size_t count)
{
    kiln *k = call->filter->k;
    const struct row_layout *rows = &call->from;
    const char *first = (const char *)call->frame.from + row * rows->pitch;
    if (count == 1 || (rows->pitch == rows->scratch_pitch && rows->pitch == rows->size))
        kiln_write_at(k, buffer, to_row * rows->scratch_pitch, first, extent(rows, count), NULL);
    else
        kiln_rectangle_write(
            k, buffer, first, extent(rows, count),
            KILN_RECTANGLE(.extent = {rows->size, count, 1}, .from.row_pitch = rows->pitch,
                           .to = {.origin = {0, to_row}, .row_pitch = rows->scratch_pitch}),
            NULL);
}

static void download(const struct filter_call *call, struct image_plane plane, size_t row)
{
    kiln *k = call->filter->k;
    const struct row_layout *rows = &call->to;
    char *first = (char *)call->frame.to + row * rows->pitch;
    if (rows->pitch == rows->scratch_pitch && rows->pitch == rows->size)
        kiln_read(k, plane.buffer, first, extent(rows, plane.rows));
    else
        kiln_rectangle_read(k, plane.buffer, first, extent(rows, plane.rows),
                            KILN_RECTANGLE(.extent = {rows->size, plane.rows, 1},
                                           .from.row_pitch = rows->scratch_pitch,
                                           .to.row_pitch = rows->pitch),
                            NULL);
}

static void filter_whole(const struct filter_call *call)
{
    kiln_filter *filter = call->filter;
    const kiln_frame *frame = &call->frame;
    struct filter_job job = {
        frame,
        {frame->from_buffer, call->from.pitch / call->from.element, frame->height},
        {frame->to_buffer, call->to.pitch / call->to.element, frame->height},
        0,
        0};
    if (frame->from) {
        job.from = scratch_plane(filter, &filter->from_scratch, &call->from, frame->height);
        upload(call, job.from.buffer, 0, 0, frame->height);
    }
    if (frame->to)
        job.to = scratch_plane(filter, &filter->to_scratch, &call->to, frame->height);
    pass_queue_all(filter, &job);
    if (frame->to)
        download(call, job.to, 0);
}

/* A strip is uploaded with the rows above and below it, so its kernels meet no border there. */
static void filter_strip(const struct filter_call *call, size_t top, size_t rows)
{
    kiln_filter *filter = call->filter;
    const kiln_filter_info *info = &filter->weights.info;
    int height = (int)call->frame.height;
    struct filter_job job = {
        &call->frame,
        scratch_plane(filter, &filter->from_scratch, &call->from, rows + info->height - 1),
        scratch_plane(filter, &filter->to_scratch, &call->to, rows), info->anchor_y, top};
    for (size_t to_row = 0, count; to_row < job.from.rows; to_row += count) {
        int wanted = (int)(top + to_row) - (int)info->anchor_y;
        int row = border_fold(wanted, height, (int)filter->border);
        count = row >= 0 && row == wanted ? MIN(job.from.rows - to_row, (size_t)(height - row)) : 1;
        if (row >= 0)
            upload(call, job.from.buffer, to_row, (size_t)row, count);
        else
            kiln_fill(filter->k, job.from.buffer, to_row * call->from.scratch_pitch, &(char){0},
                      call->from.scratch_pitch, KILN_ASYNC());
    }
    pass_queue_all(filter, &job);
    download(call, job.to, top);
}

static void filter_in_strips(struct filter_call *call, size_t most_rows, struct error *error)
{
    kiln_frame *frame = &call->frame;
    size_t margin = call->filter->weights.info.height - 1;
    if (most_rows <= margin) {
        error_set(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  "a strip has room for %zu rows of this width, but these weights need %zu",
                  most_rows, margin + 1);
        return;
    }
    /* Later strips need rows that earlier ones would overwrite. Queued work may still be filling
     * them, so the copy waits for that. */
    size_t size = extent(&call->from, frame->height);
    void *copy = NULL;
    if (images_overlap(call) && !kiln_marker(call->filter->k, NULL)) {
        if ((copy = malloc(size)))
            frame->from = memcpy(copy, frame->from, size);
        else
            error_out_of_memory(error);
    }
    for (size_t top = 0; top < frame->height && !error->code && !kiln_status(call->filter->k);
         top += most_rows - margin)
        filter_strip(call, top, MIN(most_rows - margin, frame->height - top));
    free(copy);
}

/* The device holds the image, the result, and for some filters sums between them. */
static size_t count_fitting_rows(const struct filter_call *call)
{
    const kiln_filter *filter = call->filter;
    const kiln_device_info *device = kiln_device_describe(filter->k);
    size_t limit = MIN(device->max_allocation, device->global_memory / 8);
    return MIN(limit, filter->strip_size ? filter->strip_size : limit) /
           MAX(call->from.scratch_pitch, call->to.scratch_pitch);
}

static void filter_frame(struct filter_call *call, struct error *error)
{
    size_t most_rows = count_fitting_rows(call);
    if (call->frame.from && call->frame.to && most_rows < call->frame.height)
        filter_in_strips(call, most_rows, error);
    else
        filter_whole(call);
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
    struct filter_call call = {.filter = filter};
    if (!filter_check(k, filter, __func__) && !error.code && !read_frame(&call, frame, &error)) {
        if (own.after_count)
            kiln_barrier(k, KILN_BLOCKING(.async = own.async, .after = own.after,
                                          .after_count = own.after_count));
        if (call.from.size)
            filter_frame(&call, &error);
    }
    report_error(k, __func__, &error);
    if (!own.async || own.event || own.replace)
        kiln_marker(k,
                    KILN_BLOCKING(.async = own.async, .event = own.event, .replace = own.replace));
    if (previous)
        kiln_queue_activate(k, previous);
    return kiln_status(k);
}
