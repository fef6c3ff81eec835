/* Compressed files and archives, as tar, gzip and Python's zipfile make them. */
#include "formats/matrix_file.h"
#include "formats/npy.h"
#include "support/support.h"

#define SPARSE "%%MatrixMarket matrix coordinate real general\n"
#define MATRIX SPARSE "2 4 4\n1 1 1\n1 3 -2\n2 2 3\n2 4 4\n"

static struct format_error error;

static const char *describe(const struct market_matrix *matrix)
{
    const uint32_t *starts = matrix->row_starts;
    const char *text = text_of("%zux%zu", matrix->rows, matrix->columns);
    for (size_t at = 0, row = 0; at < market_value_count(matrix); at++) {
        while (at >= (starts ? starts[row + 1] : (row + 1) * matrix->columns))
            row++;
        size_t column = starts ? matrix->column_indices[at] : at - row * matrix->columns;
        if (matrix->values[at] != 0)
            text = text_of("%s %zu,%zu:%g", text, row, column, matrix->values[at]);
    }
    return text;
}

#define DESCRIPTION "2x4 0,0:1 0,2:-2 1,1:3 1,3:4"

/* The matrix and any b as text, or NULL if the file is refused. */
static const char *read_memory(char *bytes, size_t size)
{
    FILE *stream = fmemopen(bytes, size, "r");
    assert_non_null(stream);
    struct matrix_file file;
    const char *text =
        matrix_file_read(stream, true, &file, &error) ? describe(&file.matrix) : NULL;
    if (text && file.b_name)
        text = text_of("%s; b %s", text, describe(&file.b));
    matrix_file_free(&file);
    fclose(stream);
    return text;
}

/* The same, or else the error. */
static const char *outcome_of(const char *path)
{
    size_t size;
    char *bytes = read_bytes(path, &size);
    const char *text = read_memory(bytes, size);
    return text ? text : error.text;
}

static void make(const char *command)
{
    assert_exit(RUN("sh", "-c", text_of("(%s) >file", command)), 0);
}

static const char *outcome_of_output(const char *command)
{
    make(command);
    return outcome_of("file");
}

static void write_collection(const char *name)
{
    write_text(text_of("%s/%s.mtx", name, name), MATRIX);
    write_text(text_of("%s/%s_b.mtx", name, name), SPARSE "2 2 2\n2 1 5\n1 2 6\n");
    write_text(text_of("%s/%s_x.mtx", name, name), "%%MatrixMarket matrix array complex general\n");
    write_text(text_of("%s/%s_M_b.mtx", name, name), SPARSE "2 2 0\n");
    write_text(text_of("%s/%s_rowname.txt", name, name), "one\ntwo\n");
    write_text(text_of("%s/._%s.mtx", name, name), "attributes");
}

#define COLLECTION DESCRIPTION "; b 2x2 0,1:6 1,0:5"

static void make_npz_files(void)
{
    assert_exit(RUN("python3", SOURCE_DIR "/tests/formats/make_npz.py"), 0);
}

static void gzip_is_unpacked_in_one_part_or_several(void **state)
{
    (void)state;
    write_text("a", MATRIX);
    assert_string_equal(outcome_of_output("gzip <a"), DESCRIPTION);
    assert_string_equal(
        outcome_of_output("head -n 3 a | gzip; tail -n 3 a | gzip; head -c 9 /dev/zero"),
        DESCRIPTION);
    assert_string_equal(outcome_of_output("(cat a; seq -f %%%g 200000) | gzip -1"), DESCRIPTION);
    assert_contains(outcome_of_output("gzip <a; echo more"), "gzip data is damaged");
    assert_contains(outcome_of_output("gzip <a | gzip"), "twice");
    assert_contains(outcome_of_output("echo BZh9"), "bzcat");
}

static void collection_is_read_in_any_order_and_kind_of_archive(void **state)
{
    (void)state;
    write_collection("m_b");
    assert_string_equal(outcome_of_output("LC_ALL=C ls m_b/* | tar -czT -"), COLLECTION);
    assert_string_equal(outcome_of_output("LC_ALL=C ls -r m_b/* | tar -cT -"), COLLECTION);
    assert_string_equal(outcome_of_output("python3 -m zipfile -c z m_b; cat z"), COLLECTION);
    assert_string_equal(outcome_of_output("tar -czC m_b m_b.mtx m_b_x.mtx"), DESCRIPTION);

    const char *name = text_of("%080d", 7);
    write_collection(name);
    static const char *const kinds[] = {"gnu", "pax", "ustar"};
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(outcome_of_output(text_of("tar -czH %s %s", kinds[i], name)),
                            COLLECTION);
}

static void archive_without_one_matrix_is_refused(void **state)
{
    (void)state;
    write_collection("m");
    assert_contains(outcome_of_output("tar -cz m/m_b.mtx m/m_x.mtx"), "may be the matrix");
    assert_contains(outcome_of_output("tar -cz m/m_rowname.txt"), "holds no .mtx file");
    assert_contains(outcome_of_output("tar -cz m/m_x.mtx"), "m/m_x.mtx: line 1: complex");
    assert_contains(outcome_of_output("ln -sf m_x.mtx m/m_b.mtx; tar -cz m"),
                    "m/m_b.mtx: it is a link");
}

static void every_npz_format_gives_the_same_matrix(void **state)
{
    (void)state;
    make_npz_files();
    assert_int_equal(count_files("good-*"), 9);
    for (char **path = find_files("good-*"); *path; path++)
        assert_string_equal(outcome_of(*path), DESCRIPTION);
}

static void wrong_npz_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"complex.npz", "data.npy: the dtype is complex"},
        {"outside.npz", "indices[3] is 4, but must be from 0 to 3"},
        {"negative.npz", "indices[2] is -1"},
        {"falling.npz", "indptr[2] is less than the one before"},
        {"short.npz", "indptr has 2 elements, but needs 3"},
        {"lacking.npz", "it lacks indptr.npy"},
        {"unknown.npz", "'lil' is not csr"},
        {"bzip2.npz", "another method"},
        {"two.npz", "no single array"},
        {"billions.npz", "2000000000 rows are too many"},
        {"bomb.npz", "unpacks to over 256 MiB"},
        {"narrow.npz", "its 40000000 values are past the limit"},
    };
    make_npz_files();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(outcome_of(cases[i][0]), cases[i][1]);
}

static void long_doubles_are_rounded(void **state)
{
    (void)state;
    struct {
        char header[128];
        long double values[2];
    } file = {NPY_MAGIC "\1\0\x76", {1.5L, -0.25L}};
    char *text = file.header + 10;
    int length = sprintf(text, "{'descr': '=f%zu', 'fortran_order': False, 'shape': (2,)}",
                         sizeof(long double));
    memset(text + length, ' ', sizeof file.header - 10 - (size_t)length);
    write_bytes("a", &file, sizeof file);
    assert_string_equal(outcome_of("a"), "2x1 0,0:1.5 1,0:-0.25");
}

/* A change that goes unnoticed must be in a part that does not matter, such as a time. */
static void assert_damage_is_noticed(const char *path, const char *expected)
{
    size_t size;
    char *bytes = read_bytes(path, &size);
    for (size_t at = 0; at < size; at++) {
        assert_null(read_memory(bytes, at));
        if (at > 4)
            assert_contains(error.text, "cut short");
        unsigned char bit = (unsigned char)(1 << at % 7);
        ((unsigned char *)bytes)[at] ^= bit;
        const char *text = read_memory(bytes, size);
        if (text)
            assert_string_equal(text, expected);
        ((unsigned char *)bytes)[at] ^= bit;
    }
}

static void damage_never_gives_another_matrix(void **state)
{
    (void)state;
    make_npz_files();
    write_collection("m");
    assert_damage_is_noticed("good-csr.npz", DESCRIPTION);
    assert_damage_is_noticed("good-stored.npz", DESCRIPTION);
    make("gzip <m/m.mtx");
    assert_damage_is_noticed("file", DESCRIPTION);
    make("tar -cz m");
    assert_damage_is_noticed("file", COLLECTION);
    assert_contains(outcome_of_output("tar -c m/m.mtx m/m_b.mtx | head -c 1024"), "cut short");
    assert_contains(outcome_of_output("tar -c m/m.mtx | sed s/m.mtx/n.mtx/"), "damaged at byte 0");
}

static void small_file_that_unpacks_past_the_limit_is_refused(void **state)
{
    (void)state;
    write_text("a", MATRIX);
    make("gzip <a; yes \"%$(seq -s '' 100)\" | head -n 10000 | gzip -9 >b; yes b | head -n 999 | "
         "xargs cat");
    assert_contains(outcome_of("file"), "unpacks to over 64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gzip_is_unpacked_in_one_part_or_several),
        SCRATCH_TEST(collection_is_read_in_any_order_and_kind_of_archive),
        SCRATCH_TEST(archive_without_one_matrix_is_refused),
        SCRATCH_TEST(every_npz_format_gives_the_same_matrix),
        SCRATCH_TEST(wrong_npz_is_refused_with_its_cause),
        SCRATCH_TEST(long_doubles_are_rounded),
        SCRATCH_TEST(damage_never_gives_another_matrix),
        SCRATCH_TEST(small_file_that_unpacks_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
