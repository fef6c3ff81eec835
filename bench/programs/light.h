/* Launching a kernel of light.cl, with plain OpenCL and with Kiln. */
#ifndef BENCH_LIGHT_H
#define BENCH_LIGHT_H

#include "checked.h"

#define LIGHT_KERNEL "scale_and_add"
#define LIGHT_ITEMS 64

typedef struct light {
    kiln *k;                /* for Kiln's launches */
    cl_command_queue queue; /* for plain ones */
    cl_kernel kernel;
    cl_mem buffers[2];
} light;

/* Every argument changes from one turn to the next, so that none can be skipped. */
typedef void light_launch(const light *work, size_t turn);

static inline void light_launch_plain(const light *work, size_t turn)
{
    float factor = (float)(turn % 8);
    size_t items = LIGHT_ITEMS;
    cl_int code = clSetKernelArg(work->kernel, 0, sizeof factor, &factor);
    code |= clSetKernelArg(work->kernel, 1, sizeof(cl_mem), &work->buffers[turn % 2]);
    code |= clSetKernelArg(work->kernel, 2, sizeof(cl_mem), &work->buffers[1 - turn % 2]);
    code |= clEnqueueNDRangeKernel(work->queue, work->kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    if (code != CL_SUCCESS)
        fail("a plain launch failed");
}

static inline void light_launch_kiln(const light *work, size_t turn)
{
    if (kiln_run(work->k, work->kernel, kiln_1d(LIGHT_ITEMS), (float)(turn % 8),
                 work->buffers[turn % 2], work->buffers[1 - turn % 2]) != CL_SUCCESS)
        fail("%s", kiln_error(work->k));
}

#endif
