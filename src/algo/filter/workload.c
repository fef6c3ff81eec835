/* The image and weights on which the tuner times and checks the filter's candidates. */
#include "algo/filter/workload.h"

#include "algo/common/groups.h"
#include "algo/filter/filter.h"
#include "algo/filter/tuned.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define LARGEST_SIDE 15

/* The test image repeats after PERIOD pixels each way. So the host need only filter a small image,
 * the reference, to know the result at every pixel. */
#define PERIOD 37
#define LARGEST_REFERENCE (2 * LARGEST_SIDE + 2 * PERIOD)

struct filter_workload {
    kiln *k;
    const struct filter_class *class;
    struct tiling tilings[MOST_TILINGS];
    kiln_frame frame;
    size_t size, reference_side; /* the image's bytes, and the reference's width */
    void *host;
    float weights[LARGEST_SIDE * LARGEST_SIDE];
    float reference[LARGEST_REFERENCE][LARGEST_REFERENCE * 4];
};

static int pixel_at(size_t x, size_t y, size_t channel)
{
    return 128 + 16 * case_number((y % PERIOD * PERIOD + x % PERIOD) * 4 + channel);
}

static void make_weights(struct filter_workload *workload)
{
    size_t side = workload->class->side;
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            workload->weights[y * side + x] =
                (float)(workload->class->pass == PASS_FUSED
                            ? (case_number(x) + 5) * (case_number(side + y) + 5)
                            : case_number(y * side + x) + 5) /
                64;
}

static float reference_sum(const struct filter_workload *workload, size_t x, size_t y,
                           size_t channel)
{
    size_t side = workload->class->side, half = side / 2, last = workload->reference_side - 1;
    double sum = 0;
    for (size_t j = 0; j < side; j++)
        for (size_t i = 0; i < side; i++)
            sum += (double)workload->weights[j * side + i] *
                   pixel_at(MIN(MAX(x + i, half) - half, last), MIN(MAX(y + j, half) - half, last),
                            channel);
    return (float)(workload->frame.type == KILN_FLOAT ? sum : fmin(rint(sum), 255));
}

static void make_images(struct filter_workload *workload)
{
    kiln_frame *frame = &workload->frame;
    size_t channels = frame->channels, length = frame->width * channels;
    size_t row_size = length * kiln_type_size(frame->type), margins = 2 * (size_t)LARGEST_SIDE;
    workload->reference_side = margins + PERIOD + (frame->width - margins) % PERIOD;
    for (size_t y = 0; y < workload->reference_side; y++)
        for (size_t x = 0; x < workload->reference_side; x++)
            for (size_t channel = 0; channel < channels; channel++)
                workload->reference[y][x * channels + channel] =
                    reference_sum(workload, x, y, channel);
    for (size_t y = 0, at = 0; y < PERIOD; y++)
        for (size_t x = 0; x < frame->width; x++)
            for (size_t channel = 0; channel < channels; channel++, at++)
                if (frame->type == KILN_FLOAT)
                    ((float *)workload->host)[at] = (float)pixel_at(x, y, channel);
                else
                    ((uint8_t *)workload->host)[at] = (uint8_t)pixel_at(x, y, channel);
    char *rows = workload->host;
    for (size_t y = PERIOD; y < frame->height; y++)
        memcpy(rows + y * row_size, rows + y % PERIOD * row_size, row_size);
    frame->from_buffer = kiln_buffer_from(workload->k, KILN_UNTYPED, 1, workload->size, rows);
    frame->to_buffer = kiln_buffer_from(workload->k, KILN_UNTYPED, 1, workload->size, NULL);
}

static size_t position_in_reference(const struct filter_workload *workload, size_t position)
{
    size_t side = workload->frame.width;
    if (position + LARGEST_SIDE >= side)
        return position - (side - workload->reference_side);
    return position < LARGEST_SIDE ? position : LARGEST_SIDE + (position - LARGEST_SIDE) % PERIOD;
}

static bool check(void *state, struct tune_candidate *candidate)
{
    const struct filter_workload *workload = state;
    const kiln_frame *frame = &workload->frame;
    (void)candidate;
    bool is_right = !kiln_read(workload->k, frame->to_buffer, workload->host, workload->size);
    for (size_t y = 0, at = 0; y < frame->height && is_right; y++) {
        const float *row = workload->reference[position_in_reference(workload, y)];
        for (size_t x = 0; x < frame->width; x++) {
            const float *wanted = row + position_in_reference(workload, x) * frame->channels;
            for (size_t channel = 0; channel < frame->channels; channel++, at++) {
                float found = frame->type == KILN_FLOAT ? ((float *)workload->host)[at]
                                                        : (float)((uint8_t *)workload->host)[at];
                is_right &= fabsf(found - wanted[channel]) <= 2e-5F * wanted[channel];
            }
        }
    }
    return is_right;
}

static void launch(void *state, struct tune_candidate *candidate)
{
    const struct filter_workload *workload = state;
    kiln_filter_apply(workload->k, candidate->built, &workload->frame, KILN_ASYNC());
}

static void reset(void *state, struct tune_candidate *candidate)
{
    const struct filter_workload *workload = state;
    (void)candidate;
    kiln_fill(workload->k, workload->frame.to_buffer, 0, &(cl_uint){0}, workload->size, NULL);
}

/* A filter builds its kernels for its first frame, so this launches too. */
static void build(void *state, struct tune_candidate *candidate)
{
    const struct filter_workload *workload = state;
    const struct filter_class *class = workload->class;
    kiln_filter *filter = kiln_filter_create(
        workload->k,
        KILN_FILTER_OPTIONS(.weights = workload->weights, .width = class->side,
                            .height = class->side,
                            .separate = class->pass == PASS_FUSED ? KILN_ON : KILN_OFF));
    if (filter)
        filter->trial_tilings[class->pass] = &workload->tilings[candidate->info.index];
    candidate->built = filter;
    launch(state, candidate);
}

/* The image is larger than the device's caches, unless that does not fit. */
void filter_workload_run(const struct tuning_case *tuning_case,
                         const struct tune_benchmark *benchmark, struct tune_result *result,
                         struct error *error)
{
    const struct filter_class *class = tuning_case->details;
    const kiln_device_info *device = kiln_device_describe(benchmark->trial);
    size_t pixel = class->channels * kiln_type_size(tuning_case->type);
    size_t side =
        (device_is_gpu(benchmark->trial) ? 8192U : 4096U) / (class->channels > 1 ? 2U : 1U);
    while (side > 256 &&
           side * side * pixel > MIN(device->max_allocation, device->global_memory / 8))
        side /= 2;
    struct filter_workload *workload = calloc(1, sizeof *workload);
    void *host = malloc(side * side * pixel);
    if (workload && host) {
        workload->k = benchmark->trial;
        workload->class = class;
        workload->frame = *KILN_FRAME(.type = tuning_case->type, .channels = class->channels,
                                      .width = side, .height = side);
        workload->size = side * side * pixel;
        workload->host = host;
        tiling_candidates(workload->k, tuning_case, workload->tilings);
        make_weights(workload);
        make_images(workload);
        benchmark_run(&(struct tune_benchmark){benchmark->trial, workload, build, reset, launch,
                                               check, benchmark->progress, benchmark->user_data},
                      result, error);
    } else {
        error_out_of_memory(error);
    }
    free(host);
    free(workload);
}
