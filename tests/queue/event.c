/* Wait lists, user events and callbacks. */
#include "queue/digits.h"

#include <semaphore.h>
#include <stdatomic.h>

struct calls {
    atomic_int count, status;
    sem_t made;
};

static void note_call(cl_event event, cl_int status, void *user_data)
{
    (void)event;
    struct calls *calls = user_data;
    calls->status = status;
    calls->count++;
    sem_post(&calls->made);
}

static void notify(cl_event event, struct calls *calls)
{
    *calls = (struct calls){0};
    sem_init(&calls->made, 0, 0);
    assert_int_equal(kiln_event_notify(k, event, note_call, calls), CL_SUCCESS);
}

static void wait_list_orders_two_queues(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_command_queue other = kiln_queue_create(k, NULL);
    cl_event go = kiln_user_event(k), late, empty;
    digits_append(digits, 2, KILN_ASYNC(KILN_AFTER(go), .event = &late, .queue = other));
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(late), .event = &empty, .queue = other), digits.append,
                  kiln_1d(0), digits.number, 9);
    assert_false(kiln_event_is_done(k, late) || kiln_event_is_done(k, empty));
    kiln_event_complete(k, go);
    digits_append(digits, 3, KILN_BLOCKING(KILN_AFTER(go, empty)));
    assert_int_equal(digits_read(digits), 23);
}

static void null_in_a_wait_list_is_passed_over(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    digits_append(digits, 1, KILN_BLOCKING(KILN_AFTER(NULL)));
    cl_event gate = kiln_user_event(k), done;
    digits_append(digits, 2, KILN_ASYNC(KILN_AFTER(NULL, gate, NULL), .event = &done));
    assert_false(kiln_event_is_done(k, done));
    kiln_event_complete(k, gate);
    assert_int_equal(kiln_events_wait(k, (cl_event[]){NULL, done}, 2), CL_SUCCESS);
    assert_int_equal(kiln_event_wait(k, NULL), CL_SUCCESS);
    assert_int_equal(digits_read(digits), 12);
}

static void replaced_event_is_waited_for_and_released(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_command_queue queues[] = {kiln_queue(k), kiln_queue_create(k, NULL)};
    cl_event last = NULL, previous = NULL;
    for (int digit = 1; digit <= 4; digit++) {
        previous = last;
        digits_append(digits, digit,
                      KILN_ASYNC(.after = &last, .after_count = 1, .replace = &last,
                                 .queue = queues[digit % 2]));
    }
    kiln_event_wait(k, last);
    assert_int_equal(digits_read(digits), 1234);
    kiln_release(k, previous);
    assert_failed(k, CL_INVALID_VALUE, "has released it already");

    previous = last;
    kiln_marker(k, KILN_ASYNC(.event = &(cl_event){0}, .replace = &last));
    assert_failed(k, CL_INVALID_VALUE, "either event or replace");
    assert_ptr_equal(last, previous);
    assert_int_equal(kiln_release(k, last), CL_SUCCESS);
    kiln_marker(k, KILN_ASYNC(.replace = &last));
    assert_failed(k, CL_INVALID_EVENT, "the event to replace is none of this kiln's");
}

static void adopted_event_is_released_by_the_kiln(void **state)
{
    (void)state;
    cl_event event = clCreateUserEvent(kiln_context(k), NULL);
    clRetainEvent(event);
    assert_ptr_equal(kiln_event_adopt(k, event), event);
    clRetainEvent(event);
    assert_null(kiln_event_adopt(k, event));
    assert_failed(k, CL_INVALID_EVENT, "owns that event already");
    assert_int_equal(kiln_release(k, event), CL_SUCCESS);
    cl_uint references = 0;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
    assert_int_equal(references, 1);
    clSetUserEventStatus(event, CL_COMPLETE);
    clReleaseEvent(event);
    assert_null(kiln_event_adopt(k, NULL));
}

static void bad_wait_lists_are_explained(void **state)
{
    (void)state;
    cl_event done, event;
    kiln_marker(k, KILN_BLOCKING(.event = &done));
    event = done;
    kiln_marker(k, KILN_ASYNC(.after_count = 1, .event = &event));
    assert_null(event);
    assert_failed(k, CL_INVALID_EVENT_WAIT_LIST, "kiln_marker: the wait list has 1 events");
    kiln_events_wait(k, NULL, 2);
    assert_failed(k, CL_INVALID_EVENT_WAIT_LIST, "has 2 events, but is NULL");
    assert_int_equal(kiln_events_wait(k, NULL, 0), CL_SUCCESS);
    kiln *other = kiln_open(NULL);
    kiln_event_wait(k, kiln_user_event(other));
    assert_failed(k, CL_INVALID_CONTEXT, "another context");
    kiln_close(other);
}

static void user_event_ends_once_and_also_after_a_failure(void **state)
{
    (void)state;
    cl_event go = kiln_user_event(k), marker;
    kiln_marker(k, KILN_ASYNC(KILN_AFTER(go), .event = &marker));
    kiln_event_fail(k, go, 0);
    assert_int_equal(kiln_event_complete(k, go), CL_SUCCESS);
    assert_failed(k, CL_INVALID_VALUE, "must be negative");
    assert_int_equal(kiln_event_wait(k, marker), CL_SUCCESS);
    kiln_event_fail(k, go, CL_OUT_OF_RESOURCES);
    assert_failed(k, CL_INVALID_OPERATION, "has ended already");
    kiln_event_complete(k, marker);
    assert_failed(k, CL_INVALID_EVENT, "not a user event");
}

static void duration_needs_a_profiling_queue(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_command_queue timed = kiln_queue_create(k, KILN_QUEUE_OPTIONS(.profiling = true));
    cl_event event;
    digits_append(digits, 1, KILN_ASYNC(.event = &event));
    assert_true(kiln_event_seconds(k, event) < 0);
    assert_failed(k, CL_PROFILING_INFO_NOT_AVAILABLE, "queue with profiling");
    assert_true(kiln_event_seconds(k, NULL) < 0);
    assert_failed(k, CL_INVALID_EVENT, "the event is NULL");
    digits_append(digits, 2, KILN_ASYNC(.event = &event, .queue = timed));
    double seconds = kiln_event_seconds(k, event);
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    assert_int_equal((cl_ulong)(seconds * 1e9 + 0.25), end - start);
}

static void callback_runs_once_without_a_further_call(void **state)
{
    (void)state;
    struct calls calls;
    cl_event go = kiln_user_event(k), marker;
    kiln_marker(k, KILN_ASYNC(KILN_AFTER(go), .event = &marker));
    notify(marker, &calls);
    kiln_release(k, marker);
    assert_int_equal(calls.count, 0);
    clSetUserEventStatus(go, CL_COMPLETE);
    sem_wait(&calls.made);
    kiln_wait(k);
    assert_true(calls.count == 1 && calls.status == CL_COMPLETE);
}

static void callback_learns_of_a_failure_before_or_after_it_is_set(void **state)
{
    (void)state;
    struct calls before, after;
    cl_event event = kiln_user_event(k);
    notify(event, &before);
    kiln_event_fail(k, event, CL_OUT_OF_RESOURCES);
    notify(event, &after);
    kiln_wait(k);
    assert_true(before.count == 1 && before.status == CL_OUT_OF_RESOURCES);
    assert_true(after.count == 1 && after.status == CL_OUT_OF_RESOURCES);
}

static void close_fails_open_user_events_and_ends_all_callbacks(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    struct calls gated, foreign;
    bool is_on_intel_cpu = IS_ON_INTEL_CPU;
    cl_event never = kiln_user_event(k), launch;
    digits_append(digits, 1, KILN_ASYNC(KILN_AFTER(never), .event = &launch));
    kiln_run(k, digits.append, kiln_1d(1), digits.number, 2);
    notify(launch, &gated);
    cl_event raw = clCreateUserEvent(kiln_context(k), NULL);
    notify(raw, &foreign);
    kiln_close(k);
    k = NULL;
    clSetUserEventStatus(raw, CL_COMPLETE);
    clReleaseEvent(raw);
    assert_true(gated.count == 1 && foreign.count == 1 && foreign.status > 0);
    if (is_on_intel_cpu)
        skip_because("Intel's CPU runtime tells a callback that a dropped command is complete");
    assert_true(gated.status < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(wait_list_orders_two_queues),
        KILN_TEST(null_in_a_wait_list_is_passed_over),
        KILN_TEST(replaced_event_is_waited_for_and_released),
        KILN_TEST(adopted_event_is_released_by_the_kiln),
        KILN_TEST(bad_wait_lists_are_explained),
        KILN_TEST(user_event_ends_once_and_also_after_a_failure),
        KILN_TEST(duration_needs_a_profiling_queue),
        KILN_TEST(callback_runs_once_without_a_further_call),
        KILN_TEST(callback_learns_of_a_failure_before_or_after_it_is_set),
        KILN_TEST(close_fails_open_user_events_and_ends_all_callbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
