/* Saved programs and raw binaries. */
#include "runtime/fixture.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static cl_program build_answer(kiln *owner)
{
    return kiln_program(owner, answer_source, "-DVALUE=11");
}

static void saved_program_loads_from_a_file_and_from_memory_with_its_checks(void **state)
{
    (void)state;
    assert_int_equal(kiln_program_save(k, build_answer(k), "a.bin"), CL_SUCCESS);
    cl_program loaded = kiln_program_file(k, "a.bin", NULL);
    assert_int_equal(answer_of_program(k, loaded), 11);
    assert_string_equal(kiln_program_describe(k, loaded)->kernel_names[0], "answer");
    kiln_run(k, kiln_kernel(k, loaded, "answer"), kiln_1d(1), kiln_zeros(k, KILN_FLOAT, 1));
    assert_failed(k, CL_INVALID_ARG_VALUE, "'out' is global int*");

    size_t size = 0;
    const void *saved = kiln_program_export(k, loaded, &size);
    assert_int_equal(answer_of_program(k, kiln_program_binary(k, saved, size, NULL)), 11);
    assert_int_equal(kiln_release(k, saved), CL_SUCCESS);
    kiln_program_save(k, loaded, "no/such/folder");
    assert_failed(k, KILN_FILE_ERROR, "cannot write no/such/folder");
}

static void saving_goes_through_descriptors_and_links(void **state)
{
    (void)state;
    size_t size = 0;
    cl_program program = build_answer(k);
    kiln_program_export(k, program, &size);
    int file = open("held", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    kiln_program_save(k, program, text_of("/dev/fd/%d", file));
    assert_int_equal(lseek(file, 0, SEEK_END), size);

    assert_int_equal(unlink("held"), 0);
    assert_int_equal(symlink(text_of("/proc/self/fd/%d", file), "to-deleted"), 0);
    kiln_program_save(k, program, "to-deleted");
    assert_int_equal(lseek(file, 0, SEEK_END), 2 * size);
    close(file);

    assert_int_equal(symlink("new", "to-new"), 0);
    kiln_program_save(k, program, "to-new");
    assert_int_equal(answer_of_program(k, kiln_program_file(k, "new", NULL)), 11);
}

static void damaged_saved_program_never_reaches_the_driver(void **state)
{
    (void)state;
    size_t size = 0;
    const void *saved = kiln_program_export(k, build_answer(k), &size);
    char *copy = scratch_keep(malloc(size));
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        memcpy(copy, saved, size);
        size_t place = 8 + random_below(&seed, size - 8);
        copy[place] ^= 0x10;
        assert_null(kiln_program_binary(k, copy, i % 2 ? size : place, NULL));
        assert_failed(k, CL_INVALID_BINARY, "kiln_program_binary: the binary is ");
    }
}

static void program_of_another_driver_is_refused_by_name(void **state)
{
    (void)state;
    write_text("a.cl", answer_source);
    assert_exit(RUN("OPENCL_LAYERS=" BUILD_DIR "/tests/libtest_faults.so",
                    "OCL_TEST_FAULTS=driver=0.1", KILN_PROGRAM, "build", "a.cl", "-DVALUE=11", "-o",
                    "a.bin"),
                0);
    kiln_program_file(k, "a.bin", NULL);
    assert_contains(kiln_error(k), "(driver 0.1), not for this ");
    assert_failed(k, CL_INVALID_BINARY, "a.bin was saved for ");
}

static void raw_binary_can_be_created_now_and_built_later(void **state)
{
    (void)state;
    cl_program original = build_answer(k);
    size_t size = 0;
    clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    void *raw = scratch_keep(malloc(size));
    clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof raw, &raw, NULL);
    write_bytes("raw.bin", raw, size);

    cl_int status = -1;
    cl_program program = kiln_program_binaries(
        k, KILN_BINARY_OPTIONS(.binaries = &(kiln_binary){.path = "raw.bin"}, .count = 1,
                               .statuses = &status, .create_only = true));
    assert_int_equal(status, CL_SUCCESS);
    assert_int_equal(kiln_program_describe(k, program)->kernel_count, 0);
    assert_int_equal(kiln_program_build(k, program, NULL), CL_SUCCESS);
    assert_int_equal(kiln_program_describe(k, program)->kernel_count, 1);
    assert_int_equal(answer_of_program(k, program), 11);

    assert_null(kiln_program_binary(k, "junk", 4, NULL));
    assert_int_not_equal(kiln_error_clear(k), CL_SUCCESS);
    kiln_program_build(k, original, NULL);
    assert_failed(k, CL_INVALID_OPERATION, "built already");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(saved_program_loads_from_a_file_and_from_memory_with_its_checks),
        KILN_TEST(saving_goes_through_descriptors_and_links),
        KILN_TEST(damaged_saved_program_never_reaches_the_driver),
        KILN_TEST(program_of_another_driver_is_refused_by_name),
        KILN_TEST(raw_binary_can_be_created_now_and_built_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
