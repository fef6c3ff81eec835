/* What is checked before a driver is given SPIR-V. */
#ifndef RUNTIME_PROGRAM_SPIRV_H
#define RUNTIME_PROGRAM_SPIRV_H

#include "base/error.h"
#include "compile/request.h"

#include <kiln/device.h>

bool spirv_is_recognised(struct bytes contents);

/* That it is whole, and for OpenCL. Drivers' translators end the process on a module that is not.
 */
cl_int spirv_check(struct bytes module, const char *name, struct error *error);

cl_int spirv_check_device(const kiln_device_info *device, const struct request *request,
                          struct error *error);

#endif
