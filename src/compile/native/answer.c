/* Recording and finding a driver's answers about a program. */
#include "compile/native/answer.h"

#include "cache/format/fields.h"
#include "compile/native/signature.h"
#include "driver/query.h"

/* These numbers are stored. */
enum {
    TAG_QUERY = 1,
    TAG_NEGATED_STATUS = 2,
    TAG_VALUE = 3,
    TAG_KERNEL = 4,
    TAG_IDENTITY = 5
};

struct question {
    cl_uint query;
    const char *kernel;          /* NULL for the program */
    const struct target *target; /* NULL for any */
};

static struct bytes identity_of(struct question question)
{
    return question.target ? digest_bytes(&question.target->identity_digest) : bytes_of("");
}

static void record(struct buffer *signatures, struct question question, cl_int status,
                   struct buffer *value)
{
    size_t begun = fields_begin(signatures, SIGNATURE_ANSWER);
    fields_add_number(signatures, TAG_QUERY, question.query);
    fields_add(signatures, TAG_KERNEL, bytes_of(question.kernel ? question.kernel : ""));
    fields_add(signatures, TAG_IDENTITY, identity_of(question));
    fields_add_number(signatures, TAG_NEGATED_STATUS, (uint64_t)(-(int64_t)status));
    fields_add(signatures, TAG_VALUE, buffer_bytes(value));
    fields_end(signatures, begun);
    signatures->failed |= value->failed;
    buffer_free(value);
}

/* Records the options only if the driver has reworded them, and they have no -I, since builds with
 * other -I paths share the entry. */
static void record_options(const struct backend *backend, const struct request *request,
                           cl_program program, struct buffer *signatures)
{
    struct buffer options = {0};
    cl_int status =
        query_build_options(backend->cl, program, backend->targets[0]->device, &options);
    if (!bytes_equal(buffer_bytes(&options), request->options) &&
        !bytes_contain(buffer_bytes(&options), "-I")) {
        buffer_append(&options, "", 1);
        record(signatures, (struct question){.query = CL_PROGRAM_BUILD_OPTIONS}, status, &options);
    }
    buffer_free(&options);
}

static void record_kernel(const struct backend *backend, cl_kernel kernel, const char *name,
                          struct buffer *signatures)
{
    const cl_uint query = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    for (size_t i = 0; i < backend->target_count; i++) {
        size_t multiple = 0;
        struct buffer value = {0};
        cl_int status = backend->cl->clGetKernelWorkGroupInfo(
            kernel, backend->targets[i]->device, query, sizeof multiple, &multiple, NULL);
        buffer_append(&value, &multiple, sizeof multiple);
        record(signatures, (struct question){query, name, backend->targets[i]}, status, &value);
    }
}

static void record_refusals(const struct backend *backend, cl_kernel kernel, const char *name,
                            struct buffer *signatures)
{
    cl_uint count = 0;
    backend->cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint wrong = 1; wrong <= ANSWER_WRONG_INDEX + ANSWER_WRONG_NAME; wrong++) {
        size_t size = 0;
        cl_int status = backend->cl->clGetKernelArgInfo(
            kernel, wrong & ANSWER_WRONG_INDEX ? count : 0,
            wrong & ANSWER_WRONG_NAME ? CL_KERNEL_NUM_ARGS : CL_KERNEL_ARG_NAME, 0, NULL, &size);
        if (status)
            record(signatures, (struct question){wrong, name, NULL}, status, &(struct buffer){0});
    }
}

static void record_kernels(const struct backend *backend, const struct request *request,
                           cl_program program, struct buffer *signatures)
{
    struct buffer answers = {0};
    struct bytes rest = buffer_bytes(signatures), signature;
    while (fields_next_tagged(&rest, SIGNATURE_KERNEL, &signature)) {
        const char *name = signature_text(signature, CL_KERNEL_FUNCTION_NAME);
        cl_kernel kernel = backend->cl->clCreateKernel(program, name, NULL);
        if (!kernel)
            continue;
        record_kernel(backend, kernel, name, &answers);
        /* With argument information these errors are the plain ones, and asking for them would only
         * alarm a checker such as Oclgrind. */
        if (!bytes_contain(request->options, "-cl-kernel-arg-info"))
            record_refusals(backend, kernel, name, &answers);
        backend->cl->clReleaseKernel(kernel);
    }
    buffer_add(signatures, buffer_bytes(&answers));
    signatures->failed |= answers.failed;
    buffer_free(&answers);
}

void answer_record_all(const struct backend *backend, const struct request *request,
                       cl_program program, struct buffer *signatures)
{
    struct buffer value = {0};
    cl_int status = query_program_array(backend->cl, program, CL_PROGRAM_NUM_KERNELS, &value);
    record(signatures, (struct question){.query = CL_PROGRAM_NUM_KERNELS}, status, &value);
    status = query_kernel_names(backend->cl, program, &value);
    buffer_append(&value, "", 1);
    record(signatures, (struct question){.query = CL_PROGRAM_KERNEL_NAMES}, status, &value);
    if (!request_is_executable(request))
        record_options(backend, request, program, signatures);
    record_kernels(backend, request, program, signatures);
}

static bool find(struct bytes signatures, struct question question, struct answer *answer)
{
    for (struct bytes fields; fields_next_tagged(&signatures, SIGNATURE_ANSWER, &fields);) {
        if (fields_find_number(fields, TAG_QUERY) == question.query &&
            bytes_equal(fields_find(fields, TAG_KERNEL),
                        bytes_of(question.kernel ? question.kernel : "")) &&
            bytes_equal(fields_find(fields, TAG_IDENTITY), identity_of(question))) {
            *answer = (struct answer){-(cl_int)fields_find_number(fields, TAG_NEGATED_STATUS),
                                      fields_find(fields, TAG_VALUE)};
            return true;
        }
    }
    return false;
}

bool answer_find(struct bytes signatures, cl_uint query, struct answer *answer)
{
    return find(signatures, (struct question){.query = query}, answer);
}

bool answer_find_for_kernel(struct bytes signatures, const char *kernel,
                            const struct target *target, cl_uint query, struct answer *answer)
{
    return find(signatures, (struct question){query, kernel, target}, answer);
}
