/* The programs of a filter: one for each shape of weights and kind of pixel that it has met. */
#include "algo/filter/filter.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

#define MOST_VARIANTS 16
#define SHARED_TEXTS 5 /* those that come once, before the kernels */

extern const char filter_border_text[], filter_ring_text[], filter_alpha_rule_text[],
    filter_common_text[], filter_alpha_text[], filter_next_pass_text[], filter_gpu_text[],
    filter_cpu_text[];

static const struct {
    const char *kernel, *macro;
} names[PASS_COUNT] = {
    {"whole", "WHOLE"}, {"fused", "FUSED"}, {"across", "ACROSS"}, {"down", "DOWN"}};

static void forget_oldest(kiln_filter *filter)
{
    struct variant **last = &filter->variants;
    for (size_t count = 1; *last && count < MOST_VARIANTS; count++)
        last = &(*last)->next;
    if (!*last)
        return;
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        kiln_object_drop(filter->k, filter, (*last)->kernels[pass]);
    free(*last);
    *last = NULL;
}

struct variant *variant_find(kiln_filter *filter, const struct shape *shape)
{
    struct variant *variant = filter->variants;
    while (variant && memcmp(&variant->shape, shape, sizeof *shape) != 0)
        variant = variant->next;
    if (variant) {
        LL_DELETE(filter->variants, variant);
    } else if ((variant = calloc(1, sizeof *variant))) {
        forget_oldest(filter);
        variant->shape = *shape;
        for (enum pass pass = 0; pass < PASS_COUNT; pass++)
            variant->tilings[pass] = tiling_choose(filter, shape, pass);
    } else {
        report_out_of_memory(filter->k, "kiln_filter_apply");
        return NULL;
    }
    LL_PREPEND(filter->variants, variant);
    return variant;
}

static void describe_type(const char *name, kiln_type type, struct buffer *options)
{
    buffer_format(options, " -D%s=%s", name, kiln_type_name(type));
    if (type == KILN_UCHAR || type == KILN_USHORT)
        buffer_format(options, " -D%s_MAX=%d", name, type == KILN_UCHAR ? UINT8_MAX : UINT16_MAX);
}

static void describe(const struct variant *variant, struct buffer *options)
{
    const struct shape *shape = &variant->shape;
    buffer_format(
        options,
        "-w -DWIDTH=%u -DHEIGHT=%u -DANCHOR_X=%u -DCHANNELS=%u -DIS_ALIGNED=%u -DLANES=%zu",
        shape->width, shape->height, shape->anchor_x, shape->channels, shape->is_aligned,
        tiling_lanes(shape));
    buffer_format(
        options,
        " -DKEEPS_ALPHA=%u -DWEIGHTS_BY_ALPHA=%u -DIS_ABSOLUTE=%u -DIS_DOUBLE=%d -DIS_WHOLE=%d",
        shape->keeps_alpha, shape->weights_by_alpha, shape->is_absolute,
        shape_real(shape) == KILN_DOUBLE,
        shape->to_type != KILN_FLOAT && shape->to_type != KILN_DOUBLE);
    describe_type("PIXEL", shape->type, options);
    describe_type("RESULT", shape->to_type, options);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        const struct tiling *tiling = &variant->tilings[pass];
        const char *name = names[pass].macro;
        buffer_format(options, " -DHAS_%s=%d", name, tiling->rows > 0);
        if (!tiling->rows)
            continue;
        buffer_format(options, " -D%s_VECTORS=%zu -D%s_ROWS=%zu", name, tiling->vectors, name,
                      tiling->rows);
        if (shape->for_gpu)
            buffer_format(options, " -D%s_GROUP_X=%zu -D%s_GROUP_Y=%zu -D%s_UNROLLS=%zu", name,
                          tiling->group_x, name, tiling->group_y, name, tiling->unrolls);
        else
            buffer_format(options, " -D%s_SPAN=%zu", name, tiling->span);
    }
}

cl_kernel variant_kernel(kiln_filter *filter, struct variant *variant, enum pass pass)
{
    if (variant->kernels[pass])
        return variant->kernels[pass];
    const char *texts[SHARED_TEXTS + 2 * PASS_COUNT + 1] = {filter_border_text, filter_ring_text,
                                                            filter_alpha_rule_text,
                                                            filter_common_text, filter_alpha_text};
    for (size_t i = 0; i < PASS_COUNT; i++) {
        texts[SHARED_TEXTS + 2 * i] = filter_next_pass_text;
        texts[SHARED_TEXTS + 2 * i + 1] =
            variant->shape.for_gpu ? filter_gpu_text : filter_cpu_text;
    }
    struct buffer options = {0};
    describe(variant, &options);
    if (options.failed)
        report_out_of_memory(filter->k, "kiln_filter_apply");
    struct kernel_recipe recipe = {variant->shape.for_gpu ? "<kiln>/filter_gpu.cl"
                                                          : "<kiln>/filter_cpu.cl",
                                   texts, buffer_text(&options)};
    cl_kernel kernel = support_kernel(filter->k, recipe, names[pass].kernel);
    buffer_free(&options);
    return variant->kernels[pass] = kiln_object_keep(filter->k, filter, kernel);
}
