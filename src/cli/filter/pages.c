/* Takes one file through the filter, a page at a time. */
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/number.h"

#include <math.h>
#include <stdlib.h>

/* An array's channels may mean anything, until they go to a picture format. So may a channel that a
 * TIFF does not call alpha, until it goes to a format that knows no other meaning. */
static bool has_alpha(const struct filter_setup *setup, const struct filter_task *task,
                      const struct picture *picture)
{
    if (!picture_has_alpha(picture) || setup->alpha == ALPHA_NONE)
        return false;
    bool stays_data = task->format == PICTURE_NPY || task->format == picture->source;
    return picture->alpha != PICTURE_ALPHA_UNKNOWN || !stays_data ||
           setup->alpha != ALPHA_BY_FORMAT;
}

/* Replaces the picture's pixels, in place if their type stays. */
static enum status apply(struct filter_setup *setup, struct filter_task *task,
                         struct picture *picture, bool is_weighted)
{
    enum npy_type type = destination_type(task, picture->type, setup->weights);
    bool is_absolute = destination_is_absolute(task, type, setup->weights);
    if (is_absolute)
        task_note(
            task,
            "the weights find edges, so %s gets the sums without their sign, which .npy keeps",
            task->output);
    if (type != picture->type)
        task_note(task, "the weights can leave the range of %s, so %s gets %s",
                  npy_type_name(picture->type), task->output, npy_type_name(type));
    void *result = type == picture->type
                       ? picture->pixels
                       : calloc(picture_sample_count(picture), npy_type_size(type));
    if (!result)
        return FAIL("there is no memory for the result of %s", task->input);

    pthread_mutex_lock(&setup->lock);
    kiln_filter_apply(setup->k, setup->filter,
                      KILN_FRAME(.type = number_type_of_npy(picture->type),
                                 .to_type = number_type_of_npy(type), .channels = picture->channels,
                                 .width = picture->width, .height = picture->height,
                                 .absolute = is_absolute ? KILN_ON : KILN_OFF,
                                 .weight_by_alpha = is_weighted ? KILN_ON : KILN_OFF,
                                 .keeps_alpha = is_weighted && setup->alpha == ALPHA_KEPT,
                                 .from = picture->pixels, .to = result),
                      NULL);
    enum status status = library_check(setup->k);
    pthread_mutex_unlock(&setup->lock);

    if (result != picture->pixels)
        free(picture->pixels);
    picture->pixels = result;
    picture->type = type;
    return status;
}

static enum status filter_page(struct filter_setup *setup, struct filter_task *task,
                               struct picture *picture)
{
    struct weights_summary weights = setup->weights;
    bool is_weighted = has_alpha(setup, task, picture);
    if (is_weighted && weights.has_negative && setup->alpha == ALPHA_FILTERED)
        task_note(task,
                  "%s: some weights are negative, so alpha is copied; --no-alpha filters it "
                  "like a colour",
                  task->input);

    /* Associated colours are weighted already, so a plain blur takes them as they are. */
    bool is_associated = picture->alpha == PICTURE_ALPHA_ASSOCIATED;
    bool is_blur = !weights.has_negative && fabs(weights.sum - 1) < 1e-4;
    if (is_associated && is_blur && setup->alpha != ALPHA_KEPT)
        is_weighted = false;
    /* A result of another type no longer tells which alpha is opaque, so it cannot be divided. */
    bool changes_type = destination_type(task, picture->type, weights) != picture->type;
    if (is_weighted || (is_associated && changes_type))
        alpha_convert(task, picture, PICTURE_ALPHA_STRAIGHT);
    if (is_associated && task->format == PICTURE_NPY)
        task_note(task, "%s gets the colours divided by their associated alpha", task->output);

    enum status status = apply(setup, task, picture, is_weighted);
    if (!status && is_associated)
        alpha_convert(task, picture,
                      task->format == PICTURE_TIFF ? PICTURE_ALPHA_ASSOCIATED
                                                   : PICTURE_ALPHA_STRAIGHT);
    return status;
}

static enum status read_page(struct filter_task *task, struct picture_reader *reader,
                             struct picture *picture)
{
    struct format_error error;
    if (!picture_read(reader, picture, &error)) {
        if (task->page_count > 1)
            return FAIL("cannot read %s: page %zu: %s", task->input, task->page, error.text);
        return file_fail_to_read(task->input, &error);
    }
    if (*picture->remark.text)
        task_note(task, "%s: %s", task->input, picture->remark.text);
    return STATUS_DONE;
}

static enum status pass_page(struct filter_setup *setup, struct filter_task *task,
                             struct picture_reader *reader, struct picture_writer *writer)
{
    struct picture picture;
    struct format_error error;
    enum status status = read_page(task, reader, &picture);
    if (!status)
        status = source_convert(task, setup->device, &picture);
    if (!status)
        status = destination_prepare(task, &picture);
    if (!status)
        status = filter_page(setup, task, &picture);
    if (!status)
        destination_convert(task, &picture);
    if (!status && !picture_write(writer, &picture, &error))
        status = file_fail_to_write(task->output, &error);
    picture_free(&picture);
    return status;
}

enum status pages_filter(struct filter_setup *setup, struct filter_task *task,
                         const struct picture_watcher *watcher)
{
    struct format_error error;
    struct picture_reader reader = {.watcher = watcher};
    enum status status = STATUS_DONE;
    if (!picture_reader_open(&reader, task->input, &error))
        status = file_fail_to_read(task->input, &error);
    struct picture_writer writer = {
        .path = task->output, .quality = setup->quality, .contents = reader.contents};
    if (!status && !picture_writer_check(&writer, &error))
        status = file_fail_to_write(task->output, &error);
    task->white = format_holds_floats(task->format) ? 0 : setup->white;
    task->page_count = reader.contents.pages;
    while (!status && task->page < task->page_count) {
        task->page++;
        status = pass_page(setup, task, &reader, &writer);
    }
    picture_writer_close(&writer);
    picture_reader_close(&reader);
    return status;
}
