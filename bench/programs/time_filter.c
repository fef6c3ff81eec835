/* Checks Kiln's filter and its peers on one image, then times a frame of each in turn. */
#include "checked.h"
#include "contest.h"

#include <CL/cl_ext.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define FIXED_ARGUMENTS 7
#define CHECKED_STRIDE 37 /* a prime, so that the sample meets every place in a tile */

typedef struct prepared {
    kiln *k;
    kiln_filter *filter;
    kiln_frame frame;
    size_t size;
} prepared;

static uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static bool has_bytes(const image_task *task)
{
    return task->channels > 1;
}

static void *make_pixels(const image_task *task)
{
    size_t words = howmany(task->size, sizeof(uint32_t));
    void *pixels = allocate_zeros(words, sizeof(uint32_t));
    for (size_t i = 0; i < words; i++)
        if (has_bytes(task))
            ((uint32_t *)pixels)[i] = random_bits();
        else
            ((float *)pixels)[i] = (float)random_bits() * 0x1p-32F;
    return pixels;
}

static float *normalised(float *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(values[i] / total);
    return values;
}

/* A Gaussian reaches three sigmas to each side. */
static void make_weights(image_task *task, const char *kind)
{
    size_t taps = task->taps;
    float *weights = allocate_zeros(taps * taps, sizeof *weights);
    if (strcmp(kind, "random") == 0) {
        for (size_t i = 0; i < taps * taps; i++)
            weights[i] = (float)random_bits();
        task->weights = normalised(weights, taps * taps);
        return;
    }
    bool is_box = strcmp(kind, "box") == 0;
    float *line = allocate_zeros(taps, sizeof *line);
    double middle = (double)(taps - 1) / 2;
    task->sigma = is_box ? 0 : middle / 3;
    for (size_t i = 0; i < taps; i++)
        line[i] = is_box ? 1 : (float)exp(-pow(((double)i - middle) / task->sigma, 2) / 2);
    task->line = normalised(line, taps);
    for (size_t i = 0; i < taps * taps; i++)
        weights[i] = line[i / taps] * line[i % taps];
    task->weights = weights;
}

static void run_kiln(const contender *self, size_t count)
{
    const prepared *p = self->state;
    while (count-- > 0)
        kiln_filter_apply(p->k, p->filter, &p->frame, KILN_ASYNC());
    kiln_wait(p->k);
    check_kiln(p->k);
}

static void read_kiln(const contender *self, void *result)
{
    const prepared *p = self->state;
    kiln_read(p->k, p->frame.to_buffer, result, p->size);
    check_kiln(p->k);
}

static void run_copy(const contender *self, size_t count)
{
    const prepared *p = self->state;
    while (count-- > 0)
        check(clEnqueueCopyBuffer(kiln_queue(p->k), p->frame.from_buffer, p->frame.to_buffer, 0, 0,
                                  p->size, 0, NULL, NULL),
              "clEnqueueCopyBuffer");
    check(clFinish(kiln_queue(p->k)), "clFinish");
}

static prepared prepare(const image_task *task, bool weights_by_alpha)
{
    kiln *k = kiln_open(NULL);
    kiln_type type = has_bytes(task) ? KILN_UCHAR : KILN_FLOAT;
    size_t count = task->size / kiln_type_size(type);
    prepared p = {.k = k, .size = task->size};
    p.filter =
        kiln_filter_create(k, KILN_FILTER_OPTIONS(.weights = task->weights, .width = task->taps,
                                                  .height = task->taps));
    p.frame =
        *KILN_FRAME(.type = type, .channels = task->channels, .width = task->side,
                    .height = task->side, .weight_by_alpha = weights_by_alpha ? KILN_ON : KILN_OFF);
    p.frame.from_buffer = kiln_buffer_from(k, type, kiln_type_size(type), count, task->pixels);
    p.frame.to_buffer = kiln_zeros(k, type, count);
    check_kiln(k);
    return p;
}

/* NVIDIA's units have 64 lanes for floats in compute capabilities 6.0, 7.x and 8.0, else 128. */
static void report_peak_rate(cl_device_id device)
{
    static const cl_device_info names[] = {
        CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,
        CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_MAX_CLOCK_FREQUENCY};
    cl_uint values[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (clGetDeviceInfo(device, names[i], sizeof *values, &values[i], NULL))
            return;
    bool is_narrow = values[0] == 7 || (values[0] <= 8 && values[1] == 0 && values[0] >= 6);
    report("peak", (is_narrow ? 64e6 : 128e6) * values[2] * values[3]);
}

static double element(const image_task *task, const void *image, size_t pixel, size_t channel)
{
    return has_bytes(task) ? (double)((const uint8_t *)image)[task->channels * pixel + channel]
                           : (double)((const float *)image)[pixel];
}

static size_t replicated(const image_task *task, size_t place, size_t tap)
{
    size_t half = task->taps / 2;
    return MIN(MAX(place + tap, half) - half, task->side - 1);
}

static double reference(const image_task *task, size_t x, size_t y, size_t channel,
                        bool is_weighted)
{
    double sum = 0, shares = 0;
    for (size_t j = 0; j < task->taps; j++)
        for (size_t i = 0; i < task->taps; i++) {
            size_t pixel = replicated(task, y, j) * task->side + replicated(task, x, i);
            double share = task->weights[j * task->taps + i] *
                           (is_weighted ? element(task, task->pixels, pixel, 3) : 1);
            sum += share * element(task, task->pixels, pixel, channel);
            shares += share;
        }
    return is_weighted ? sum / shares : sum;
}

/* All four edges, and a lattice between them. Large weights get fewer points. */
static void check_result(const image_task *task, const contender *side, bool weights_by_alpha,
                         double allowed)
{
    void *result = allocate_zeros(task->side, task->pitch);
    side->run(side, 1);
    side->read(side, result);
    size_t last = task->side - 1, sparseness = (task->taps / 16) | 1;
    size_t stride = CHECKED_STRIDE * sparseness, along_edges = sparseness * sparseness;
    for (size_t y = 0; y <= last; y++) {
        if (y % stride && y % along_edges && y != last)
            continue;
        size_t step = y == 0 || y == last ? along_edges : y % stride ? last : stride;
        for (size_t place = 0; place < last + step; place += step)
            for (size_t x = MIN(place, last), c = 0; c < task->channels; c++) {
                double found = element(task, result, y * task->side + x, c);
                double wanted = reference(task, x, y, c, weights_by_alpha && c < 3);
                if (!(fabs(found - wanted) <= allowed))
                    fail("%s gives %g at %zu,%zu, not %g", side->name, found, x, y, wanted);
            }
    }
    free(result);
}

/* The untimed frame lets the threads of the contender before go to sleep. */
static double time_frame(const contender *side, size_t count)
{
    side->run(side, 1);
    return time_run(side, count) / (double)count;
}

int main(int argc, char **argv)
{
    if (argc != FIXED_ARGUMENTS && argc != FIXED_ARGUMENTS + 1)
        fail("usage: time-filter SIDE f32|rgb|rgba|alpha random|gaussian|box TAPS ROUNDS "
             "MILLISECONDS [MODULE]");
    static image_task task;
    task.side = (size_t)parse_number(argv[1]);
    bool weights_by_alpha = strcmp(argv[2], "alpha") == 0;
    task.channels = strcmp(argv[2], "f32") == 0 ? 1 : strcmp(argv[2], "rgb") == 0 ? 3 : 4;
    task.taps = (size_t)parse_number(argv[4]);
    if (task.taps < 3 || task.taps % 2 == 0 || task.side < task.taps)
        fail("TAPS must be odd, and from 3 to SIDE");
    task.pitch = (has_bytes(&task) ? task.channels : sizeof(float)) * task.side;
    task.size = task.pitch * task.side;
    task.pixels = make_pixels(&task);
    make_weights(&task, argv[3]);

    prepared own = prepare(&task, weights_by_alpha);
    contender sides[2 + MOST_VARIANTS] = {
        {.name = "kiln", .run = run_kiln, .read = read_kiln, .state = &own},
        {.name = "copy", .run = run_copy, .state = &own}};
    size_t count = 2, frames[COUNT_OF(sides)] = {0};
    check_result(&task, &sides[0], weights_by_alpha, has_bytes(&task) ? 0.501 : 1e-5);
    if (argc > FIXED_ARGUMENTS) {
        filter_peer_open_function *entry;
        load_peer(argv[FIXED_ARGUMENTS], "filter_peer_open", &entry);
        count += entry(&task, sides + count);
    }
    /* No peer weights by alpha. NPP cuts fractions off twice, and OpenCV rounds weights to 8 bits.
     */
    for (size_t i = 2; i < count; i++)
        check_result(&task, &sides[i], false, has_bytes(&task) ? 4 : 1e-5);

    double seconds = (double)parse_number(argv[6]) / 1e3;
    for (size_t i = 0; i < count; i++)
        frames[i] = (size_t)ceil(seconds / time_frame(&sides[i], 1));
    take_turns(sides, count, frames, (size_t)parse_number(argv[5]), time_frame);
    report_peak_rate(kiln_device(own.k));
    kiln_close(own.k);
    return 0;
}
