/* Recording failures, and the names of error codes. */
#include "base/error.h"

#include "base/printable.h"

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <stdio.h>
#include <string.h>

cl_int error_vset(struct error *error, cl_int code, const char *format, va_list values)
{
    if (error->code == CL_SUCCESS) {
        error->code = code;
        printable_vformat(&error->message, format, values);
    }
    return error->code;
}

cl_int error_set(struct error *error, cl_int code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    error_vset(error, code, format, values);
    va_end(values);
    return error->code;
}

cl_int error_out_of_memory(struct error *error)
{
    return error_set(error, CL_OUT_OF_HOST_MEMORY, "out of memory");
}

cl_int error_check(struct error *error, cl_int code, const char *function)
{
    return code == CL_SUCCESS ? code : error_set(error, code, "%s failed", function);
}

cl_int error_report(struct error *error, const char *operation, struct error *cause)
{
    if (cause->code != CL_SUCCESS) {
        const char *text = error_text(cause);
        int first_line = (int)strcspn(text, "\n");
        bool is_first = error->code == CL_SUCCESS;
        error_set(error, cause->code, "%s: %.*s (%s)", operation, first_line, text,
                  error_code_words(cause->code).text);
        if (is_first)
            printable_add_lines(&error->message, bytes_of(text + first_line));
        error_clear(cause);
    }
    return error->code;
}

const char *error_text(const struct error *error)
{
    return error->message.failed ? "out of memory" : buffer_text(&error->message);
}

void error_clear(struct error *error)
{
    error->code = CL_SUCCESS;
    buffer_free(&error->message);
}

/* clang-format off */
#define NAMED(code) {code, #code}
/* clang-format on */

static const struct {
    cl_int code;
    const char *name;
} code_names[] = {
    NAMED(CL_SUCCESS),
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_IMAGE_FORMAT_MISMATCH),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_COMPILE_PROGRAM_FAILURE),
    NAMED(CL_LINKER_NOT_AVAILABLE),
    NAMED(CL_LINK_PROGRAM_FAILURE),
    NAMED(CL_DEVICE_PARTITION_FAILED),
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED(CL_INVALID_IMAGE_SIZE),
    NAMED(CL_INVALID_SAMPLER),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_GL_OBJECT),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_MIP_LEVEL),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY),
    NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
    NAMED(CL_INVALID_COMPILER_OPTIONS),
    NAMED(CL_INVALID_LINKER_OPTIONS),
    NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
    NAMED(CL_INVALID_PIPE_SIZE),
    NAMED(CL_INVALID_DEVICE_QUEUE),
    NAMED(CL_INVALID_SPEC_ID),
    NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
    NAMED(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
    NAMED(CL_PLATFORM_NOT_FOUND_KHR),
    NAMED(KILN_FILE_ERROR),
    NAMED(KILN_CACHE_ERROR),
    NAMED(KILN_CALLER_ERROR),
};

static const char *find_name(cl_int code)
{
    for (size_t i = 0; i < COUNT_OF(code_names); i++)
        if (code_names[i].code == code)
            return code_names[i].name;
    return NULL;
}

const char *error_code_name(cl_int code)
{
    const char *name = find_name(code);
    return name ? name : "an unknown code";
}

struct code_words error_code_words(cl_int code)
{
    struct code_words words;
    const char *name = find_name(code);
    if (name)
        snprintf(words.text, sizeof words.text, "%s", name);
    else
        snprintf(words.text, sizeof words.text, "code %d", code);
    return words;
}
