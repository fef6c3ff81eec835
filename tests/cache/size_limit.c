/* A process's limit on the size of files makes Kiln's writes fail, and never ends the process. */
#include "support/support.h"

#include "cache/store/counters.h"
#include "cache/store/space.h"
#include "compile/finish/launcher.h"
#include "trace/trace.h"

#include <signal.h>
#include <sys/resource.h>

static struct settings settings;
static struct error error;
static struct rlimit usual;
static volatile sig_atomic_t signal_count;

static void count_signal(int number)
{
    (void)number;
    signal_count++;
}

static void set_limit(rlim_t bytes)
{
    assert_int_equal(settings_resolve(&settings, NULL, &error), CL_SUCCESS);
    signal_count = 0;
    signal(SIGXFSZ, count_signal);
    getrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
}

static void lift_limit_and_check_refusal(void)
{
    setrlimit(RLIMIT_FSIZE, &usual);
    const char *text = text_of("%s", error_text(&error));
    error_clear(&error);
    assert_int_equal(signal_count, 0);
    assert_contains(text, "File too large");
}

static void trace_stays_as_it_was(void **state)
{
    (void)state;
    struct buffer events = {0};
    trace_thread_track(&events);
    assert_int_equal(trace_append("trace.json", &events, &error), CL_SUCCESS);
    const char *before = read_bytes("trace.json", NULL);
    set_limit(strlen(before) + 1);
    trace_thread_track(&events);
    trace_append("trace.json", &events, &error);
    lift_limit_and_check_refusal();
    assert_string_equal(read_bytes("trace.json", NULL), before);
}

static void entry_and_counters_are_not_written(void **state)
{
    (void)state;
    struct store store;
    set_limit(0);
    store_open(&store, &settings, STORE_CREATE, &error);
    counters_add(&store, &(struct counters){{[COUNTER_HITS] = 1}});
    space_put(&store, AREA_ENTRIES, &(struct digest){0}, bytes_of("entry"), &error);
    store_close(&store);
    lift_limit_and_check_refusal();
}

static void uploader_is_not_started(void **state)
{
    (void)state;
    set_limit(0);
    launcher_start_uploader(&settings, &error);
    lift_limit_and_check_refusal();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(trace_stays_as_it_was),
        SCRATCH_TEST(entry_and_counters_are_not_written),
        SCRATCH_TEST(uploader_is_not_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
