/* The OpenCL calls that make a program for one step of a request. */
#include "compile/native/call.h"

#include "base/array.h"
#include "driver/cache_folder.h"
#include "driver/query.h"

#include <stdlib.h>

static cl_program create_from_text(const struct backend *backend, struct bytes text,
                                   struct error *error)
{
    /* A length of zero would mean a string, and some drivers refuse an empty one. */
    if (text.size == 0)
        text = bytes_of("\n");
    cl_int status = CL_SUCCESS;
    cl_program program = backend->cl->clCreateProgramWithSource(backend->context, 1, &text.data,
                                                                &text.size, &status);
    error_check(error, status, "clCreateProgramWithSource");
    return program;
}

static cl_program create_from_il(const struct backend *backend, const struct request *request,
                                 struct error *error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = backend->cl->clCreateProgramWithIL(backend->context, request->source.data,
                                                            request->source.size, &status);
    error_check(error, status, "clCreateProgramWithIL");
    struct bytes rest = request->parts, value;
    for (uint32_t id; !status && request_next_constant(&rest, &id, &value);) {
        status =
            backend->cl->clSetProgramSpecializationConstant(program, id, value.size, value.data);
        if (status == CL_INVALID_SPEC_ID)
            error_set(error, status, "the module has no specialization constant %u", id);
        else if (status)
            error_set(error, status, "specialization constant %u cannot be set to %zu bytes", id,
                      value.size);
    }
    return program;
}

cl_program call_create_from_binaries(const struct backend *backend, const struct bytes *binaries,
                                     struct error *error)
{
    cl_device_id devices[MOST_TARGETS];
    size_t sizes[MOST_TARGETS];
    const unsigned char *starts[MOST_TARGETS];
    for (size_t i = 0; i < backend->target_count; i++) {
        if (cache_folder_check_load(backend_driver(backend), binaries[i], error))
            return NULL;
        sizes[i] = binaries[i].size;
        starts[i] = (const unsigned char *)binaries[i].data;
    }
    cl_int status = CL_SUCCESS;
    cl_program program = backend->cl->clCreateProgramWithBinary(
        backend->context, backend_devices(backend, devices), devices, sizes, starts, NULL, &status);
    error_check(error, status, "clCreateProgramWithBinary");
    return program;
}

static cl_program create_from_binary(const struct backend *backend, struct bytes binary,
                                     struct error *error)
{
    struct bytes binaries[MOST_TARGETS];
    for (size_t i = 0; i < backend->target_count; i++)
        binaries[i] = binary;
    return call_create_from_binaries(backend, binaries, error);
}

typedef ARRAY(cl_program) program_list;

static void keep_program(const struct backend *backend, program_list *programs, cl_program program,
                         struct error *error)
{
    if (program && !ARRAY_PUSH(programs, program)) {
        backend->cl->clReleaseProgram(program);
        error_out_of_memory(error);
    }
}

static void release_programs(const struct backend *backend, program_list *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        backend->cl->clReleaseProgram(programs->items[i]);
    ARRAY_FREE(programs);
}

static cl_int compile_with_headers(const struct backend *backend, const struct request *request,
                                   cl_program program, const char *options, struct error *error)
{
    program_list headers = {0};
    ARRAY(const char *) names = {0};
    struct bytes rest = request->parts, name, text;
    while (!error->code && request_next_header(&rest, &name, &text)) {
        keep_program(backend, &headers, create_from_text(backend, text, error), error);
        char *copy = bytes_copy(name);
        if (!copy || !ARRAY_PUSH(&names, copy)) {
            free(copy);
            error_out_of_memory(error);
        }
    }
    cl_device_id devices[MOST_TARGETS];
    cl_int status = error->code;
    if (!status)
        status = backend->cl->clCompileProgram(program, backend_devices(backend, devices), devices,
                                               options, (cl_uint)headers.count, headers.items,
                                               names.items, NULL, NULL);
    for (size_t i = 0; i < names.count; i++)
        free((char *)names.items[i]);
    ARRAY_FREE(&names);
    release_programs(backend, &headers);
    return status;
}

static cl_int link_inputs(const struct backend *backend, const struct request *request,
                          struct given_handles given, const char *options, cl_program *program,
                          struct error *error)
{
    /* Only the finisher has no handles, and it builds for one device. */
    program_list loaded = {0};
    if (!given.inputs) {
        struct bytes rest = request->parts, binary;
        while (backend->target_count == 1 && !error->code &&
               request_next_input(&rest, &backend->targets[0]->identity_digest, &binary))
            keep_program(backend, &loaded, call_create_from_binaries(backend, &binary, error),
                         error);
        given.inputs = loaded.items;
        given.input_count = loaded.count;
    }
    cl_device_id devices[MOST_TARGETS];
    cl_int status = error->code;
    if (!status)
        *program = backend->cl->clLinkProgram(backend->context, backend_devices(backend, devices),
                                              devices, options, (cl_uint)given.input_count,
                                              given.inputs, NULL, NULL, &status);
    release_programs(backend, &loaded);
    return status;
}

cl_int call_step(const struct backend *backend, const struct request *request,
                 struct given_handles given, const char *options, cl_program *program,
                 struct error *error)
{
    if (given.call)
        return given.call(given.call_data, backend, given.marked_options, program);
    if (request->step == STEP_LINK)
        return link_inputs(backend, request, given, options, program, error);
    if (given.program)
        backend->cl->clRetainProgram(*program = given.program);
    else if (request->is_binary)
        *program = create_from_binary(backend, request->source, error);
    else if (request->is_il)
        *program = create_from_il(backend, request, error);
    else
        *program = create_from_text(backend, request->source, error);
    if (error->code)
        return error->code;
    if (request->step == STEP_COMPILE)
        return compile_with_headers(backend, request, *program, options, error);
    cl_device_id devices[MOST_TARGETS];
    return backend->cl->clBuildProgram(*program, backend_devices(backend, devices), devices,
                                       options, NULL, NULL);
}

void call_read_logs(const struct backend *backend, cl_program program,
                    struct buffer logs[MOST_TARGETS])
{
    for (size_t i = 0; program && i < backend->target_count; i++)
        query_build_log(backend->cl, program, backend->targets[i]->device, &logs[i]);
}
