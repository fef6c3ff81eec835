/* NPP's filters: the general one, and for a Gaussian or a box each of two ways that it has. */
#include "contender.h"
#include "cuda_memory.h"

#include <nppi_filtering_functions.h>
#include <stdlib.h>
#include <sys/param.h>

static const image_task *given;
static NppStreamContext stream;
static void *from, *between, *to, *weights;
static NppiSize size, mask;
static NppiPoint anchor;

#define IMAGES(source, target)                                                                     \
    source, (int)given->pitch, size, (NppiPoint){0, 0}, target, (int)given->pitch, size
#define FILTER(for_floats, for_bytes, ...)                                                         \
    CHECK_CUDA(given->channels == 1   ? for_floats##_32f_C1R_Ctx(__VA_ARGS__, stream)              \
               : given->channels == 3 ? for_bytes##_8u_C3R_Ctx(__VA_ARGS__, stream)                \
                                      : for_bytes##_8u_C4R_Ctx(__VA_ARGS__, stream))

static void filter_whole(void)
{
    FILTER(nppiFilterBorder, nppiFilterBorder32f, IMAGES(from, to), weights, mask, anchor,
           NPP_BORDER_REPLICATE);
}

static void filter_rows_and_columns(void)
{
    FILTER(nppiFilterRowBorder, nppiFilterRowBorder32f, IMAGES(from, between), weights, mask.width,
           anchor.x, NPP_BORDER_REPLICATE);
    FILTER(nppiFilterColumnBorder, nppiFilterColumnBorder32f, IMAGES(between, to), weights,
           mask.height, anchor.y, NPP_BORDER_REPLICATE);
}

static void filter_gaussian(void)
{
    FILTER(nppiFilterGaussAdvancedBorder, nppiFilterGaussAdvancedBorder, IMAGES(from, to),
           mask.width, weights, NPP_BORDER_REPLICATE);
}

static void filter_small_box(void)
{
    FILTER(nppiFilterBoxBorder, nppiFilterBoxBorder, IMAGES(from, to), mask, anchor,
           NPP_BORDER_REPLICATE);
}

static void filter_large_box(void)
{
    FILTER(nppiFilterBoxBorderAdvanced, nppiFilterBoxBorderAdvanced, IMAGES(from, to), mask, anchor,
           NPP_BORDER_REPLICATE, between);
}

static struct way {
    const char *name;
    void (*filter)(void);
} whole = {"npp.FilterBorder", filter_whole},
  separated = {"npp.FilterRowBorder", filter_rows_and_columns},
  gaussian = {"npp.FilterGaussAdvancedBorder", filter_gaussian},
  small_box = {"npp.FilterBoxBorder", filter_small_box},
  large_box = {"npp.FilterBoxBorderAdvanced", filter_large_box};

static void run(const contender *self, size_t count)
{
    while (count-- > 0)
        ((const struct way *)self->state)->filter();
    CHECK_CUDA(cudaDeviceSynchronize());
}

static void read_result(const contender *self, void *result)
{
    (void)self;
    CHECK_CUDA(cudaMemcpy(result, to, given->size, cudaMemcpyDeviceToHost));
}

static NppStreamContext default_stream(void)
{
    struct cudaDeviceProp device;
    CHECK_CUDA(cudaGetDeviceProperties(&device, 0));
    return (NppStreamContext){.nMultiProcessorCount = device.multiProcessorCount,
                              .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                              .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                              .nSharedMemPerBlock = device.sharedMemPerBlock,
                              .nCudaDevAttrComputeCapabilityMajor = device.major,
                              .nCudaDevAttrComputeCapabilityMinor = device.minor};
}

size_t filter_peer_open(const image_task *task, contender *added)
{
    given = task;
    stream = default_stream();
    from = cuda_copy(task->pixels, task->size);
    size = (NppiSize){(int)task->side, (int)task->side};
    mask = (NppiSize){(int)task->taps, (int)task->taps};
    anchor = (NppiPoint){mask.width / 2, mask.height / 2};
    int for_box = 0;
    CHECK_CUDA(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(size, (int)task->channels, &for_box));
    between = task->line ? cuda_zeros(MAX(task->size, (size_t)for_box)) : NULL;
    to = cuda_zeros(task->size);

    /* NPP takes its weights from last to first. */
    size_t count = task->line ? task->taps : task->taps * task->taps;
    float *reversed = allocate_zeros(count, sizeof *reversed);
    for (size_t i = 0; i < count; i++)
        reversed[count - 1 - i] = (task->line ? task->line : task->weights)[i];
    weights = cuda_copy(reversed, count * sizeof *reversed);
    free(reversed);

    /* FilterBoxBorder reads all of a box for each pixel. */
    struct way *ways[] = {&large_box, task->taps <= 15 ? &small_box : &separated};
    if (!task->line)
        ways[0] = &whole, ways[1] = NULL;
    else if (task->sigma > 0)
        ways[0] = &gaussian, ways[1] = &separated;
    size_t found = 0;
    for (; found < COUNT_OF(ways) && ways[found]; found++)
        added[found] =
            (contender){ways[found]->name, .run = run, .read = read_result, .state = ways[found]};
    return found;
}
