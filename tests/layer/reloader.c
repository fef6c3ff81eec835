/* reloader STEP...: a program that knows nothing of Kiln, and keeps binaries of its own.
 *
 *   source       builds k.cl
 *   load=FILE    makes the program from a binary instead, and builds that
 *   save=FILE    writes the program's binary, with a launch between the size and the bytes if
 *                the step is save-around-launch=FILE
 *   run=N        launches `answer` in one group of N, and prints what that wrote
 *   -OPTIONS     are for the builds that follow */
#include <CL/cl.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_device_id device;
static cl_context context;
static cl_program program;
static const char *options;
static unsigned char contents[4 << 20];

static void check(cl_int status, const char *what)
{
    if (!status)
        return;
    fprintf(stderr, "%s: %d\n", what, status);
    _exit(1);
}

static void build(const char *path, bool is_binary)
{
    FILE *file = fopen(path, "rb");
    check(!file, path);
    size_t size = fread(contents, 1, sizeof contents, file);
    fclose(file);
    if (program)
        check(clReleaseProgram(program), "release");
    cl_int status = is_binary;
    program =
        is_binary
            ? clCreateProgramWithBinary(context, 1, &device, &size,
                                        &(const unsigned char *){contents}, &status, NULL)
            : clCreateProgramWithSource(context, 1, &(const char *){(char *)contents}, &size, NULL);
    check(status, "the binary's status");
    memset(contents, 0, size);
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL), "build");
}

static void run(size_t size)
{
    cl_int status = CL_SUCCESS, value = 0;
    cl_kernel kernel = clCreateKernel(program, "answer", &status);
    check(status, "create the kernel");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof value, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof out, &out), "set the argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL), "read");
    check(clReleaseCommandQueue(queue) || clReleaseMemObject(out) || clReleaseKernel(kernel),
          "release");
    printf("%d", value);
}

static void save(const char *path, bool launches)
{
    size_t size = 0;
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL), "size");
    check(size >= sizeof contents, "the binary is too large");
    if (launches)
        run(3);
    contents[size] = 'x';
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(void *){contents}, NULL),
          "export");
    check(contents[size] != 'x', "the binary is longer than its size");
    FILE *file = fopen(path, "wb");
    check(!file || fwrite(contents, 1, size, file) != size || fclose(file), path);
}

int main(int count, char **words)
{
    cl_platform_id platform = NULL;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    for (int i = 1; i < count; i++) {
        char *value = words[i];
        const char *step = *value == '-' ? "" : strsep(&value, "=");
        if (!*step)
            options = value;
        else if (strcmp(step, "source") == 0)
            build("k.cl", false);
        else if (!value)
            check(1, step);
        else if (strcmp(step, "load") == 0)
            build(value, true);
        else if (strcmp(step, "run") == 0)
            run(strtoul(value, NULL, 10));
        else
            save(value, strcmp(step, "save-around-launch") == 0);
    }
    return clReleaseProgram(program) || clReleaseContext(context);
}
