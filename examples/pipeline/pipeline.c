/* pipeline [SIZE [FRAMES [STAGE]]]: frames pass through four stages, each with a thread and a kiln
 * of its own. A STAGE from 1 to 4 fails halfway, to show how a failure ends them all.
 *
 * A stage hands a frame on as soon as its work is queued. An event goes with the frame and orders
 * that work on the device, so only the last stage waits for the device. */
#include <kiln/kiln.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STAGES = 4,
    FRAMES_IN_FLIGHT = 4,
    LARGEST_SIZE = 8192
};

/* The room for one frame. Only the stage whose turn it is touches it. */
struct slot {
    unsigned char *pixels;
    cl_mem raw, blurred, edges, sums;
    cl_event queued[STAGES]; /* each belongs to its stage's kiln */
};

struct pipeline {
    size_t size, frames;
    size_t failing_stage; /* from 1; zero for none */
    struct slot slots[FRAMES_IN_FLIGHT];

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    size_t passed[STAGES]; /* frames that each stage has handed on */
    bool failed;
};

struct stage {
    const char *name;
    void (*work)(struct stage *stage, struct slot *slot, const kiln_when *when);
    struct pipeline *pipeline;
    size_t index;
    size_t frame; /* that it is working on */
    pthread_t thread;
    kiln *k;
    cl_program program;
    kiln_filter *filter;
};

static void produce(struct stage *stage, struct slot *slot, const kiln_when *when)
{
    size_t size = stage->pipeline->size, frame = stage->frame;
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++)
            slot->pixels[y * size + x] = (unsigned char)((x + 3 * frame) * (y + frame) / 16);
    kiln_write_at(stage->k, slot->raw, 0, slot->pixels, size * size, when);
}

static void blur(struct stage *stage, struct slot *slot, const kiln_when *when)
{
    size_t size = stage->pipeline->size;
    if (!stage->filter)
        stage->filter = kiln_filter_create(
            stage->k, KILN_FILTER_OPTIONS(.preset = "box:3", .border = KILN_BORDER_WRAP));
    kiln_filter_apply(stage->k, stage->filter,
                      KILN_FRAME(.type = KILN_UCHAR, .width = size, .height = size,
                                 .from_buffer = slot->raw, .to_buffer = slot->blurred),
                      when);
}

static void find_edges(struct stage *stage, struct slot *slot, const kiln_when *when)
{
    size_t size = stage->pipeline->size;
    kiln_run_when(stage->k, when, kiln_kernel(stage->k, stage->program, "find_edges"),
                  kiln_2d(size, size), slot->edges, slot->blurred);
}

static int blurred_on_host(const unsigned char *pixels, size_t size, size_t x, size_t y)
{
    int sum = 0;
    for (size_t row = y + size - 1; row <= y + size + 1; row++)
        for (size_t column = x + size - 1; column <= x + size + 1; column++)
            sum += pixels[row % size * size + column % size];
    return (sum + 4) / 9;
}

static cl_uint column_on_host(const unsigned char *pixels, size_t size, size_t x)
{
    cl_uint sum = 0;
    for (size_t y = 0; y < size; y++) {
        int here = blurred_on_host(pixels, size, x, y);
        int across = x > 0 ? abs(here - blurred_on_host(pixels, size, x - 1, y)) : 0;
        int down = y > 0 ? abs(here - blurred_on_host(pixels, size, x, y - 1)) : 0;
        sum += (cl_uint)(across > down ? across : down);
    }
    return sum;
}

static void check(struct stage *stage, struct slot *slot, const kiln_when *when)
{
    kiln *k = stage->k;
    size_t size = stage->pipeline->size;
    cl_uint sums[LARGEST_SIZE];
    kiln_run_when(k, when, kiln_kernel(k, stage->program, "sum_columns"), kiln_1d(size), slot->sums,
                  slot->edges);
    kiln_read(k, slot->sums, sums, size * sizeof *sums);
    for (size_t x = 0; x < size && !kiln_status(k); x++)
        if (sums[x] != column_on_host(slot->pixels, size, x))
            kiln_fail(k, "check", KILN_CALLER_ERROR, "a column's sum differs from the host's");
}

/* Waits until the stage before has handed `frame` on; for the first stage, until the last has freed
 * its slot. False if the pipeline has failed. */
static bool wait_for_turn(struct pipeline *pipeline, size_t index, size_t frame)
{
    pthread_mutex_lock(&pipeline->lock);
    size_t before = (index + STAGES - 1) % STAGES, lead = index == 0 ? FRAMES_IN_FLIGHT : 0;
    while (!pipeline->failed && pipeline->passed[before] + lead <= frame)
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    bool goes_on = !pipeline->failed;
    pthread_mutex_unlock(&pipeline->lock);
    return goes_on;
}

/* Hands the frame on, or, if the stage has failed, reports that and stops the others. */
static void end_turn(struct stage *stage)
{
    struct pipeline *pipeline = stage->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    if (kiln_status(stage->k)) {
        fprintf(stderr, "stage %s, frame %zu: %s\n", stage->name, stage->frame,
                kiln_error(stage->k));
        pipeline->failed = true;
    } else {
        pipeline->passed[stage->index]++;
    }
    pthread_cond_broadcast(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
}

static void *run_stage(void *argument)
{
    struct stage *stage = argument;
    struct pipeline *pipeline = stage->pipeline;
    kiln *k = stage->k;
    size_t index = stage->index;
    for (; stage->frame < pipeline->frames && wait_for_turn(pipeline, index, stage->frame);
         stage->frame++) {
        struct slot *slot = &pipeline->slots[stage->frame % FRAMES_IN_FLIGHT];
        if (stage->frame == pipeline->frames / 2 && index + 1 == pipeline->failing_stage)
            kiln_fail(k, stage->name, KILN_CALLER_ERROR, "it was asked to fail");
        cl_event before = index > 0 ? slot->queued[index - 1] : NULL;
        stage->work(stage, slot, KILN_ASYNC(KILN_AFTER(before), .replace = &slot->queued[index]));
        end_turn(stage);
    }
    return NULL;
}

static void run_stages(kiln *k, struct pipeline *pipeline, cl_program program)
{
    struct stage stages[STAGES] = {{.name = "produce", .work = produce},
                                   {.name = "blur", .work = blur},
                                   {.name = "edges", .work = find_edges},
                                   {.name = "check", .work = check}};
    size_t started = 0;
    for (; started < STAGES; started++) {
        struct stage *stage = &stages[started];
        stage->pipeline = pipeline;
        stage->index = started;
        stage->program = program;
        stage->k = kiln_sibling(k);
        if (!stage->k || pthread_create(&stage->thread, NULL, run_stage, stage) != 0) {
            kiln_fail(k, "pthread_create", CL_OUT_OF_HOST_MEMORY, "no thread could be started");
            end_turn(&(struct stage){.name = stage->name, .pipeline = pipeline, .k = k});
            break;
        }
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(stages[i].thread, NULL);
    /* Not before all threads have ended, since a kiln's events go with it. */
    for (size_t i = 0; i < STAGES; i++)
        kiln_close(stages[i].k);
}

int main(int argc, char **argv)
{
    size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 256;
    size_t frames = argc > 2 ? strtoul(argv[2], NULL, 10) : 40;
    size_t failing_stage = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
    if (size < 1 || size > LARGEST_SIZE || frames < 1 || frames > INT32_MAX ||
        failing_stage > STAGES) {
        fprintf(stderr, "usage: pipeline [SIZE (1 to %d) [FRAMES [STAGE (1 to %d)]]]\n",
                LARGEST_SIZE, STAGES);
        return 2;
    }
    struct pipeline pipeline = {.size = size,
                                .frames = frames,
                                .failing_stage = failing_stage,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};

    kiln *k = kiln_open(NULL);
    cl_program program = kiln_program_file(k, "pipeline.cl", NULL);
    size_t pixels = size * size;
    for (struct slot *slot = pipeline.slots; slot < pipeline.slots + FRAMES_IN_FLIGHT; slot++) {
        cl_mem pinned = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = pixels, .pinned = true));
        slot->pixels = kiln_map(k, pinned, 0, pixels, CL_MAP_READ | CL_MAP_WRITE, NULL);
        slot->raw = kiln_zeros(k, KILN_UCHAR, pixels);
        slot->blurred = kiln_zeros(k, KILN_UCHAR, pixels);
        slot->edges = kiln_zeros(k, KILN_UCHAR, pixels);
        slot->sums = kiln_zeros(k, KILN_UINT, size);
    }
    if (kiln_status(k))
        fprintf(stderr, "%s\n", kiln_error(k));
    else
        run_stages(k, &pipeline, program);
    kiln_close(k);

    printf("%zu of %zu frames are right\n", pipeline.passed[STAGES - 1], frames);
    return pipeline.passed[STAGES - 1] != frames;
}
