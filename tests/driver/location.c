/* Recording where a driver lies, and loading it from that record in another process. */
#include "support/support.h"

#include "compile/native/loader.h"
#include "driver/libraries.h"
#include "driver/location.h"
#include "os/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STRANGER 54321

static const char driver[] = "./env/lib/libtest_dependent.so";
static const char dependency[] = "./env/other/libtest_dependency.so";

/* Loads the driver as a program would, and unloads it again. The paths are relative, and the
 * working folder changes before they are recorded. */
static struct bytes record_paths(void)
{
    write_text("env/lib/none", "");
    write_text("env/other/none", "");
    assert_exit(RUN("cp", BUILD_DIR "/tests/libtest_dependent.so", driver), 0);
    assert_exit(RUN("cp", BUILD_DIR "/tests/libtest_dependency.so", dependency), 0);
    assert_null(dlopen(driver, RTLD_NOW));
    void *first = dlopen(dependency, RTLD_NOW), *second = dlopen(driver, RTLD_NOW);
    assert_non_null(second);
    assert_int_equal(chdir("env"), 0);
    struct buffer paths = {0};
    /* Answers are cached by address, so each call gives another in the same function. */
    static uintptr_t offset;
    uintptr_t function = (uintptr_t)dlsym(second, "clGetExtensionFunctionAddress") + offset++;
    libraries_locate_cached(&driver_generic, function, &paths);
    assert_int_equal(chdir(".."), 0);
    dlclose(second);
    dlclose(first);
    assert_null(os_library_named("libtest_dependen").path);
    scratch_keep(paths.data);
    return buffer_bytes(&paths);
}

static void check_load(struct bytes paths, struct bytes owners, enum location_result wanted,
                       const char *cause)
{
    struct buffer reason = {0};
    assert_int_equal(location_load(paths, owners, &reason), wanted);
    assert_contains(buffer_text(&reason), cause);
    buffer_free(&reason);
}

static void path_that_another_user_has_taken_over_is_refused(void **state)
{
    (void)state;
    if (geteuid() != 0 || chown(".", STRANGER, (gid_t)-1) || chown(".", 0, (gid_t)-1))
        skip_because("only root can give a file to another user");
    struct bytes paths = record_paths();
    const char *const taken[] = {driver, dependency, "env/lib", "env"};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        assert_int_equal(chown(taken[i], STRANGER, (gid_t)-1), 0);
        check_load(paths, bytes_of("5432"), LOCATION_REFUSED, "another user");
        assert_null(os_library_named("libtest_dependen").path);
        assert_int_equal(chown(taken[i], 0, (gid_t)-1), 0);
    }

    /* A link of theirs counts too, even between links and folders that are trusted. */
    assert_int_equal(rename("env", "real") || symlink("real", "middle") || symlink("middle", "env"),
                     0);
    assert_int_equal(lchown("middle", STRANGER, (gid_t)-1), 0);
    check_load(paths, bytes_of(""), LOCATION_REFUSED, "another user");
    assert_int_equal(unlink("env") || rename("real", "env"), 0);

    /* An owner who was there from the start is trusted, as the program trusted them. */
    assert_int_equal(chown("env", STRANGER, (gid_t)-1), 0);
    struct buffer owners = {0};
    location_list_owners(paths, &owners);
    remove_tree("env/lib");
    remove_tree("env/other");
    check_load(paths, buffer_bytes(&owners), LOCATION_UNUSABLE, "has gone");
    buffer_free(&owners);
}

static void driver_that_has_gone_leaves_the_search_to_the_loader(void **state)
{
    (void)state;
    struct bytes paths = record_paths();
    remove_tree("env");
    setenv("OCL_ICD_VENDORS", "before", 1);
    check_load(paths, bytes_of(""), LOCATION_UNUSABLE, "libtest_dependent.so");
    check_load(bytes_of(""), bytes_of(""), LOCATION_UNUSABLE, "");
    assert_string_equal(getenv("OCL_ICD_VENDORS"), "before");
}

/* This starts the loader, so it comes last. */
static void driver_is_loaded_with_its_dependency_and_no_other_driver(void **state)
{
    (void)state;
    check_load(record_paths(), bytes_of(""), LOCATION_LOADED, "");
    device_ids devices = {0};
    loader_list_devices(&devices);
    assert_true(devices.count > 0);
    for (size_t i = 0; i < devices.count; i++) {
        char vendor[64] = "";
        clGetDeviceInfo(devices.items[i], CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL);
        assert_string_equal(vendor, "Cardboard, Inc.");
    }
    ARRAY_FREE(&devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(path_that_another_user_has_taken_over_is_refused),
        SCRATCH_TEST(driver_that_has_gone_leaves_the_search_to_the_loader),
        SCRATCH_TEST(driver_is_loaded_with_its_dependency_and_no_other_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
