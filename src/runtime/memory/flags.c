/* Checking the access flags that buffers, images and shared virtual memory take. */
#include "runtime/memory/flags.h"

#include <inttypes.h>

cl_int flags_check_kernel_access(kiln *k, const char *operation, cl_mem_flags *access)
{
    if (!*access)
        *access = CL_MEM_READ_WRITE;
    if (*access == CL_MEM_READ_WRITE || *access == CL_MEM_READ_ONLY || *access == CL_MEM_WRITE_ONLY)
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "the access 0x%" PRIx64
                      " is not one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY",
                      *access);
}

cl_int flags_check_map_access(kiln *k, const char *operation, cl_map_flags *access)
{
    const cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
    if (!*access)
        *access = both;
    if (!(*access & ~both) || *access == CL_MAP_WRITE_INVALIDATE_REGION)
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "the access 0x%" PRIx64 " is not CL_MAP_READ, CL_MAP_WRITE, both, or "
                      "CL_MAP_WRITE_INVALIDATE_REGION alone",
                      *access);
}
