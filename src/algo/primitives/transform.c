/* kiln_transform(): the user's statements for each index. */
#include "algo/primitives/policy.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_transform_text[];

static void find_count(struct call *call)
{
    const struct variable *chosen = NULL;
    for (size_t i = call->variable_count; i-- > 0;) {
        const struct variable *variable = &call->variables[i];
        if (variable->is_buffer &&
            (variable->access & ACCESS_ELEMENT || !chosen || !(chosen->access & ACCESS_ELEMENT)))
            chosen = variable;
    }
    if (chosen)
        call->count = chosen->count;
    else
        call_refuse(call, "none of the variables is a buffer");
}

cl_int kiln_transform(kiln *k, const char *statements, const kiln_variables *variables,
                      const kiln_transform_options *options)
{
    struct call call;
    kiln_transform_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_transform_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, own.source, variables);
    call_add_function(&call, (struct user_function){FUNCTION_STATEMENTS, "kiln_statements",
                                                    "the statement", statements,
                                                    .result = bytes_of("void")});
    variables_find_access(&call);
    find_count(&call);
    call_set_shape(&call, policy_shape(&call, WORK_TRANSFORM, 0, 0));
    call_add_text(&call, primitives_transform_text);
    call_launch(&call, "kiln_transform", call.shape.groups, LAUNCH_LAST);
    return call_end(&call);
}
