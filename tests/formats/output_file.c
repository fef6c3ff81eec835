/* Output files that appear whole or not at all. */
#include "formats/output_file.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct format_error error;

static bool put(const char *path, const char *text)
{
    struct output_file file;
    if (!output_file_open(&file, path, &error))
        return false;
    fputs(text, file.stream);
    return output_file_commit(&file, &error);
}

static mode_t permissions_of(const char *path)
{
    struct stat status = {0};
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & ACCESSPERMS;
}

static void old_contents_stay_until_the_commit(void **state)
{
    (void)state;
    write_text("out", "old");
    struct output_file file;
    assert_true(output_file_open(&file, "out", &error));
    fputs("new", file.stream);
    fflush(file.stream);
    assert_string_equal(read_bytes("out", NULL), "old");
    assert_true(output_file_commit(&file, &error));
    assert_string_equal(read_bytes("out", NULL), "new");
    assert_int_equal(count_files(".kiln*"), 0);
}

static void failed_write_leaves_the_file_as_it_was(void **state)
{
    (void)state;
    write_text("out", "old");
    const char *text = text_of("%100000s", "");
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    bool written = put("out", text);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_false(written);
    assert_contains(error.text, "too large");
    assert_string_equal(read_bytes("out", NULL), "old");
    assert_int_equal(count_files(".kiln*"), 0);
}

static void permissions_come_from_the_umask_or_the_old_file(void **state)
{
    (void)state;
    assert_true(put("out", "first"));
    assert_int_equal(permissions_of("out"), 0644);
    assert_int_equal(chmod("out", 0600), 0);
    assert_true(put("out", "second"));
    assert_int_equal(permissions_of("out"), 0600);
}

static void links_are_followed(void **state)
{
    (void)state;
    assert_int_equal(symlink("target", "link"), 0);
    assert_true(put("link", "made"));
    assert_string_equal(read_bytes("target", NULL), "made");
    assert_true(put("link", "replaced"));
    assert_string_equal(read_bytes("target", NULL), "replaced");
}

static void descriptor_is_written_directly(void **state)
{
    (void)state;
    write_text("out", "before ");
    int descriptor = open("out", O_RDWR);
    assert_true(put(text_of("/dev/fd/%d", descriptor), "after"));
    char text[16] = "";
    assert_int_equal(read(descriptor, text, sizeof text), 12);
    assert_string_equal(text, "before after");
    close(descriptor);
}

static void full_device_is_a_failure(void **state)
{
    (void)state;
    assert_false(put("/dev/full", "text"));
    assert_contains(error.text, "No space");
}

static void check_finds_bad_paths_and_leaves_nothing(void **state)
{
    (void)state;
    assert_false(output_file_check("absent/out", &error));
    assert_contains(error.text, "No such file");
    assert_false(output_file_check(".", &error));
    assert_contains(error.text, "Is a directory");
    assert_false(output_file_check("", &error));
    assert_true(output_file_check("out", &error));
    assert_int_equal(count_files("*") + count_files(".kiln*"), 0);
}

static void check_does_not_wait_for_the_reader_of_a_pipe(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_true(output_file_check("pipe", &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(old_contents_stay_until_the_commit),
        SCRATCH_TEST(failed_write_leaves_the_file_as_it_was),
        SCRATCH_TEST(permissions_come_from_the_umask_or_the_old_file),
        SCRATCH_TEST(links_are_followed),
        SCRATCH_TEST(descriptor_is_written_directly),
        SCRATCH_TEST(full_device_is_a_failure),
        SCRATCH_TEST(check_finds_bad_paths_and_leaves_nothing),
        SCRATCH_TEST(check_does_not_wait_for_the_reader_of_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
