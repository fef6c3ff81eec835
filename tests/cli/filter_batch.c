/* kiln filter with --output-dir. The tests keep to one kind of pixel, because each costs a compile.
 */
#include "cli/run_support.h"
#include "formats/one_page.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SETTINGS "KILN_CACHE=off", ("POCL_CACHE_DIR=" DRIVER_CACHE), "TERM=xterm"

/* With these weights, each pixel takes the value of its neighbour. */
static struct process start(const char *words)
{
    write_text("shift.txt", "1 0\n");
    return START(SETTINGS, "sh", "-c",
                 text_of("exec \"$0\" filter --kernel shift.txt --border wrap %s", words),
                 (KILN_PROGRAM));
}

static const char *filter(int status, const char *words)
{
    struct process process = process_finish(start(words));
    assert_exit(process, status);
    assert_string_equal(process.out, "");
    return process.err;
}

/* Two grey pixels: `mark`, and 0. */
static void save(const char *path, int mark)
{
    write_text(path, "");
    struct picture picture = {2, 1, 1, NPY_UINT8, .pixels = (uint8_t[]){(uint8_t)mark, 0}};
    assert_true(picture_save(path, &picture, 100, &(struct format_error){0}));
}

static void assert_filtered(const char *path, int mark)
{
    struct picture picture;
    struct format_error error;
    if (!picture_load(path, &picture, &error))
        fail_msg("%s: %s", path, error.text);
    assert_int_equal(picture.source, picture_format_of_name(path));
    assert_memory_equal(picture.pixels, ((uint8_t[]){0, (uint8_t)mark}), 2);
    picture_free(&picture);
}

static void each_input_gets_its_own_result_in_its_own_format(void **state)
{
    (void)state;
    static const char *const extensions[] = {"png", "TIFF", "npy"};
    for (int i = 0; i < 200; i++)
        save(text_of("in/%d.x.%s", i, extensions[i % 3]), i);
    assert_string_equal(filter(0, "in/* --output-dir new/out"), "");
    assert_string_equal(filter(0, "in/* --output-dir new/tif/ --format tiff"), "");
    for (int i = 0; i < 200; i++) {
        assert_filtered(text_of("new/out/%d.x.%s", i, extensions[i % 3]), i);
        assert_filtered(text_of("new/tif/%d.x.tiff", i), i);
    }
    assert_int_equal(count_files("new/*/*") + count_files("new/*/.k*"), 400);
}

static void bad_files_are_passed_over_and_named_at_the_end(void **state)
{
    (void)state;
    save("a.png", 1);
    write_text("cut.png", "\x89PNG");
    write_text("out/cut.png", "old");
    write_text("notes.txt", "text");
    save("locked.png", 2);
    write_text("out/locked.png", "old");
    assert_int_equal(chmod("out/locked.png", 0444), 0);
    save("z.png", 3);
    const char *messages =
        filter(1, "cut.png a.png missing.jpg notes.txt locked.png z.png --output-dir out");
    assert_contains(messages, "cannot read cut.png: the file is cut short\n");
    assert_contains(messages, "cannot write out/locked.png: Permission denied\n");
    assert_string_equal(strstr(messages, "kiln: 4 of 6"),
                        "kiln: 4 of 6 files failed:\nkiln:   cut.png\nkiln:   missing.jpg\n"
                        "kiln:   notes.txt\nkiln:   locked.png\n");
    assert_filtered("out/a.png", 1);
    assert_filtered("out/z.png", 3);
    assert_string_equal(read_bytes("out/cut.png", NULL), "old");
    assert_int_equal(count_files("out/*"), 4);
    assert_contains(filter(1, "out/ --output-dir new"), "out/: it is a folder");
}

static void clashes_are_refused_before_any_file_is_written(void **state)
{
    (void)state;
    static const char *const inputs[] = {"first.png", "a/x.png", "b/x.png",  "a/x.tif",
                                         "a/X.png",   "a/y.png", "out/z.png"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        save(inputs[i], 1);
    write_text("hard/x.png", "old");
    assert_false(link("hard/x.png", "hard/y.png") || symlink("a", "alias") || mkdir("soft", 0777) ||
                 symlink("y.png", "soft/x.png") || symlink("../b/x.png", "out/y.png") ||
                 symlink("../shift.txt", "out/X.png") || symlink("out/z.png", "z.png"));
    static const char *const cases[][2] = {
        {"a/x.png b/x.png --output-dir out",
         "a/x.png and b/x.png would both be written to out/x.png"},
        {"a/x.png a/x.png --output-dir out", "would both be written"},
        {"a/x.png a/x.tif --output-dir out --format jpg", "both be written to out/x.jpg"},
        {"a/x.png a/X.png --output-dir new", "new/x.png and new/X.png, which may be one file"},
        {"a/x.png a/y.png --output-dir hard", "may be one file"},
        {"a/x.png a/y.png --output-dir soft", "may be one file"},
        {"a/y.png b/x.png --output-dir out", "out/y.png would overwrite the input b/x.png"},
        {"a/x.png --output-dir alias", "would overwrite the input a/x.png"},
        {"z.png --output-dir out", "would overwrite the input z.png"},
        {"a/X.png --output-dir out", "would overwrite the input shift.txt"},
        {"- --output-dir out </dev/null", "standard input"},
        {"--output-dir ''", "takes a folder"},
        {"--output-dir out --format gif", "png|jpg|jpeg|tif|tiff|npy"},
        {"--output-dir out --quality 80", "for JPEG only"},
        {"a/x.png a/y.png", "or inputs and --output-dir"},
        {"out/first.png --format jpg", "--format needs --output-dir"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(filter(2, text_of("first.png %s", cases[i][0])), cases[i][1]);
    assert_int_equal(count_files("*/first*"), 0);
    assert_contains(filter(1, "a/x.png --output-dir first.png"), "Not a directory");
}

/* The first input is a pipe, which the test fills only once it has seen the others finished. */
static void terminal_shows_progress_while_a_slow_file_holds_up_no_other(void **state)
{
    (void)state;
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_false(screen < 0 || unlockpt(screen) || mkfifo("slow.png", 0600));
    save("a.png", 1);
    struct process process =
        start(text_of("slow.png missing.png a.png --output-dir out 2>%s", ptsname(screen)));
    char shown[1 << 16] = "";
    size_t size = 0;
    for (ssize_t count; !strstr(shown, "2 of 3 files, 1 failed: filtering slow.png");
         size += (size_t)count)
        assert_true((count = read(screen, shown + size, sizeof shown - 1 - size)) > 0);
    assert_filtered("out/a.png", 1);
    assert_exit(RUN("sh", "-c", "cat a.png >slow.png"), 0);
    assert_exit(process_finish(process), 1);
    for (ssize_t count; (count = read(screen, shown + size, sizeof shown - 1 - size)) > 0;)
        size += (size_t)count;
    close(screen);
    assert_contains(shown, "\r\033[Kkiln: 1 of 3 files failed:");
    assert_filtered("out/slow.png", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_input_gets_its_own_result_in_its_own_format),
        SCRATCH_TEST(bad_files_are_passed_over_and_named_at_the_end),
        SCRATCH_TEST(clashes_are_refused_before_any_file_is_written),
        SCRATCH_TEST(terminal_shows_progress_while_a_slow_file_holds_up_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
