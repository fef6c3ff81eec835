/* PoCL's own cache folder, when that cannot be made or is on a full disk. */
#include "surroundings/surroundings.h"

static void folder_that_cannot_be_made_is_named_as_the_cause(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    struct process refused = RUN("POCL_CACHE_DIR=k.cl/pocl", ANSWER, "k.cl");
    assert_exit(refused, 1);
    assert_contains(refused.err, "'k.cl/pocl': Not a directory; POCL_CACHE_DIR can name another");
    assert_lacks(refused.err, "no driver");
}

/* Runs `answer` with PoCL's cache on a small disk, which is filled after the `first` command. */
static struct process answer_on_a_full_disk(const char *first)
{
    const char *script = text_of("mkdir -p disk && mount -t tmpfs -o size=8m none disk && "
                                 "export POCL_CACHE_DIR=$PWD/disk/pocl && %s >/dev/null && "
                                 "! cat /dev/zero >disk/fill 2>/dev/null && \"$0\" k.cl",
                                 first);
    return RUN("unshare", "-rm", "sh", "-c", script, (ANSWER));
}

static void full_disk_is_named_and_costs_no_entry(void **state)
{
    (void)state;
    require_pocl();
    if (RUN("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".").status)
        skip_because("this user may not mount a file system in a namespace");
    write_kernel();
    for (int has_entry = 0; has_entry < 2; has_entry++) {
        struct process refused = answer_on_a_full_disk("true");
        assert_exit(refused, 1);
        assert_contains(refused.err, "disk/pocl': No space left on device");
        assert_answer(has_entry ? "7 hit" : "7 miss", ANSWER, "k.cl");
    }
    struct process unpacked = answer_on_a_full_disk("\"$0\" k.cl");
    assert_exit(unpacked, 0);
    assert_string_equal(unpacked.out, "7 hit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(folder_that_cannot_be_made_is_named_as_the_cause),
        SCRATCH_TEST(full_disk_is_named_and_costs_no_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
