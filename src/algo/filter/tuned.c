/* The filter's cases for the tuner, and the use of their winners. */
#include "algo/filter/filter.h"
#include "algo/tune/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_TILINGS 8
#define LARGEST_SIDE 15

/* The test image repeats after this many pixels each way, so a small one tells its whole result. */
#define PERIOD 37
#define LARGEST_MODEL (2 * LARGEST_SIDE + 2 * PERIOD)

/* A class is square weights of one size on one kind of pixel. Lists end with zeros. */
struct filter_class {
    uint32_t side, channels;
    enum pass pass;
    const struct tiling *for_gpu;
};

#define GPU(vectors, rows, x, y, unrolls)                                                          \
    {                                                                                              \
        vectors, rows, x, y, unrolls, 0                                                            \
    }

static const struct tiling small[] = {GPU(1, 8, 32, 4, 1), GPU(1, 4, 32, 4, 1), GPU(1, 8, 64, 2, 1),
                                      GPU(2, 4, 32, 4, 1), GPU(1, 8, 32, 8, 1), {0}};
static const struct tiling large[] = {GPU(2, 4, 32, 4, 0), GPU(2, 8, 32, 4, 0), GPU(2, 4, 16, 8, 0),
                                      GPU(1, 8, 32, 4, 0), GPU(4, 2, 32, 4, 0), {0}};
static const struct tiling fused[] = {GPU(1, 16, 16, 8, 0), GPU(1, 16, 32, 4, 0),
                                      GPU(1, 8, 32, 4, 1),  GPU(1, 16, 32, 4, 1),
                                      GPU(2, 8, 16, 8, 0),  {0}};
static const struct tiling bytes[] = {GPU(1, 4, 32, 4, 1), GPU(1, 8, 32, 4, 1), GPU(1, 2, 32, 4, 1),
                                      GPU(2, 2, 32, 4, 1), GPU(1, 4, 64, 2, 1), {0}};
static const struct tiling for_cpu[] = {{2, 2, .span = 4096},
                                        {4, 1, .span = 4096},
                                        {4, 2, .span = 4096},
                                        {2, 3, .span = 4096},
                                        {4, 3, .span = 4096},
                                        {2, 2, .span = 1024},
                                        {0}};

static struct shape shape_of(const kiln *k, const struct tuning_case *own)
{
    const struct filter_class *class = own->details;
    bool is_for_gpu = case_is_for_gpu(k);
    return (struct shape){.width = class->side,
                          .height = class->side,
                          .anchor_x = class->side / 2,
                          .type = own->type,
                          .to_type = own->type,
                          .channels = class->channels,
                          .is_aligned = is_for_gpu,
                          .for_gpu = is_for_gpu};
}

/* The default, then the others that the device allows. Returns their count. */
static size_t gather(const kiln *k, const struct tuning_case *own, struct tiling all[MOST_TILINGS])
{
    const struct filter_class *class = own->details;
    struct shape shape = shape_of(k, own);
    size_t count = 0;
    all[count++] = tiling_default(k, &shape, class->pass);
    for (const struct tiling *tiling = shape.for_gpu ? class->for_gpu : for_cpu;
         tiling->rows && count < MOST_TILINGS; tiling++)
        if (memcmp(tiling, all, sizeof *tiling) != 0 &&
            tiling->group_x * tiling->group_y <= kiln_device_describe(k)->max_work_group_size)
            all[count++] = *tiling;
    return count;
}

static void list(const kiln *k, const struct tuning_case *own, struct buffer *labels)
{
    struct tiling all[MOST_TILINGS];
    for (size_t i = 0, count = gather(k, own, all); i < count; i++) {
        buffer_format(labels, "vectors=%zu rows=%zu ", all[i].vectors, all[i].rows);
        if (all[i].span)
            buffer_format(labels, "span=%zu\n", all[i].span);
        else
            buffer_format(labels, "group=%zux%zu unrolls=%zu\n", all[i].group_x, all[i].group_y,
                          all[i].unrolls);
    }
}

struct course {
    kiln *k;
    const struct filter_class *class;
    struct tiling tilings[MOST_TILINGS];
    kiln_frame frame;
    size_t size, model_side; /* the image's bytes, and the side of the small one */
    void *host;
    float weights[LARGEST_SIDE * LARGEST_SIDE];
    float model[LARGEST_MODEL][LARGEST_MODEL * 4];
};

static int pixel_at(size_t x, size_t y, size_t channel)
{
    return 128 + 16 * case_number((y % PERIOD * PERIOD + x % PERIOD) * 4 + channel);
}

static void make_weights(struct course *course)
{
    size_t side = course->class->side;
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            course->weights[y * side + x] =
                (float)(course->class->pass == PASS_FUSED
                            ? (case_number(x) + 5) * (case_number(side + y) + 5)
                            : case_number(y * side + x) + 5) /
                64;
}

static float model_sum(const struct course *course, size_t x, size_t y, size_t channel)
{
    size_t side = course->class->side, half = side / 2, last = course->model_side - 1;
    double sum = 0;
    for (size_t j = 0; j < side; j++)
        for (size_t i = 0; i < side; i++)
            sum += (double)course->weights[j * side + i] *
                   pixel_at(MIN(MAX(x + i, half) - half, last), MIN(MAX(y + j, half) - half, last),
                            channel);
    return (float)(course->frame.type == KILN_FLOAT ? sum : fmin(rint(sum), 255));
}

static void make_images(struct course *course)
{
    kiln_frame *frame = &course->frame;
    size_t channels = frame->channels, length = frame->width * channels;
    size_t row_size = length * kiln_type_size(frame->type), margins = 2 * (size_t)LARGEST_SIDE;
    course->model_side = margins + PERIOD + (frame->width - margins) % PERIOD;
    for (size_t y = 0; y < course->model_side; y++)
        for (size_t x = 0; x < course->model_side; x++)
            for (size_t channel = 0; channel < channels; channel++)
                course->model[y][x * channels + channel] = model_sum(course, x, y, channel);
    for (size_t y = 0, at = 0; y < PERIOD; y++)
        for (size_t x = 0; x < frame->width; x++)
            for (size_t channel = 0; channel < channels; channel++, at++)
                if (frame->type == KILN_FLOAT)
                    ((float *)course->host)[at] = (float)pixel_at(x, y, channel);
                else
                    ((uint8_t *)course->host)[at] = (uint8_t)pixel_at(x, y, channel);
    char *rows = course->host;
    for (size_t y = PERIOD; y < frame->height; y++)
        memcpy(rows + y * row_size, rows + y % PERIOD * row_size, row_size);
    frame->from_buffer = kiln_buffer_from(course->k, KILN_UNTYPED, 1, course->size, rows);
    frame->to_buffer = kiln_buffer_from(course->k, KILN_UNTYPED, 1, course->size, NULL);
}

static size_t place_in_model(const struct course *course, size_t place)
{
    size_t side = course->frame.width;
    if (place + LARGEST_SIDE >= side)
        return place - (side - course->model_side);
    return place < LARGEST_SIDE ? place : LARGEST_SIDE + (place - LARGEST_SIDE) % PERIOD;
}

static bool check(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    const kiln_frame *frame = &course->frame;
    (void)entrant;
    bool is_right = !kiln_read(course->k, frame->to_buffer, course->host, course->size);
    for (size_t y = 0, at = 0; y < frame->height && is_right; y++) {
        const float *row = course->model[place_in_model(course, y)];
        for (size_t x = 0; x < frame->width; x++) {
            const float *wanted = row + place_in_model(course, x) * frame->channels;
            for (size_t channel = 0; channel < frame->channels; channel++, at++) {
                float found = frame->type == KILN_FLOAT ? ((float *)course->host)[at]
                                                        : (float)((uint8_t *)course->host)[at];
                is_right &= fabsf(found - wanted[channel]) <= 2e-5F * wanted[channel];
            }
        }
    }
    return is_right;
}

static void launch(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    kiln_filter_apply(course->k, entrant->built, &course->frame, KILN_ASYNC());
}

static void reset(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    (void)entrant;
    kiln_fill(course->k, course->frame.to_buffer, 0, &(cl_uint){0}, course->size, NULL);
}

/* A filter builds when it meets its first frame. */
static void build(void *state, struct entrant *entrant)
{
    const struct course *course = state;
    const struct filter_class *class = course->class;
    kiln_filter *filter = kiln_filter_create(
        course->k,
        KILN_FILTER_OPTIONS(.weights = course->weights, .width = class->side, .height = class->side,
                            .separate = class->pass == PASS_FUSED ? KILN_ON : KILN_OFF));
    if (filter)
        filter->trial_tilings[class->pass] = &course->tilings[entrant->shown.index];
    entrant->built = filter;
    launch(state, entrant);
}

/* The image is larger than the device's caches, unless that does not fit. */
static void run(const struct tuning_case *own, struct race *race, struct result *result,
                struct error *error)
{
    const struct filter_class *class = own->details;
    const kiln_device_info *device = kiln_device_describe(race->trial);
    size_t pixel = class->channels * kiln_type_size(own->type);
    size_t side = (case_is_for_gpu(race->trial) ? 8192U : 4096U) / (class->channels > 1 ? 2U : 1U);
    while (side > 256 &&
           side * side * pixel > MIN(device->max_allocation, device->global_memory / 8))
        side /= 2;
    struct course *course = calloc(1, sizeof *course);
    void *host = malloc(side * side * pixel);
    if (course && host) {
        course->k = race->trial;
        course->class = class;
        course->frame = *KILN_FRAME(.type = own->type, .channels = class->channels, .width = side,
                                    .height = side);
        course->size = side * side * pixel;
        course->host = host;
        gather(course->k, own, course->tilings);
        make_weights(course);
        make_images(course);
        race_run(&(struct race){race->trial, course, build, reset, launch, check, race->progress,
                                race->user_data},
                 result, error);
    } else {
        error_out_of_memory(error);
    }
    free(host);
    free(course);
}

static const struct case_family family = {list, run};

#define CLASS(...) &(const struct filter_class){__VA_ARGS__}, &family

const struct tuning_case filter_cases[] = {
    {"filter/float-3x3", KILN_FLOAT, CLASS(3, 1, PASS_WHOLE, small)},
    {"filter/float-5x5", KILN_FLOAT, CLASS(5, 1, PASS_WHOLE, small)},
    {"filter/float-7x7", KILN_FLOAT, CLASS(7, 1, PASS_WHOLE, small)},
    {"filter/float-15x15", KILN_FLOAT, CLASS(15, 1, PASS_WHOLE, large)},
    {"filter/float-separable-15", KILN_FLOAT, CLASS(15, 1, PASS_FUSED, fused)},
    {"filter/rgba8-3x3", KILN_UCHAR, CLASS(3, 4, PASS_WHOLE, bytes)},
    {0}};

static const struct tuning_case *find_case(const kiln *k, const struct shape *shape, enum pass pass)
{
    for (const struct tuning_case *own = filter_cases; own->name; own++) {
        struct shape tuned = shape_of(k, own);
        tuned.anchor_x = shape->anchor_x;
        tuned.keeps_alpha = shape->keeps_alpha;
        tuned.weights_by_alpha = shape->weights_by_alpha;
        tuned.is_absolute = shape->is_absolute;
        if (((const struct filter_class *)own->details)->pass == pass &&
            memcmp(&tuned, shape, sizeof tuned) == 0)
            return own;
    }
    return NULL;
}

/* A filter on trial is built with the one kernel that is timed. */
struct tiling tiling_choose(const kiln_filter *filter, const struct shape *shape, enum pass pass)
{
    for (enum pass tried = 0; tried < PASS_COUNT; tried++)
        if (filter->trial_tilings[tried])
            return tried == pass ? *filter->trial_tilings[pass] : (struct tiling){0};
    const struct tuning_case *own = find_case(filter->k, shape, pass);
    size_t winner = own ? case_winner(filter->k, own) : 0;
    struct tiling all[MOST_TILINGS];
    return winner && winner < gather(filter->k, own, all) ? all[winner]
                                                          : tiling_default(filter->k, shape, pass);
}
