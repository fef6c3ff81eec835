/* The little that Kiln reads in a SPIR-V module. */
#ifndef COMPILE_NATIVE_SPIRV_H
#define COMPILE_NATIVE_SPIRV_H

#include "base/error.h"

bool spirv_is_recognised(struct bytes contents);

/* Checks that a module is complete and is for OpenCL. Drivers' translators end the process on a
 * module that is not.
 */
cl_int spirv_check(struct bytes module, const char *name, struct error *error);

/* Appends SIGNATURE_NAMES fields (signature.h), since PoCL 7.1 reports no parameter names for
 * SPIR-V. */
void spirv_add_names(struct bytes module, struct buffer *signatures);

#endif
