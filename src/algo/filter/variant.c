/* The programs of a filter: one for each shape of weights and kind of pixel that it has met. */
#include "algo/filter/variant.h"

#include "algo/common/kernel.h"
#include "base/report.h"
#include "base/table.h"

#include <stdlib.h>
#include <string.h>

#define MOST_VARIANTS 16

extern const char filter_border_text[], filter_ring_text[], filter_box_text[],
    filter_alpha_rule_text[], filter_common_text[], filter_alpha_text[], filter_next_pass_text[],
    filter_cpu_rows_text[], filter_cpu_band_text[], filter_cpu_box_text[],
    filter_cpu_running_box_text[], filter_cpu_text[], filter_gpu_convert_text[],
    filter_gpu_rows_text[], filter_gpu_tile_text[], filter_gpu_column_text[], filter_gpu_text[],
    filter_gpu_box_blocks_text[], filter_gpu_box_columns_text[], filter_gpu_box_text[];

#define SHARED_TEXTS                                                                               \
    filter_border_text, filter_ring_text, filter_box_text, filter_alpha_rule_text,                 \
        filter_common_text, filter_alpha_text
#define FOR_EACH_PASS(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

static const char *const cpu_texts[] = {SHARED_TEXTS,
                                        FOR_EACH_PASS(filter_next_pass_text, filter_cpu_rows_text,
                                                      filter_cpu_band_text, filter_cpu_box_text,
                                                      filter_cpu_running_box_text, filter_cpu_text),
                                        NULL};
static const char *const gpu_texts[] = {SHARED_TEXTS,
                                        filter_gpu_convert_text,
                                        FOR_EACH_PASS(filter_next_pass_text, filter_gpu_rows_text,
                                                      filter_gpu_tile_text, filter_gpu_column_text,
                                                      filter_gpu_text),
                                        filter_gpu_box_columns_text,
                                        filter_gpu_box_blocks_text,
                                        filter_gpu_box_text,
                                        NULL};

static const struct {
    const char *kernel, *macro;
} names[KERNEL_COUNT] = {{"whole", "WHOLE"}, {"fused", "FUSED"},   {"across", "ACROSS"},
                         {"down", "DOWN"},   {"box", "BOX"},       {"box_blocks", NULL},
                         {"box_down", NULL}, {"box_margins", NULL}};

static void drop_oldest(kiln *k, void *owner, struct filter_variant **list)
{
    struct filter_variant **last = list;
    for (size_t count = 1; *last && count < MOST_VARIANTS; count++)
        last = &(*last)->next;
    if (!*last)
        return;
    for (enum filter_pass pass = 0; pass < KERNEL_COUNT; pass++)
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

static void add_defines(const kiln *k, const struct filter_variant *variant, struct buffer *options)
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
    if (shape->for_gpu)
        buffer_format(options, " -DUSES_PTX=%d", tiling_uses_ptx(k));
    else
        buffer_format(options, " -DBOX_SUMS_ARE_WHOLE=%d", shape_has_whole_sums(shape));
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++) {
        const struct tiling *tiling = &variant->tilings[pass];
        const struct gpu_loop *loop = &variant->loops[pass];
        const struct {
            const char *name;
            size_t value;
        } constants[] = {{"VECTORS", tiling->vectors},
                         {"ROWS", shape->for_gpu ? loop->tile_rows : tiling->rows},
                         {"SPAN", tiling->span},
                         {"GROUP_X", tiling->group_x},
                         {"GROUP_Y", tiling->group_y},
                         {"IN_COLUMNS", loop->is_in_columns},
                         {"USES_DENORMALS", loop->uses_denormals},
                         {"TURNS", loop->turns}};
        buffer_format(options, " -DHAS_%s=%d", names[pass].macro, tiling->rows > 0);
        for (size_t i = 0; i < COUNT_OF(constants) && tiling->rows; i++)
            buffer_format(options, " -D%s_%s=%zu", names[pass].macro, constants[i].name,
                          constants[i].value);
    }
}

cl_kernel variant_kernel(kiln *k, void *owner, struct filter_variant *variant,
                         enum filter_pass pass)
{
    if (variant->kernels[pass])
        return variant->kernels[pass];
    struct buffer options = {0};
    add_defines(k, variant, &options);
    if (options.failed)
        report_out_of_memory(k, "kiln_filter_apply");
    struct embedded_program program = {
        variant->shape.for_gpu ? "<kiln>/filter_gpu.cl" : "<kiln>/filter_cpu.cl",
        variant->shape.for_gpu ? gpu_texts : cpu_texts,
        buffer_text(&options),
        {{"PIXEL", variant->shape.type}, {"RESULT", variant->shape.to_type}}};
    variant->kernels[pass] = embedded_kernel(k, owner, program, names[pass].kernel);
    buffer_free(&options);
    return variant->kernels[pass];
}
