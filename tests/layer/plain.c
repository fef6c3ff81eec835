/* plain HABIT [OPTIONS]: a program that knows nothing of Kiln. It builds k.cl, runs its kernel
 * `answer` and prints what that wrote: `once`, on several `threads`, `beside` a held build, or
 * once as a program that is `kept` until the exit, that is `killed` afterwards, or whose launch
 * starts `late`, after the release; or in a `forked` child that ends with _exit(). The variable
 * WIDTH is the size of its work-group. A program that `stays` ends when there is a file `done`.
 * Or it launches nothing, and prints the kernel's `name` or `width` for each string of options. */
#include <CL/cl.h>

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 8,
    ROUND_COUNT = 10
};

static cl_device_id device;
static cl_context context;
static char source[4096];
static const char *options;
static cl_event start; /* that a launch waits for, or NULL */

static void check(cl_int status, const char *what)
{
    if (!status)
        return;
    fprintf(stderr, "%s: %d\n", what, status);
    _exit(1);
}

static cl_program build(const char *own_options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, own_options, NULL, NULL), "build");
    return program;
}

/* Takes over a reference to the program, and drops it while the kernel lives on. */
static int run(cl_program program)
{
    cl_int status = CL_SUCCESS, value = 0;
    cl_kernel kernel = clCreateKernel(program, "answer", &status);
    check(status, "create the kernel");
    check(clReleaseProgram(program), "release the program");
    cl_program parent = NULL;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof parent, &parent, NULL);
    check(parent != program, "the kernel has another program");

    const char *given = getenv("WIDTH");
    size_t width = given ? strtoul(given, NULL, 10) : 1;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof value, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof out, &out), "set the argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &width, &width, start != NULL,
                                 start ? &start : NULL, NULL),
          "launch");
    check(clReleaseKernel(kernel), "release the kernel");
    if (start)
        check(clSetUserEventStatus(start, CL_COMPLETE) || clReleaseEvent(start), "start");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL), "read");
    check(clReleaseCommandQueue(queue) || clReleaseMemObject(out), "release");
    return value;
}

struct worker {
    pthread_t thread;
    cl_program shared;
    int sum;
};

static void *work(void *data)
{
    struct worker *worker = data;
    for (int round = 0; round < ROUND_COUNT; round++) {
        check(clRetainProgram(worker->shared), "retain");
        worker->sum += run(worker->shared) + run(build(options));
    }
    check(clReleaseProgram(worker->shared), "release the shared program");
    return NULL;
}

static int run_on_threads(void)
{
    struct worker workers[THREAD_COUNT] = {0};
    cl_program shared = build(options);
    for (int i = 0; i < THREAD_COUNT; i++) {
        clRetainProgram(workers[i].shared = shared);
        check(pthread_create(&workers[i].thread, NULL, work, &workers[i]), "start a thread");
    }
    clReleaseProgram(shared);
    int sum = 0;
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
        sum += workers[i].sum;
    }
    return sum;
}

static int run_and_keep(void)
{
    static cl_program kept;
    kept = build(options);
    check(clRetainProgram(kept), "retain");
    return run(kept);
}

static void *build_slowly(void *data)
{
    *(int *)data = run(build("-DVALUE=1"));
    return NULL;
}

/* The test driver makes the folder `held` in the first build, and goes on once there is `done`. */
static int run_beside_held_build(void)
{
    pthread_t thread;
    int held = 0;
    check(pthread_create(&thread, NULL, build_slowly, &held), "start a thread");
    for (int tries = 0; access("held", F_OK) != 0; tries++) {
        check(tries == 60000, "no build is held");
        usleep(1000);
    }
    int sum = run(build("-DVALUE=20")) + run(build("-DVALUE=300"));
    check(mkdir("done", 0700), "let the build go on");
    pthread_join(thread, NULL);
    return sum + held;
}

static void describe(cl_program program, const char *what)
{
    cl_kernel kernel = NULL;
    char name[64];
    size_t width = 0;
    check(clCreateKernelsInProgram(program, 1, &kernel, NULL), "create the kernel");
    check(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL), "ask");
    check(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                   sizeof width, &width, NULL),
          "ask");
    if (strcmp(what, "name") == 0)
        printf("%s", name);
    else
        printf("%zu", width);
    check(clReleaseKernel(kernel) || clReleaseProgram(program), "release");
}

int main(int count, char **words)
{
    FILE *file = count > 1 ? fopen("k.cl", "r") : NULL;
    if (!file || !fread(source, 1, sizeof source - 1, file))
        return 2;
    fclose(file);
    options = words[2];
    cl_platform_id platform = NULL;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    bool is_forked = strcmp(words[1], "forked") == 0;
    if (is_forked && fork())
        return wait(NULL) < 0;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (strcmp(words[1], "late") == 0)
        start = clCreateUserEvent(context, NULL);
    if (strcmp(words[1], "threads") == 0)
        printf("%d", run_on_threads());
    else if (strcmp(words[1], "beside") == 0)
        printf("%d", run_beside_held_build());
    else if (strcmp(words[1], "kept") == 0)
        printf("%d", run_and_keep());
    else if (strcmp(words[1], "name") == 0 || strcmp(words[1], "width") == 0)
        for (int i = 2; i == 2 || i < count; i++)
            describe(build(words[i]), words[1]);
    else
        printf("%d", run(build(options)));
    if (strcmp(words[1], "killed") == 0 && !fflush(stdout))
        raise(SIGKILL);
    if (is_forked)
        _exit(fflush(stdout));
    for (int tries = 0; strcmp(words[1], "stays") == 0 && access("done", F_OK) != 0; tries++)
        check(tries == 60000 || usleep(1000), "nothing ends the program");
    return clReleaseContext(context) != CL_SUCCESS;
}
