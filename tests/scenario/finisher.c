/* The finisher, and the machine code that it makes. */
#include "scenario/scenario.h"

#include "cache/format/entry.h"
#include "cache/format/record.h"
#include "cache/store/lock.h"

#include <elf.h>
#include <signal.h>
#include <stdlib.h>

/* PoCL says so each time that it compiles a kernel for a launch. */
static bool launch_compiles(const char *habit)
{
    empty_driver_caches();
    struct process run = assert_answer("7 hit", "POCL_DEBUG=general", ANSWER, "k.cl", "", habit);
    assert_contains(run.err, "WG function");
    return strstr(run.err, "Built a specialized WG function") != NULL;
}

static void background_finisher_completes_the_entry_and_leaves_no_child(void **state)
{
    (void)state;
    write_kernel();
    setenv("KILN_FINISH", "background", 1);
    assert_answer("7 miss", ANSWER, "k.cl", "", "reap");
    await_files("cache/recipes/*", 0);
    await_finisher();
    empty_driver_caches();
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void entry_holds_the_code_of_the_launches_and_gains_new_ones(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    assert_answer("7 miss", "KILN_FINISH=background", ANSWER, "k.cl");
    await_finisher();
    assert_false(launch_compiles(""));
    assert_true(launch_compiles("wide"));
    assert_false(launch_compiles("wide") || launch_compiles(""));
}

static void program_that_runs_on_gets_its_entry_too(void **state)
{
    (void)state;
    write_kernel();
    struct process running = START("KILN_FINISH=background", ANSWER, "k.cl", "", "linger");
    await_files("cache/entries/*", 1);
    await_finisher();
    assert_answer("7 hit", ANSWER, "k.cl");
    kill(running.id, SIGTERM);
    assert_string_equal(process_finish(running).out, "7 miss");
}

static void wait_mode_finishes_at_exit_without_a_close(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl", "", "stay-open");
    assert_true(cache_stats().entries == 1 && cache_stats().pending == 0);
}

static void off_starts_no_process_and_leaves_the_work_for_later(void **state)
{
    (void)state;
    write_kernel();
    write_text("tell-tale", "#!/bin/sh\ntouch \"$0.ran\"\n");
    assert_exit(RUN("chmod", "+x", "tell-tale"), 0);
    /* With its own cache on, NVIDIA's driver leaves nothing to finish. */
    assert_answer("7 miss", "KILN_FINISH=off", "KILN_FINISHER=tell-tale", "CUDA_CACHE_DISABLE=1",
                  ANSWER, "k.cl");
    assert_int_equal(count_files("*.ran"), 0);
    assert_int_equal(cache_stats().pending, 1);
    assert_int_equal(kiln_cache_wait(KILN_OPTIONS(.finish = KILN_FINISH_OFF)), KILN_CACHE_ERROR);
    assert_int_equal(kiln_cache_wait(KILN_OPTIONS(.finisher = "tell-tale")), KILN_CACHE_ERROR);
    assert_int_equal(count_files("*.ran"), 1);
    await_finisher();
    assert_answer("7 hit", ANSWER, "k.cl");
}

static struct entry read_only_entry(void)
{
    struct bytes file;
    struct entry entry;
    file.data = read_bytes(only_entry(), &file.size);
    assert_null(entry_decode(file, NULL, &entry));
    return entry;
}

/* On NVIDIA, the real cubin marked as another GPU's. Elsewhere, bytes that no driver knows. */
static void spoil_machine_code(void)
{
    struct entry entry = read_only_entry();
    struct buffer code = {0}, frame = {0}, file = {0};
    if (entry.machine_code.size) {
        assert_true(record_expand(&code, entry.machine_code));
        ((Elf64_Ehdr *)(void *)code.data)->e_flags ^= 0x1010;
    } else {
        buffer_format(&code, "%100s", "no machine's code");
    }
    assert_true(record_compress(&frame, buffer_bytes(&code), COMPRESS_QUICKLY));
    entry.machine_code = buffer_bytes(&frame);
    assert_true(entry_encode(&entry, &file));
    write_bytes(only_entry(), file.data, file.size);
    buffer_free(&code);
    buffer_free(&frame);
    buffer_free(&file);
}

static void refused_machine_code_falls_back_to_the_binary(void **state)
{
    (void)state;
    if (strstr(platform_name(), "rusticl"))
        skip_because("Rusticl has no machine code, and ends the process on a foreign binary");
    write_kernel();
    setenv("KILN_LOG", "info", 1);
    assert_answer("7 miss", ANSWER, "k.cl");
    spoil_machine_code();
    empty_driver_caches();
    struct process run = assert_answer("7 hit", ANSWER, "k.cl");
    assert_contains(run.err, "refused the cached cubin");
    assert_contains(run.err, "loaded the binary");
    assert_lacks(assert_answer("7 hit", ANSWER, "k.cl").err, "refused");
}

static void machine_code_is_the_default_on_nvidia_and_can_be_turned_off(void **state)
{
    (void)state;
    if (!strstr(platform_name(), "NVIDIA"))
        skip_because("it needs an NVIDIA GPU");
    write_kernel();
    setenv("KILN_LOG", "info", 1);
    assert_answer("7 miss", "KILN_MACHINE_CODE=off", ANSWER, "k.cl");
    assert_int_equal(read_only_entry().machine_code.size, 0);
    assert_contains(assert_answer("7 hit", ANSWER, "k.cl").err, "loaded the binary");
    assert_contains(assert_answer("7 hit", ANSWER, "k.cl").err, "loaded machine code");
    assert_contains(assert_answer("7 hit", "KILN_MACHINE_CODE=off", ANSWER, "k.cl").err,
                    "loaded the binary");
}

static void passing_failure_of_the_finisher_costs_no_entry_and_blocks_nothing(void **state)
{
    (void)state;
    require_pocl(); /* the others' finishers build no source, where the fault is */
    write_kernel();
    struct process first = assert_answer(
        "7 miss", FAULTS, "OCL_TEST_FAULTS=before-build=test -z \"$KILN_CACHE\" || kill $PPID",
        "KILN_LOG=warn", ANSWER, "k.cl");
    assert_contains(first.err, "for now, the finisher's");
    assert_contains(first.err, "Terminated");
    assert_exit(RUN(ANSWER, "k.cl"), 0);
    assert_int_equal(count_files("cache/failures/*"), 0);
    assert_answer("7 hit", ANSWER, "k.cl");

    setenv("OCL_TEST_FAULTS", "stranger", 1);
    assert_answer("7 miss", FAULTS, "KILN_FINISHER=missing", ANSWER, "k.cl");
    assert_answer("7 miss", FAULTS, ANSWER, "k.cl"); /* the binary has not been proved */
    assert_answer("7 hit", FAULTS, ANSWER, "k.cl");
}

static void finisher_that_is_stuck_delays_a_waiting_program_only_so_long(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", "KILN_FINISH=off", "CUDA_CACHE_DISABLE=1", ANSWER, "k.cl");
    struct settings settings;
    struct error error = {0};
    struct store store;
    struct digest key;
    struct lock lock;
    assert_int_equal(settings_resolve(&settings, NULL, &error), 0);
    assert_int_equal(store_open(&store, &settings, STORE_AS_FOUND, &error), 0);
    const char *name = strrchr(find_files("cache/recipes/*")[0], '/') + 1;
    assert_true(digest_parse((struct bytes){name, DIGEST_NAME_LENGTH}, &key));
    assert_int_equal(lock_take(&lock, &store, LOCK_FINISH, &key, 0), LOCK_TAKEN);
    assert_exit(RUN("KILN_LOCK_WAIT=0.1", KILN_PROGRAM, "build", "k.cl"), 0);
    assert_true(cache_stats().entries == 1 && cache_stats().pending == 0);
    lock_release(&lock);
    store_close(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(background_finisher_completes_the_entry_and_leaves_no_child),
        SCRATCH_TEST(entry_holds_the_code_of_the_launches_and_gains_new_ones),
        SCRATCH_TEST(program_that_runs_on_gets_its_entry_too),
        SCRATCH_TEST(wait_mode_finishes_at_exit_without_a_close),
        SCRATCH_TEST(off_starts_no_process_and_leaves_the_work_for_later),
        SCRATCH_TEST(refused_machine_code_falls_back_to_the_binary),
        SCRATCH_TEST(machine_code_is_the_default_on_nvidia_and_can_be_turned_off),
        SCRATCH_TEST(passing_failure_of_the_finisher_costs_no_entry_and_blocks_nothing),
        SCRATCH_TEST(finisher_that_is_stuck_delays_a_waiting_program_only_so_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
