/* Making a filter, and giving it new weights. */
#include "algo/filter/filter.h"

#include "algo/common/arguments.h"
#include "base/sized.h"

#include <stdlib.h>

static void destroy(void *object)
{
    kiln_filter *filter = object;
    weights_free(&filter->weights);
    buffer_free(&filter->laid_out_doubles);
    for (struct filter_variant *next; filter->variants; filter->variants = next) {
        next = filter->variants->next;
        free(filter->variants);
    }
}

static const kiln_object_kind filter_kind = {sizeof filter_kind, sizeof(kiln_filter), destroy};

cl_int filter_check(kiln *k, const kiln_filter *filter, const char *operation)
{
    if (!report_status(k) && !kiln_object_is(k, filter, &filter_kind))
        kiln_fail(k, operation, CL_INVALID_VALUE, "the filter is none of this kiln's");
    return kiln_status(k);
}

cl_int filter_take_queue(kiln_filter *filter, struct error *error)
{
    kiln *k = filter->k;
    if (!algo_check_queue(k, filter->device, error) && filter->queue != kiln_queue(k) &&
        !kiln_wait(k))
        filter->queue = kiln_queue(k);
    return error->code;
}

/* Weights that are separable only to within the rounding of floats are not separated here. */
cl_mem filter_double_weights(kiln_filter *filter)
{
    if (filter->double_weights)
        return filter->double_weights;
    kiln *k = filter->k;
    struct buffer *laid_out = &filter->laid_out_doubles;
    buffer_free(laid_out);
    filter->separates_in_double =
        weights_lay_out(&filter->weights, KILN_DOUBLE, filter->weights.info.is_separable, laid_out);
    if (laid_out->failed)
        report_out_of_memory(k, "kiln_filter_apply");
    filter->double_weights = kiln_object_keep(
        k, filter, kiln_buffer_from(k, KILN_UNTYPED, 1, laid_out->size, laid_out->data));
    return filter->double_weights;
}

/* A buffer that is too small is released only once the new one has the weights, so that a failure
 * leaves the filter as it was. */
static void upload(kiln_filter *filter, const struct buffer *uploaded)
{
    kiln *k = filter->k;
    struct scratch larger = {0}, *held = &filter->float_weights;
    struct scratch *target = held->size < uploaded->size ? &larger : held;
    kiln_write(k, scratch_reserve(filter->k, filter, target, uploaded->size), uploaded->data,
               uploaded->size);
    if (target == held || kiln_status(k)) {
        kiln_object_drop(k, filter, larger.buffer);
        return;
    }
    cl_mem smaller = held->buffer;
    *held = larger;
    kiln_object_drop(k, filter, smaller);
}

static cl_int set(kiln_filter *filter, const kiln_filter_options *options, const char *operation)
{
    kiln *k = filter->k;
    struct error error = {0};
    struct filter_weights weights = {0};
    kiln_filter_options own;
    sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_filter_options, tuned_for), &error);
    if ((unsigned)own.border > KILN_BORDER_ZERO)
        error_set(&error, CL_INVALID_VALUE, "%u is no border", (unsigned)own.border);
    bool for_gpu = tiling_is_for_gpu(k, own.tuned_for, &error);
    if (!filter_take_queue(filter, &error) && !weights_prepare(&weights, &own, &error))
        upload(filter, &weights.uploaded);
    if (report_error(k, operation, &error)) {
        weights_free(&weights);
        return kiln_status(k);
    }
    weights_free(&filter->weights);
    filter->weights = weights;
    kiln_object_drop(k, filter, filter->double_weights);
    filter->double_weights = NULL;
    filter->border = own.border;
    filter->strip_size = own.strip_size;
    filter->for_gpu = for_gpu;
    return CL_SUCCESS;
}

kiln_filter *kiln_filter_create(kiln *k, const kiln_filter_options *options)
{
    kiln_filter *filter = kiln_object_create(k, &filter_kind);
    if (!filter)
        return NULL;
    filter->k = k;
    filter->device = kiln_device(k);
    filter->queue = kiln_queue(k);
    if (!set(filter, options, __func__))
        return filter;
    kiln_release(k, filter);
    return NULL;
}

cl_int kiln_filter_set(kiln *k, kiln_filter *filter, const kiln_filter_options *options)
{
    return filter_check(k, filter, __func__) ? kiln_status(k) : set(filter, options, __func__);
}

const kiln_filter_info *kiln_filter_describe(kiln *k, const kiln_filter *filter)
{
    return filter_check(k, filter, __func__) ? NULL : &filter->weights.info;
}
