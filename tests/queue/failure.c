/* Failures of asynchronous commands. */
#include "queue/digits.h"

#include <pthread.h>
#include <unistd.h>

struct failures {
    size_t count;
    const char *first;
    bool on_another_thread;
    pthread_t thread;
};

static void note_failure(const kiln_failure *failure, void *user_data)
{
    struct failures *failures = user_data;
    failures->on_another_thread |= !pthread_equal(failures->thread, pthread_self());
    if (failures->count++ == 0 && failure->status < 0)
        failures->first =
            text_of("%s|%s|%s", failure->operation, failure->kernel, failure->message);
}

static void failed_event_in_a_wait_list_is_named_and_nothing_runs(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_event open = kiln_user_event(k), failed = kiln_user_event(k);
    kiln_event_fail(k, failed, CL_OUT_OF_RESOURCES);
    const char *words =
        "the event at index 1 of the wait list failed with status -5, CL_OUT_OF_RESOURCES";
    digits_append(digits, 1, KILN_BLOCKING(KILN_AFTER(open, failed)));
    assert_failed(k, WAIT_FAILED, words);
    digits_append(digits, 2, KILN_ASYNC(KILN_AFTER(open, failed)));
    assert_failed(k, WAIT_FAILED, words);
    kiln_events_wait(k, (cl_event[]){open, failed}, 2);
    assert_failed(k, WAIT_FAILED, words);
    assert_true(kiln_event_is_done(k, failed));
    assert_failed(k, WAIT_FAILED, "kiln_event_is_done");
    assert_int_equal(digits_read(digits), 0);
}

/* The pause only makes it likely that the other thread is waiting; either order must work. */
static void *fail_soon(void *event)
{
    usleep(20000);
    clSetUserEventStatus(event, CL_OUT_OF_RESOURCES);
    return NULL;
}

static void blocking_call_reports_an_event_that_fails_meanwhile(void **state)
{
    (void)state;
    cl_event event = kiln_user_event(k);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_soon, event), 0);
    assert_int_equal(kiln_marker(k, KILN_BLOCKING(KILN_AFTER(event))), WAIT_FAILED);
    pthread_join(thread, NULL);
    assert_failed(k, WAIT_FAILED,
                  "kiln_marker: the event at index 0 of the wait list failed with status -5");
}

static void without_a_handler_the_next_blocking_call_reports_once(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_event go = kiln_user_event(k);
    digits_append(digits, 1, KILN_ASYNC(KILN_AFTER(go)));
    assert_int_equal(kiln_release(k, go), CL_SUCCESS);
    assert_int_equal(kiln_wait(k), WAIT_FAILED);
    assert_failed(k, WAIT_FAILED, "kiln_run: append: the queued command failed");
    assert_int_equal(kiln_wait(k), CL_SUCCESS);
    assert_int_equal(digits_read(digits), 0);
}

static void handler_gets_each_failure_on_the_kiln_s_thread(void **state)
{
    (void)state;
    if (IS_ON_INTEL_CPU)
        skip_because("Intel's CPU runtime frees the event of a marker that fails twice over");
    struct digits digits = digits_make(k);
    struct failures failures = {.thread = pthread_self()};
    kiln_error_set_handler(k, note_failure, &failures);
    digits_append(digits, 5, KILN_ASYNC());
    kiln_wait(k);
    cl_event go = kiln_user_event(k), launch;
    digits_append(digits, 1, KILN_ASYNC(KILN_AFTER(go), .event = &launch));
    kiln_marker(k, KILN_ASYNC(KILN_AFTER(launch, go)));
    kiln_event_fail(k, go, CL_OUT_OF_RESOURCES);
    assert_int_equal(kiln_wait(k), CL_SUCCESS);
    assert_int_equal(failures.count, 2);
    assert_false(failures.on_another_thread);
    assert_contains(failures.first, "kiln_run|append|kiln_run: append: the queued command failed");
    assert_int_equal(digits_read(digits), 5);
}

static void command_that_waits_for_two_survives_the_second_after_the_first_failed(void **state)
{
    (void)state;
    cl_event first = kiln_user_event(k), second = kiln_user_event(k), marker;
    kiln_marker(k, KILN_ASYNC(KILN_AFTER(first, second), .event = &marker));
    kiln_release(k, marker);
    kiln_event_fail(k, first, CL_OUT_OF_RESOURCES);
    kiln_event_complete(k, second);
    kiln_wait(k);
    assert_failed(k, WAIT_FAILED, "kiln_marker: the queued command failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(failed_event_in_a_wait_list_is_named_and_nothing_runs),
        KILN_TEST(blocking_call_reports_an_event_that_fails_meanwhile),
        KILN_TEST(without_a_handler_the_next_blocking_call_reports_once),
        KILN_TEST(handler_gets_each_failure_on_the_kiln_s_thread),
        KILN_TEST(command_that_waits_for_two_survives_the_second_after_the_first_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
