/* Builds in the background. */
#include "runtime/fixture.h"

#include <stdio.h>
#include <unistd.h>

static void several_jobs_run_at_once_and_keep_nothing_of_the_caller_s(void **state)
{
    (void)state;
    kiln_job *jobs[3];
    char options[32];
    for (int i = 0; i < 3; i++) {
        snprintf(options, sizeof options, "-DVALUE=%d", i % 2);
        jobs[i] =
            kiln_job_start(k, KILN_PROGRAM_OPTIONS(.source = answer_source, .options = options));
    }
    options[0] = '?';
    for (int tries = 0; tries < 6000 && !kiln_job_is_done(k, jobs[2]); tries++)
        usleep(10000);
    assert_true(kiln_job_is_done(k, jobs[2]));
    cl_program last = kiln_job_finish(k, jobs[2]);
    assert_int_equal(answer_of_program(k, kiln_job_finish(k, jobs[1])), 1);
    assert_ptr_equal(kiln_job_finish(k, jobs[0]), last);
    assert_int_equal(answer_of_program(k, last), 0);
    kiln_job_finish(k, jobs[0]);
    assert_failed(k, CL_INVALID_VALUE, "or is finished");
}

static void failure_waits_for_the_finish_and_an_abandoned_job_is_harmless(void **state)
{
    (void)state;
    write_text("bad.cl", "\noops");
    kiln_job *job = kiln_job_start(
        k, KILN_PROGRAM_OPTIONS(.files = (const char *[]){"bad.cl"}, .file_count = 1));
    assert_non_null(kiln_job_start(k, KILN_PROGRAM_OPTIONS(.source = "oops")));
    assert_fine(k);
    assert_null(kiln_job_finish(k, job));
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "bad.cl:2:1");
    assert_null(kiln_job_start(
        k, KILN_PROGRAM_OPTIONS(.files = (const char *[]){"no.cl"}, .file_count = 1)));
    assert_failed(k, KILN_FILE_ERROR, "no.cl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(several_jobs_run_at_once_and_keep_nothing_of_the_caller_s),
        KILN_TEST(failure_waits_for_the_finish_and_an_abandoned_job_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
