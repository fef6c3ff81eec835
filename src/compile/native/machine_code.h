/* Taking machine code from the driver's own cache, which saves compiling it again. Thread-safe. */
#ifndef COMPILE_NATIVE_MACHINE_CODE_H
#define COMPILE_NATIVE_MACHINE_CODE_H

#include "compile/key/request.h"
#include "compile/key/target.h"

/* Appends the code that the driver makes when it loads `binary`, which is followed by a NUL, with
 * the request's options. The backend has one target. Returns false unless the driver's cache has
 * that code, whole and for certain.
 *
 * A process's first call for a device and its options takes a small compile, of about 10 ms. */
bool machine_code_take(const struct backend *backend, const struct request *request,
                       struct bytes binary, struct buffer *code);

#endif
