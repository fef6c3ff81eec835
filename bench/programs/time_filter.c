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

static void *make_pixels(const image_task *task)
{
    void *pixels = allocate_zeros(task->side, task->pitch);
    for (size_t i = 0; i < task->side * task->side; i++)
        if (task->is_rgba)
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
static void make_weights(image_task *task, bool is_gaussian)
{
    size_t taps = task->taps;
    float *weights = allocate_zeros(taps * taps, sizeof *weights);
    if (is_gaussian) {
        float *line = allocate_zeros(taps, sizeof *line);
        for (size_t i = 0; i < taps; i++)
            line[i] = (float)exp(-pow(6 * (double)i / (double)(taps - 1) - 3, 2) / 2);
        task->line = normalised(line, taps);
    }
    for (size_t i = 0; i < taps * taps; i++)
        weights[i] =
            is_gaussian ? task->line[i / taps] * task->line[i % taps] : (float)random_bits();
    task->weights = is_gaussian ? weights : normalised(weights, taps * taps);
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

static prepared prepare(const image_task *task)
{
    kiln *k = kiln_open(NULL);
    kiln_type type = task->is_rgba ? KILN_UCHAR : KILN_FLOAT;
    size_t count = task->size / kiln_type_size(type);
    prepared p = {.k = k, .size = task->size};
    p.filter =
        kiln_filter_create(k, KILN_FILTER_OPTIONS(.weights = task->weights, .width = task->taps,
                                                  .height = task->taps));
    p.frame = *KILN_FRAME(.type = type, .channels = task->is_rgba ? 4 : 1, .width = task->side,
                          .height = task->side,
                          .weight_by_alpha = task->weights_by_alpha ? KILN_ON : KILN_OFF);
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
    return task->is_rgba ? (double)((const uint8_t *)image)[4 * pixel + channel]
                         : (double)((const float *)image)[pixel];
}

static size_t replicated(const image_task *task, size_t place, size_t tap)
{
    size_t half = task->taps / 2;
    return MIN(MAX(place + tap, half) - half, task->side - 1);
}

static double reference(const image_task *task, size_t x, size_t y, size_t channel)
{
    double sum = 0, shares = 0;
    bool is_weighted = task->weights_by_alpha && channel < 3;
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

/* The outermost pixels of all four edges, and a lattice between them. */
static void check_result(const image_task *task, const contender *side, double allowed)
{
    void *result = allocate_zeros(task->side, task->pitch);
    side->run(side, 1);
    side->read(side, result);
    size_t last = task->side - 1;
    for (size_t y = 0; y <= last; y++) {
        size_t step = y == 0 || y == last ? 1 : y % CHECKED_STRIDE ? last : CHECKED_STRIDE;
        for (size_t place = 0; place < last + step; place += step)
            for (size_t x = MIN(place, last), c = 0; c < (task->is_rgba ? 4U : 1U); c++) {
                double found = element(task, result, y * task->side + x, c);
                double wanted = reference(task, x, y, c);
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
        fail("usage: time-filter SIDE f32|rgba|alpha random|gaussian TAPS ROUNDS MILLISECONDS "
             "[MODULE]");
    static image_task task;
    task.side = (size_t)parse_number(argv[1]);
    task.weights_by_alpha = strcmp(argv[2], "alpha") == 0;
    task.is_rgba = task.weights_by_alpha || strcmp(argv[2], "rgba") == 0;
    task.taps = (size_t)parse_number(argv[4]);
    if (task.taps < 3 || task.taps % 2 == 0 || task.side < task.taps)
        fail("TAPS must be odd, and from 3 to SIDE");
    task.pitch = 4 * task.side;
    task.size = task.pitch * task.side;
    task.pixels = make_pixels(&task);
    make_weights(&task, strcmp(argv[3], "gaussian") == 0);

    prepared own = prepare(&task);
    contender sides[2 + MOST_VARIANTS] = {
        {.name = "kiln", .run = run_kiln, .read = read_kiln, .state = &own},
        {.name = "copy", .run = run_copy, .state = &own}};
    size_t count = 2, frames[COUNT_OF(sides)] = {0};
    check_result(&task, &sides[0], task.is_rgba ? 0.501 : 1e-5);
    if (argc > FIXED_ARGUMENTS) {
        filter_peer_open_function *entry;
        load_peer(argv[FIXED_ARGUMENTS], "filter_peer_open", &entry);
        count += entry(&task, sides + count);
    }
    /* A peer may cut its fractions off, and do so after each of two passes. */
    for (size_t i = 2; i < count; i++)
        check_result(&task, &sides[i], task.is_rgba ? 2 : 1e-5);

    double seconds = (double)parse_number(argv[6]) / 1e3;
    for (size_t i = 0; i < count; i++)
        frames[i] = (size_t)ceil(seconds / time_frame(&sides[i], 1));
    take_turns(sides, count, frames, (size_t)parse_number(argv[5]), time_frame);
    report_peak_rate(kiln_device(own.k));
    kiln_close(own.k);
    return 0;
}
