/* Times batches of plain OpenCL's launches, and checks that every one of them ran. */
#include "plain.h"

#include <stdlib.h>

#define ITEMS 64
#define BATCH 200
#define ROUNDS 101

typedef struct launches {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem ones, sums;
} launches;

static double time_batch(const launches *work)
{
    size_t items = ITEMS;
    float factor = 1;
    cl_int code = CL_SUCCESS;
    double start = now();
    for (size_t turn = 0; turn < BATCH; turn++) {
        code |= clSetKernelArg(work->kernel, 0, sizeof factor, &factor);
        code |= clSetKernelArg(work->kernel, 1, sizeof(cl_mem), &work->ones);
        code |= clSetKernelArg(work->kernel, 2, sizeof(cl_mem), &work->sums);
        code |=
            clEnqueueNDRangeKernel(work->queue, work->kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    }
    double seconds = now() - start;
    check(code, "a launch");
    check(clFinish(work->queue), "clFinish");
    return seconds / BATCH;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage: launch-plain FILE");
    float ones[ITEMS], sums[ITEMS] = {0};
    for (size_t i = 0; i < ITEMS; i++)
        ones[i] = 1;
    plain opencl = plain_open();
    file_bytes source = read_file(argv[1]);
    cl_program program = plain_build_source(&opencl, source.data);
    free(source.data);
    launches work = {.queue = opencl.queue,
                     .kernel = plain_kernel(program, "scale_and_add"),
                     .ones = plain_buffer(&opencl, ones, sizeof ones),
                     .sums = plain_buffer(&opencl, sums, sizeof sums)};

    for (size_t round = 0; round < ROUNDS; round++)
        report("launch", time_batch(&work));
    plain_read(&opencl, work.sums, sums, sizeof sums);
    for (size_t i = 0; i < ITEMS; i++)
        if (sums[i] != BATCH * ROUNDS)
            fail("item %zu was run %g times, not %d", i, sums[i], BATCH * ROUNDS);

    clReleaseKernel(work.kernel);
    clReleaseProgram(program);
    clReleaseMemObject(work.ones);
    clReleaseMemObject(work.sums);
    plain_close(&opencl);
    return 0;
}
