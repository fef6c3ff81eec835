/* The one way that a failure is reported: a code and a message. Only the first failure is kept. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/buffer.h"

#include <kiln/error.h>

/* Starts as all zeros. */
struct error {
    cl_int code;
    struct buffer message;
};

/* Records a failure unless there is one already. Returns the recorded code. The message is
 * made by printable_format(), so only the format can break its lines. */
PRINTF_LIKE(3, 4) cl_int error_set(struct error *error, cl_int code, const char *format, ...);
PRINTF_LIKE(3, 0)
cl_int error_vset(struct error *error, cl_int code, const char *format, va_list values);
cl_int error_out_of_memory(struct error *error);

/* Records that a driver's function failed, unless `code` is CL_SUCCESS. */
cl_int error_check(struct error *error, cl_int code, const char *function);

/* Moves `cause` into `error` in the form that users see: the operation first, and the code's name
 * at the end of the first line. Returns the recorded code. */
cl_int error_report(struct error *error, const char *operation, struct error *cause);

const char *error_text(const struct error *error);
void error_clear(struct error *error);
const char *error_code_name(cl_int code);

/* The code's name, or its number if it has none. */
struct code_words {
    char text[48];
};
struct code_words error_code_words(cl_int code);

#endif
