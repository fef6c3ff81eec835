/* Loading and saving matrices. tests/formats has the reader's own tests. */
#include "matrix/samples.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#define SPARSE "%%MatrixMarket matrix coordinate real general\n"

static void assert_same_bytes(cl_mem buffer, size_t offset, const void *expected, size_t size)
{
    void *bytes = scratch_keep(malloc(size + 1));
    kiln_read_at(k, buffer, offset, bytes, size, NULL);
    assert_int_equal(kiln_status(k), CL_SUCCESS);
    assert_memory_equal(bytes, expected, size);
}

static const kiln_matrix_info *save_and_load(const kiln_matrix_options *options)
{
    assert_int_equal(kiln_matrix_save(k, kiln_matrix_create(k, options), "a.mtx"), CL_SUCCESS);
    const kiln_matrix_info *info =
        kiln_matrix_describe(k, kiln_matrix_load(k, "a.mtx", options->type));
    assert_non_null(info);
    assert_int_equal(info->type, options->type);
    assert_int_equal(info->row_count, options->row_count);
    assert_int_equal(info->column_count, options->column_count);
    return info;
}

/* The extremes, and then any bits that are a number. */
static void *hard_values(kiln_type type, size_t count, uint64_t *seed)
{
    double *values = numbers(count);
    bool is_float = type == KILN_FLOAT;
    const double extremes[] = {-0.0,
                               0,
                               -INFINITY,
                               NAN,
                               is_float ? FLT_MAX : DBL_MAX,
                               is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN};
    memcpy(values, extremes, sizeof extremes);
    for (size_t i = COUNT_OF(extremes); i < count; i++) {
        int range = is_float ? FLT_MAX_EXP : DBL_MAX_EXP;
        values[i] = ldexp((double)random_below(seed, UINT64_C(1) << 54) * 0x1p-53 - 1,
                          (int)random_below(seed, 2 * (uint64_t)range) - range);
    }
    return numbers_as(type, values, count);
}

static void saved_matrix_reads_back_bit_for_bit(void **state)
{
    (void)state;
    enum {
        ROWS = 40,
        COLUMNS = 31,
        PITCH = 33,
        COUNT = ROWS * PITCH
    };
    uint32_t starts[ROWS + 2] = {0}, columns[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        columns[i] = i % PITCH * 1000 + i / PITCH;
        starts[i / PITCH + 2] = i + 1;
    }
    uint64_t seed = 20;
    for (size_t t = 0; t < (kiln_device_describe(k)->has_double ? 2 : 1); t++) {
        kiln_type type = t ? KILN_DOUBLE : KILN_FLOAT;
        size_t size = kiln_type_size(type);
        char *values = hard_values(type, COUNT, &seed);
        cl_mem buffer = kiln_buffer_from(k, type, 0, COUNT, values);
        const kiln_matrix_info *info = save_and_load(
            KILN_MATRIX_OPTIONS(.type = type, .row_count = ROWS + 1, .column_count = 50000,
                                .values_buffer = buffer, .row_starts = starts, .columns = columns));
        assert_int_equal(info->entry_count, COUNT);
        assert_same_bytes(info->values, 0, values, COUNT * size);
        assert_same_bytes(info->row_starts, 0, starts, sizeof starts);
        assert_same_bytes(info->columns, 0, columns, sizeof columns);

        info = save_and_load(KILN_MATRIX_OPTIONS(.type = type, .row_count = ROWS,
                                                 .column_count = COLUMNS, .values_buffer = buffer,
                                                 .pitch = PITCH));
        assert_int_equal(info->layout, KILN_LAYOUT_DENSE);
        for (size_t row = 0; row < ROWS; row++)
            assert_same_bytes(info->values, row * info->pitch * size, values + row * PITCH * size,
                              COLUMNS * size);
    }
}

static void matrix_of_empty_rows_reads_back(void **state)
{
    (void)state;
    const char *text = SPARSE "1000000 3 0\n";
    write_text("a.mtx", text);
    kiln_matrix_save(k, kiln_matrix_load(k, "a.mtx", KILN_FLOAT), "b.mtx");
    assert_string_equal(read_bytes("b.mtx", NULL), text);
}

static void symmetric_file_gives_both_triangles(void **state)
{
    (void)state;
    write_text("a.mtx", "%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n2 1 5\n1 1 3");
    kiln_matrix_save(k, kiln_matrix_load(k, "a.mtx", KILN_FLOAT), "a.mtx");
    assert_string_equal(read_bytes("a.mtx", NULL), SPARSE "2 2 3\n1 1 3\n1 2 5\n2 1 5\n");
}

static void wrong_file_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {SPARSE "2 2 1\n3 1 1\n", "cannot read a.mtx: line 3: the row is 3"},
        {"%%MatrixMarket matrix array complex general\n", "complex matrices are not supported"},
        {SPARSE "2000000000 2 0\n", "the limit is then 67108864"},
        {SPARSE "2 0 0\n", "it is 2 x 0"},
        {SPARSE "2 2 2\n1 1 1\n2 2 -1e39\n", "-1e+39, which is beyond the range of f32"},
        {SPARSE "2 2 1\n1 1 1e-50\n", "1e-50, which is beyond the range of f32"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("a.mtx", cases[i][0]);
        assert_null(kiln_matrix_load(k, "a.mtx", KILN_FLOAT));
        assert_failed(k, CL_INVALID_VALUE, cases[i][1]);
    }
    kiln_matrix_load(k, "absent.mtx", KILN_FLOAT);
    assert_failed(k, CL_INVALID_VALUE, "absent.mtx: No such file");
    kiln_matrix_load(k, NULL, KILN_FLOAT);
    assert_failed(k, CL_INVALID_VALUE, "the path is NULL");
    kiln_matrix_load(k, "a.mtx", KILN_INT);
    assert_failed(k, CL_INVALID_VALUE, "KILN_FLOAT or KILN_DOUBLE");
}

static void failed_save_leaves_the_old_file(void **state)
{
    (void)state;
    kiln_matrix *matrix = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = 200,
                               .values_buffer = kiln_zeros(k, KILN_FLOAT, (size_t)200 * 200)));
    write_text("kept/a.mtx", "old");
    kiln_matrix_save(k, matrix, "first.mtx"); /* the driver writes its own files now */

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max});
    kiln_matrix_save(k, matrix, "kept/a.mtx");
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_failed(k, CL_INVALID_VALUE, "cannot write kept/a.mtx: File too large");

    kiln_matrix_save(k, kiln_matrix_load(k, "absent.mtx", KILN_FLOAT), "kept/a.mtx");
    assert_failed(k, CL_INVALID_VALUE, "absent.mtx");
    kiln_matrix_save(k, matrix, "absent/a.mtx");
    assert_failed(k, CL_INVALID_VALUE, "No such file");
    assert_string_equal(read_bytes("kept/a.mtx", NULL), "old");
    assert_int_equal(count_files("kept/.kiln*"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(saved_matrix_reads_back_bit_for_bit),
        GROUP_TEST(matrix_of_empty_rows_reads_back),
        GROUP_TEST(symmetric_file_gives_both_triangles),
        GROUP_TEST(wrong_file_is_refused_with_its_cause),
        GROUP_TEST(failed_save_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
