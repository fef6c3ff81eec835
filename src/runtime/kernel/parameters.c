/* A kernel's signature in the form that callers and launches read. */
#include "runtime/kernel/parameters.h"

#include "base/type.h"
#include "cache/format/fields.h"
#include "compile/native/loader.h"
#include "compile/native/signature.h"

#include <stdlib.h>
#include <string.h>

static kiln_parameter_kind kind_of(struct bytes fields, const char *type)
{
    uint64_t access = fields_find_number(fields, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    if (fields_find_number(fields, CL_KERNEL_ARG_TYPE_QUALIFIER) & CL_KERNEL_ARG_TYPE_PIPE ||
        strcmp(type, "queue_t") == 0)
        return KILN_PARAMETER_UNKNOWN;
    if (strcmp(type, "sampler_t") == 0)
        return KILN_PARAMETER_SAMPLER;
    if (access && access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type, '*'))
        return KILN_PARAMETER_IMAGE;
    switch (fields_find_number(fields, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return KILN_PARAMETER_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return KILN_PARAMETER_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return KILN_PARAMETER_LOCAL;
    case CL_KERNEL_ARG_ADDRESS_PRIVATE:
        return KILN_PARAMETER_VALUE;
    default:
        return KILN_PARAMETER_UNKNOWN;
    }
}

static kiln_parameter read_one(struct bytes fields, struct bytes signatures, const char *kernel)
{
    const char *type = signature_text(fields, CL_KERNEL_ARG_TYPE_NAME);
    kiln_parameter parameter = {
        .kind = kind_of(fields, type),
        .type = type_parse(bytes_of(type)),
        .name = signature_text(fields, CL_KERNEL_ARG_NAME),
        .type_name = type,
        .is_const =
            fields_find_number(fields, CL_KERNEL_ARG_TYPE_QUALIFIER) & CL_KERNEL_ARG_TYPE_CONST,
    };
    parameter.any_sign = fields_find_number(signatures, SIGNATURE_ANY_SIGN);
    struct bytes named =
        parameter.type ? bytes_of("") : signature_find_type(signatures, kernel, type);
    kiln_type base = (kiln_type)fields_find_number(named, SIGNATURE_BASE_TYPE);
    if (type_size(base))
        parameter.type = base;
    if (parameter.kind == KILN_PARAMETER_VALUE)
        parameter.size =
            parameter.type ? type_size(parameter.type) : fields_find_number(named, SIGNATURE_SIZE);
    return parameter;
}

cl_int parameters_read(struct parameters *parameters, cl_kernel kernel, const char *name,
                       struct bytes stored)
{
    struct bytes fields = signature_find_kernel(stored, name);
    if (fields.size == 0) {
        cl_int status = signature_of_kernel(&loader_dispatch, kernel, &parameters->queried);
        if (status)
            return status;
        fields = fields_find(buffer_bytes(&parameters->queried), SIGNATURE_KERNEL);
    }
    size_t count = 0;
    for (struct bytes rest = fields, one; fields_next_tagged(&rest, SIGNATURE_PARAMETER, &one);)
        count++;
    parameters->list = calloc(count + 1, sizeof *parameters->list);
    parameters->pointers = calloc(count + 1, sizeof *parameters->pointers);
    if (!parameters->list || !parameters->pointers)
        return CL_OUT_OF_HOST_MEMORY;

    struct bytes rest = fields, one, names = signature_find_names(stored, name), known;
    for (size_t i = 0; fields_next_tagged(&rest, SIGNATURE_PARAMETER, &one); i++) {
        parameters->list[i] = read_one(one, stored, name);
        if (fields_next_tagged(&names, CL_KERNEL_ARG_NAME, &known) && known.size &&
            !known.data[known.size - 1] && !*parameters->list[i].name)
            parameters->list[i].name = known.data;
        parameters->pointers[i] = &parameters->list[i];
    }
    parameters->signature =
        (kiln_signature){signature_text(fields, CL_KERNEL_FUNCTION_NAME),
                         signature_text(fields, CL_KERNEL_ATTRIBUTES), parameters->pointers, count};
    return CL_SUCCESS;
}

void parameters_free(struct parameters *parameters)
{
    free(parameters->list);
    free(parameters->pointers);
    buffer_free(&parameters->queried);
}
