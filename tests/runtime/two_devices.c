/* A context with two of PoCL's devices, of two kinds. */
#include "runtime/fixture.h"

#include <stdlib.h>

static cl_device_id cramped_device;

STAND_IN cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                                size_t param_value_size, void *param_value,
                                size_t *param_value_size_ret)
{
    cl_int status = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                          param_value_size_ret);
    if (device == cramped_device && param_name == CL_DEVICE_LOCAL_MEM_SIZE && param_value)
        *(cl_ulong *)param_value = 100;
    return status;
}

static kiln *open_both(void)
{
    setenv("POCL_DEVICES", "pthread basic", 1);
    kiln *both = kiln_open(KILN_OPTIONS(.device = "pocl", .all_devices = true));
    if (!both && kiln_status(NULL) == CL_DEVICE_NOT_FOUND)
        skip_because("it needs PoCL, which can show two devices");
    assert_non_null(both);
    assert_true(kiln_device_list(both)[1] && !kiln_device_list(both)[2]);
    return both;
}

static int answer_on(const kiln *both, size_t device, cl_program program)
{
    kiln *one = kiln_open(
        KILN_OPTIONS(.context = kiln_context(both), .device = text_of("index=%zu", device)));
    assert_null(kiln_device_list(one)[1]);
    int answer = answer_of_program(one, program);
    assert_fine(one);
    kiln_close(one);
    return answer;
}

static void program_for_both_is_cached_for_each(void **state)
{
    (void)state;
    for (kiln_outcome outcome = KILN_MISS; outcome <= KILN_HIT; outcome++) {
        kiln *both = open_both();
        cl_program program = kiln_program(both, answer_source, "-DVALUE=2");
        assert_int_equal(kiln_program_describe(both, program)->outcome, outcome);
        assert_int_equal(answer_on(both, 0, program), 2);
        assert_int_equal(answer_on(both, 1, program), 2);
        kiln_close(both);
        assert_int_equal(count_files("cache/entries/*"), 2);
    }
}

static void program_for_the_second_alone_runs_there(void **state)
{
    (void)state;
    for (kiln_outcome outcome = KILN_MISS; outcome <= KILN_HIT; outcome++) {
        kiln *both = open_both();
        const kiln_device_info *second = kiln_device_list(both)[1];
        cl_program program = kiln_program_create(
            both, KILN_PROGRAM_OPTIONS(.source = answer_source, .options = "-DVALUE=3",
                                       .devices = &second->id, .device_count = 1));
        assert_int_equal(kiln_program_describe(both, program)->outcome, outcome);
        assert_int_equal(answer_on(both, second->index, program), 3);
        kiln_close(both);
        assert_int_equal(count_files("cache/entries/*"), 1);
    }
}

static void failed_build_has_a_log_under_the_device_s_name(void **state)
{
    (void)state;
    kiln *both = open_both();
    kiln_program(both, "oops", NULL);
    /* PoCL stops at the first device that fails. */
    const kiln_device_info *const *devices = kiln_device_list(both);
    assert_contains(kiln_error(both), text_of("On %s:\n", devices[devices[0]->index != 0]->name));
    kiln_close(both);
}

static void each_device_has_its_own_binary_and_status(void **state)
{
    (void)state;
    kiln *both = open_both();
    const kiln_device_info *const *devices = kiln_devices_find(kiln_context(both));
    kiln_binary binaries[2];
    for (size_t i = 0; i < 2; i++) {
        cl_program one = kiln_program_create(
            both, KILN_PROGRAM_OPTIONS(.source = answer_source, .options = "-DVALUE=2",
                                       .devices = &devices[i]->id, .device_count = 1));
        binaries[i] = (kiln_binary){.device = devices[i]->id};
        binaries[i].data = kiln_program_export(both, one, &binaries[i].size);
    }
    cl_int statuses[2];
    const kiln_binary_options *options =
        KILN_BINARY_OPTIONS(.binaries = binaries, .count = 2, .statuses = statuses);
    assert_int_equal(answer_on(both, 1, kiln_program_binaries(both, options)), 2);

    binaries[1].data = binaries[0].data;
    binaries[1].size = binaries[0].size;
    assert_null(kiln_program_binaries(both, options));
    assert_true(statuses[0] == CL_SUCCESS && statuses[1] == CL_INVALID_BINARY);
    assert_failed(both, CL_INVALID_BINARY, text_of("not for this %s", devices[1]->name));
    kiln_devices_free(devices);
    kiln_close(both);
}

static void launch_is_checked_against_the_device_of_its_own_queue(void **state)
{
    (void)state;
    kiln *both = open_both();
    cramped_device = kiln_device_list(both)[1]->id;
    kiln_close(both);
    setenv("KILN_CACHE", "off", 1);
    both = open_both();
    cramped_device = NULL;
    const kiln_device_info *second = kiln_device_list(both)[1];
    cl_command_queue queue = kiln_queue_create(both, KILN_QUEUE_OPTIONS(.device = second->id));
    cl_kernel kernel =
        kiln_kernel(both, kiln_program(both, "kernel void f(local int *room) {}", NULL), "f");
    kiln_run_when(both, KILN_BLOCKING(.queue = queue), kernel, kiln_1d(0),
                  kiln_local(KILN_INT, 26));
    assert_failed(both, CL_OUT_OF_RESOURCES, text_of("%s has 100 left", second->name));
    assert_int_equal(kiln_run(both, kernel, kiln_1d(0), kiln_local(KILN_INT, 26)), CL_SUCCESS);
    kiln_close(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(program_for_both_is_cached_for_each),
        SCRATCH_TEST(program_for_the_second_alone_runs_there),
        SCRATCH_TEST(failed_build_has_a_log_under_the_device_s_name),
        SCRATCH_TEST(each_device_has_its_own_binary_and_status),
        SCRATCH_TEST(launch_is_checked_against_the_device_of_its_own_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
