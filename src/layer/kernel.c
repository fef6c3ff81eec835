/* Tracks the kernels of tracked programs. Each keeps its program alive. A kernel made from a hidden
 * program answers queries as if it came from the application's. Setting arguments and launching go
 * straight to the driver. */
#include "cache/format/fields.h"
#include "compile/native/answer.h"
#include "compile/native/signature.h"
#include "driver/query.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/reply.h"

#include <stdlib.h>

struct origin {
    struct tracked_program *program;
    struct cached_build *cached; /* NULL if the driver built the program */
    struct bytes signature;      /* points into `cached` */
};

struct tracked_kernel {
    UT_hash_handle hh;
    cl_kernel handle;
    size_t references;
    struct origin origin;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tracked_kernel *kernels;

/* Where a kernel came from, or all zeros if it is not tracked. Valid while the caller holds the
 * kernel. */
static struct origin origin_of(cl_kernel handle)
{
    const struct tracked_kernel *kernel;
    pthread_mutex_lock(&mutex);
    HASH_FIND_PTR(kernels, &handle, kernel);
    struct origin origin = kernel ? kernel->origin : (struct origin){0};
    pthread_mutex_unlock(&mutex);
    return origin;
}

static void origin_close(struct origin origin)
{
    cached_build_release(origin.cached);
    program_leave(origin.program);
}

/* Finds the program to make kernels from. Drivers differ in what they say when asked for the
 * kernels of a compiled object, so in that case the skipped build is run and the driver answers. */
static struct origin origin_open(cl_program handle)
{
    struct origin origin = {.program = program_use(handle)};
    origin.cached = program_cache_hit(origin.program);
    if (origin.cached && origin.cached->request.step != STEP_LINK &&
        !request_is_executable(&origin.cached->request)) {
        cached_build_release(origin.cached);
        program_lock_and_run_skipped_build(origin.program);
        origin.cached = NULL;
    }
    return origin;
}

static struct bytes find_signature(const struct cached_build *cached, cl_kernel handle)
{
    struct buffer name = {0};
    query_kernel_text(&next, handle, CL_KERNEL_FUNCTION_NAME, &name);
    struct bytes signature =
        signature_find_kernel(buffer_bytes(&cached->built.signatures), buffer_text(&name));
    buffer_free(&name);
    return signature;
}

static void destroy(struct tracked_kernel *kernel)
{
    atomic_fetch_sub(&kernel->origin.program->kernels, 1);
    origin_close(kernel->origin);
    free(kernel);
}

/* If memory runs out the kernel still works, but its queries reveal the hidden program. */
static void track(cl_kernel handle, struct origin origin)
{
    struct tracked_kernel *kernel = handle && origin.program ? malloc(sizeof *kernel) : NULL;
    if (!kernel)
        return;
    *kernel = (struct tracked_kernel){
        .handle = handle,
        .references = 1,
        .origin = {program_use(origin.program->handle), cached_build_retain(origin.cached),
                   origin.cached ? find_signature(origin.cached, handle) : bytes_of("")}};
    atomic_fetch_add(&origin.program->kernels, 1);
    pthread_mutex_lock(&mutex);
    HASH_ADD_PTR(kernels, handle, kernel);
    bool added = TABLE_ADDED(kernel);
    pthread_mutex_unlock(&mutex);
    if (!added)
        destroy(kernel);
}

/* PoCL treats a library that it linked as a program with no kernels, but one that it loaded from a
 * binary as unbuilt. A skipped link cannot be run later, so the stored answer is used. */
static bool is_empty_library(const struct cached_build *cached)
{
    struct answer answer;
    return cached && !request_is_executable(&cached->request) &&
           answer_find(buffer_bytes(&cached->built.signatures), CL_PROGRAM_NUM_KERNELS, &answer) &&
           !answer.status;
}

static cl_kernel CL_API_CALL create(cl_program program, const char *name, cl_int *status)
{
    struct origin origin = origin_open(program);
    cl_kernel kernel =
        next.clCreateKernel(origin.cached ? origin.cached->built.program : program, name, status);
    if (status && *status == CL_INVALID_PROGRAM_EXECUTABLE && is_empty_library(origin.cached))
        *status = CL_INVALID_KERNEL_NAME;
    track(kernel, origin);
    origin_close(origin);
    return kernel;
}

/* Sorts kernels into the order that the driver gave when it compiled, which the stored signatures
 * keep. A program loaded from a binary may list them in another. */
static int compare_signature_order(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)origin_of(*(const cl_kernel *)a).signature.data;
    uintptr_t second = (uintptr_t)origin_of(*(const cl_kernel *)b).signature.data;
    return (first > second) - (first < second);
}

static cl_int CL_API_CALL create_all(cl_program program, cl_uint capacity, cl_kernel *made,
                                     cl_uint *count)
{
    struct origin origin = origin_open(program);
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    cl_int status = next.clCreateKernelsInProgram(
        origin.cached ? origin.cached->built.program : program, capacity, made, count);
    if (status == CL_INVALID_PROGRAM_EXECUTABLE && is_empty_library(origin.cached)) {
        status = CL_SUCCESS;
        *count = 0;
    }
    if (!status && made && *count <= capacity) {
        for (size_t i = 0; i < *count; i++)
            track(made[i], origin);
        if (origin.cached)
            qsort(made, *count, sizeof *made, compare_signature_order);
    }
    origin_close(origin);
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *status)
{
    cl_kernel kernel = next.clCloneKernel(original, status);
    track(kernel, origin_of(original));
    return kernel;
}

static cl_int CL_API_CALL retain(cl_kernel handle)
{
    cl_int status = next.clRetainKernel(handle);
    struct tracked_kernel *kernel;
    pthread_mutex_lock(&mutex);
    HASH_FIND_PTR(kernels, &handle, kernel);
    if (kernel && !status)
        kernel->references++;
    pthread_mutex_unlock(&mutex);
    return status;
}

/* The kernel leaves the table first, because the driver may reuse its address at once. */
static cl_int CL_API_CALL release(cl_kernel handle)
{
    struct tracked_kernel *kernel;
    pthread_mutex_lock(&mutex);
    HASH_FIND_PTR(kernels, &handle, kernel);
    bool is_unused = kernel && --kernel->references == 0;
    if (is_unused)
        HASH_DEL(kernels, kernel);
    pthread_mutex_unlock(&mutex);
    cl_int status = next.clReleaseKernel(handle);
    if (is_unused)
        destroy(kernel);
    return status;
}

static cl_int CL_API_CALL describe(cl_kernel kernel, cl_kernel_info name, size_t capacity,
                                   void *value, size_t *size)
{
    struct origin origin = {0};
    if (name == CL_KERNEL_PROGRAM || name == CL_KERNEL_ATTRIBUTES)
        origin = origin_of(kernel);
    struct reply reply = {capacity, value, size};
    struct bytes attributes = fields_find(origin.signature, CL_KERNEL_ATTRIBUTES);
    if (origin.cached && name == CL_KERNEL_PROGRAM)
        return reply_with(reply, &origin.program->handle, sizeof(cl_program));
    if (attributes.size)
        return reply_with(reply, attributes.data, attributes.size);
    return next.clGetKernelInfo(kernel, name, capacity, value, size);
}

static bool find_answer(struct origin origin, const struct target *target, cl_uint query,
                        struct answer *answer)
{
    return origin.cached &&
           answer_find_for_kernel(buffer_bytes(&origin.cached->built.signatures),
                                  signature_text(origin.signature, CL_KERNEL_FUNCTION_NAME), target,
                                  query, answer);
}

static cl_int CL_API_CALL describe_work_group(cl_kernel kernel, cl_device_id device,
                                              cl_kernel_work_group_info name, size_t capacity,
                                              void *value, size_t *size)
{
    cl_int status = next.clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size);
    if (status || name != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        return status;
    struct origin origin = origin_of(kernel);
    struct answer answer;
    if (origin.cached &&
        find_answer(origin,
                    &origin.cached->targets[cached_build_nearest_index(origin.cached, device)],
                    name, &answer) &&
        !answer.status)
        return reply_with((struct reply){capacity, value, size}, answer.value.data,
                          answer.value.size);
    return status;
}

static cl_int CL_API_CALL describe_parameter(cl_kernel kernel, cl_uint index,
                                             cl_kernel_arg_info name, size_t capacity, void *value,
                                             size_t *size)
{
    struct origin origin = origin_of(kernel);
    struct bytes rest = origin.signature, parameter;
    bool is_stored = true;
    for (size_t i = 0; is_stored && i <= index; i++)
        is_stored = fields_next_tagged(&rest, SIGNATURE_PARAMETER, &parameter);
    cl_uint wrong = is_stored ? 0 : ANSWER_WRONG_INDEX;
    if (name < CL_KERNEL_ARG_ADDRESS_QUALIFIER || name > CL_KERNEL_ARG_NAME)
        wrong += ANSWER_WRONG_NAME;
    struct answer refusal;
    if (wrong)
        return find_answer(origin, NULL, wrong, &refusal)
                   ? refusal.status
                   : next.clGetKernelArgInfo(kernel, index, name, capacity, value, size);

    struct reply reply = {capacity, value, size};
    struct bytes answer = fields_find(parameter, name);
    if (!answer.size)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    if (name == CL_KERNEL_ARG_NAME || name == CL_KERNEL_ARG_TYPE_NAME)
        return reply_with(reply, answer.data, answer.size);
    cl_bitfield bits = fields_find_number(parameter, name);
    cl_uint word = (cl_uint)bits;
    return name == CL_KERNEL_ARG_TYPE_QUALIFIER ? reply_with(reply, &bits, sizeof bits)
                                                : reply_with(reply, &word, sizeof word);
}

void kernel_forget_all(void)
{
    struct tracked_kernel *kernel = kernels;
    HASH_CLEAR(hh, kernels);
    for (struct tracked_kernel *following; kernel; kernel = following) {
        following = kernel->hh.next;
        destroy(kernel);
    }
}

void kernel_install(cl_icd_dispatch *table)
{
    table->clCreateKernel = create;
    table->clCreateKernelsInProgram = create_all;
    table->clCloneKernel = clone_kernel;
    table->clRetainKernel = retain;
    table->clReleaseKernel = release;
    table->clGetKernelInfo = describe;
    table->clGetKernelArgInfo = describe_parameter;
    table->clGetKernelWorkGroupInfo = describe_work_group;
}
