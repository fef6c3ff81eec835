/* kiln tune, and the solver's use of what it stores. Only the quickest case is run. */
#include "algo/solve/solver.h"
#include "runtime/fixture.h"

#include <jansson.h>
#include <stdlib.h>

#define CASE "solve/dense-f32"
#define LEAST_ROWS 4096

/* The rows that a new solver's dense kernel takes at once. */
static size_t rows_in_use(kiln *owner, size_t n)
{
    cl_mem zeros = kiln_zeros(owner, KILN_FLOAT, n * n);
    kiln_solver *solver = kiln_solver_create(
        owner, KILN_SOLVER_OPTIONS(.type = KILN_FLOAT, .n = n, .values_buffer = zeros,
                                   .method = KILN_METHOD_JACOBI));
    assert_fine(owner);
    size_t rows = solver->tuning.rows;
    kiln_release(owner, solver);
    kiln_release(owner, zeros);
    return rows;
}

/* Returns the place of the candidate that takes eight rows at once. */
static size_t check_report(const char *text)
{
    json_t *report = json_loads(text, 0, NULL), *candidates, *candidate;
    const char *name;
    double untuned, tuned, ratio;
    int is_stored;
    assert_int_equal(json_unpack(report, "{s[{ss sf sf sf sb so}!]}", "cases", "case", &name,
                                 "default_seconds", &untuned, "winner_seconds", &tuned, "ratio",
                                 &ratio, "stored", &is_stored, "candidates", &candidates),
                     0);
    assert_string_equal(name, CASE);
    assert_true(is_stored && tuned > 0 && tuned <= untuned && ratio >= 1);
    size_t place, found = 0;
    json_array_foreach(candidates, place, candidate)
    {
        assert_string_equal(json_string_value(json_object_get(candidate, "reason")), "");
        if (strcmp(json_string_value(json_object_get(candidate, "label")), "rows=8") == 0)
            found = place;
    }
    json_decref(report);
    assert_int_not_equal(found, 0);
    return found;
}

static void solver_takes_the_winner_of_its_class_only(void **state)
{
    (void)state;
    setenv("KILN_FINISH", "off", 1);
    kiln *owner = kiln_open(KILN_OPTIONS(.device = "cpu"));
    if (!owner)
        skip_because("there is no CPU device");
    size_t untuned = rows_in_use(owner, LEAST_ROWS);
    assert_int_not_equal(untuned, 8);
    assert_int_equal(count_files("cache/tunings/*"), 0);

    struct process tuning = RUN(KILN_PROGRAM, "tune", CASE, "--json", "--device", "cpu");
    assert_exit(tuning, 0);
    size_t place = check_report(tuning.out);
    char text[128];
    assert_true(kiln_tuning_read(owner, CASE, text, sizeof text));
    char *seal = strchr(text, ' ') + 1;

    kiln_tuning_write(owner, CASE, text_of("%zu %s", place, seal));
    assert_int_equal(rows_in_use(owner, LEAST_ROWS), 8);
    assert_int_equal(rows_in_use(owner, LEAST_ROWS - 1), untuned);
    kiln_tuning_write(owner, CASE, text_of("100 %s", seal));
    assert_int_equal(rows_in_use(owner, LEAST_ROWS), untuned);
    seal[0] ^= 1; /* as after a change to the candidates */
    kiln_tuning_write(owner, CASE, text_of("%zu %s", place, seal));
    assert_int_equal(rows_in_use(owner, LEAST_ROWS), untuned);
    kiln_close(owner);
}

static void unknown_case_is_refused(void **state)
{
    (void)state;
    struct process process = RUN(KILN_PROGRAM, "tune", "solve", "filte");
    assert_exit(process, 2);
    assert_contains(process.err, "'filte' is not filter, solve");
    assert_string_equal(process.out, "");
    assert_null(kiln_tune_case(k, "filter", NULL, NULL));
    assert_failed(k, CL_INVALID_VALUE, "no case 'filter'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(solver_takes_the_winner_of_its_class_only),
        KILN_TEST(unknown_case_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
