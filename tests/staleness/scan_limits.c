/* Small inputs that could cost the include scan far more than their size. */
#include "support/support.h"

#include "cache/scan/lexer.h"
#include "cache/scan/scan.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *repeat(const char *text, size_t count)
{
    struct buffer all = {0};
    while (count--)
        buffer_add_text(&all, text);
    return scratch_keep(all.data);
}

static const char *report_uncertain(const char *source)
{
    struct scan scan = {0};
    scan_run(&scan, &(struct scan_input){.source = bytes_of(source)});
    const char *bypass_reason = text_of("%s", buffer_text(&scan.bypass_reason));
    scan_free(&scan);
    return bypass_reason;
}

static void add_size(void *total, enum finding_kind kind, struct bytes text)
{
    (void)kind;
    *(size_t *)total += text.size;
}

static void line_of_many_defines_is_kept_once(void **state)
{
    (void)state;
    struct bytes line = bytes_of(repeat("#define A ", 1000));
    size_t total = 0;
    lexer_read(line, &(struct lexer_listener){add_size, &total, true});
    assert_in_range(total, 1, line.size);
}

static void line_of_many_odd_names_is_left_to_the_compiler(void **state)
{
    (void)state;
    assert_string_equal(report_uncertain(repeat("#include <a//b.h>\n", 1000)), "");
    assert_contains(report_uncertain(repeat("#include <a//b.h>", 1000)), "in one line");
}

static void computed_includes_share_one_allowance_of_work(void **state)
{
    (void)state;
    write_text("a.h", "");
    const char *macros =
        text_of("#define DROP(x)\n#define NAME <a.h> DROP(%s)\n", repeat("x", 9999));
    assert_string_equal(report_uncertain(text_of("%s%s", macros, repeat("#include NAME\n", 100))),
                        "");
    assert_contains(report_uncertain(text_of("%s%s", macros, repeat("#include NAME\n", 5000))),
                    "cannot tell");
}

static void header_counts_once_for_each_folder_that_links_to_it(void **state)
{
    (void)state;
    write_text("large.h", "");
    assert_int_equal(truncate("large.h", SCAN_MOST_BYTES / 64), 0);
    const char *source = "";
    for (int i = 0; i < 65; i++) {
        assert_int_equal(mkdir(text_of("%d", i), 0755), 0);
        assert_int_equal(symlink("../large.h", text_of("%d/a.h", i)), 0);
        source = text_of("%s#include <%d/a.h>\n", source, i);
    }
    assert_contains(report_uncertain(source), "the headers take more than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(line_of_many_defines_is_kept_once),
        SCRATCH_TEST(line_of_many_odd_names_is_left_to_the_compiler),
        SCRATCH_TEST(computed_includes_share_one_allowance_of_work),
        SCRATCH_TEST(header_counts_once_for_each_folder_that_links_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
