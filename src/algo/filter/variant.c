/* The programs of a filter: one for each shape of weights and kind of pixel that it has met. */
#include "algo/filter/variant.h"

#include "algo/common/kernel.h"
#include "base/report.h"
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

static void drop_oldest(kiln *k, void *owner, struct filter_variant **list)
{
    struct filter_variant **last = list;
    for (size_t count = 1; *last && count < MOST_VARIANTS; count++)
        last = &(*last)->next;
    if (!*last)
        return;
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++)
        kiln_object_drop(k, owner, (*last)->kernels[pass]);
    free(*last);
    *last = NULL;
}

struct filter_variant *variant_find(struct filter_variant **list, const struct filter_shape *shape)
{
    struct filter_variant *variant = *list;
    while (variant && memcmp(&variant->shape, shape, sizeof *shape) != 0)
        variant = variant->next;
    if (variant) {
        LL_DELETE(*list, variant);
        LL_PREPEND(*list, variant);
    }
    return variant;
}

struct filter_variant *variant_add(kiln *k, void *owner, struct filter_variant **list,
                                   const struct filter_shape *shape)
{
    struct filter_variant *variant = calloc(1, sizeof *variant);
    if (!variant) {
        report_out_of_memory(k, "kiln_filter_apply");
        return NULL;
    }
    drop_oldest(k, owner, list);
    variant->shape = *shape;
    LL_PREPEND(*list, variant);
    return variant;
}

static void add_defines(const struct filter_variant *variant, struct buffer *options)
{
    const struct filter_shape *shape = &variant->shape;
    buffer_format(options,
                  "-DWIDTH=%u -DHEIGHT=%u -DANCHOR_X=%u -DCHANNELS=%u -DIS_ALIGNED=%u -DLANES=%zu",
                  shape->width, shape->height, shape->anchor_x, shape->channels, shape->is_aligned,
                  tiling_lanes(shape));
    buffer_format(
        options,
        " -DKEEPS_ALPHA=%u -DWEIGHTS_BY_ALPHA=%u -DIS_ABSOLUTE=%u -DIS_DOUBLE=%d -DIS_WHOLE=%d",
        shape->keeps_alpha, shape->weights_by_alpha, shape->is_absolute,
        shape_real(shape) == KILN_DOUBLE,
        shape->to_type != KILN_FLOAT && shape->to_type != KILN_DOUBLE);
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++) {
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

cl_kernel variant_kernel(kiln *k, void *owner, struct filter_variant *variant,
                         enum filter_pass pass)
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
    add_defines(variant, &options);
    if (options.failed)
        report_out_of_memory(k, "kiln_filter_apply");
    struct embedded_program program = {
        variant->shape.for_gpu ? "<kiln>/filter_gpu.cl" : "<kiln>/filter_cpu.cl",
        texts,
        buffer_text(&options),
        {{"PIXEL", variant->shape.type}, {"RESULT", variant->shape.to_type}}};
    variant->kernels[pass] = embedded_kernel(k, owner, program, names[pass].kernel);
    buffer_free(&options);
    return variant->kernels[pass];
}
