/* Output files that appear whole or not at all. */
#include "formats/output_file.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static struct format_error error;

/* Hiding /proc gives the new file a name from the start, as NFS does. */
static bool hides_proc;
static const char *contents_at_sync;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode);
int __real_fsync(int file);
int __wrap_fsync(int file);

int __wrap_access(const char *path, int mode)
{
    return hides_proc && strncmp(path, "/proc/", 6) == 0 ? -1 : __real_access(path, mode);
}

int __wrap_fsync(int file)
{
    contents_at_sync = count_files("out") ? read_bytes("out", NULL) : "";
    return __real_fsync(file);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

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

static void new_contents_reach_the_disk_before_the_old_ones_go(void **state)
{
    (void)state;
    for (int is_named = 0; is_named < 2; is_named++) {
        write_text("out", "old");
        contents_at_sync = "";
        hides_proc = is_named;
        assert_true(put("out", "new"));
        hides_proc = false;
        assert_string_equal(contents_at_sync, "old");
        assert_string_equal(read_bytes("out", NULL), "new");
    }
}

static void interrupt_a_write(int number, bool is_named)
{
    write_text("out", "old");
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        struct output_file file;
        hides_proc = is_named;
        signal(number, SIG_DFL);
        if (output_file_open(&file, "out", &error) && count_files(".kiln*") == is_named &&
            fputs("new", file.stream) >= 0 && !fflush(file.stream))
            raise(number);
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == number);
    assert_string_equal(read_bytes("out", NULL), "old");
    assert_int_equal(count_files("*") + count_files(".kiln*"), 1);
}

static void interrupted_write_leaves_nothing(void **state)
{
    (void)state;
    interrupt_a_write(SIGINT, true);
    interrupt_a_write(SIGTERM, true);
    interrupt_a_write(SIGHUP, true);
}

static void interruption_removes_all_files_that_are_still_open(void **state)
{
    (void)state;
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        static struct output_file files[MOST_OUTPUT_FILES + 1];
        size_t count = 0;
        hides_proc = true;
        while (count < COUNT_OF(files) &&
               output_file_open(&files[count], text_of("out%zu", count), &error))
            count++;
        if (count == MOST_OUTPUT_FILES && output_file_commit(&files[0], &error))
            raise(SIGTERM);
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    assert_int_equal(count_files("out0"), 1);
    assert_int_equal(count_files("*") + count_files(".kiln*"), 1);
}

static void killed_write_leaves_nothing(void **state)
{
    (void)state;
    int probe = open(".", O_TMPFILE | O_RDWR, 0600);
    if (probe < 0)
        skip_because("this file system makes no files without a name");
    close(probe);
    interrupt_a_write(SIGKILL, false);
}

static void check_owner(const char *text)
{
    struct stat status = {0};
    assert_int_equal(stat("out", &status), 0);
    assert_true(status.st_uid == 1234 && status.st_gid == 4321);
    assert_int_equal(permissions_of("out"), 0666);
    assert_string_equal(read_bytes("out", NULL), text);
}

static void owner_stays_whoever_writes(void **state)
{
    (void)state;
    write_text("out", "old");
    if (geteuid() || chown("out", 1234, 4321))
        skip_because("only root can give a file away");
    assert_int_equal(chmod("out", 0666) || chmod(".", 0777), 0);
    assert_int_equal(chmod("..", 0711), 0); /* under PRoot, every path is followed from the top */
    assert_true(put("out", "by root"));
    check_owner("by root");
    assert_int_equal(seteuid(999), 0);
    bool written = put("out", "other");
    assert_int_equal(seteuid(0), 0);
    prctl(PR_SET_DUMPABLE, 1); /* which seteuid() turned off, and the leak check needs */
    assert_true(written);
    check_owner("other");
}

static void attributes_stay(void **state)
{
    (void)state;
    write_text("out", "old");
    if (setxattr("out", "user.tag", "red", 3, 0))
        skip_because("this file system has no extended attributes");
    assert_true(put("out", "new"));
    char value[8] = "";
    assert_int_equal(getxattr("out", "user.tag", value, sizeof value), 3);
    assert_string_equal(value, "red");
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
        SCRATCH_TEST(new_contents_reach_the_disk_before_the_old_ones_go),
        SCRATCH_TEST(interrupted_write_leaves_nothing),
        SCRATCH_TEST(interruption_removes_all_files_that_are_still_open),
        SCRATCH_TEST(killed_write_leaves_nothing),
        SCRATCH_TEST(owner_stays_whoever_writes),
        SCRATCH_TEST(attributes_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
