/* Keeps PoCL from compiling when a worker asks it for a binary.
 *
 * Before an export, PoCL 3.1 to 7.1 compile every kernel for work-groups of any size, which often
 * takes longer than the program's own compiles. By default a CPU does not run that code: each
 * launch gets code for its own size, made from the bitcode in the binary. PoCL's device modules
 * reach the compile through a symbol of its main library, and the finisher's program defines that
 * symbol first. A PoCL that is linked otherwise compiles as usual, and its entries are as good. */
#include "base/error.h"
#include "os/library.h"

#include <string.h>

typedef int export_function(cl_program program, cl_uint device_index);

__attribute__((visibility("default"))) export_function pocl_driver_build_poclbinary;

int pocl_driver_build_poclbinary(cl_program program, cl_uint device_index)
{
    cl_device_id device = NULL; /* a worker's programs have one */
    cl_device_type type = 0;
    if (!clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof device, &device, NULL))
        clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (type & CL_DEVICE_TYPE_CPU)
        return CL_SUCCESS;
    void *symbol = os_loaded_symbol(os_library_named("libpocl").path, __func__);
    export_function *original;
    memcpy(&original, &symbol, sizeof original);
    return symbol ? original(program, device_index) : CL_INVALID_OPERATION;
}
