/* A trial load: proving that a binary loads as a hit would load it, and has the right kernels. */
#ifndef COMPILE_NATIVE_TRIAL_H
#define COMPILE_NATIVE_TRIAL_H

#include "compile/key/request.h"
#include "compile/key/target.h"

/* Loads `binary` on a backend of one target. For an executable, also checks that it has exactly the
 * kernels of `signatures` (signature.h). It leaves no object behind. */
cl_int trial_load(const struct backend *backend, const struct request *request, struct bytes binary,
                  struct bytes signatures, struct error *error);

#endif
