/* What the primitives refuse. Each error names its cause, and changes no buffer. */
#include "runtime/group.h"

#define COUNT ((size_t)2048)

static cl_mem x, y, whole, shorter;

static cl_mem filled(kiln_type type, size_t count)
{
    cl_mem buffer = kiln_zeros(k, type, count);
    kiln_fill(k, buffer, 0, &(char){7}, 4 * count, NULL);
    return buffer;
}

static int open_buffers(void **state)
{
    if (group_open(state))
        return -1;
    x = filled(KILN_FLOAT, COUNT);
    y = filled(KILN_FLOAT, COUNT);
    whole = filled(KILN_INT, COUNT);
    shorter = filled(KILN_FLOAT, COUNT - 1);
    return kiln_status(k);
}

static void assert_untouched(void)
{
    const cl_mem buffers[] = {x, y, whole, shorter};
    char found[4 * (COUNT - 1)], expected[sizeof found];
    memset(expected, 7, sizeof expected);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        kiln_read(k, buffers[i], found, sizeof found);
        assert_memory_equal(found, expected, sizeof found);
    }
}

#define assert_refused(call, code, part)                                                           \
    do {                                                                                           \
        assert_int_equal(call, code);                                                              \
        assert_failed(k, code, part);                                                              \
        assert_untouched();                                                                        \
    } while (0)

#define assert_invalid(call, part) assert_refused(call, CL_INVALID_VALUE, part)
#define assert_overlaps(call, part) assert_refused(call, CL_MEM_COPY_OVERLAP, part)

static void types_must_match(void **state)
{
    (void)state;
    int total = 0;
    assert_invalid(kiln_reduce(k, x, &total, NULL), "result holds int, but x holds float");
    if (!kiln_device_describe(k)->has_double)
        assert_refused(kiln_reduce(k, x, &(double){0}, KILN_REDUCE_OPTIONS(.map = "x")),
                       CL_INVALID_OPERATION, "the result is double");
    assert_invalid(kiln_scan(k, x, whole, NULL), "out holds int, but x holds float");
    assert_invalid(kiln_select(k, x, whole, "x > 0", NULL, NULL), "out holds int");
    assert_invalid(kiln_search(k, x, whole, whole, NULL), "keys holds int, but sorted holds float");
    assert_invalid(kiln_histogram(k, x, y, NULL), "must hold integers of 32 or 64 bits");
    assert_invalid(kiln_sort(k, x, KILN_SORT_OPTIONS(.type_name = "int")),
                   "keys holds float, not int");
    assert_invalid(kiln_sort(k, kiln_zeros(k, KILN_VECTOR(KILN_INT, 2), 4), NULL), "give less");
    cl_mem foreign = clCreateBuffer(kiln_context(k), 0, 4 * COUNT, NULL, NULL);
    assert_invalid(kiln_sort(k, x, KILN_SORT_OPTIONS(.values = foreign)), "kiln_memory_adopt");
    clReleaseMemObject(foreign);
    assert_invalid(kiln_sort(k, kiln_zeros(k, KILN_HALF, 4), NULL), "half");
    assert_invalid(kiln_random(k, whole, KILN_RANDOM_OPTIONS(.distribution = KILN_NORMAL)),
                   "needs float or double");
}

static void host_memory_must_be_aligned_for_vectors(void **state)
{
    (void)state;
    static _Alignas(16) float host[9];
    cl_mem v = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_VECTOR(KILN_FLOAT, 4),
                                                         .count = 2, .backed_by = host + 1));
    assert_invalid(kiln_transform(k, "v += 1", KILN_VARIABLES(v), NULL), "not aligned to 16 bytes");
}

static void lengths_must_suffice(void **state)
{
    (void)state;
    const char *message = "has 2047 elements, but 2048 are needed";
    assert_invalid(kiln_scan(k, x, shorter, NULL), message);
    assert_invalid(kiln_select(k, x, shorter, "x > 0", NULL, NULL), message);
    assert_invalid(kiln_reduce_by_key(k, whole, x, NULL, shorter, NULL, NULL), message);
    assert_invalid(kiln_merge(k, x, shorter, y, NULL),
                   "out has 2048 elements, but 4095 are needed");
    assert_invalid(kiln_sort(k, x, KILN_SORT_OPTIONS(.values = shorter)),
                   "values has 2047 elements");
    assert_invalid(kiln_transform(k, "x = shorter", KILN_VARIABLES(x, shorter), NULL),
                   "shorter has 2047 elements");
    assert_invalid(kiln_transform(k, "x = shorter[i]", KILN_VARIABLES(x, shorter), NULL), message);
}

static void outputs_must_not_overlap(void **state)
{
    (void)state;
    cl_mem front = kiln_sub_buffer(k, x, 0, 6000), back = kiln_sub_buffer(k, x, 2048, 6000);
    assert_overlaps(kiln_select(k, x, x, "x > 0", NULL, NULL), "out overlaps x");
    assert_overlaps(kiln_scan(k, front, back, NULL), "out overlaps x");
    assert_overlaps(kiln_scan(k, x, x, KILN_SCAN_OPTIONS(.map = "x[n - 1 - i]")), "out overlaps x");
    assert_overlaps(kiln_sort(k, x, KILN_SORT_OPTIONS(.values = x)), "keys overlaps values");
    assert_overlaps(kiln_transform(k, "x = x[n - 1 - i]", KILN_VARIABLES(x), NULL),
                    "second buffer");
    assert_overlaps(
        kiln_transform(k, "for (int i = 0; i < 9; i++) x[i] = x[i] + 1", KILN_VARIABLES(x), NULL),
        "second buffer");
    assert_overlaps(kiln_transform(k, "front = back", KILN_VARIABLES(front, back), NULL),
                    "front overlaps back");
}

static void compile_errors_quote_the_users_text(void **state)
{
    (void)state;
    kiln_select(k, x, y, "x > treshold", NULL, NULL);
    assert_contains(kiln_error(k), "the condition \"x > treshold\" does not compile");
    assert_contains(kiln_error(k), "compile: line 1: ");
    assert_lacks(kiln_error(k), "kiln_scope");
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "'treshold'");
    assert_refused(kiln_transform(k, "x = 1", KILN_VARIABLES(x),
                                  KILN_TRANSFORM_OPTIONS(.source = "void f() {")),
                   CL_BUILD_PROGRAM_FAILURE, "the source does not compile");
    assert_refused(kiln_select(k, x, y, "(float2)(x)", NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
                   "the condition \"(float2)(x)\" does not compile: line 1: ");
    assert_refused(kiln_transform(k, "x = half", KILN_NAMED("x, half", x, 0.5F), NULL),
                   CL_BUILD_PROGRAM_FAILURE, "no variable can be called half");
    cl_mem pairs = kiln_buffer_from(k, KILN_UNTYPED, 8, 4, NULL);
    assert_invalid(kiln_sort(k, pairs,
                             KILN_SORT_OPTIONS(.less = "a.x < b.x", .type_name = "pair",
                                               .source = "typedef struct { int x; } pair;")),
                   "keys has elements of 8 bytes, but pair has another size");
}

static void options_must_make_sense(void **state)
{
    (void)state;
    assert_invalid(kiln_select(k, x, y, " ", NULL, NULL), "the condition is empty");
    assert_invalid(kiln_scan(k, x, y, KILN_SCAN_OPTIONS(.combine = "a + b")),
                   "combine and identity go together");
    assert_invalid(kiln_transform(k, "x = 1", KILN_VARIABLES(x, 2.0F), NULL),
                   "not a list of names");
    assert_invalid(kiln_histogram(k, x, whole, KILN_HISTOGRAM_OPTIONS(.low = 2, .high = 1)),
                   "must be below high");
    assert_invalid(kiln_random(k, whole, KILN_RANDOM_OPTIONS(.high = 1e10)), "does not fit int");
    /* This width is too great only when the bounds have been rounded. */
    assert_invalid(
        kiln_random(k, x,
                    KILN_RANDOM_OPTIONS(.low = -0x1.000001001p127, .high = 0x1.fffff9ffep126)),
        "wider than the greatest float");
    assert_refused(kiln_sort(k, NULL, NULL), CL_INVALID_MEM_OBJECT, "keys is no buffer");
    cl_mem fixed = kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.type = KILN_INT, .count = 4, .access = CL_MEM_READ_ONLY));
    assert_refused(kiln_sort(k, fixed, NULL), CL_INVALID_OPERATION, "keys is read-only");
}

static void call_after_a_failure_leaves_no_event(void **state)
{
    (void)state;
    cl_event done = (cl_event)&done;
    kiln_scan(k, x, shorter, NULL);
    assert_invalid(kiln_scan(k, x, y, KILN_SCAN_OPTIONS(.when = KILN_ASYNC(.event = &done))),
                   "out has 2047 elements");
    assert_null(done);
    assert_int_not_equal(kiln_sort(NULL, x, NULL), CL_SUCCESS);
}

static void out_of_order_queue_is_refused(void **state)
{
    (void)state;
    cl_command_queue queue = clCreateCommandQueue(kiln_context(k), kiln_device(k),
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue)
        skip_because("the device has no out-of-order queue");
    assert_refused(kiln_scan(k, x, y, KILN_SCAN_OPTIONS(.when = KILN_BLOCKING(.queue = queue))),
                   CL_INVALID_COMMAND_QUEUE, "must be in order");
    clReleaseCommandQueue(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(types_must_match),
        GROUP_TEST(host_memory_must_be_aligned_for_vectors),
        GROUP_TEST(lengths_must_suffice),
        GROUP_TEST(outputs_must_not_overlap),
        GROUP_TEST(compile_errors_quote_the_users_text),
        GROUP_TEST(options_must_make_sense),
        GROUP_TEST(call_after_a_failure_leaves_no_event),
        GROUP_TEST(out_of_order_queue_is_refused),
    };
    return cmocka_run_group_tests(tests, open_buffers, fixture_close);
}
