/* What a driver says about a program's kernels. */
#include "compile/signature.h"

#include "base/type.h"
#include "cache/fields.h"
#include "compile/guarded.h"
#include "compile/query.h"

#include <stdio.h>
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

size_t signature_type_size(struct bytes signatures, const char *type)
{
    return fields_find_number(find_named(signatures, SIGNATURE_TYPE, CL_KERNEL_ARG_TYPE_NAME, type),
                              SIGNATURE_SIZE);
}

/* Appends each type name once, as a field. */
static void list_unknown_value_types(struct bytes signatures, struct buffer *types)
{
    for (struct bytes kernel; fields_next_tagged(&signatures, SIGNATURE_KERNEL, &kernel);) {
        for (struct bytes parameter;
             fields_next_tagged(&kernel, SIGNATURE_PARAMETER, &parameter);) {
            const char *type = signature_text(parameter, CL_KERNEL_ARG_TYPE_NAME);
            if (fields_find_number(parameter, CL_KERNEL_ARG_ADDRESS_QUALIFIER) !=
                    CL_KERNEL_ARG_ADDRESS_PRIVATE ||
                !*type || type_parse(bytes_of(type)) || strcmp(type, "sampler_t") == 0 ||
                find_named(buffer_bytes(types), SIGNATURE_TYPE, CL_KERNEL_ARG_TYPE_NAME, type).size)
                continue;
            fields_add(types, SIGNATURE_TYPE, parameter);
        }
    }
}

static size_t read_probe(const struct site *site, cl_program probe, size_t number)
{
    char name[64];
    snprintf(name, sizeof name, "kiln_size_%zu", number);
    size_t group[3] = {0};
    cl_kernel kernel = site->cl->clCreateKernel(probe, name, NULL);
    if (kernel) {
        site->cl->clGetKernelWorkGroupInfo(kernel, site->targets[0]->device,
                                           CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group,
                                           NULL);
        site->cl->clReleaseKernel(kernel);
    }
    return group[0];
}

/* A required work-group size is the one number of a kernel that can be read without running it. */
static cl_program build_probe(const struct plan *plan, struct bytes types, bool *is_current)
{
    const struct request *request = plan->request;
    struct buffer source = {0}, logs = {0};
    buffer_add(&source, request->source);
    struct bytes type;
    for (size_t i = 0; fields_next_tagged(&types, SIGNATURE_TYPE, &type); i++)
        buffer_format(&source,
                      "\n\n__kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1)))\n"
                      "void kiln_size_%zu(void) {}\n",
                      signature_text(type, CL_KERNEL_ARG_TYPE_NAME), i);
    struct request probe = *request;
    probe.source = buffer_bytes(&source);
    cl_program program = NULL;
    struct error ignored = {0};
    struct plan same_headers = *plan;
    same_headers.request = &probe;
    *is_current = !guarded_compile(&same_headers, NULL, &program, &logs, &ignored);
    error_clear(&ignored);
    buffer_free(&source);
    buffer_free(&logs);
    return program;
}

bool signature_measure_types(const struct plan *plan, struct buffer *signatures)
{
    const struct site *site = plan->site;
    if (!site_driver(site)->ignores_value_sizes || plan->request->step != STEP_BUILD ||
        plan->request->is_il)
        return true;
    bool is_current = true;
    struct buffer types = {0};
    list_unknown_value_types(buffer_bytes(signatures), &types);
    struct bytes rest = buffer_bytes(&types), type;
    cl_program probe = rest.size ? build_probe(plan, rest, &is_current) : NULL;
    for (size_t i = 0; probe && fields_next_tagged(&rest, SIGNATURE_TYPE, &type); i++) {
        size_t begun = fields_begin(signatures, SIGNATURE_TYPE);
        fields_add(signatures, CL_KERNEL_ARG_TYPE_NAME, fields_find(type, CL_KERNEL_ARG_TYPE_NAME));
        fields_add_number(signatures, SIGNATURE_SIZE, read_probe(site, probe, i));
        fields_end(signatures, begun);
    }
    if (probe)
        site->cl->clReleaseProgram(probe);
    buffer_free(&types);
    return is_current;
}
