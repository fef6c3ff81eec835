/* The filter's tuning cases, and the use of their stored winners. */
#include "algo/filter/tuned.h"

#include <string.h>

#define GPU(vectors, rows, x, y, unrolls)                                                          \
    {                                                                                              \
        vectors, rows, x, y, unrolls, 0                                                            \
    }

static const struct tiling small[] = {GPU(1, 8, 32, 4, 1), GPU(1, 4, 32, 4, 1), GPU(1, 8, 64, 2, 1),
                                      GPU(2, 4, 32, 4, 1), GPU(1, 8, 32, 8, 1), {0}};
static const struct tiling large[] = {GPU(2, 4, 16, 8, 0), GPU(2, 4, 32, 4, 0), GPU(2, 8, 32, 4, 0),
                                      GPU(1, 8, 32, 4, 0), GPU(4, 2, 32, 4, 0), {0}};
static const struct tiling fused[] = {GPU(1, 8, 32, 4, 1),  GPU(1, 16, 16, 8, 0),
                                      GPU(1, 16, 32, 4, 0), GPU(1, 16, 32, 4, 1),
                                      GPU(2, 8, 16, 8, 0),  {0}};
static const struct tiling bytes[] = {GPU(1, 4, 32, 4, 1), GPU(1, 8, 32, 4, 1), GPU(1, 2, 32, 4, 1),
                                      GPU(2, 2, 32, 4, 1), GPU(1, 4, 64, 2, 1), {0}};
static const struct tiling for_cpu[] = {{2, 2, .span = 4096},
                                        {4, 1, .span = 4096},
                                        {4, 2, .span = 4096},
                                        {2, 3, .span = 4096},
                                        {4, 3, .span = 4096},
                                        {2, 2, .span = 1024},
                                        {0}};

static struct filter_shape shape_of(const kiln *k, const struct tuning_case *tuning_case)
{
    const struct filter_class *class = tuning_case->details;
    bool is_for_gpu = tiling_is_for_gpu(k, 0, &(struct error){0});
    return (struct filter_shape){.width = class->side,
                                 .height = class->side,
                                 .anchor_x = class->side / 2,
                                 .type = tuning_case->type,
                                 .to_type = tuning_case->type,
                                 .channels = class->channels,
                                 .is_aligned = is_for_gpu,
                                 .for_gpu = is_for_gpu};
}

size_t tiling_candidates(const kiln *k, const struct tuning_case *tuning_case,
                         struct tiling all[MOST_TILINGS])
{
    const struct filter_class *class = tuning_case->details;
    struct filter_shape shape = shape_of(k, tuning_case);
    size_t count = 0;
    all[count++] = tiling_default(k, &shape, class->pass);
    for (const struct tiling *tiling = shape.for_gpu ? class->for_gpu : for_cpu;
         tiling->rows && count < MOST_TILINGS; tiling++)
        if (memcmp(tiling, all, sizeof *tiling) != 0 &&
            tiling->group_x * tiling->group_y <= kiln_device_describe(k)->max_work_group_size)
            all[count++] = *tiling;
    return count;
}

static void list(const kiln *k, const struct tuning_case *tuning_case, struct buffer *labels)
{
    struct tiling all[MOST_TILINGS];
    for (size_t i = 0, count = tiling_candidates(k, tuning_case, all); i < count; i++) {
        buffer_format(labels, "vectors=%zu rows=%zu ", all[i].vectors, all[i].rows);
        if (all[i].span)
            buffer_format(labels, "span=%zu\n", all[i].span);
        else
            buffer_format(labels, "group=%zux%zu unrolls=%zu\n", all[i].group_x, all[i].group_y,
                          all[i].unrolls);
    }
}

#define CLASS(...) &(const struct filter_class){__VA_ARGS__}, list

const struct tuning_case filter_cases[] = {
    {"filter/float-3x3", KILN_FLOAT, CLASS(3, 1, PASS_WHOLE, small)},
    {"filter/float-5x5", KILN_FLOAT, CLASS(5, 1, PASS_WHOLE, small)},
    {"filter/float-7x7", KILN_FLOAT, CLASS(7, 1, PASS_WHOLE, small)},
    {"filter/float-15x15", KILN_FLOAT, CLASS(15, 1, PASS_WHOLE, large)},
    {"filter/float-separable-15", KILN_FLOAT, CLASS(15, 1, PASS_FUSED, fused)},
    {"filter/rgba8-3x3", KILN_UCHAR, CLASS(3, 4, PASS_WHOLE, bytes)},
    {0}};

static const struct tuning_case *find_case(const kiln *k, const struct filter_shape *shape,
                                           enum filter_pass pass)
{
    for (const struct tuning_case *tuning_case = filter_cases; tuning_case->name; tuning_case++) {
        struct filter_shape tuned = shape_of(k, tuning_case);
        tuned.anchor_x = shape->anchor_x;
        tuned.keeps_alpha = shape->keeps_alpha;
        tuned.weights_by_alpha = shape->weights_by_alpha;
        tuned.is_absolute = shape->is_absolute;
        if (((const struct filter_class *)tuning_case->details)->pass == pass &&
            memcmp(&tuned, shape, sizeof tuned) == 0)
            return tuning_case;
    }
    return NULL;
}

struct tiling tiling_choose(kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    const struct tuning_case *tuning_case = find_case(k, shape, pass);
    size_t winner = tuning_case ? case_winner(k, tuning_case) : 0;
    struct tiling all[MOST_TILINGS];
    return winner && winner < tiling_candidates(k, tuning_case, all)
               ? all[winner]
               : tiling_default(k, shape, pass);
}
