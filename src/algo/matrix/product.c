/* Building and queueing the kernels that multiply by a matrix. */
#include "algo/matrix/product.h"

#include "algo/common/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_TEXTS 12
#define MATRIX_ARGUMENTS 7
#define MOST_ARGUMENTS 24

/* A GPU adds up rows that are longer than this in chunks. */
#define LONG_ROW 32

extern const char matrix_shape_text[], matrix_common_text[], matrix_layout_text[],
    matrix_dense_cpu_text[], matrix_dense_gpu_text[], matrix_csr_cpu_text[], matrix_csr_gpu_text[],
    matrix_cut_rows_text[];

struct text_list {
    const char *items[MOST_TEXTS + 1];
    size_t count;
};

static void add_texts(struct text_list *list, const char *const *texts)
{
    while (*texts && list->count < MOST_TEXTS)
        list->items[list->count++] = *texts++;
}

static cl_kernel build(const kiln_matrix *matrix, void *owner, struct embedded_program program,
                       const char *name, kiln_type sum_type)
{
    struct text_list texts = {{matrix_shape_text, matrix_common_text}, 2};
    add_texts(&texts, program.texts);
    char options[512];
    snprintf(options, sizeof options, "-DREAL_SIZE=%zu -DWIDEST=%zu -DWIDTH=%zu -DGROUP=%zu %s",
             kiln_type_size(matrix->info.type), kiln_type_size(sum_type), matrix->tuning.width,
             matrix->tuning.group, program.options);
    return embedded_kernel(
        matrix->k, owner,
        (struct embedded_program){
            program.name, texts.items, options, {{"REAL", matrix->info.type}, {"SUM", sum_type}}},
        name);
}

cl_kernel matrix_kernel(const kiln_matrix *matrix, void *owner, struct embedded_program program,
                        const char *name)
{
    return build(matrix, owner, program, name, matrix->info.type);
}

/* NVIDIA's L1::no_allocate needs compute capability 7.0 and PTX 7.4, which driver 525 has. */
static bool has_streaming_loads(const kiln_device_info *device)
{
    return ptx_generation(device) >= 7 && strtol(device->driver, NULL, 10) >= 525;
}

struct layout {
    const char *name, *text;
    char options[128];
};

/* Whether a GPU can read dense rows as whole vectors. */
static bool has_aligned_rows(const kiln_matrix *matrix)
{
    size_t width = matrix->tuning.width;
    return matrix->info.pitch % width == 0 &&
           algo_is_aligned(matrix->info.values, width * kiln_type_size(matrix->info.type));
}

static struct layout first_layout(const kiln_matrix *matrix)
{
    static const struct layout layouts[2][2] = {
        {{"dense_cpu", matrix_dense_cpu_text, ""}, {"dense_gpu", matrix_dense_gpu_text, ""}},
        {{"csr_cpu", matrix_csr_cpu_text, ""}, {"csr_gpu", matrix_csr_gpu_text, ""}}};
    const struct matrix_tuning *tuning = &matrix->tuning;
    bool is_csr = matrix->info.layout == KILN_LAYOUT_CSR;
    bool streams = has_streaming_loads(kiln_device_describe(matrix->k));
    struct layout layout = layouts[is_csr][tuning->for_gpu];
    if (!is_csr)
        snprintf(layout.options, sizeof layout.options,
                 "-DLANES=%zu -DROWS=%zu -DUNROLL=%zu -DIS_ALIGNED=%d -DHAS_STREAMING_LOADS=%d",
                 tuning->lanes, tuning->rows, tuning->unroll,
                 tuning->for_gpu && has_aligned_rows(matrix), streams);
    else if (tuning->for_gpu)
        snprintf(layout.options, sizeof layout.options, "-DITEMS=%zu -DHAS_STREAMING_LOADS=%d",
                 tuning->items, streams);
    return layout;
}

static cl_kernel build_pass(const kiln_matrix *matrix, void *owner, struct product_program program,
                            struct layout layout)
{
    char name[64], options[320];
    snprintf(name, sizeof name, "<kiln>/%s/%s.cl", program.name, layout.name);
    snprintf(options, sizeof options, "-DIS_FIRST_PASS=%d %s %s",
             layout.text != matrix_cut_rows_text, layout.options, program.options);
    struct text_list texts = {0};
    add_texts(&texts, program.row_texts);
    add_texts(&texts,
              (const char *const[]){matrix_layout_text, layout.text, program.kernel_text, NULL});
    return build(matrix, owner, (struct embedded_program){name, texts.items, .options = options},
                 "multiply", program.sum_type);
}

void product_build(struct product *product, const kiln_matrix *matrix, void *owner,
                   struct product_program program)
{
    kiln_object_drop(matrix->k, owner, product->first_pass);
    kiln_object_drop(matrix->k, owner, product->cut_pass);
    *product = (struct product){.version = matrix->version};
    if (matrix->analysis.cut_count)
        product->cut_pass = build_pass(matrix, owner, program,
                                       (struct layout){"cut_rows", matrix_cut_rows_text, ""});
    product->first_pass = build_pass(matrix, owner, program, first_layout(matrix));
}

static struct matrix_shape shape_of(const kiln_matrix *matrix, struct partition partition,
                                    size_t first_group)
{
    const struct matrix_analysis *analysis = &matrix->analysis;
    return (struct matrix_shape){.row_count = (unsigned)matrix->info.row_count,
                                 .column_count = (unsigned)matrix->info.column_count,
                                 .pitch = (unsigned)matrix->info.pitch,
                                 .units = (unsigned)partition.units,
                                 .units_per_group = (unsigned)partition.units_per_group,
                                 .first_group = (unsigned)first_group,
                                 .group_count = (unsigned)product_groups(matrix),
                                 .block_size = (unsigned)analysis->block_size,
                                 .block_count = (unsigned)analysis->block_count,
                                 .cut_count = (unsigned)analysis->cut_count,
                                 .has_long_rows = analysis->longest_row > LONG_ROW};
}

/* The parts of cut rows come from the pool, so that products on different queues can overlap. */
static cl_mem take_parts(const kiln_matrix *matrix, size_t vectors, cl_command_queue queue)
{
    if (!matrix->analysis.cut_count)
        return NULL;
    size_t bytes = 2 * matrix->analysis.block_count * vectors * sizeof(double);
    return kiln_buffer_create(
        matrix->k, KILN_BUFFER_OPTIONS(.count = bytes,
                                       .scratch_queue = queue ? queue : kiln_queue(matrix->k)));
}

void product_run(const kiln_matrix *matrix, const struct product *product,
                 struct product_launch launch)
{
    kiln *k = matrix->k;
    const struct matrix_analysis *analysis = &matrix->analysis;
    const kiln_when last = launch.when ? *launch.when : *KILN_ASYNC();
    size_t vectors = MAX(launch.vectors, 1), group = matrix->tuning.group;
    struct partition partition = analysis->partition;
    /* A CPU's cache holds only one unit until the next vector needs it. */
    if (vectors > 1 && !matrix->tuning.for_gpu)
        partition = (struct partition){partition.units, 1, partition.units};

    cl_mem parts = take_parts(matrix, vectors, last.queue);
    struct matrix_shape shape = shape_of(matrix, partition, 0);
    kiln_argument arguments[MOST_ARGUMENTS] = {buffer_or_null(matrix->info.values),
                                               buffer_or_null(matrix->info.columns),
                                               buffer_or_null(matrix->info.row_starts),
                                               buffer_or_null(analysis->blocks),
                                               buffer_or_null(analysis->cut_blocks),
                                               buffer_or_null(parts),
                                               kiln_struct(shape)};
    size_t count = MIN(MATRIX_ARGUMENTS + launch.argument_count, MOST_ARGUMENTS);
    memcpy(arguments + MATRIX_ARGUMENTS, launch.arguments,
           (count - MATRIX_ARGUMENTS) * sizeof *arguments);

    kiln_when first = last;
    if (analysis->cut_count) {
        first.async = true;
        first.event = first.replace = NULL;
    }
    kiln_range range = range_of_groups(partition.groups * vectors + launch.extra_groups, group);
    kiln_launch_when(k, product->first_pass, &range, arguments, count, &first);
    if (analysis->cut_count) {
        shape = shape_of(matrix, analysis->cut_partition, partition.groups);
        arguments[MATRIX_ARGUMENTS - 1] = kiln_struct(shape);
        range = range_of_groups(analysis->cut_partition.groups * vectors, group);
        kiln_launch_when(k, product->cut_pass, &range, arguments, count, &last);
    }
    kiln_release(k, parts);
}
