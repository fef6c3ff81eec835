/* The cache for code that has only a cl_context. */
#include "runtime/fixture.h"

static cl_context new_context(void)
{
    cl_device_id device = kiln_device(k);
    return clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static void build_replaces_create_and_build(void **state)
{
    (void)state;
    cl_int status = -1;
    cl_program first = kiln_build(kiln_context(k), answer_source, "-DVALUE=4", &status);
    assert_int_equal(status, CL_SUCCESS);
    cl_program second = kiln_build(kiln_context(k), answer_source, "-DVALUE=4", NULL);
    assert_ptr_equal(first, second);
    clReleaseProgram(first);
    kiln_shared_purge(NULL);
    assert_int_equal(answer_of_program(k, second), 4);
    clReleaseProgram(second);

    assert_null(kiln_build(kiln_context(k), "\noops", NULL, &status));
    assert_int_equal(status, CL_BUILD_PROGRAM_FAILURE);
    assert_failed(NULL, CL_BUILD_PROGRAM_FAILURE, "<source>:2:1");
    kiln_shared_purge(NULL);
}

static void shared_cache_outlives_its_kilns_until_purged(void **state)
{
    (void)state;
    cl_context context = new_context();
    kiln *first = kiln_open_shared(context, NULL);
    kiln_register(first, "library", answer_source);
    assert_non_null(kiln_lookup(first, "library", "answer", "-DVALUE=4"));
    kiln_close(first);

    kiln *second = kiln_open_shared(context, NULL);
    cl_program program = kiln_program(second, answer_source, "-DVALUE=4");
    assert_int_equal(kiln_program_describe(second, program)->outcome, KILN_LIVE_HIT);
    kiln_shared_purge(context);
    assert_int_equal(answer_of(second, kiln_lookup(second, "library", "answer", "-DVALUE=4")), 4);
    kiln_close(second);

    kiln *third = kiln_open_shared(context, NULL);
    kiln_lookup(third, "library", "answer", "-DVALUE=4");
    assert_failed(third, CL_INVALID_PROGRAM, "no source is registered");
    kiln_close(third);
    kiln_shared_purge(context);
    clReleaseContext(context);
}

static void eight_contexts_are_kept_and_the_oldest_goes(void **state)
{
    (void)state;
    cl_context contexts[9];
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        kiln_close(kiln_open_shared(contexts[i] = new_context(), NULL));
        if (i == 4)
            kiln_close(kiln_open_shared(contexts[0], NULL));
    }
    for (size_t i = 0; i < COUNT_OF(contexts); i++)
        assert_int_equal(references_to_context(contexts[i]), i == 1 ? 1 : 2);
    kiln_shared_limit(1);
    assert_int_equal(references_to_context(contexts[7]), 1);
    assert_int_equal(references_to_context(contexts[8]), 2);
    kiln_shared_limit(0);
    kiln_shared_purge(NULL);
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        assert_int_equal(references_to_context(contexts[i]), 1);
        clReleaseContext(contexts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(build_replaces_create_and_build),
        KILN_TEST(shared_cache_outlives_its_kilns_until_purged),
        KILN_TEST(eight_contexts_are_kept_and_the_oldest_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
