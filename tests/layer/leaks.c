/* The layer keeps nothing of a program that is gone. LeakSanitizer cannot see what stays in a
 * table, so this measures the live heap and the driver's objects. */
#include "layer/counted.h"
#include "layer/layered.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const cl_icd_dispatch *cl;
static cl_device_id device;
static const char *source;

static size_t live_heap(void)
{
    size_t (*sanitizers)(void);
    *(void **)&sanitizers = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    struct mallinfo2 heap = mallinfo2();
    return sanitizers ? sanitizers() : heap.uordblks + heap.hblkhd;
}

static void start_layer(void)
{
    cl_platform_id platform = NULL;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    void *library = dlopen(LAYER_FILE, RTLD_NOW);
    assert_non_null(library);
    cl_int (*start)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **);
    *(void **)&start = dlsym(library, "clInitLayer");
    cl_uint count = sizeof *cl / sizeof cl->clBuildProgram;
    assert_int_equal(start(count, &counted_dispatch, &count, &cl), CL_SUCCESS);
}

static void CL_CALLBACK retain_in_callback(cl_program program, void *data)
{
    (void)data;
    cl->clRetainProgram(program);
}

static void use_kernels_after_release(cl_program program)
{
    cl_kernel kernels[3] = {cl->clCreateKernel(program, "answer", NULL)};
    cl->clCreateKernelsInProgram(program, 1, &kernels[1], NULL);
    cl->clReleaseProgram(program);
    kernels[2] = cl->clCloneKernel(kernels[0], NULL);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        cl->clReleaseKernel(kernels[i]);
}

/* Seven in ten are plain hits. Few are misses, because each of those writes files. */
static void live_and_die(int number)
{
    cl_context context = (cl_context)&device;
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    char unique[32];
    snprintf(unique, sizeof unique, "-DNUMBER=%d", number);
    if (number % 10 == 0) {
        cl->clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
        cl->clReleaseProgram(
            cl->clLinkProgram(context, 0, NULL, "-create-library", 1, &program, NULL, NULL, NULL));
    } else if (number % 10 != 1) {
        const char *options = number % 50 == 2 ? unique : number % 50 == 3 ? COUNTED_FAILURE : NULL;
        cl->clBuildProgram(program, 0, NULL, options, retain_in_callback, NULL);
        cl->clReleaseProgram(program);
    }
    if (number % 10 == 4)
        cl->clBuildProgram(program, 0, NULL, "-DAGAIN", NULL, NULL);
    use_kernels_after_release(program);
}

static void *go_through(void *count)
{
    static int number;
    for (int i = 0; i < *(int *)count; i++)
        live_and_die(number++);
    return NULL;
}

/* On a thread, since malloc counts what a thread has freed as in use until that ends. */
static void go_through_programs(int count)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, go_through, &count), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void ten_thousand_programs_leave_nothing(void **state)
{
    (void)state;
    require_pocl(); /* elsewhere, the counting driver's objects would wait for proof and never hit
                     */
    write_kernel();
    source = read_bytes("k.cl", NULL);
    assert_answer("7", LAYER, PLAIN, "once");
    setenv("KILN_FINISH", "off", 1);
    start_layer();
    go_through_programs(200);
    size_t files = count_files("/proc/self/fd/*"), heap = live_heap();
    go_through_programs(10000);
    /* The rarest path is taken 200 times, and would lose at least a pointer each time. */
    assert_in_range(live_heap(), 1, heap + 200 * sizeof(void *) - 1);
    assert_int_equal(counted_objects, 0);
    assert_int_equal(count_files("/proc/self/fd/*"), files);
    struct tally tally = take_tally();
    assert_true(tally.counts[TALLY_HIT] > 9000);
    assert_true(tally.counts[TALLY_MISS] > 400);
    assert_int_equal(tally.counts[TALLY_BYPASS], 1020); /* the rebuilds */
}

int main(void)
{
    const struct CMUnitTest tests[] = {LAYERED_TEST(ten_thousand_programs_leave_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
