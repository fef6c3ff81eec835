/* Traces that were cut short, and files that only look like one. */
#include "support/support.h"
#include "trace/trace.h"

#include <jansson.h>
#include <unistd.h>

static cl_int append(size_t count)
{
    struct buffer events = {0};
    struct error error = {0};
    for (size_t i = 0; i < count; i++)
        trace_add_span(&events, &(struct trace_span){"build", bytes_of("é}\n]}\n"), .bytes = 1});
    cl_int code = trace_append("trace", &events, &error);
    error_clear(&error);
    return code;
}

static size_t count_events(void)
{
    json_t *trace = json_load_file("trace", 0, NULL);
    assert_non_null(trace);
    size_t count = json_array_size(json_object_get(trace, "traceEvents"));
    json_decref(trace);
    return count;
}

static void trace_cut_anywhere_keeps_its_whole_events(void **state)
{
    (void)state;
    assert_int_equal(append(4), CL_SUCCESS);
    size_t size = 0, whole = 0;
    const char *text = read_bytes("trace", &size);
    for (size_t cut = 1; cut <= size; cut++) {
        whole += cut >= 2 && text[cut - 2] == '}' && text[cut - 1] == '}';
        for (off_t zeros = 0; zeros <= 100; zeros += 100) {
            write_bytes("trace", text, cut);
            assert_int_equal(truncate("trace", (off_t)cut + zeros), 0);
            assert_int_equal(append(1), CL_SUCCESS);
            assert_int_equal(count_events(), whole + 1);
        }
    }
    assert_int_equal(whole, 4);
}

static void partly_overwritten_end_is_recovered(void **state)
{
    (void)state;
    for (size_t written = 1; written <= 3; written++) {
        assert_int_equal(append(1), CL_SUCCESS);
        size_t size = 0;
        char *text = read_bytes("trace", &size);
        memcpy(text + size - 4, ",\n{", written);
        write_bytes("trace", text, size);
        assert_int_equal(append(0), CL_SUCCESS);
        assert_int_equal(count_events(), written);
    }
}

static void another_program_s_trace_is_left_alone(void **state)
{
    (void)state;
    static const char *const others[] = {
        "{\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"a\"}]}",
        "{\"traceEvents\":[\n{\"ph\":\"X\",\"cat\":\"a\"}]}",
        "{\"traceEvents\":[\n{\"ph\":\"X\",\"cat\":\"a\"}\n],\"displayTimeUnit\":\"ms\"}\n",
        "{\"traceEvents\":[\n{\"name\":\"a\"},\n{\"na",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        write_text("trace", others[i]);
        assert_int_equal(append(1), KILN_FILE_ERROR);
        assert_string_equal(read_bytes("trace", NULL), others[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(trace_cut_anywhere_keeps_its_whole_events),
        SCRATCH_TEST(partly_overwritten_end_is_recovered),
        SCRATCH_TEST(another_program_s_trace_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
