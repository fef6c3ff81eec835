/* The functions through which a loader starts and stops the layer. Each test plays the loader, with
 * a copy of the layer of its own, over the test driver of the stored samples. */
#include "layer/layered.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRY_SIZE sizeof(void (*)(void))
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / ENTRY_SIZE)
#define ENTRIES_BEFORE(name) (offsetof(cl_icd_dispatch, name) / ENTRY_SIZE)
#define WRITE "clEnqueueWriteBuffer"

static struct {
    cl_int (*describe)(cl_layer_info, size_t, void *, size_t *);
    cl_int (*start)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **);
    cl_int (*start_with)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **,
                         const cl_properties *);
    cl_int (*stop)(void);
} layer;

static cl_icd_dispatch below;
static cl_device_id device;
static cl_context context;

/* The test driver has no commands, so these add a write that ends when the test says so. */
static struct {
    void (*notify)(cl_event, cl_int, void *);
    void *data;
    int queries;
} last_write;

#define WRITE_EVENT ((cl_event)&last_write)

static cl_int enqueue_write(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *after,
                            cl_event *event)
{
    (void)queue, (void)buffer, (void)blocks, (void)offset, (void)size, (void)host, (void)count,
        (void)after;
    *event = WRITE_EVENT;
    return CL_SUCCESS;
}

static cl_int set_callback(cl_event event, cl_int when, void (*notify)(cl_event, cl_int, void *),
                           void *data)
{
    (void)event, (void)when;
    last_write.notify = notify;
    last_write.data = data;
    return CL_SUCCESS;
}

/* Zero is CL_COMPLETE, and will do for every time. */
static cl_int answer_zero(cl_event event, cl_uint name, size_t room, void *value, size_t *size)
{
    (void)event, (void)name, (void)size;
    memset(value, 0, room);
    last_write.queries++;
    return CL_SUCCESS;
}

static cl_int release_event(cl_event event)
{
    (void)event;
    return CL_SUCCESS;
}

static void end_write(void)
{
    last_write.notify(WRITE_EVENT, CL_COMPLETE, last_write.data);
}

static void open_driver(void)
{
    setenv("OCL_ICD_VENDORS", BUILD_DIR "/tests/libtest_fixed.so", 1);
    cl_platform_id platform = NULL;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    below = **(const cl_icd_dispatch **)platform; /* every handle begins with its driver's table */
    below.clSetKernelArg = clSetKernelArg;
    below.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
    below.clEnqueueWriteBuffer = enqueue_write;
    below.clSetEventCallback = set_callback;
    below.clGetEventInfo = below.clGetEventProfilingInfo = answer_zero;
    below.clReleaseEvent = release_event;
}

static void load_copy(const char *path)
{
    open_driver();
    setenv("KILN_FINISHER", BUILD_DIR "/lib/kiln/kiln-finisher", 1);
    size_t size = 0;
    const char *bytes = read_bytes(LAYER_FILE, &size);
    write_bytes(path, bytes, size);
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    *(void **)&layer.describe = dlsym(library, "clGetLayerInfo");
    *(void **)&layer.start = dlsym(library, "clInitLayer");
    *(void **)&layer.start_with = dlsym(library, "clInitLayerWithProperties");
    *(void **)&layer.stop = dlsym(library, "clDeinitLayer");
    assert_true(layer.describe && layer.start && layer.start_with && layer.stop);
}

static void assert_started(cl_uint count, const cl_icd_dispatch *table)
{
    assert_int_equal(count, ENTRY_COUNT);
    assert_true(table->clBuildProgram && table->clBuildProgram != below.clBuildProgram);
    /* Launches cost nothing, because they do not come through the layer. */
    assert_true(table->clSetKernelArg == below.clSetKernelArg);
    assert_true(table->clEnqueueNDRangeKernel == below.clEnqueueNDRangeKernel);
    assert_int_equal(take_tally().counts[TALLY_LOADED], 1);
}

static const cl_icd_dispatch *start_with_properties(void)
{
    cl_uint count = 0;
    const cl_icd_dispatch *table = NULL;
    assert_int_equal(layer.start_with(ENTRY_COUNT, &below, &count, &table, NULL), CL_SUCCESS);
    return table;
}

static const cl_icd_dispatch *start_without_properties(void)
{
    cl_uint count = 0;
    const cl_icd_dispatch *table = NULL;
    assert_int_equal(layer.start(ENTRY_COUNT, &below, &count, &table), CL_SUCCESS);
    return table;
}

static cl_program build(const cl_icd_dispatch *cl)
{
    const char *source = "kernel void scale(global const float *values, double factor) {}";
    size_t size = strlen(source);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, &size, NULL);
    assert_int_equal(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    return program;
}

static void begin_write(const cl_icd_dispatch *cl)
{
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    assert_int_equal(cl->clEnqueueWriteBuffer(queue, NULL, CL_FALSE, 0, 1, "", 0, NULL, NULL), 0);
}

/* Leaves a build that is not finished, and a write that is not in the trace's file. */
static void leave_work(const cl_icd_dispatch *cl)
{
    build(cl);
    begin_write(cl);
    end_write();
}

static void assert_work_is_done(bool is_done)
{
    assert_int_equal(count_files("cache/recipes/*"), !is_done);
    assert_int_equal(strstr(read_bytes("trace.json", NULL), WRITE) != NULL, is_done);
}

static void leave_work_and_exit(const cl_icd_dispatch *(*start)(void))
{
    setenv("KILN_TRACE", "trace.json", 1);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* so that a failure does not run the other tests */
        leave_work(start());
        exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void it_tells_its_version_and_name(void **state)
{
    (void)state;
    load_copy("./described.so");
    cl_layer_api_version version = 0;
    char name[16] = "";
    size_t size = 0;
    assert_int_equal(layer.describe(CL_LAYER_API_VERSION, sizeof version, &version, NULL), 0);
    assert_int_equal(version, CL_LAYER_API_VERSION_100);
    assert_int_equal(layer.describe(CL_LAYER_NAME, sizeof name, name, &size), 0);
    assert_string_equal(name, "Kiln");
    assert_int_equal(size, 5);
    assert_int_equal(layer.describe(CL_LAYER_NAME, 4, name, NULL), CL_INVALID_VALUE);
    assert_int_equal(layer.describe(CL_DEVICE_NAME, sizeof name, name, NULL), CL_INVALID_VALUE);
}

static void it_refuses_bad_arguments_and_a_second_start(void **state)
{
    (void)state;
    load_copy("./plainly.so");
    cl_uint count = 0;
    const cl_icd_dispatch *table = NULL;
    assert_int_equal(layer.start(ENTRY_COUNT, NULL, &count, &table), CL_INVALID_VALUE);
    assert_int_equal(layer.start(ENTRY_COUNT, &below, NULL, &table), CL_INVALID_VALUE);
    assert_int_equal(layer.start(ENTRY_COUNT, &below, &count, NULL), CL_INVALID_VALUE);
    assert_int_equal(layer.start(ENTRIES_BEFORE(clGetKernelArgInfo), &below, &count, &table),
                     CL_INVALID_VALUE);
    assert_int_equal(
        layer.start_with(ENTRY_COUNT, &below, &count, &table, (cl_properties[]){1, 1, 0}),
        CL_INVALID_PROPERTY);
    assert_int_equal(layer.stop(), CL_INVALID_OPERATION);
    assert_int_equal(layer.start(ENTRY_COUNT, &below, &count, &table), CL_SUCCESS);
    assert_int_equal(layer.start(ENTRY_COUNT, table, &count, &table), CL_INVALID_OPERATION);
    assert_started(count, table);
}

static void it_starts_with_properties_and_a_longer_table(void **state)
{
    (void)state;
    load_copy("./with-properties.so");
    const cl_icd_dispatch longer[2] = {below}, *table = NULL;
    cl_uint count = 0;
    assert_int_equal(
        layer.start_with(ENTRY_COUNT + 9, longer, &count, &table, (cl_properties[]){0}), 0);
    assert_started(count, table);
}

/* The table ends where unreadable memory begins. */
static void it_caches_with_a_table_of_opencl_1_2(void **state)
{
    (void)state;
    load_copy("./shorter.so");
    const cl_uint short_count = ENTRIES_BEFORE(clCreateCommandQueueWithProperties);
    size_t page = (size_t)getpagesize(), size = short_count * ENTRY_SIZE;
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages, page, PROT_READ | PROT_WRITE), 0);
    const cl_icd_dispatch *shorter = memcpy(pages + page - size, &below, size), *table = NULL;
    cl_uint count = 0;
    assert_int_equal(layer.start(short_count, shorter, &count, &table), CL_SUCCESS);
    munmap(pages, 2 * page);
    assert_int_equal(count, short_count);
    assert_true(below.clCreateProgramWithIL && !table->clCreateProgramWithIL);
    table->clReleaseProgram(build(table));
    table->clReleaseProgram(build(table));
    assert_string_equal(take_outcomes(), "1 hit, 1 missed, 0 bypassed");
}

static void it_wraps_no_entry_that_is_null(void **state)
{
    (void)state;
    load_copy("./gaps.so");
    setenv("KILN_TRACE", "trace.json", 1);
    below.clLinkProgram = NULL;
    below.clEnqueueNDRangeKernel = NULL;
    const cl_icd_dispatch *table = start_with_properties();
    assert_true(!table->clLinkProgram && !table->clEnqueueNDRangeKernel);
    assert_true(table->clCompileProgram && table->clCompileProgram != below.clCompileProgram);
    assert_true(table->clEnqueueWriteBuffer && table->clEnqueueWriteBuffer != enqueue_write);
}

static void the_exit_finishes_after_a_start_without_properties(void **state)
{
    (void)state;
    load_copy("./exiting.so");
    leave_work_and_exit(start_without_properties);
    assert_work_is_done(true);
}

static void there_is_no_exit_handler_after_a_start_with_properties(void **state)
{
    (void)state;
    load_copy("./never-stopped.so");
    leave_work_and_exit(start_with_properties);
    assert_work_is_done(false);
}

static void stopping_finishes_builds_and_writes_the_trace(void **state)
{
    (void)state;
    load_copy("./stopped.so");
    setenv("KILN_TRACE", "trace.json", 1);
    leave_work(start_with_properties());
    assert_work_is_done(false);
    assert_int_equal(layer.stop(), CL_SUCCESS);
    assert_work_is_done(true);
    assert_int_equal(layer.stop(), CL_INVALID_OPERATION);
}

/* The loader's code may be gone by then. */
static void a_callback_after_the_stop_calls_no_opencl(void **state)
{
    (void)state;
    load_copy("./called-late.so");
    setenv("KILN_TRACE", "trace.json", 1);
    begin_write(start_with_properties());
    assert_int_equal(layer.stop(), CL_SUCCESS);
    last_write.queries = 0;
    end_write();
    assert_int_equal(last_write.queries, 0);
    start_with_properties();
    end_write();
    assert_int_equal(last_write.queries, 0);
}

static cl_int refuse_release(cl_program program)
{
    fail_msg("%p was released", (void *)program);
    return CL_INVALID_PROGRAM;
}

static cl_program program_of(const cl_icd_dispatch *cl, cl_kernel kernel)
{
    cl_program program = NULL;
    cl->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    return program;
}

/* A driver that is loaded again may give the old addresses to new objects. */
static void a_second_start_forgets_old_handles_without_releasing_them(void **state)
{
    (void)state;
    load_copy("./forgetting.so");
    const cl_icd_dispatch *table = start_with_properties();
    table->clReleaseProgram(build(table));
    cl_program hit = build(table);
    cl_kernel kernel = table->clCreateKernel(hit, "scale", NULL);
    assert_ptr_equal(program_of(table, kernel), hit);
    assert_int_equal(layer.stop(), CL_SUCCESS);

    below.clReleaseProgram = refuse_release;
    table = start_with_properties();
    assert_ptr_not_equal(program_of(table, kernel), hit);
    assert_ptr_not_equal(program_of(table, table->clCreateKernel(hit, "scale", NULL)), hit);
}

static void a_second_start_caches_and_traces_with_new_settings(void **state)
{
    (void)state;
    load_copy("./restarted.so");
    setenv("KILN_TRACE", "first.json", 1);
    leave_work(start_with_properties());
    assert_int_equal(layer.stop(), CL_SUCCESS);
    setenv("KILN_TRACE", "trace.json", 1);
    leave_work(start_with_properties());
    assert_int_equal(layer.stop(), CL_SUCCESS);
    assert_string_equal(take_outcomes(), "1 hit, 1 missed, 0 bypassed");
    assert_work_is_done(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(it_tells_its_version_and_name),
        LAYERED_TEST(it_refuses_bad_arguments_and_a_second_start),
        LAYERED_TEST(it_starts_with_properties_and_a_longer_table),
        LAYERED_TEST(it_caches_with_a_table_of_opencl_1_2),
        LAYERED_TEST(it_wraps_no_entry_that_is_null),
        LAYERED_TEST(the_exit_finishes_after_a_start_without_properties),
        LAYERED_TEST(there_is_no_exit_handler_after_a_start_with_properties),
        LAYERED_TEST(stopping_finishes_builds_and_writes_the_trace),
        LAYERED_TEST(a_callback_after_the_stop_calls_no_opencl),
        LAYERED_TEST(a_second_start_forgets_old_handles_without_releasing_them),
        LAYERED_TEST(a_second_start_caches_and_traces_with_new_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
