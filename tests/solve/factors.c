/* The host's direct solve by itself: predictions, singular patterns, and running out of memory. */
#include "algo/direct/direct.h"
#include "algo/direct/fill.h"
#include "algo/direct/refine.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALL 24

static void *zeros(size_t count, size_t size)
{
    return scratch_keep(calloc(count, size));
}

static struct matrix_arrays dense(size_t n, const double *values)
{
    return (struct matrix_arrays){.type = KILN_DOUBLE, .n = n, .values = values, .pitch = n};
}

static double *random_matrix(size_t n, size_t entries, uint64_t *seed)
{
    double *a = zeros(n * n, sizeof *a);
    while (entries--)
        a[random_below(seed, n * n)] = 1 + (double)random_below(seed, 1 << 20) / (1 << 20);
    return a;
}

/* Seven points in a cube, with `centre` on the diagonal. */
static struct matrix_arrays cube(uint32_t side, double centre)
{
    uint32_t n = side * side * side, count = 0, steps[] = {1, side, side * side};
    uint32_t *starts = zeros(n + 1, sizeof *starts), *columns = zeros(n, 7 * sizeof *columns);
    double *values = zeros(n, 7 * sizeof *values);
    for (uint32_t row = 0; row < n; starts[++row] = count) {
        columns[count] = row;
        values[count++] = centre;
        for (size_t i = 0; i < 6; i++) {
            uint32_t step = steps[i / 2];
            if (row / step % side != (i % 2 ? 0 : side - 1)) {
                columns[count] = i % 2 ? row - step : row + step;
                values[count++] = -1;
            }
        }
    }
    return (struct matrix_arrays){KILN_DOUBLE, n, values, starts, columns, 0};
}

/* Eliminates on a table of the pattern. */
static double count_fill(const double *a, const int *places, enum pivoting pivoting)
{
    bool joined[SMALL][SMALL] = {{false}};
    for (int i = 0; i < SMALL; i++)
        for (int j = 0; j < SMALL; j++)
            for (int row = 0; row < SMALL; row++)
                joined[places[i]][places[j]] |= pivoting == PIVOTING_PARTIAL
                                                    ? a[row * SMALL + i] * a[row * SMALL + j] != 0
                                                    : a[i * SMALL + j] + a[j * SMALL + i] != 0;
    double entries = SMALL;
    for (int pivot = 0; pivot < SMALL; pivot++)
        for (int i = pivot + 1; i < SMALL; i++) {
            entries += joined[i][pivot];
            for (int j = pivot + 1; j < SMALL; j++)
                joined[i][j] |= joined[i][pivot] && joined[j][pivot];
        }
    return entries;
}

static void predicted_fill_is_that_of_an_elimination(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 100; trial++) {
        const double *a = random_matrix(SMALL, 10 + trial, &seed);
        enum pivoting pivoting = trial % 2 ? PIVOTING_PARTIAL : PIVOTING_DIAGONAL;
        struct matrix_arrays arrays = dense(SMALL, a);
        struct host_matrix matrix;
        assert_true(host_matrix_make(&matrix, &arrays));
        int places[SMALL];
        for (int i = 0; i < SMALL; i++)
            places[i] = i * 7 % SMALL;
        double before = count_fill(a, places, pivoting);
        struct fill fill;
        assert_true(fill_predict(&matrix, pivoting, places, &fill));
        assert_int_equal((size_t)fill.entries, (size_t)before);
        assert_int_equal((size_t)count_fill(a, places, pivoting), (size_t)before);
        host_matrix_free(&matrix);
    }
}

/* Tries every set of columns for the first rows. */
static bool has_full_matching(size_t n, const double *a)
{
    bool *can_fill = zeros((size_t)1 << n, sizeof *can_fill);
    can_fill[0] = true;
    for (unsigned set = 0; set + 1 < 1u << n; set++)
        for (size_t column = 0; can_fill[set] && column < n; column++)
            if (a[(size_t)__builtin_popcount(set) * n + column] != 0 && !(set >> column & 1))
                can_fill[set | 1u << column] = true;
    return can_fill[(1u << n) - 1];
}

static double error_of_solve(struct direct_solver *direct, const struct matrix_arrays *arrays)
{
    size_t n = arrays->n;
    const double *values = arrays->values;
    double *b = zeros(n, sizeof *b), *x = zeros(n, sizeof *x), error = 0;
    for (size_t row = 0; row < n; row++) {
        size_t start = arrays->row_starts ? arrays->row_starts[row] : row * n;
        size_t end = arrays->row_starts ? arrays->row_starts[row + 1] : start + n;
        for (size_t i = start; i < end; i++)
            b[row] += values[i] * (double)(1 + (arrays->columns ? arrays->columns[i] : i - start));
    }
    refine_solve(direct, b, x);
    for (size_t i = 0; i < n; i++)
        error = fmax(error, isnan(x[i]) ? INFINITY : fabs(x[i] - (double)(i + 1)) / (double)n);
    assert_true(error <= 10 * refine_errors(direct, b, x, DBL_EPSILON / 2).bound);
    return error;
}

static void random_patterns_are_solved_or_found_singular(void **state)
{
    (void)state;
    const size_t n = 12;
    uint64_t seed = 2;
    size_t solved = 0, trials = 600;
    for (size_t trial = 0; trial < trials; trial++) {
        struct matrix_arrays arrays = dense(n, random_matrix(n, 25 + trial % 30, &seed));
        struct direct_solver direct = {0};
        direct_plan(&direct, &arrays);
        bool is_regular = has_full_matching(n, arrays.values);
        assert_int_equal(direct.status, is_regular ? DIRECT_READY : DIRECT_SINGULAR);
        assert_int_equal(direct.spare_row == SIZE_MAX, is_regular);
        direct_factorise(&direct);
        assert_int_equal(direct.is_factorised, is_regular);
        if (is_regular)
            assert_true(error_of_solve(&direct, &arrays) < 1e-9);
        solved += is_regular;
        direct_free(&direct);
    }
    assert_in_range(solved, trials / 10, trials * 9 / 10);
}

static void tiny_diagonal_is_not_pivoted_on(void **state)
{
    (void)state;
    struct matrix_arrays arrays = cube(6, 1e-19);
    struct direct_solver direct = {0};
    direct_plan(&direct, &arrays);
    direct_factorise(&direct);
    assert_int_equal(direct.status, DIRECT_READY);
    assert_true(error_of_solve(&direct, &arrays) < 1e-12);
    direct_free(&direct);
}

static size_t address_space_in_use(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(text, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static int status_with_spare_memory(const struct matrix_arrays *arrays, size_t spare)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        rlim_t limit = address_space_in_use() + spare;
        struct direct_solver direct = {0};
        if (!freopen("said", "w", stdout) || dup2(STDOUT_FILENO, STDERR_FILENO) < 0 ||
            setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}))
            _exit(100);
        direct_plan(&direct, arrays);
        direct_factorise(&direct);
        fflush(NULL);
        _exit((int)direct.status);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_string_equal(read_bytes("said", NULL), "");
    return WEXITSTATUS(status);
}

static void lack_of_memory_is_a_status_and_prints_nothing(void **state)
{
    (void)state;
    struct matrix_arrays arrays = cube(14, 6);
    struct direct_solver loader = {0};
    direct_plan(&loader, &arrays);
    direct_free(&loader);
    if (address_space_in_use() > (size_t)1 << 40)
        skip_because("a sanitizer cannot run under a limit on the address space");
    size_t spare = 0;
    int status;
    while ((status = status_with_spare_memory(&arrays, spare)) == DIRECT_TOO_LARGE)
        spare += spare / 4 + (1 << 18);
    assert_int_equal(status, DIRECT_READY);
    assert_true(spare > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(predicted_fill_is_that_of_an_elimination),
        SCRATCH_TEST(random_patterns_are_solved_or_found_singular),
        SCRATCH_TEST(tiny_diagonal_is_not_pivoted_on),
        SCRATCH_TEST(lack_of_memory_is_a_status_and_prints_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
