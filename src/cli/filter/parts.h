/* What the parts of `kiln filter` share. outputs.c names the outputs, batch.c spreads the files
 * over threads, and pages.c takes one file from start to end. For that, source.c brings its pages
 * into the filter's types, and destination.c into the output's. */
#ifndef CLI_FILTER_PARTS_H
#define CLI_FILTER_PARTS_H

#include "cli/command.h"
#include "formats/grid.h"
#include "formats/picture.h"

#include <kiln/device.h>
#include <kiln/filter.h>
#include <pthread.h>

/* The facts about the weights that decide the output's type and sign. */
struct weights_summary {
    double sum, magnitude; /* of the weights, and of their absolute values */
    bool has_negative;
};

/* What is the same for all files. */
struct filter_setup {
    kiln *k;
    kiln_filter *filter;
    pthread_mutex_t lock; /* of those two */
    const kiln_device_info *device;
    struct weights_summary weights;
    enum {
        ALPHA_BY_FORMAT,
        ALPHA_FILTERED,
        ALPHA_KEPT,
        ALPHA_NONE
    } alpha;
    int quality;
    double white; /* as given, or 0 */
};

/* One input and its output. */
struct filter_task {
    const char *input;
    char *output; /* NULL if the input's name does not tell which format it should have */
    enum picture_format format;
    double white;  /* the float that becomes white; 0 until it is known */
    double opaque; /* the float that stands for full alpha */
    char *notes;   /* that have been reported */
    _Atomic size_t page, page_count;
    enum status status;
};

/* Reports something that the user should know, unless an earlier page has done so. */
__attribute__((format(printf, 2, 3))) void task_note(struct filter_task *task, const char *format,
                                                     ...);

/* Gives each task an output in `folder`, with this extension or, for NULL, its input's. */
enum status outputs_name(struct filter_task *tasks, size_t count, const char *folder,
                         const char *extension);

/* Makes the folder. Refuses outputs that are each other, an input, or `weights`, which may be NULL.
 */
enum status outputs_prepare(const struct filter_task *tasks, size_t count, const char *folder,
                            const char *weights);

/* Runs every task, whatever becomes of the others, and sets its status. */
void batch_run(struct filter_setup *setup, struct filter_task *tasks, size_t count);

/* Reads, filters and writes each page of a task's input. */
enum status pages_filter(struct filter_setup *setup, struct filter_task *task,
                         const struct picture_watcher *watcher);

/* From text or .npy. The caller frees weights->values. */
enum status weights_load(const char *path, struct grid *weights);
struct weights_summary weights_summarise(const kiln_filter_info *info);

/* Leaves the pixels as uint8, uint16, float32 or float64, the last only on a device with double
 * precision. */
enum status source_convert(struct filter_task *task, const kiln_device_info *device,
                           struct picture *picture);

/* Multiplies the colours by alpha or divides them, as it takes to give the picture this kind. */
void alpha_convert(const struct filter_task *task, struct picture *picture,
                   enum picture_alpha kind);

static inline bool format_holds_floats(enum picture_format format)
{
    return format == PICTURE_NPY || format == PICTURE_TIFF;
}

/* The type in which the filter's result is saved. */
enum npy_type destination_type(const struct filter_task *task, enum npy_type input,
                               struct weights_summary weights);

/* Whether sums of this type lose their sign, since half of the edges would be clipped to black
 * otherwise. */
bool destination_is_absolute(const struct filter_task *task, enum npy_type type,
                             struct weights_summary weights);

/* Call it before filtering. It checks that the picture can be saved, and sets `white` and `opaque`.
 */
enum status destination_prepare(struct filter_task *task, const struct picture *picture);

/* Converts the picture to what the format holds, and says so. */
void destination_convert(struct filter_task *task, struct picture *picture);

#endif
