/* Answers queries about programs and contexts as the driver would have if it had done the build. */
#include "cache/format/fields.h"
#include "compile/native/answer.h"
#include "compile/native/driver_cache.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/reply.h"

#include <string.h>

static cl_uint count_references(cl_program program)
{
    cl_uint count = 0;
    next.clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

/* The reference count without the layer's two references, one to the application's program and one
 * to the hidden one. The hidden program's other references are its kernels', so they are added. */
static cl_int reply_references(cl_program handle, const struct cached_build *cached,
                               struct reply reply)
{
    cl_uint count = count_references(handle) - 1;
    if (cached)
        count +=
            (cached->built.program == handle ? 0 : count_references(cached->built.program)) - 1;
    return reply_with(reply, &count, sizeof count);
}

static cl_int reply_binaries(struct cached_build *cached, cl_program_info name, struct reply reply)
{
    size_t count = cached->backend.target_count;
    size_t size = count * (name == CL_PROGRAM_BINARIES ? sizeof(void *) : sizeof(size_t));
    if (reply.value && reply.capacity < size)
        return CL_INVALID_VALUE;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; reply.value && i < count && !status; i++) {
        struct buffer binary = {0};
        status = cached_build_binary(cached, i, &binary);
        if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)reply.value)[i] = binary.size;
        else if (!status && ((void **)reply.value)[i])
            memcpy(((void **)reply.value)[i], binary.data, binary.size);
        buffer_free(&binary);
    }
    if (reply.size)
        *reply.size = size;
    return status;
}

static cl_int reply_answer(struct answer answer, struct reply reply)
{
    return answer.status ? answer.status : reply_with(reply, answer.value.data, answer.value.size);
}

static cl_int replay_program(cl_program handle, struct cached_build *cached, cl_program_info name,
                             struct reply reply)
{
    struct answer answer;
    switch (name) {
    case CL_PROGRAM_CONTEXT:
    case CL_PROGRAM_NUM_DEVICES:
    case CL_PROGRAM_DEVICES:
    case CL_PROGRAM_SOURCE:
    case CL_PROGRAM_IL:
        return next.clGetProgramInfo(handle, name, reply.capacity, reply.value, reply.size);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return reply_binaries(cached, name, reply);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        if (answer_find(buffer_bytes(&cached->built.signatures), name, &answer))
            return reply_answer(answer, reply);
        break;
    default:
        break;
    }
    return next.clGetProgramInfo(cached->built.program, name, reply.capacity, reply.value,
                                 reply.size);
}

static cl_int CL_API_CALL describe_program(cl_program handle, cl_program_info name, size_t capacity,
                                           void *value, size_t *size)
{
    struct tracked_program *program = program_use(handle);
    struct cached_build *cached = program_cached_build(program);
    bool is_hit = cached_build_is_hit(cached);
    struct reply reply = {capacity, value, size};
    cl_int status;
    if (program && name == CL_PROGRAM_REFERENCE_COUNT)
        status = reply_references(handle, is_hit ? cached : NULL, reply);
    else if (is_hit)
        status = replay_program(handle, cached, name, reply);
    else
        status = next.clGetProgramInfo(handle, name, capacity, value, size);
    if (cached && !status && value && name == CL_PROGRAM_BINARIES)
        cached_build_expect_reload(cached, handle);
    cached_build_release(cached);
    program_leave(program);
    return status;
}

static cl_int reply_text(struct bytes text, struct reply reply)
{
    struct buffer ended = {0};
    buffer_add(&ended, text);
    cl_int status = ended.failed ? CL_OUT_OF_HOST_MEMORY
                                 : reply_with(reply, buffer_text(&ended), ended.size + 1);
    buffer_free(&ended);
    return status;
}

/* Answers clGetProgramBuildInfo after a hit. A hidden executable was built with the same options,
 * so the driver can answer for it. An object or library was only loaded. */
static cl_int replay_build(const struct cached_build *cached, cl_device_id device,
                           cl_program_build_info name, struct reply reply)
{
    static const cl_build_status success = CL_BUILD_SUCCESS;
    /* For a device that is no target, the driver decides whether it is acceptable. PoCL 3.1 gives
     * CL_INVALID_PROGRAM for a loaded object before it looks at the device. */
    if (cached_build_device_index(cached, device) == cached->backend.target_count) {
        size_t size = 0;
        cl_int status =
            next.clGetProgramBuildInfo(cached->built.program, device, name, 0, NULL, &size);
        if (status)
            return status == CL_INVALID_PROGRAM ? CL_INVALID_DEVICE : status;
    }
    uint32_t index = (uint32_t)cached_build_nearest_index(cached, device);
    struct answer answer;
    if (name == CL_PROGRAM_BUILD_STATUS)
        return reply_with(reply, &success, sizeof success);
    if (name == CL_PROGRAM_BUILD_LOG)
        return reply_text(fields_find(buffer_bytes(&cached->built.logs), index), reply);
    if (name == CL_PROGRAM_BUILD_OPTIONS && cached->has_empty_options)
        return reply_text(bytes_of(""), reply);
    if (name == CL_PROGRAM_BUILD_OPTIONS && !request_is_executable(&cached->request))
        return answer_find(buffer_bytes(&cached->built.signatures), name, &answer)
                   ? reply_answer(answer, reply)
                   : reply_text(cached->request.options, reply);
    return next.clGetProgramBuildInfo(cached->built.program, device, name, reply.capacity,
                                      reply.value, reply.size);
}

static cl_int ask_about_build(cl_program handle, const struct cached_build *cached,
                              cl_device_id device, cl_program_build_info name, struct reply reply)
{
    return cached ? replay_build(cached, device, name, reply)
                  : next.clGetProgramBuildInfo(handle, device, name, reply.capacity, reply.value,
                                               reply.size);
}

/* Replies with the options as the application gave them, without the mark that Kiln added. */
static cl_int reply_options(cl_program handle, const struct cached_build *cached,
                            cl_device_id device, struct reply reply)
{
    const cl_program_build_info name = CL_PROGRAM_BUILD_OPTIONS;
    struct buffer marked = {0}, own = {0};
    size_t size = 0;
    bool has_mark =
        !ask_about_build(handle, cached, device, name, (struct reply){0, NULL, &size}) &&
        buffer_extend(&marked, size) &&
        !ask_about_build(handle, cached, device, name, (struct reply){size, marked.data, NULL}) &&
        strstr(marked.data, DRIVER_CACHE_MARK);
    if (has_mark)
        driver_cache_unmark_options(bytes_of(marked.data), &own);
    cl_int status = has_mark ? reply_text(buffer_bytes(&own), reply)
                             : ask_about_build(handle, cached, device, name, reply);
    buffer_free(&marked);
    buffer_free(&own);
    return status;
}

static cl_int CL_API_CALL describe_build(cl_program handle, cl_device_id device,
                                         cl_program_build_info name, size_t capacity, void *value,
                                         size_t *size)
{
    struct tracked_program *program = program_use(handle);
    struct cached_build *cached = program_cache_hit(program);
    struct reply reply = {capacity, value, size};
    cl_int status = program && name == CL_PROGRAM_BUILD_OPTIONS
                        ? reply_options(handle, cached, device, reply)
                        : ask_about_build(handle, cached, device, name, reply);
    cached_build_release(cached);
    program_leave(program);
    return status;
}

/* Whether each program adds to its context's reference count. Drivers differ, so this tries it. */
static bool counts_its_programs(cl_context context, cl_uint count)
{
    cl_uint with_one_more = count;
    cl_program trial =
        next.clCreateProgramWithSource(context, 1, (const char *[]){"\n"}, NULL, NULL);
    if (trial) {
        next.clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof with_one_more,
                              &with_one_more, NULL);
        next.clReleaseProgram(trial);
    }
    return with_one_more > count;
}

static cl_int CL_API_CALL describe_context(cl_context context, cl_context_info name,
                                           size_t capacity, void *value, size_t *size)
{
    cl_int status = next.clGetContextInfo(context, name, capacity, value, size);
    if (status || !value || name != CL_CONTEXT_REFERENCE_COUNT)
        return status;
    cl_uint *count = value;
    size_t hidden = program_count_hidden(context);
    if (hidden && hidden < *count && counts_its_programs(context, *count))
        *count -= (cl_uint)hidden;
    return status;
}

void replay_install(cl_icd_dispatch *table)
{
    table->clGetProgramInfo = describe_program;
    table->clGetProgramBuildInfo = describe_build;
    table->clGetContextInfo = describe_context;
}
