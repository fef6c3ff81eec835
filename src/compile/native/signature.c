/* What a driver says about a program's kernels. */
#include "compile/native/signature.h"

#include "cache/format/fields.h"
#include "driver/query.h"

#include <string.h>

/* Closes a text field if its query succeeded, and takes it back if not. */
static void end_text(struct buffer *fields, size_t start, size_t begun, cl_int status)
{
    buffer_append(fields, "", 1);
    fields_end(fields, begun);
    if (status)
        buffer_truncate(fields, start);
}

static void add_parameter(const cl_icd_dispatch *cl, cl_kernel kernel, cl_uint index,
                          struct buffer *fields)
{
    static const cl_uint texts[] = {CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME};
    static const cl_uint words[] = {CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                    CL_KERNEL_ARG_ACCESS_QUALIFIER};
    size_t parameter = fields_begin(fields, SIGNATURE_PARAMETER);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t start = fields->size, begun = fields_begin(fields, texts[i]);
        end_text(fields, start, begun, query_parameter_text(cl, kernel, index, texts[i], fields));
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        cl_uint word;
        if (!cl->clGetKernelArgInfo(kernel, index, words[i], sizeof word, &word, NULL))
            fields_add_number(fields, words[i], word);
    }
    cl_kernel_arg_type_qualifier qualifier;
    if (!cl->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier,
                                &qualifier, NULL))
        fields_add_number(fields, CL_KERNEL_ARG_TYPE_QUALIFIER, qualifier);
    fields_end(fields, parameter);
}

cl_int signature_of_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, struct buffer *signatures)
{
    static const cl_uint texts[] = {CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES};
    cl_uint count = 0;
    cl_int status = cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status)
        return status;
    size_t whole = fields_begin(signatures, SIGNATURE_KERNEL);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t start = signatures->size, begun = fields_begin(signatures, texts[i]);
        end_text(signatures, start, begun, query_kernel_text(cl, kernel, texts[i], signatures));
    }
    for (cl_uint i = 0; i < count; i++)
        add_parameter(cl, kernel, i, signatures);
    fields_end(signatures, whole);
    return signatures->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

/* By name, since clCreateKernelsInProgram fails on Intel's CPU runtime (2026.2) if the program was
 * built for only some of its devices. */
cl_int signature_of_program(const cl_icd_dispatch *cl, cl_program program,
                            struct buffer *signatures)
{
    struct buffer names = {0};
    cl_int status = query_kernel_names(cl, program, &names);
    char *rest = names.size ? names.data : NULL;
    for (const char *name; !status && (name = strsep(&rest, ";"));) {
        cl_kernel kernel = cl->clCreateKernel(program, name, &status);
        if (!kernel)
            break;
        status = signature_of_kernel(cl, kernel, signatures);
        cl->clReleaseKernel(kernel);
    }
    buffer_free(&names);
    return status;
}

const char *signature_text(struct bytes fields, uint32_t tag)
{
    struct bytes value = fields_find(fields, tag);
    return value.size && value.data[value.size - 1] == '\0' ? value.data : "";
}

static struct bytes find_named(struct bytes fields, uint32_t tag, uint32_t name_tag,
                               const char *name)
{
    for (struct bytes value; fields_next_tagged(&fields, tag, &value);)
        if (strcmp(signature_text(value, name_tag), name) == 0)
            return value;
    return bytes_of("");
}

struct bytes signature_find_kernel(struct bytes signatures, const char *name)
{
    return find_named(signatures, SIGNATURE_KERNEL, CL_KERNEL_FUNCTION_NAME, name);
}

struct bytes signature_find_names(struct bytes signatures, const char *name)
{
    return find_named(signatures, SIGNATURE_NAMES, CL_KERNEL_FUNCTION_NAME, name);
}

/* The fields of the object that a linked kernel came from, or else those of the whole program. */
static struct bytes scope_of(struct bytes signatures, const char *kernel)
{
    struct bytes rest = signatures, wanted = {kernel, strlen(kernel) + 1};
    for (struct bytes object; fields_next_tagged(&rest, SIGNATURE_OBJECT, &object);)
        for (struct bytes names = object, name;
             fields_next_tagged(&names, CL_KERNEL_FUNCTION_NAME, &name);)
            if (bytes_equal(name, wanted))
                return object;
    return signatures;
}

struct bytes signature_find_type(struct bytes signatures, const char *kernel, const char *type)
{
    return find_named(scope_of(signatures, kernel), SIGNATURE_TYPE, CL_KERNEL_ARG_TYPE_NAME, type);
}
