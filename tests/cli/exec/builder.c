/* A plain OpenCL program that builds one kernel, and then ends as its argument says.
 * BUILDER_SOURCE replaces its source. */
#include <CL/cl.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    const char *source = getenv("BUILDER_SOURCE");
    if (!source)
        source = "kernel void one(global int *out) { *out = 1; }";
    cl_platform_id platform;
    cl_device_id device;
    if (count != 2 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) || chdir("/"))
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
        return 1;
    if (strcmp(arguments[1], "kill") == 0)
        raise(SIGKILL);
    _exit(0);
}
