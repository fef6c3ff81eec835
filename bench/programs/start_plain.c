/* One start-up sample of plain OpenCL, from source or from a bare binary. */
#include "plain.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

static void launch(const plain *opencl, cl_kernel kernel, cl_mem input, cl_mem output)
{
    size_t items = WORKLOAD_ITEMS;
    check(clSetKernelArg(kernel, 0, sizeof input, &input), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof output, &output), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(opencl->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4)
        fail("usage: start-plain source|binary FILE [EXPORTED]");
    bool from_source = strcmp(argv[1], "source") == 0;
    static workload work;
    workload_prepare(&work);
    plain opencl = plain_open();
    cl_mem input = plain_buffer(&opencl, work.input, sizeof work.input);
    cl_mem output = plain_buffer(&opencl, work.output, sizeof work.output);

    double start = now();
    file_bytes file = read_file(argv[2]);
    cl_program program =
        from_source ? plain_build_source(&opencl, file.data) : plain_build_binary(&opencl, file);
    cl_kernel kernel = plain_kernel(program, WORKLOAD_KERNEL);
    launch(&opencl, kernel, input, output);
    plain_read(&opencl, output, work.output, sizeof work.output);
    workload_conclude(&work, start);

    /* After the launch, so that PoCL's binary holds the code specialised for it. */
    if (argc == 4) {
        file_bytes binary = plain_export(program);
        write_file(argv[3], binary);
        free(binary.data);
    }
    free(file.data);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    plain_close(&opencl);
    report("peak_memory", peak_resident_bytes());
    return 0;
}
