/* Checking a matrix's indexes, and dividing its rows among work-groups.
 *
 * CSR is divided into blocks of equal work, however uneven its rows are. Think of all entries in a
 * line, with a mark after each row's: a block is `block_size` places of that line. This is the
 * merge path of Merrill and Garland (2016). Where all rows are short, each block's start is moved
 * back to the start of a row, and a product is one pass. Otherwise the rows that cross the end of a
 * block are cut there, and a second pass adds up their parts. */
#include "algo/matrix/analysis.h"

#include "algo/common/kernel.h"
#include "algo/matrix/tuned.h"

#include <sys/param.h>

/* A GPU's block leaves room for a whole row, if that takes at most this share of it. */
#define UNCUT_SHARE 8

/* The indexes for each work-item of the kernels here. */
#define GPU_SPAN 16
#define CPU_SPAN 16384

extern const char matrix_shape_text[], matrix_analysis_text[];

static cl_kernel kernel_named(kiln_matrix *matrix, const char *name)
{
    const char *const texts[] = {matrix_shape_text, matrix_analysis_text, NULL};
    return embedded_kernel(matrix->k, matrix,
                           (struct embedded_program){"<kiln>/analysis.cl", texts, .options = ""},
                           name);
}

struct index_range {
    kiln_range range;
    cl_uint span;
};

static struct index_range sweep_over(const kiln_matrix *matrix, size_t count, size_t each)
{
    size_t group = matrix->tuning.for_gpu ? group_size_up_to(matrix->k, 256) : 1;
    return (struct index_range){range_of_groups(howmany(count, group * each), group),
                                (cl_uint)(group * each)};
}

static struct index_range long_sweep(const kiln_matrix *matrix, size_t count)
{
    return sweep_over(matrix, count, matrix->tuning.for_gpu ? GPU_SPAN : CPU_SPAN);
}

static const struct row_survey blank_survey = {.falling_row = NO_ROW, .bad_column_row = NO_ROW};

static cl_mem begin_survey(kiln *k)
{
    cl_mem buffer = kiln_scratch(k, KILN_UNTYPED, sizeof blank_survey);
    kiln_write_at(k, buffer, 0, (const void *)&blank_survey, sizeof blank_survey, KILN_ASYNC());
    return buffer;
}

static struct row_survey end_survey(kiln *k, cl_mem buffer)
{
    struct row_survey survey = blank_survey;
    kiln_read(k, buffer, (void *)&survey, sizeof survey);
    kiln_release(k, buffer);
    return survey;
}

cl_int analysis_survey_rows(kiln_matrix *matrix, struct error *error)
{
    kiln *k = matrix->k;
    kiln_matrix_info *info = &matrix->info;
    struct index_range sweep = long_sweep(matrix, info->row_count);
    cl_mem buffer = begin_survey(k);
    kiln_run(k, kernel_named(matrix, "survey_rows"), sweep.range, kiln_untyped(info->row_starts),
             (cl_uint)info->row_count, sweep.span, buffer);
    struct row_survey survey = end_survey(k, buffer);
    if (survey.first_start != 0)
        error_set(error, CL_INVALID_VALUE, "row_starts[0] is %u, but must be 0",
                  survey.first_start);
    if (survey.falling_row != NO_ROW)
        error_set(error, CL_INVALID_VALUE, "row_starts[%u] is less than the one before it",
                  survey.falling_row + 1);
    if (survey.last_start > MATRIX_MOST_ENTRIES)
        error_set(error, CL_INVALID_VALUE, "the matrix has %u entries, and the limit is %zu",
                  survey.last_start, MATRIX_MOST_ENTRIES);
    info->entry_count = survey.last_start;
    matrix->analysis.longest_row = survey.longest_row;
    return error->code ? error->code : kiln_status(k);
}

cl_int analysis_check_columns(kiln_matrix *matrix, struct error *error)
{
    kiln *k = matrix->k;
    const kiln_matrix_info *info = &matrix->info;
    struct index_range sweep = long_sweep(matrix, info->entry_count);
    cl_mem buffer = begin_survey(k);
    kiln_run(k, kernel_named(matrix, "check_columns"), sweep.range, kiln_untyped(info->row_starts),
             kiln_untyped(info->columns), (cl_uint)info->row_count, (cl_uint)info->column_count,
             sweep.span, buffer);
    unsigned row = end_survey(k, buffer).bad_column_row;
    if (row != NO_ROW)
        error_set(error, CL_INVALID_VALUE,
                  "an entry from row_starts[%u] on has a column that is not 0 to %zu", row,
                  info->column_count - 1);
    return error->code ? error->code : kiln_status(k);
}

/* On a device that limits loops, a work-group takes one unit. */
static struct partition share_out(const kiln_matrix *matrix, size_t units)
{
    if (kiln_device_describe(matrix->k)->limits_loops)
        return (struct partition){units, 1, units};
    return partition_units(matrix->k, units, matrix->tuning.groups_per_compute_unit);
}

/* Returns whether rows are cut. A GPU's block has a slot for each place, and one more. Where rows
 * are short it is made smaller, so that each work-item has about one. */
static bool choose_block_size(kiln_matrix *matrix)
{
    struct matrix_tuning *tuning = &matrix->tuning;
    struct matrix_analysis *analysis = &matrix->analysis;
    if (!tuning->for_gpu) {
        analysis->block_size = tuning->items;
        return analysis->longest_row > analysis->block_size;
    }
    size_t mean = howmany(matrix->info.entry_count, matrix->info.row_count);
    if (mean == 4 || mean == 5)
        tuning->items = MIN(tuning->items, 6);
    size_t slots = tuning->group * tuning->items;
    bool cuts = analysis->longest_row > slots / UNCUT_SHARE;
    analysis->block_size = slots - 1 - (cuts ? 0 : analysis->longest_row);
    return cuts;
}

static void list_cut_rows(kiln_matrix *matrix, cl_mem ends_cut_row)
{
    kiln *k = matrix->k;
    struct matrix_analysis *analysis = &matrix->analysis;
    analysis->cut_blocks =
        kiln_object_keep(k, matrix, kiln_buffer_from(k, KILN_UINT, 0, analysis->block_count, NULL));
    kiln_select(k, ends_cut_row, analysis->cut_blocks, "x", &analysis->cut_count,
                KILN_SELECT_OPTIONS(.map = "i"));
    size_t rows_per_unit = MAX(matrix->tuning.group / CUT_ROW_LANES, 1);
    analysis->cut_partition = share_out(matrix, howmany(analysis->cut_count, rows_per_unit));
}

static void divide_csr(kiln_matrix *matrix)
{
    kiln *k = matrix->k;
    const kiln_matrix_info *info = &matrix->info;
    struct matrix_analysis *analysis = &matrix->analysis;
    bool cuts = choose_block_size(matrix);
    size_t count = howmany(info->row_count + info->entry_count, analysis->block_size);
    analysis->block_count = count;
    analysis->partition = share_out(matrix, count);
    analysis->blocks =
        kiln_object_keep(k, matrix, kiln_buffer_from(k, KILN_UINT, 0, 2 * (count + 1), NULL));
    cl_mem ends_cut_row = cuts ? kiln_scratch(k, KILN_UINT, count) : NULL;
    struct index_range sweep = sweep_over(matrix, count + 1, 1);
    kiln_run_when(k, NULL, kernel_named(matrix, "divide_rows"), sweep.range,
                  kiln_untyped(info->row_starts), (cl_uint)info->row_count,
                  (cl_uint)analysis->block_size, (cl_uint)count, sweep.span, analysis->blocks,
                  buffer_or_null(ends_cut_row));
    if (cuts)
        list_cut_rows(matrix, ends_cut_row);
    kiln_release(k, ends_cut_row);
}

void analysis_divide(kiln_matrix *matrix, const struct matrix_tuning *trial)
{
    const struct matrix_tuning *tuning = &matrix->tuning;
    tuning_choose(matrix, trial);
    if (matrix->info.layout == KILN_LAYOUT_CSR)
        divide_csr(matrix);
    else
        matrix->analysis.partition = share_out(
            matrix, howmany(matrix->info.row_count, tuning->group / tuning->lanes * tuning->rows));
}
