/* An open kiln for tests that are not about the cache folder. */
#include "runtime/fixture.h"

#include <stdlib.h>
#include <unistd.h>

kiln *k;

const char answer_source[] = "__kernel void answer(__global int *out) { *out = VALUE; }\n";

int fixture_open(void **state)
{
    scratch_enter(state);
    setenv("KILN_CACHE", "off", 1);
    k = kiln_open(NULL);
    if (!k)
        fail_msg("%s", kiln_error(NULL));
    return 0;
}

int fixture_close(void **state)
{
    int failed = k && kiln_status(k) != CL_SUCCESS;
    if (failed)
        print_error("left behind: %s\n", kiln_error(k));
    kiln_close(k);
    kiln_error_clear(NULL);
    return scratch_leave(state) || failed ? -1 : 0;
}

int answer_of(kiln *owner, cl_kernel kernel)
{
    int value = -1;
    cl_mem out = kiln_array(owner, &value, 1);
    kiln_run(owner, kernel, kiln_1d(1), out);
    kiln_read(owner, out, &value, sizeof value);
    kiln_release(owner, out);
    return value;
}

int answer_of_program(kiln *owner, cl_program program)
{
    cl_kernel kernel = kiln_kernel(owner, program, "answer");
    int value = answer_of(owner, kernel);
    kiln_release(owner, kernel);
    return value;
}

cl_uint references_to_context(cl_context context)
{
    cl_uint count = 0;
    assert_int_equal(
        clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL), 0);
    return count;
}

cl_uint mappings_of(cl_mem memory)
{
    cl_uint count = 0;
    assert_int_equal(clGetMemObjectInfo(memory, CL_MEM_MAP_COUNT, sizeof count, &count, NULL), 0);
    return count;
}

static void *complete_after_a_pause(void *gate)
{
    usleep(50000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

pthread_t complete_soon(cl_event gate)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, complete_after_a_pause, gate), 0);
    return thread;
}

void skip_unless_local_memory_is_reported(void)
{
    const kiln_device_info *device = kiln_device_describe(k);
    long release = strtol(device->driver, NULL, 10);
    if (kiln_device_matches(device, "platform=portable") && release >= 4 && release <= 6)
        skip_because("PoCL 4 to 6 say that no kernel declares local memory");
}
