/* Programs of the kernels that are built into a device. */
#include "compile/native/loader.h"
#include "compile/native/signature.h"
#include "driver/query.h"
#include "runtime/program/binary.h"

static bool lists(struct bytes names, struct bytes wanted)
{
    for (struct bytes name; bytes_split(&names, ';', &name);)
        if (bytes_equal(name, wanted))
            return true;
    return false;
}

static void check_device(const kiln_device_info *device, struct bytes names, struct error *error)
{
    struct buffer offered = {0};
    query_device_text(&loader_dispatch, device->id, CL_DEVICE_BUILT_IN_KERNELS, &offered);
    for (struct bytes name; bytes_split(&names, ';', &name);)
        if (!lists(buffer_bytes(&offered), name))
            error_set(error, CL_INVALID_VALUE, "%s has no built-in kernel '%.*s'; it has %s",
                      device->name, BYTES_FORMAT(name), offered.size ? offered.data : "none");
    buffer_free(&offered);
}

static void create(kiln *k, const char *names, struct built *built, struct error *error)
{
    cl_device_id devices[MOST_TARGETS] = {0};
    for (size_t i = 0; i < k->device_count; i++)
        devices[i] = k->devices[i]->id;
    cl_int status = CL_SUCCESS;
    built->program = clCreateProgramWithBuiltInKernels(k->context->handle, (cl_uint)k->device_count,
                                                       devices, names, &status);
    if (error_check(error, status, "clCreateProgramWithBuiltInKernels"))
        return;
    /* The specification asks for no build, but PoCL has no kernels before one. */
    size_t count = 0;
    clGetProgramInfo(built->program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    if (count || !binary_build(k->context, built->program, NULL, error))
        signature_of_program(&loader_dispatch, built->program, &built->signatures);
}

cl_program kiln_program_builtin(kiln *k, const char *names)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct built built = {0};
    if (!names || !*names)
        error_set(&error, CL_INVALID_VALUE, "no kernel is named");
    for (size_t i = 0; i < k->device_count; i++)
        check_device(k->devices[i], bytes_of(names), &error);
    if (!error.code)
        create(k, names, &built, &error);
    return program_own(k, __func__, program_adopt(k->context, &built, "it is built in", &error),
                       &error);
}
