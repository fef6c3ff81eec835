/* A two-kernel Jacobi loop in plain OpenCL, which reads x back after each iteration. The host's
 * test of x is left out, in its favour. BENCH_KERNELS names the folder of its source. */
#include "contender.h"
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static plain opencl;
static cl_kernel kernels[2];
static cl_mem x;
static void *host_x;
static size_t n, vector_size;

static void run(const contender *self, size_t count)
{
    (void)self;
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(opencl.queue, x, &zero, sizeof zero, 0, vector_size, 0, NULL, NULL),
          "clEnqueueFillBuffer");
    while (count-- > 0) {
        for (size_t i = 0; i < COUNT_OF(kernels); i++)
            check(
                clEnqueueNDRangeKernel(opencl.queue, kernels[i], 1, NULL, &n, NULL, 0, NULL, NULL),
                "clEnqueueNDRangeKernel");
        plain_read(&opencl, x, host_x, vector_size);
    }
}

static void read_result(const contender *self, void *result)
{
    (void)self;
    memcpy(result, host_x, vector_size);
}

static cl_kernel bound_kernel(cl_program program, const char *name, const cl_mem *buffers)
{
    cl_kernel kernel = plain_kernel(program, name);
    for (cl_uint i = 0; buffers[i]; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
    return kernel;
}

size_t peer_open(const linear_system *system, contender *added)
{
    const char *folder = getenv("BENCH_KERNELS");
    if (!folder)
        fail("BENCH_KERNELS must name bench/kernels");
    char path[4096];
    snprintf(path, sizeof path, "%s/textbook_jacobi.cl", folder);
    file_bytes source = read_file(path);
    opencl = plain_open();
    cl_program program = plain_try_source(&opencl, (const char *[]){source.data}, 1,
                                          system->is_double ? "-DREAL=double" : "-DREAL=float");
    free(source.data);
    if (!program)
        fail("%s does not build", path);

    n = system->n;
    vector_size = n * system->element_size;
    host_x = allocate_zeros(n, system->element_size);
    cl_mem a = plain_buffer(&opencl, system->values, n * vector_size);
    cl_mem b = plain_buffer(&opencl, system->b, vector_size);
    cl_mem sums = plain_buffer(&opencl, host_x, vector_size);
    x = plain_buffer(&opencl, host_x, vector_size);
    kernels[0] = bound_kernel(program, "sum_others", (cl_mem[]){a, x, sums, NULL});
    kernels[1] = bound_kernel(program, "update", (cl_mem[]){a, b, sums, x, NULL});
    *added = (contender){.name = "textbook", .run = run, .read = read_result};
    return 1;
}
