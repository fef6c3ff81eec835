/* kiln_random(): choosing how the generator's words become numbers. */
#include "algo/primitives/policy.h"
#include "algo/primitives/run.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

extern const char primitives_normal_text[], primitives_random_text[];

/* The ways in kernels/random.cl. */
enum drawing {
    DRAW_BITS,
    DRAW_WHOLE,
    DRAW_UNIFORM,
    DRAW_NORMAL
};

static enum drawing add_normal(struct call *call, const kiln_random_options *options,
                               struct element number)
{
    double greatest = number.type == KILN_FLOAT ? FLT_MAX : DBL_MAX;
    if (!element_has_fraction(number))
        call_refuse(call, "KILN_NORMAL needs float or double, not %s", kiln_type_name(number.type));
    else if (options->low != 0 || options->high != 0)
        call_refuse(call, "low and high are only for KILN_UNIFORM");
    else if (!(fabs(options->mean) <= greatest && options->deviation >= 0 &&
               options->deviation <= greatest))
        call_refuse(call, "mean and deviation must be finite, and the second not negative");
    if (call_has_failed(call))
        return DRAW_NORMAL;
    variables_add_real(call, "mean", number.type, options->mean);
    variables_add_real(call, "deviation", number.type,
                       options->deviation > 0 ? options->deviation : 1);
    return DRAW_NORMAL;
}

static enum drawing add_uniform(struct call *call, const kiln_random_options *options,
                                struct element number)
{
    double low = options->low, high = options->high;
    bool is_default = low == 0 && high == 0;
    if (options->mean != 0 || options->deviation != 0)
        call_refuse(call, "mean and deviation are only for KILN_NORMAL");
    if (element_is_integer(number) && is_default)
        return DRAW_BITS;
    if (element_is_integer(number)) {
        struct whole_range range = element_read_range(number, low, high, true, &call->error);
        variables_add_number(call, "low", KILN_ULONG, range.low);
        variables_add_number(call, "last", KILN_ULONG, range.span);
        return DRAW_WHOLE;
    }
    high = is_default ? 1 : high;
    if (element_round_range(number, &low, &high, &call->error))
        return DRAW_UNIFORM;
    variables_add_real(call, "low", number.type, low);
    variables_add_real(call, "width", number.type, high - low);
    variables_add_real(call, "last", number.type,
                       number.size == 4 ? nextafterf((float)high, (float)low)
                                        : nextafter(high, low));
    return DRAW_UNIFORM;
}

cl_int kiln_random(kiln *k, cl_mem out, const kiln_random_options *options)
{
    struct call call;
    kiln_random_options own;
    if (!call_begin(&call, k, __func__, &own, sizeof own, options,
                    SIZE_THROUGH(kiln_random_options, when)))
        return kiln_status(k);
    call_take_options(&call, own.when, NULL, NULL);
    struct variable *output =
        variables_add_buffer(&call, "out", out, own.type_name, WRITES_ELEMENT);
    if (!output->element.type)
        call_refuse(&call, "out must hold numbers or vectors");
    else if ((unsigned)own.distribution > KILN_NORMAL)
        call_refuse(&call, "the distribution is no kiln_distribution");
    if (call_has_failed(&call))
        return call_end(&call);

    /* Vectors are filled lane by lane. */
    struct element number = element_of(kiln_type_scalar(output->element.type));
    call.count = output->count = output->count * (output->element.size / number.size);
    output->element = number;
    enum drawing drawing = own.distribution == KILN_NORMAL ? add_normal(&call, &own, number)
                                                           : add_uniform(&call, &own, number);
    variables_add_number(&call, "seed", KILN_ULONG, own.seed);
    variables_add_number(&call, "stream", KILN_ULONG, own.stream);
    variables_add_number(&call, "counter", KILN_ULONG, own.counter);

    /* A counter gives 16 bytes. A whole number in a range takes at least twice its own size,
     * so that its bias is too small to see. */
    size_t per_counter = drawing == DRAW_WHOLE ? (number.size == 8 ? 1 : 2) : 16 / number.size;
    struct launch_shape shape = policy_shape(&call, WORK_TRANSFORM, 0, 0);
    shape.chunk = MAX(shape.chunk, per_counter);
    shape.rows = 1;
    shape.span = roundup(shape.span, shape.group * shape.chunk);
    shape.groups = howmany(MAX(call.count, 1), shape.span);
    call_set_shape(&call, shape);
    call_define(&call, "DRAWING", drawing);
    call_define(&call, "PER_COUNTER", per_counter);
    call_define(&call, "SIZE", number.size);
    if (drawing == DRAW_NORMAL)
        call_add_text(&call, primitives_normal_text);
    call_add_text(&call, primitives_random_text);
    call_launch(&call, "kiln_random", shape.groups, LAUNCH_LAST);
    return call_end(&call);
}
