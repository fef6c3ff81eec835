/* The live tier: programs of a context and kernels of a kiln. */
#include "runtime/fixture.h"

#include <pthread.h>

static cl_program build(kiln *owner, int value)
{
    return kiln_program(owner, answer_source, text_of("-DVALUE=%d", value));
}

static bool is_live(kiln *owner, int value)
{
    cl_program program = build(owner, value);
    bool live = kiln_program_describe(owner, program)->outcome == KILN_LIVE_HIT;
    kiln_release(owner, program);
    return live;
}

static void equal_requests_share_a_program_unless_it_is_private(void **state)
{
    (void)state;
    cl_program first = build(k, 1);
    assert_ptr_equal(build(k, 1), first);
    assert_ptr_not_equal(build(k, 2), first);
    cl_program own =
        kiln_program_create(k, KILN_PROGRAM_OPTIONS(.source = answer_source, .options = "-DVALUE=1",
                                                    .private_program = true));
    assert_ptr_not_equal(own, first);
    assert_ptr_equal(build(k, 1), first);
    assert_int_equal(answer_of_program(k, own), 1);
}

static void least_recently_used_program_goes_and_held_ones_stay(void **state)
{
    (void)state;
    kiln *small = kiln_open(KILN_OPTIONS(.program_limit = 2));
    cl_program held = build(small, 0);
    assert_false(is_live(small, 1) || is_live(small, 2));
    assert_true(is_live(small, 1));
    assert_false(is_live(small, 3));
    assert_true(is_live(small, 1));
    assert_false(is_live(small, 2));
    assert_int_equal(answer_of_program(small, held), 0);
    assert_true(is_live(small, 0));
    kiln_close(small);
}

static void edited_header_is_rebuilt_within_a_process(void **state)
{
    (void)state;
    const char *source = text_of("#include \"value.h\"\n%s", answer_source);
    write_text("value.h", "#define VALUE 1\n");
    assert_int_equal(answer_of_program(k, kiln_program(k, source, "-I.")), 1);
    write_text("value.h", "#define VALUE 2\n");
    assert_int_equal(answer_of_program(k, kiln_program(k, source, "-I.")), 2);
}

static void lookup_finds_kernels_by_names_and_options(void **state)
{
    (void)state;
    assert_int_equal(kiln_register(k, "answers", answer_source), CL_SUCCESS);
    assert_int_equal(kiln_register(k, "answers", answer_source), CL_SUCCESS);
    cl_kernel one = kiln_lookup(k, "answers", "answer", "-DVALUE=1");
    assert_ptr_equal(kiln_lookup(k, "answers", "answer", "-DVALUE=1"), one);
    assert_int_equal(answer_of(k, kiln_lookup(k, "answers", "answer", "-DVALUE=2")), 2);
    assert_int_equal(answer_of(k, one), 1);

    char reused[] = "-DVALUE=1";
    for (int i = 0; i < 4; i++) {
        reused[8] = (char)('1' + i % 2);
        assert_int_equal(kiln_lookup(k, "answers", "answer", reused) == one, i % 2 == 0);
    }

    kiln_register(k, "answers", "other text");
    assert_failed(k, CL_INVALID_VALUE, "another source is registered as 'answers'");
    kiln_lookup(k, "answer", "sanswer", "-DVALUE=1");
    assert_failed(k, CL_INVALID_PROGRAM, "no source is registered as 'answer'");
    kiln_lookup(k, "answers", "question", "-DVALUE=1");
    assert_failed(k, CL_INVALID_KERNEL_NAME, "no kernel 'question'; the program has answer");
}

static void lookup_keeps_its_kernel_until_a_reload(void **state)
{
    (void)state;
    write_text("value.h", "#define VALUE 1\n");
    kiln_register(k, "answers", text_of("#include \"value.h\"\n%s", answer_source));
    cl_kernel first = kiln_lookup(k, "answers", "answer", "-I.");
    write_text("value.h", "#define VALUE 2\n");
    assert_ptr_equal(kiln_lookup(k, "answers", "answer", "-I."), first);

    assert_int_equal(kiln_reload(k, "answers", NULL), CL_SUCCESS);
    assert_int_equal(answer_of(k, kiln_lookup(k, "answers", "answer", "-I.")), 2);
    assert_int_equal(kiln_reload(k, "answers", text_of("#define VALUE 3\n%s", answer_source)), 0);
    assert_int_equal(answer_of(k, kiln_lookup(k, "answers", "answer", "-I.")), 3);
    assert_int_equal(answer_of(k, first), 1);

    kiln_reload(k, "questions", answer_source);
    assert_failed(k, CL_INVALID_PROGRAM, "no source is registered as 'questions'");
}

static void eviction_never_takes_a_kernel_that_is_held(void **state)
{
    (void)state;
    kiln *small = kiln_open(KILN_OPTIONS(.program_limit = 1, .kernel_limit = 1));
    kiln_register(small, "answers", answer_source);
    cl_kernel held = kiln_lookup(small, "answers", "answer", "-DVALUE=0");
    kiln_release(small, kiln_lookup(small, "answers", "answer", "-DVALUE=0"));
    for (int i = 1; i <= 4; i++)
        kiln_release(small, kiln_lookup(small, "answers", "answer", text_of("-DVALUE=%d", i)));
    assert_int_equal(answer_of(small, held), 0);
    assert_true(is_live(small, 4));
    assert_false(is_live(small, 1));
    assert_fine(small);
    kiln_close(small);
}

static void kernel_outlives_its_released_program(void **state)
{
    (void)state;
    cl_program program =
        kiln_program_create(k, KILN_PROGRAM_OPTIONS(.source = answer_source, .options = "-DVALUE=1",
                                                    .private_program = true));
    cl_kernel kernel = kiln_kernel(k, program, "answer");
    kiln_release(k, program);
    assert_int_equal(answer_of(k, kernel), 1);
    kiln_release(k, kernel);
    kiln_release(k, kernel);
    assert_failed(k, CL_INVALID_VALUE, "released it already");
}

struct worker {
    pthread_t thread;
    kiln *sibling;
    cl_program program;
    cl_kernel kernel;
    bool compiled;
    int answer;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->program = kiln_program(worker->sibling, answer_source, "-DVALUE=16");
    const kiln_program_info *info = kiln_program_describe(worker->sibling, worker->program);
    worker->compiled = info && info->outcome != KILN_LIVE_HIT;
    worker->kernel = kiln_kernel(worker->sibling, worker->program, "answer");
    worker->answer = answer_of(worker->sibling, worker->kernel);
    return NULL;
}

static void siblings_compile_once_and_have_their_own_kernels(void **state)
{
    (void)state;
    struct worker workers[16];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i].sibling = kiln_sibling(k);
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    int compiles = 0;
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        pthread_join(workers[i].thread, NULL);
        assert_fine(workers[i].sibling);
        assert_int_equal(workers[i].answer, 16);
        assert_ptr_equal(workers[i].program, workers[0].program);
        assert_true(i == 0 || workers[i].kernel != workers[0].kernel);
        compiles += workers[i].compiled;
    }
    assert_int_equal(compiles, 1);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        kiln_close(workers[i].sibling);
}

static void kiln_that_fills_a_folder_is_not_answered_by_one_that_did_not(void **state)
{
    (void)state;
    build(k, 1);
    kiln *filler = kiln_open(KILN_OPTIONS(.context = kiln_context(k), .cache = KILN_CACHE_ON,
                                          .finish = KILN_FINISH_BACKGROUND));
    assert_false(is_live(filler, 1));
    assert_int_equal(kiln_program_describe(filler, build(filler, 1))->outcome, KILN_LIVE_HIT);
    assert_int_equal(kiln_cache_finish(filler), CL_SUCCESS);
    assert_true(count_files("cache/entries/*") == 1 && count_files("cache/recipes/*") == 0);
    kiln_close(filler);
    assert_int_equal(kiln_cache_wait(KILN_OPTIONS(.cache = KILN_CACHE_ON)), CL_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(equal_requests_share_a_program_unless_it_is_private),
        KILN_TEST(least_recently_used_program_goes_and_held_ones_stay),
        KILN_TEST(edited_header_is_rebuilt_within_a_process),
        KILN_TEST(lookup_finds_kernels_by_names_and_options),
        KILN_TEST(lookup_keeps_its_kernel_until_a_reload),
        KILN_TEST(eviction_never_takes_a_kernel_that_is_held),
        KILN_TEST(kernel_outlives_its_released_program),
        KILN_TEST(siblings_compile_once_and_have_their_own_kernels),
        KILN_TEST(kiln_that_fills_a_folder_is_not_answered_by_one_that_did_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
