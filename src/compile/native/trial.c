/* Loading a binary on trial. */
#include "compile/native/trial.h"

#include "cache/format/fields.h"
#include "compile/native/compiler.h"
#include "compile/native/signature.h"

static void compare_kernels(const cl_icd_dispatch *cl, cl_program program, struct bytes signatures,
                            struct error *error)
{
    size_t count = 0, listed = 0;
    for (struct bytes signature; fields_next_tagged(&signatures, SIGNATURE_KERNEL, &signature);
         count++) {
        cl_int status = CL_SUCCESS;
        cl_kernel kernel = cl->clCreateKernel(
            program, signature_text(signature, CL_KERNEL_FUNCTION_NAME), &status);
        error_check(error, status, "clCreateKernel");
        if (kernel)
            cl->clReleaseKernel(kernel);
    }
    cl->clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof listed, &listed, NULL);
    if (listed != count)
        error_set(error, CL_INVALID_BINARY, "it has %zu kernels, not %zu", listed, count);
}

cl_int trial_load(const struct backend *backend, const struct request *request, struct bytes binary,
                  struct bytes signatures, struct error *error)
{
    cl_program program = compiler_load(backend, request, &binary, error);
    if (program && request_is_executable(request))
        compare_kernels(backend->cl, program, signatures, error);
    if (program)
        backend->cl->clReleaseProgram(program);
    return error->code;
}
