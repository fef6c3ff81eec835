/* kiln exec with a loader that takes no layers. The drivers are copies of the test driver. */
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_FOLDER BUILD_DIR "/tests/old_loader"
#define UNUSED "no OpenCL loader started the layer"

static const char kiln[] = KILN_PROGRAM;
static const char old_loader[] = OLD_FOLDER "/libOpenCL.so.1";
static const char with_rpath[] = BUILD_DIR "/tests/test_exec_rpath";
static const char with_runpath[] = BUILD_DIR "/tests/test_exec_runpath";
static const char unlinked[] = BUILD_DIR "/tests/test_exec_unlinked";

/* The test driver has three platforms. */
static const char in_order[] = "d d d a a a e e e c c c b b b ";

static void copy(const char *from, const char *to)
{
    size_t size;
    const char *data = read_bytes(from, &size);
    write_bytes(to, data, size);
}

static void install_drivers(void)
{
    for (const char *name = "abcdef"; *name; name++)
        copy(BUILD_DIR "/tests/libtest_platforms.so", text_of("%c", *name));
    write_text("vendors/none", "");
    setenv("OCL_ICD_VENDORS", "vendors", 1);
    setenv("OCL_ICD_FILENAMES", "./d:./a:./absent:./e:./c:./b", 1);
    setenv("TMPDIR", ".", 1);
    unsetenv("LD_LIBRARY_PATH");
}

/* `argument` may be NULL. */
static void check_swap(const char *program, const char *argument)
{
    assert_string_equal(RUN(program, argument).out, in_order);
    struct process kept = RUN("KILN_LOADER=off", kiln, "exec", program, argument);
    assert_string_equal(kept.out, in_order);
    assert_contains(kept.err, UNUSED);
    struct process swapped = RUN(kiln, "exec", program, argument);
    assert_exit(swapped, 0);
    assert_string_equal(swapped.out, in_order);
    assert_string_equal(swapped.err, "");
}

static void linked_loader_is_replaced_and_drivers_keep_their_order(void **state)
{
    (void)state;
    install_drivers();
    check_swap(with_rpath, NULL);
    check_swap(with_runpath, NULL);
    assert_int_equal(count_files("kiln-*"), 1);
}

static void opened_loader_is_replaced_under_any_name(void **state)
{
    (void)state;
    install_drivers();
    copy(old_loader, "bundle/libOpenCL-1a2b.so.1.0.0");
    check_swap(unlinked, "libOpenCL.so.1");
    check_swap(unlinked, "libOpenCL.so");
    check_swap(unlinked, "bundle/libOpenCL-1a2b.so.1.0.0");
}

static void loader_is_replaced_behind_a_script_and_a_second_exec(void **state)
{
    (void)state;
    install_drivers();
    struct process process =
        RUN("KILN_LOG=info", kiln, "exec", "sh", "-c", "\"$0\" exec \"$1\"", kiln, with_rpath);
    assert_string_equal(process.out, in_order);
    assert_contains(process.err, text_of("%s takes no layers", old_loader));
    assert_lacks(process.err, UNUSED);
}

static void vendors_follow_the_named_drivers_without_repeats(void **state)
{
    (void)state;
    install_drivers();
    write_text("vendors/again.icd", "vendors/../a\n");
    write_text("vendors/more.icd", "./f");
    assert_string_equal(RUN(kiln, "exec", with_rpath).out, text_of("%sf f f ", in_order));
}

static void capable_loader_keeps_its_own_drivers(void **state)
{
    (void)state;
    install_drivers();
    write_text("vendors/only.icd", "./f\n");
    struct process process = RUN(kiln, "exec", unlinked, SYSTEM_LOADER);
    assert_contains(process.out, "f f f ");
    assert_string_equal(process.out, RUN(unlinked, SYSTEM_LOADER).out);
    assert_string_equal(process.err, "");
}

/* Copies the old loader with one more string in its file, as the auditor will see it. */
static void copy_loader_with(const char *to, const char *text)
{
    size_t size;
    const char *data = read_bytes(old_loader, &size);
    char *copied = scratch_keep(calloc(1, size + strlen(text) + 2));
    memcpy(copied, data, size);
    memcpy(copied + size + 1, text, strlen(text) + 1);
    write_bytes(to, copied, size + strlen(text) + 2);
}

static void check_kept(const char *loader)
{
    struct process process = RUN("KILN_LOG=info", kiln, "exec", unlinked, loader);
    assert_string_equal(process.out, in_order);
    assert_contains(process.err, "kept because it has drivers of its own");
    assert_contains(process.err, UNUSED);
}

static void loader_with_a_vendors_folder_of_its_own_is_kept(void **state)
{
    (void)state;
    install_drivers();
    const char *loader = "env/lib/libOpenCL.so.1", *here = scratch_keep(getcwd(NULL, 0));
    copy_loader_with(loader, text_of("%s/env/etc/OpenCL/vendors/", here));
    write_text("env/etc/OpenCL/vendors/own.icd", "./f\n");
    check_swap(unlinked, loader); /* OCL_ICD_VENDORS overrules that folder */
    unsetenv("OCL_ICD_VENDORS");
    check_kept(loader);
    remove_tree("env/etc/OpenCL/vendors/own.icd");
    assert_lacks(RUN(kiln, "exec", unlinked, loader).err, UNUSED);
}

static void wheel_s_loader_is_kept_if_the_wheel_has_a_driver(void **state)
{
    (void)state;
    install_drivers();
    const char *loader = "pyopencl.libs/libOpenCL-1a2b.so.1.0.0";
    copy_loader_with(loader, "PYOPENCL_HOME");
    check_swap(unlinked, loader);
    write_text("pyopencl/.libs/own.icd", "./f\n");
    check_kept(loader);
}

static void driver_beside_the_replaced_loader_is_still_found(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip_because("ASan calls dlopen in the loader's place, so the loader's RUNPATH does not count");
#endif
    install_drivers();
    copy(old_loader, "bundle/libOpenCL.so.1");
    copy("f", "bundle/beside");
    setenv("OCL_ICD_FILENAMES", "beside", 1);
    assert_string_equal(RUN(unlinked, "bundle/libOpenCL.so.1").out, "beside beside beside ");
    struct process swapped = RUN(kiln, "exec", unlinked, "bundle/libOpenCL.so.1");
    assert_string_equal(swapped.out, "beside beside beside ");
    assert_string_equal(swapped.err, "");
}

static void without_a_capable_loader_it_says_what_to_install(void **state)
{
    (void)state;
    struct process process = RUN(text_of("KILN_LOADER=%s", old_loader), kiln, "exec", "echo");
    assert_exit(process, 1);
    assert_contains(process.err, "Install ocl-icd");
    assert_string_equal(process.out, "");
}

static void drivers_folder_that_others_can_write_is_refused(void **state)
{
    (void)state;
    install_drivers();
    assert_exit(RUN(kiln, "exec", "true"), 0);
    assert_int_equal(chmod(find_files("kiln-drivers-*")[0], 0777), 0);
    struct process process = RUN(kiln, "exec", "true");
    assert_exit(process, 1);
    assert_contains(process.err, "not a private folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(linked_loader_is_replaced_and_drivers_keep_their_order),
        SCRATCH_TEST(opened_loader_is_replaced_under_any_name),
        SCRATCH_TEST(loader_is_replaced_behind_a_script_and_a_second_exec),
        SCRATCH_TEST(vendors_follow_the_named_drivers_without_repeats),
        SCRATCH_TEST(capable_loader_keeps_its_own_drivers),
        SCRATCH_TEST(loader_with_a_vendors_folder_of_its_own_is_kept),
        SCRATCH_TEST(wheel_s_loader_is_kept_if_the_wheel_has_a_driver),
        SCRATCH_TEST(driver_beside_the_replaced_loader_is_still_found),
        SCRATCH_TEST(without_a_capable_loader_it_says_what_to_install),
        SCRATCH_TEST(drivers_folder_that_others_can_write_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
