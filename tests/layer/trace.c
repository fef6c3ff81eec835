/* KILN_TRACE under the layer. Given an argument, this is the Kiln program of the last test. */
#include "support/support.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <jansson.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

#define LAYER "OPENCL_LAYERS=" LAYER_PATH
#define TRACE "KILN_TRACE=trace.json"

static struct process play(const char *scene)
{
    struct process process = RUN(LAYER, TRACE, PROGRAM_PATH, scene);
    assert_exit(process, 0);
    return process;
}

static const char *text_at(const json_t *event, const char *key)
{
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : "";
}

static double number_at(const json_t *event, const char *key)
{
    return json_number_value(json_object_get(event, key));
}

static int earliest_first(const void *left, const void *right)
{
    double a = number_at(*(json_t *const *)left, "ts"),
           b = number_at(*(json_t *const *)right, "ts");
    return (a > b) - (a < b);
}

/* A line for each command on the trace, by time: category, name and bytes. */
static char *read_commands(void)
{
    json_t *trace = json_load_file("trace.json", 0, NULL), *event;
    assert_non_null(trace);
    json_t *events = json_object_get(trace, "traceEvents");
    json_t **commands = scratch_keep(calloc(json_array_size(events) + 1, sizeof *commands));
    size_t count = 0, i, size;
    json_array_foreach(events, i, event) if (!strcmp(text_at(event, "cat"), "kernel") ||
                                             !strcmp(text_at(event, "cat"), "transfer"))
        commands[count++] = event;
    qsort(commands, count, sizeof *commands, earliest_first);
    char *text;
    FILE *lines = open_memstream(&text, &size);
    for (i = 0; i < count; i++)
        fprintf(lines, "%s %s %.0f\n", text_at(commands[i], "cat"), text_at(commands[i], "name"),
                number_at(json_object_get(commands[i], "args"), "bytes"));
    fclose(lines);
    json_decref(trace);
    return scratch_keep(text);
}

static size_t count_commands(void)
{
    size_t count = 0;
    for (const char *text = read_commands(); *text; text++)
        count += *text == '\n';
    return count;
}

static void every_kind_of_command_is_traced_in_order_with_its_size(void **state)
{
    (void)state;
    play("all");
    assert_string_equal(read_commands(), "kernel mark 0\n"
                                         "kernel mark 0\n"
                                         "kernel clEnqueueNativeKernel 0\n"
                                         "transfer clEnqueueWriteBuffer 10\n"
                                         "transfer clEnqueueReadBuffer 11\n"
                                         "transfer clEnqueueCopyBuffer 12\n"
                                         "transfer clEnqueueFillBuffer 13\n"
                                         "transfer clEnqueueWriteBufferRect 8\n"
                                         "transfer clEnqueueReadBufferRect 8\n"
                                         "transfer clEnqueueCopyBufferRect 8\n"
                                         "transfer clEnqueueMapBuffer 14\n"
                                         "transfer clEnqueueUnmapMemObject 0\n"
                                         "transfer clEnqueueMigrateMemObjects 1024\n"
                                         "transfer clEnqueueWriteImage 32\n"
                                         "transfer clEnqueueReadImage 32\n"
                                         "transfer clEnqueueFillImage 32\n"
                                         "transfer clEnqueueCopyImage 32\n"
                                         "transfer clEnqueueCopyImageToBuffer 32\n"
                                         "transfer clEnqueueCopyBufferToImage 32\n"
                                         "transfer clEnqueueMapImage 32\n"
                                         "transfer clEnqueueUnmapMemObject 0\n"
                                         "transfer clEnqueueSVMMemcpy 20\n"
                                         "transfer clEnqueueSVMMemFill 21\n"
                                         "transfer clEnqueueSVMMap 22\n"
                                         "transfer clEnqueueSVMUnmap 0\n"
                                         "transfer clEnqueueSVMMigrateMem 23\n");
    assert_contains(read_bytes("trace.json", NULL), "\"name\":\"queue 0x");
}

static void queues_events_and_errors_answer_as_without_the_layer(void **state)
{
    (void)state;
    struct process plain = RUN(PROGRAM_PATH, "questions");
    assert_exit(plain, 0);
    assert_contains(plain.out, "&time, NULL): -7\n");
    assert_string_equal(play("questions").out, plain.out);
    assert_int_equal(count_commands(), 8);
}

static void exit_leaves_the_commands_that_completed_and_no_others(void **state)
{
    (void)state;
    if (strstr(RUN(KILN_PROGRAM, "devices").out, "Intel(R) OpenCL,"))
        skip_because("Intel's CPU runtime says that a command behind a failed event is complete");
    play("exit");
    assert_string_equal(read_commands(), "transfer clEnqueueWriteBuffer 3\n");
}

static void command_that_nothing_waited_for_is_traced_once_despite_a_fork(void **state)
{
    (void)state;
    play("unwatched");
    const char *fill = "transfer clEnqueueFillBuffer 5\n", *commands = read_commands();
    assert_contains(commands, fill);
    assert_lacks(commands + 1, fill);
}

static void threads_lose_no_command_and_memory_does_not_grow(void **state)
{
    (void)state;
    long growth = strtol(play("threads").out, NULL, 10);
    assert_int_equal(count_commands(), 20000);
    /* The smallest allocation for each of the last 10,000 commands would be more. */
    assert_true(growth < 300000);
}

static void file_that_is_no_trace_is_kept_and_the_program_runs(void **state)
{
    (void)state;
    write_text("trace.json", "notes");
    assert_contains(play("exit").err, "is no trace of Kiln's");
    assert_string_equal(read_bytes("trace.json", NULL), "notes");
}

static void no_command_is_wrapped_unless_tracing(void **state)
{
    (void)state;
    unsetenv("KILN_TRACE");
    void *layer = dlopen(LAYER_PATH, RTLD_NOW);
    assert_non_null(layer);
    void *address = dlsym(layer, "clInitLayer");
    pfn_clInitLayer start;
    memcpy(&start, &address, sizeof start);
    const cl_icd_dispatch *table;
    const cl_icd_dispatch below = {.clBuildProgram = clBuildProgram,
                                   .clCreateCommandQueue = clCreateCommandQueue,
                                   .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
                                   .clEnqueueReadImage = clEnqueueReadImage,
                                   .clWaitForEvents = clWaitForEvents};
    cl_uint count;
    assert_int_equal(start(sizeof below / sizeof address, &below, &count, &table), CL_SUCCESS);
    assert_true(table->clBuildProgram && table->clBuildProgram != clBuildProgram);
    assert_true(table->clCreateCommandQueue == clCreateCommandQueue);
    assert_true(table->clEnqueueNDRangeKernel == clEnqueueNDRangeKernel);
    assert_true(table->clEnqueueReadImage == clEnqueueReadImage);
    assert_true(table->clWaitForEvents == clWaitForEvents);
}

static void write_on(kiln *k, cl_mem buffer, size_t size, cl_command_queue queue)
{
    static const char host[8];
    kiln_write_at(k, buffer, 0, host, size, KILN_BLOCKING(.queue = queue));
}

static int be_a_kiln_program(void)
{
    kiln *k = kiln_open(NULL);
    cl_mem buffer = clCreateBuffer(kiln_context(k), 0, 8, NULL, NULL);
    write_on(k, buffer, 1, NULL);
    cl_int status = CL_SUCCESS;
    for (size_t profiles = 0; profiles < 2; profiles++) {
        cl_command_queue queues[2];
        for (size_t i = 0; i < 2; i++)
            queues[i] = clCreateCommandQueue(kiln_context(k), kiln_device(k),
                                             profiles ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
        write_on(k, buffer, 2 + 2 * profiles, queues[0]);
        kiln *guest = kiln_open(KILN_OPTIONS(.queue = queues[1]));
        write_on(guest, buffer, 3 + 2 * profiles, NULL);
        status |= kiln_status(guest);
        kiln_close(guest);
        clReleaseCommandQueue(queues[0]);
        clReleaseCommandQueue(queues[1]);
    }
    clReleaseMemObject(buffer);
    status |= kiln_status(k);
    kiln_close(k);
    return status != CL_SUCCESS;
}

static void kiln_program_has_each_command_once_on_any_queue(void **state)
{
    (void)state;
    assert_exit(RUN(LAYER, TRACE, BUILD_DIR "/tests/test_layer_trace", "kiln"), 0);
    assert_string_equal(read_commands(), "transfer kiln_write_at 1\n"
                                         "transfer clEnqueueWriteBuffer 2\n"
                                         "transfer clEnqueueWriteBuffer 3\n"
                                         "transfer kiln_write_at 4\n"
                                         "transfer kiln_write_at 5\n");
}

int main(int count, char **words)
{
    (void)words;
    if (count > 1)
        return be_a_kiln_program();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_kind_of_command_is_traced_in_order_with_its_size),
        SCRATCH_TEST(queues_events_and_errors_answer_as_without_the_layer),
        SCRATCH_TEST(exit_leaves_the_commands_that_completed_and_no_others),
        SCRATCH_TEST(command_that_nothing_waited_for_is_traced_once_despite_a_fork),
        SCRATCH_TEST(threads_lose_no_command_and_memory_does_not_grow),
        SCRATCH_TEST(file_that_is_no_trace_is_kept_and_the_program_runs),
        SCRATCH_TEST(no_command_is_wrapped_unless_tracing),
        SCRATCH_TEST(kiln_program_has_each_command_once_on_any_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
