/* Sticky errors, on a kiln or on the calling thread. */
#include "runtime/state.h"

#include <pthread.h>

static _Thread_local struct error thread_error;
static pthread_key_t cleanup;
static bool has_cleanup;

static void free_message(void *error)
{
    error_clear(error);
}

static void create_cleanup(void)
{
    has_cleanup = pthread_key_create(&cleanup, free_message) == 0;
}

cl_int state_report(kiln *k, const char *operation, struct error *cause)
{
    cl_int code = cause->code;
    if (code && !k) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, create_cleanup);
        if (has_cleanup)
            pthread_setspecific(cleanup, &thread_error);
        error_clear(&thread_error);
    }
    error_report(k ? &k->error : &thread_error, operation, cause);
    return code;
}

cl_int state_fail(kiln *k, const char *operation, cl_int code, const char *format, ...)
{
    struct error cause = {0};
    va_list values;
    va_start(values, format);
    error_vset(&cause, code, format, values);
    va_end(values);
    state_report(k, operation, &cause);
    return code;
}

cl_int state_out_of_memory(kiln *k, const char *operation)
{
    struct error cause = {0};
    error_out_of_memory(&cause);
    return state_report(k, operation, &cause);
}

cl_int state_check_call(kiln *k, const char *operation, cl_int code, const char *function)
{
    if (code == CL_SUCCESS)
        return code;
    struct error cause = {0};
    error_check(&cause, code, function);
    return state_report(k, operation, &cause);
}

cl_int state_read_sized(kiln *k, const char *operation, void *own, size_t own_size,
                        const void *given, size_t first_size)
{
    struct error cause = {0};
    sized_read(own, own_size, given, first_size, &cause);
    return state_report(k, operation, &cause);
}

cl_int state_skipped(const kiln *k)
{
    /* The NULL may come from a failed open on another thread, whose error this thread does not
     * have. It must still count as a failure. */
    if (!k && !thread_error.code)
        state_fail(NULL, "kiln", CL_INVALID_VALUE, "the kiln is NULL");
    return kiln_status(k);
}

/* After a fork, every kiln has failed for good. */
static const struct error *error_of(const kiln *k)
{
    struct error cause = {0};
    if (k && !k->error.code && fork_check(&cause))
        state_report((kiln *)k, "kiln", &cause);
    return k ? &k->error : &thread_error;
}

cl_int kiln_status(const kiln *k)
{
    return error_of(k)->code;
}

const char *kiln_error(const kiln *k)
{
    return error_text(error_of(k));
}

cl_int kiln_error_clear(kiln *k)
{
    cl_int code = kiln_status(k);
    error_clear(k ? &k->error : &thread_error);
    return code;
}

cl_int kiln_check(kiln *k, const char *operation, cl_int code)
{
    if (!state_check(k))
        state_check_call(k, operation ? operation : "OpenCL", code, "the call");
    return kiln_status(k);
}

const char *kiln_code_name(cl_int code)
{
    return error_code_name(code);
}

cl_int kiln_fail(kiln *k, const char *operation, cl_int code, const char *cause)
{
    if (code && (!k || !kiln_status(k)))
        state_fail(k, operation ? operation : __func__, code, "%s", cause ? cause : "it failed");
    return kiln_status(k);
}
