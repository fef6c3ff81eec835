/* What every kind of command does with the event of its kiln_when. */
#include "queue/digits.h"

static int host[4];
static cl_event event, before;
static kiln_when own;
static const kiln_when *const when = &own;

/* Each test has one that it calls before every command, and one after. */
static void (*prepare)(void);
static void (*verify)(const char *command);

#define CHECK(command) (prepare(), (void)(command), verify(#command))

static void check_svm_commands(int *shared)
{
    CHECK(kiln_svm_fill(k, shared, host, 4, when));
    CHECK(kiln_svm_copy(k, host, shared, 4, when));
    CHECK(kiln_svm_map(k, shared, 4, 0, when));
    CHECK(kiln_svm_unmap(k, shared, when));
}

static void check_commands(void)
{
    struct digits digits = digits_make(k);
    cl_mem buffer = kiln_array(k, host, 4);
    cl_mem image = kiln_image_create(k, KILN_IMAGE_OPTIONS(.width = 1, .height = 1));
    kiln_vector *vector = kiln_vector_from(k, host, 1);
    kiln_filter *filter = kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = "box"));
    void *mapped = NULL;
    const kiln_image_mapping *mapping = NULL;
    kiln_transfer_configure(k, KILN_TRANSFER_OPTIONS(.staging = KILN_ON));
    CHECK(digits_append(digits, 1, when));
    CHECK(kiln_run_when(k, when, digits.append, kiln_1d(0), digits.number, 1));
    CHECK(kiln_marker(k, when));
    CHECK(kiln_barrier(k, when));
    CHECK(kiln_read_at(k, buffer, 0, host, sizeof host, when));
    CHECK(kiln_write_at(k, buffer, 0, host, 0, when));
    CHECK(kiln_copy(k, buffer, 0, buffer, 8, 8, when));
    CHECK(kiln_fill(k, buffer, 0, host, sizeof host, when));
    CHECK(kiln_migrate(k, &buffer, 1, 0, when));
    CHECK(kiln_rectangle_read(k, buffer, host, sizeof host,
                              KILN_RECTANGLE(.extent = {4, 2, 1}, .from.row_pitch = 8), when));
    CHECK(mapped = kiln_map(k, buffer, 0, 4, 0, when));
    CHECK(kiln_unmap(k, buffer, mapped, when));
    CHECK(kiln_unmap(k, buffer, NULL, when));
    CHECK(kiln_vector_read(k, vector, 0, host, 1, when));
    CHECK(kiln_vector_write(k, vector, 0, host, 1, when));
    CHECK(kiln_vector_append(k, vector, host, 4, when));
    CHECK(kiln_image_read(k, image, host, sizeof host, NULL, when));
    CHECK(mapping = kiln_image_map(k, image, 0, NULL, when));
    CHECK(kiln_image_unmap(k, mapping, when));
    CHECK(kiln_filter_apply(k, filter, KILN_FRAME(.type = KILN_FLOAT), when));
    if (kiln_device_describe(k)->svm)
        check_svm_commands(kiln_svm_alloc(k, int, 4, NULL));
}

static void expect(bool holds, const char *command, const char *otherwise)
{
    if (!holds)
        fail_msg("%s %s. %s", command, otherwise, kiln_error(k));
}

/* The extra reference keeps the next event from getting the same address. */
static void make_event(void)
{
    assert_int_equal(kiln_marker(k, KILN_BLOCKING(.event = &event)), CL_SUCCESS);
    clRetainEvent(before = event);
}

static void verify_replaced(const char *command)
{
    expect(!kiln_event_wait(k, event) && event && event != before, command, "gave no new event");
    expect(!kiln_release(k, event), command, "gave an event that is not the kiln's");
    expect(kiln_release(k, before) == CL_INVALID_VALUE, command, "did not release the old event");
    kiln_error_clear(k);
    clReleaseEvent(before);
}

static void every_command_replaces_the_event_that_it_waits_for(void **state)
{
    (void)state;
    prepare = make_event;
    verify = verify_replaced;
    for (int async = 0; async < 2; async++) {
        own = (kiln_when){.async = async, .after = &event, .after_count = 1, .replace = &event};
        check_commands();
    }
}

static void make_event_and_fail(void)
{
    make_event();
    kiln_fail(k, "test", KILN_CALLER_ERROR, "gave up");
}

static void verify_skipped(const char *command)
{
    expect(event == (when->replace ? before : NULL), command, "left the wrong event");
    expect(kiln_error_clear(k) == KILN_CALLER_ERROR, command, "lost the first failure");
    expect(!kiln_release(k, before), command, "released the old event");
    clReleaseEvent(before);
}

static void skipped_command_clears_its_event_and_keeps_one_to_replace(void **state)
{
    (void)state;
    prepare = make_event_and_fail;
    verify = verify_skipped;
    own = *KILN_ASYNC(.event = &event);
    check_commands();
    own = *KILN_ASYNC(.replace = &event);
    check_commands();
}

static void skipped_unmap_returns_the_first_failure(void **state)
{
    (void)state;
    kiln_fail(k, "test", KILN_CALLER_ERROR, "gave up");
    assert_int_equal(kiln_unmap(k, NULL, host, NULL), KILN_CALLER_ERROR);
    assert_int_equal(kiln_svm_unmap(k, host, NULL), KILN_CALLER_ERROR);
    assert_int_equal(kiln_image_unmap(k, &(kiln_image_mapping){0}, NULL), KILN_CALLER_ERROR);
    assert_failed(k, KILN_CALLER_ERROR, "gave up");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(every_command_replaces_the_event_that_it_waits_for),
        KILN_TEST(skipped_command_clears_its_event_and_keeps_one_to_replace),
        KILN_TEST(skipped_unmap_returns_the_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
