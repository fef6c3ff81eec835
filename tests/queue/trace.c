/* The timeline of builds, transfers and kernels. */
#include "queue/digits.h"

#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct span {
    const char *name, *outcome;
    json_int_t process, track, bytes;
    double start, length;
};

struct spans {
    size_t count;
    struct span *items;
};

static struct spans read_spans(const char *category)
{
    json_error_t error;
    json_t *trace = json_load_file("t.json", 0, &error);
    if (!trace)
        fail_msg("line %d: %s", error.line, error.text);
    json_t *events = json_object_get(trace, "traceEvents");
    struct spans spans = {0,
                          scratch_keep(calloc(json_array_size(events) + 1, sizeof(struct span)))};
    for (size_t i = 0; i < json_array_size(events); i++) {
        struct span span = {.outcome = ""};
        const char *its_category;
        if (json_unpack(json_array_get(events, i), "{ss ss sI sI sF sF s{s?s s?I}}", "cat",
                        &its_category, "name", &span.name, "pid", &span.process, "tid", &span.track,
                        "ts", &span.start, "dur", &span.length, "args", "outcome", &span.outcome,
                        "bytes", &span.bytes) ||
            strcmp(its_category, category) != 0)
            continue;
        span.name = text_of("%s", span.name);
        span.outcome = text_of("%s", span.outcome);
        spans.items[spans.count++] = span;
    }
    json_decref(trace);
    return spans;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

static void builds_kernels_and_transfers_are_in_order_on_the_host_s_clock(void **state)
{
    (void)state;
    double start = microseconds();
    reopen(KILN_OPTIONS(.trace = "t.json", .cache = KILN_CACHE_ON));
    struct digits digits = digits_make(k);
    digits_append(digits, 1, NULL);
    digits_append(digits, 2, KILN_BLOCKING(.queue = kiln_queue_create(k, NULL)));
    assert_int_equal(digits_read(digits), 12);
    reopen(KILN_OPTIONS(.trace = "t.json", .cache = KILN_CACHE_ON));
    digits_make(k);

    struct spans builds = read_spans("build"), kernels = read_spans("kernel"),
                 transfers = read_spans("transfer");
    assert_true(builds.count == 2 && kernels.count == 2 && transfers.count == 1);
    assert_string_equal(builds.items[0].outcome, "miss");
    assert_string_equal(builds.items[1].outcome, "hit");
    assert_string_equal(kernels.items[0].name, "append");
    assert_int_equal(transfers.items[0].bytes, 4);
    assert_true(kernels.items[0].track == transfers.items[0].track);
    assert_true(kernels.items[0].track != kernels.items[1].track);
    assert_true(start <= builds.items[0].start);
    assert_true(builds.items[0].start + builds.items[0].length <= kernels.items[0].start);
    assert_true(kernels.items[0].start < transfers.items[0].start);
    assert_true(transfers.items[0].start < builds.items[1].start);
}

static void spans_of_an_out_of_order_queue_never_overlap_on_a_track(void **state)
{
    (void)state;
    reopen(KILN_OPTIONS(.trace = "t.json"));
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    struct digits all[12];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = digits_make(k);
    cl_event go = kiln_user_event(k);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        digits_append(all[i], 1, KILN_ASYNC(KILN_AFTER(go)));
    kiln_event_complete(k, go);
    kiln_wait(k);
    struct spans kernels = read_spans("kernel");
    assert_int_equal(kernels.count, COUNT_OF(all));
    const double rounding = 0.1;
    for (const struct span *a = kernels.items; a < kernels.items + kernels.count; a++)
        for (const struct span *b = kernels.items; b < a; b++)
            assert_true(a->track != b->track || b->start + b->length <= a->start + rounding);
}

static void any_name_stays_text(void **state)
{
    (void)state;
    reopen(KILN_OPTIONS(.trace = "t.json"));
    kiln_program_create(
        k, KILN_PROGRAM_OPTIONS(.source = "#error no", .name = "\"},\\ \xc3\xa9\xff\xc3"));
    kiln_error_clear(k);
    struct spans builds = read_spans("build");
    assert_int_equal(builds.count, 1);
    assert_string_equal(builds.items[0].name, "\"},\\ \xc3\xa9\xef\xbf\xbd\xef\xbf\xbd");
    assert_string_equal(builds.items[0].outcome, "failed");
}

#define READS 200

static void *read_often(void *sibling)
{
    int value = 0;
    cl_mem buffer = kiln_array(sibling, &value, 1);
    for (int i = 0; i < READS; i++)
        kiln_read(sibling, buffer, &value, sizeof value);
    kiln_close(sibling);
    return NULL;
}

static void threads_and_processes_share_one_file(void **state)
{
    (void)state;
    reopen(KILN_OPTIONS(.trace = "t.json"));
    const char *program = KILN_PROGRAM, *source = SOURCE_DIR "/tests/queue/digits.cl";
    struct process builders[2];
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(builders); i++)
        builders[i] = START("KILN_TRACE=t.json", program, "build", source);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_often, kiln_sibling(k)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(builders); i++)
        assert_exit(process_finish(builders[i]), 0);
    assert_int_equal(read_spans("transfer").count, COUNT_OF(threads) * READS);
    struct spans builds = read_spans("build");
    assert_true(builds.count == 2 && builds.items[0].process != builds.items[1].process);
}

static void file_that_cannot_be_a_trace_fails_the_opening_and_is_left_alone(void **state)
{
    (void)state;
    assert_null(kiln_open(KILN_OPTIONS(.trace = "missing/t.json")));
    assert_failed(NULL, KILN_FILE_ERROR, "missing/t.json': No such file");
    write_text("notes.txt", "keep me\n");
    assert_null(kiln_open(KILN_OPTIONS(.trace = "notes.txt")));
    assert_failed(NULL, KILN_FILE_ERROR, "is no trace");
    assert_string_equal(read_bytes("notes.txt", NULL), "keep me\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(builds_kernels_and_transfers_are_in_order_on_the_host_s_clock),
        KILN_TEST(spans_of_an_out_of_order_queue_never_overlap_on_a_track),
        KILN_TEST(any_name_stays_text),
        KILN_TEST(threads_and_processes_share_one_file),
        KILN_TEST(file_that_cannot_be_a_trace_fails_the_opening_and_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
