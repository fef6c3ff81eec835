/* The description of one call of a primitive. */
#include "algo/primitives/call.h"

#include <stdarg.h>

bool call_has_failed(const struct call *call)
{
    return call->error.code || kiln_status(call->k);
}

void call_refuse(struct call *call, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    error_vset(&call->error, CL_INVALID_VALUE, format, values);
    va_end(values);
}

void call_check_precision(struct call *call, const char *name, struct element element)
{
    if (kiln_type_scalar(element.type) == KILN_DOUBLE && !call->device->has_double)
        error_set(&call->error, CL_INVALID_OPERATION, "%s is double, which %s does not have", name,
                  call->device->name);
}

void call_add_function(struct call *call, struct user_function function)
{
    if (!function.text || !expression_next_token(&(const char *){function.text}).size)
        call_refuse(call, "%s is %s", function.label, function.text ? "empty" : "NULL");
    else
        call->functions[call->function_count++] = function;
}

void call_define(struct call *call, const char *name, uint64_t number)
{
    call->settings[call->setting_count++] = (struct setting){name, number, bytes_of("")};
}

void call_define_type(struct call *call, const char *name, struct element element)
{
    call->settings[call->setting_count++] = (struct setting){name, element.size, element.name};
    call_check_precision(call, "the result", element);
}

void call_add_text(struct call *call, const char *text)
{
    call->texts[call->text_count++] = text;
}
