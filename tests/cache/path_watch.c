/* Noticing a path that led elsewhere for a while, without a driver. */
#include "support/support.h"

#include "cache/scan/path_watch.h"

/* Whether the watch trusts two headers, one of them absent, while a shell command runs. */
static bool is_trusted_during(const char *command)
{
    static const char paths[] = "tree/link/a.h\0tree/absent/deep/b.h";
    remove_tree("tree");
    write_text("tree/real/inner/a.h", "");
    write_text("tree/other/inner/a.h", "");
    assert_exit(RUN("sh", "-c", "cd tree && ln -s real hop && ln -s hop/inner link"), 0);
    struct path_watch watch;
    path_watch_start(&watch, (struct bytes){paths, sizeof paths});
    assert_exit(RUN("sh", "-ec", text_of("cd tree; %s", command)), 0);
    return path_watch_end(&watch);
}

static void swap_anywhere_on_the_way_is_noticed(void **state)
{
    (void)state;
    const char *const swaps[] = {
        "ln -sfn other/inner link; ln -sfn hop/inner link",
        "ln -sfn other hop; ln -sfn real hop",
        "mv real x; mv other real; mv real other; mv x real",
        "mv real/inner x; mv x real/inner",
        "mv real/inner/a.h x; mv x real/inner/a.h",
        "mkdir -p absent/deep; touch absent/deep/b.h; rm -r absent",
        "cd ..; mv tree x; mv x tree",
    };
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        if (is_trusted_during(swaps[i]))
            fail_msg("not noticed: %s", swaps[i]);
}

/* Otherwise nothing would be stored from a folder in which a build or an editor is at work. */
static void other_files_may_come_and_go(void **state)
{
    (void)state;
    assert_true(is_trusted_during("true"));
    assert_true(is_trusted_during("touch log real/inner/c.h; mv other elsewhere; rm log"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(swap_anywhere_on_the_way_is_noticed),
        SCRATCH_TEST(other_files_may_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
