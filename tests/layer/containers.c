/* Programs in containers that end with them, with default settings: the second is warm. */
#include "layer/layered.h"

#include "cache/format/entry.h"
#include "cache/format/record.h"
#include "driver/driver.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONTAINER "unshare", "-rpf", "--mount-proc"
#define IN_CONTAINER(...) (empty_driver_caches(), RUN("POCL_DEBUG=general", CONTAINER, __VA_ARGS__))
#define EXEC KILN_PROGRAM, "exec", "--stats", "--"

static void use_defaults(void)
{
    if (RUN(CONTAINER, "true").status)
        skip_because("this user may not make a namespace for processes");
    write_text("k.cl", "#define VALUE 7\n" KERNEL "__kernel void unused(__global int *a) {}\n");
    unsetenv("KILN_FINISH");
    assert_int_equal(mkdir("temporary", 0700), 0);
    setenv("TMPDIR", scratch_keep(realpath("temporary", NULL)), 1);
}

/* PoCL says so each time that it compiles a kernel for a launch. */
static bool compiled(struct process run)
{
    assert_string_equal(run.out, "7");
    assert_contains(run.err, "WG function");
    return strstr(run.err, "Built a specialized WG function") != NULL;
}

static struct bytes stored_binary(void)
{
    struct bytes file;
    struct entry entry;
    struct buffer binary = {0};
    file.data = read_bytes(only_entry(), &file.size);
    assert_null(entry_decode(file, NULL, &entry));
    assert_true(record_expand(&binary, entry.binary));
    scratch_keep(binary.data);
    return buffer_bytes(&binary);
}

static void library_leaves_its_entry_and_nothing_else(void **state)
{
    (void)state;
    use_defaults();
    assert_string_equal(IN_CONTAINER(ANSWER, "k.cl", "", "stay-open").out, "7 miss");
    struct process second = IN_CONTAINER(ANSWER, "k.cl");
    assert_string_equal(second.out, "7 hit");
    assert_lacks(second.err, "Built a");
    assert_int_equal(cache_stats().pending, 0);
    assert_int_equal(count_files("temporary/*") + count_files("cache/tmp/*"), 0);
}

static void killed_program_leaves_its_entry_and_its_launches(void **state)
{
    (void)state;
    require_pocl();
    use_defaults();
    assert_true(compiled(IN_CONTAINER(EXEC, PLAIN, "killed")));
    assert_false(compiled(IN_CONTAINER(EXEC, PLAIN, "once")));
    /* After a hit there is no finisher, so the command itself adds the code. */
    setenv("WIDTH", "2", 1);
    assert_true(compiled(IN_CONTAINER(EXEC, PLAIN, "killed")));
    struct process last = IN_CONTAINER(EXEC, PLAIN, "once");
    assert_false(compiled(last));
    assert_contains(last.err, "1 hits, 0 misses");
    assert_int_equal(count_files("temporary/*"), 0);

    /* The finisher compiled nothing: there is code for the two launches, and no other. */
    struct buffer folder = {0};
    size_t count = 0;
    assert_true(driver_pocl.launch_code->locate(stored_binary(), &folder, &count));
    buffer_free(&folder);
    assert_int_equal(count, 2);
}

static void launch_that_compiles_after_the_release_is_kept(void **state)
{
    (void)state;
    require_pocl();
    use_defaults();
    assert_true(compiled(IN_CONTAINER("env", LAYER, PLAIN, "once")));
    setenv("WIDTH", "2", 1);
    assert_true(compiled(IN_CONTAINER("env", LAYER, PLAIN, "late")));
    assert_false(compiled(IN_CONTAINER("env", LAYER, PLAIN, "once")));
}

static void forked_child_that_skips_exit_handlers_leaves_its_entry(void **state)
{
    (void)state;
    require_pocl();
    use_defaults();
    /* Only a worker has KILN_CACHE set, so the program ends first. */
    setenv("OCL_TEST_FAULTS", "before-build=sleep 0${KILN_CACHE:+1}", 1);
    assert_true(compiled(IN_CONTAINER(EXEC, "env", FAULTS ":" LAYER_FILE, PLAIN, "forked")));
    assert_int_equal(cache_stats().pending, 0);
    assert_int_equal(cache_stats().entries, 1);
}

static void await_file(const char *pattern)
{
    for (int tries = 0; !count_files(pattern); tries++) {
        assert_true(tries < 60000);
        usleep(1000);
    }
}

static void interrupted_wait_leaves_no_temporary_file(void **state)
{
    (void)state;
    require_pocl();
    use_defaults();
    /* The worker waits until the command has reaped the program, and interrupts the command. */
    write_text("interrupt", "while kill -0 $(cat program); do sleep 0.1; done\n"
                            "sleep 0.5; kill $(cat command)\n");
    setenv("OCL_TEST_FAULTS", "before-build=${KILN_CACHE:+sh interrupt}", 1);
    struct process run = RUN(EXEC, "env", FAULTS ":" LAYER_FILE, "sh", "-c",
                             "echo $$ >program; echo $PPID >command; exec " PLAIN " killed");
    assert_lacks(run.err, "1 misses");
    assert_int_equal(count_files("temporary/*"), 0);
    assert_exit(RUN(KILN_PROGRAM, "cache", "wait"), 0);
}

/* The first container's finisher is running, and cannot see the second's header. */
static void container_finishes_what_anothers_finisher_cannot(void **state)
{
    (void)state;
    require_pocl();
    use_defaults();
    write_text("k.cl", "#include \"value.h\"\n" KERNEL);
    write_text("first/value.h", "#define VALUE 7\n");
    assert_int_equal(mkdir("second", 0700), 0);
    struct process first = START(CONTAINER, EXEC, PLAIN, "stays", "-Ifirst");
    await_file("cache/entries/*");
    struct process second =
        RUN(CONTAINER, "sh", "-c",
            "mount -t tmpfs none second && echo '#define VALUE 8' >second/value.h && "
            "exec " KILN_PROGRAM " exec -- " PLAIN " once -Isecond");
    write_text("done", "");
    assert_exit(process_finish(first), 0);
    assert_string_equal(second.out, "8");
    assert_lacks(second.err, "could not be finished");
    assert_int_equal(cache_stats().entries, 2);
}

static void one_worker_exports_all_of_a_programs_entries(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    unsetenv("KILN_FINISH");
    /* Only a worker has KILN_CACHE set. */
    assert_exit(RUN("OCL_TEST_FAULTS=before-build=touch built${KILN_CACHE:+-by-$PPID}",
                    FAULTS ":" LAYER_FILE, PLAIN, "name", "-DA", "-DB", "-DC"),
                0);
    assert_int_equal(cache_stats().entries, 3);
    assert_int_equal(count_files("built-by-*"), 1);
}

static void only_whole_code_of_the_binarys_own_folder_is_added(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    assert_answer("7", LAYER, PLAIN, "once");
    const struct launch_code *code = driver_pocl.launch_code;
    struct bytes stored = stored_binary(), library;
    struct buffer folder = {0}, binary = {0};
    size_t count = 0;
    for (size_t size = 0; size < stored.size; size += 1 + size / 50)
        assert_false(code->locate((struct bytes){stored.data, size}, &folder, &count));
    assert_true(code->locate(stored, &folder, &count));
    library.data = read_bytes(find_files(text_of("%s/*/*/*.so", folder.data))[0], &library.size);
    buffer_add(&binary, stored);

    write_bytes(text_of("%s/answer/2-1-1/answer.so", folder.data), library.data, library.size - 1);
    write_bytes(text_of("%s/answer/3-1-1/answer.so.temp", folder.data), library.data, library.size);
    const char *other = text_of("%s/AA/%.37s", getenv("POCL_CACHE_DIR"), text_of("%040d", 0));
    write_bytes(text_of("%s/answer/4-1-1/answer.so", other), library.data, library.size);
    assert_false(code->add(&binary, folder.data) || code->add(&binary, other));

    write_bytes(text_of("%s/answer/2-1-1/answer.so", folder.data), library.data, library.size);
    assert_true(code->add(&binary, folder.data));
    assert_false(code->add(&binary, folder.data));
    size_t grown = 0;
    assert_true(code->locate(buffer_bytes(&binary), &folder, &grown));
    assert_int_equal(grown, count + 1);
    buffer_free(&folder);
    buffer_free(&binary);
}

static void wrong_key_is_refused(void **state)
{
    (void)state;
    const char *keys[] = {text_of("%064d", 0), "bf88d25a4a26"};
    assert_int_equal(kiln_cache_wait_for(NULL, keys, 1), CL_SUCCESS);
    assert_int_equal(kiln_cache_wait_for(NULL, keys, 2), CL_INVALID_VALUE);
    assert_contains(kiln_error(NULL), "keys[1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(library_leaves_its_entry_and_nothing_else),
        SCRATCH_TEST(killed_program_leaves_its_entry_and_its_launches),
        SCRATCH_TEST(launch_that_compiles_after_the_release_is_kept),
        SCRATCH_TEST(forked_child_that_skips_exit_handlers_leaves_its_entry),
        SCRATCH_TEST(interrupted_wait_leaves_no_temporary_file),
        SCRATCH_TEST(container_finishes_what_anothers_finisher_cannot),
        SCRATCH_TEST(one_worker_exports_all_of_a_programs_entries),
        SCRATCH_TEST(only_whole_code_of_the_binarys_own_folder_is_added),
        SCRATCH_TEST(wrong_key_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
