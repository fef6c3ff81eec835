/* The table of checks, and those of transform, select and histogram. */
#include "primitives/checks.h"

#include <math.h>
#include <stdio.h>

static void check_transform(struct trial trial)
{
    struct array host_x = array_random(array_new(trial.type, trial.count), SMALL_WHOLE, trial.seed);
    struct array host_y = array_random(array_new(KILN_FLOAT, trial.count), SMALL_WHOLE, trial.seed);
    cl_mem x = array_upload(host_x), y = array_upload(host_y);
    const float a = (float)random_below(trial.seed, 9);
    const char *statements[] = {"y = a * x + y", "if (i % 3) y = x[n - 1 - i] + a"};
    kiln_transform(k, statements[trial.variant], KILN_VARIABLES(a, x, y), NULL);
    for (size_t i = 0; i < trial.count; i++) {
        if (trial.variant == 0)
            array_set(host_y, i, a * array_get(host_x, i) + array_get(host_y, i));
        else if (i % 3)
            array_set(host_y, i, array_get(host_x, trial.count - 1 - i) + a);
    }
    assert_same_numbers(y, host_y);
    assert_same_bits(x, host_x);
}

enum {
    SELECT_PLAIN,
    SELECT_INDEXES,
    SELECT_PARTITION,
    SELECT_REJECTED,
    SELECT_UNIQUE,
    SELECT_VARIANTS
};

static void check_select(struct trial trial)
{
    unsigned variant = trial.variant;
    struct array x = array_random(array_new(trial.type, trial.count), RUNS, trial.seed);
    struct array out = array_new(variant == SELECT_INDEXES ? KILN_UINT : x.type, trial.count + 1);
    struct array others = array_copy(array_random(out, ANY_BITS, trial.seed));
    cl_mem on_device = array_upload(out), rejected = array_upload(others);
    const int least = (int)random_below(trial.seed, 12) - 4;
    size_t kept = SIZE_MAX, expected = 0;
    kiln_select(k, array_upload(x), on_device,
                variant == SELECT_UNIQUE ? KILN_UNIQUE : "(int)x >= least", &kept,
                KILN_SELECT_OPTIONS(.map = variant == SELECT_INDEXES ? "i" : NULL,
                                    .partition = variant == SELECT_PARTITION,
                                    .rejected = variant == SELECT_REJECTED ? rejected : NULL,
                                    .variables = KILN_VARIABLES(least)));
    for (size_t i = 0; i < x.count; i++) {
        bool keeps = variant == SELECT_UNIQUE ? !i || array_get(x, i) != array_get(x, i - 1)
                                              : array_get(x, i) >= least;
        if (keeps)
            array_set(out, expected++, variant == SELECT_INDEXES ? i : array_get(x, i));
        else if (variant != SELECT_INDEXES)
            array_move(others, i - expected, x, i);
    }
    for (size_t i = expected; i < x.count && variant == SELECT_PARTITION; i++)
        array_move(out, i, others, i - expected);
    assert_same_bits(on_device, out);
    assert_int_equal(kept, expected);
    if (variant == SELECT_REJECTED)
        assert_same_bits(rejected, others);
}

enum {
    BINS_FEW,
    BINS_MANY,
    BINS_BY_EDGES,
    BINS_VARIANTS
};

/* The numbers are whole, so that the host's bins are exact. */
static void check_histogram(struct trial trial)
{
    size_t bins = trial.variant == BINS_MANY ? 70000 : 3 + 2 * random_below(trial.seed, 20);
    struct array x = array_new(trial.type, trial.count), edges = array_new(x.type, bins + 1);
    struct array counts = array_new(trial.variant % 2 ? KILN_ULONG : KILN_UINT, bins);
    const uint64_t low = random_below(trial.seed, 20), width = 1 + random_below(trial.seed, 90);
    for (size_t i = 1; i <= bins && trial.variant == BINS_BY_EDGES; i++)
        array_set(edges, i, array_get(edges, i - 1) + random_below(trial.seed, 3));
    for (size_t i = 0; i < x.count; i++) {
        uint64_t number = random_below(trial.seed, 128), bin = (number - low) * bins / width;
        if (trial.variant == BINS_BY_EDGES)
            for (bin = 0; bin < bins && array_get(edges, bin + 1) <= number;)
                bin++;
        else if (number < low)
            bin = bins;
        bool is_nan = type_is_real(x.type) && i % 17 == 0;
        array_set(x, i, is_nan ? NAN : (long double)number);
        if (bin < bins && !is_nan)
            array_set(counts, bin, array_get(counts, bin) + 1);
    }
    cl_mem found = array_upload(array_random(array_copy(counts), ANY_BITS, trial.seed));
    kiln_histogram(k, array_upload(x), found,
                   trial.variant == BINS_BY_EDGES
                       ? KILN_HISTOGRAM_OPTIONS(.edges = array_upload(edges))
                       : KILN_HISTOGRAM_OPTIONS(.low = (double)low, .high = (double)(low + width)));
    assert_same_bits(found, counts);
}

static const struct check {
    const char *name;
    check_function *run;
    unsigned variants;
} checks[] = {
    {"transform", check_transform, 2},
    {"reduce", check_reduce, 4},
    {"place", check_place, 2},
    {"count", check_count, 3},
    {"scan", check_scan, 8},
    {"scan by key", check_scan_by_key, 2},
    {"reduce by key", check_reduce_by_key, 2},
    {"operator", check_operator, 4},
    {"select", check_select, SELECT_VARIANTS},
    {"sort", check_sort, 8},
    {"sort by less", check_sort_by_less, 3},
    {"merge", check_merge, 2},
    {"search", check_search, 2},
    {"histogram", check_histogram, BINS_VARIANTS},
};

/* First a large count, then none and one. The others are spread over all magnitudes, and half of
 * them lie at a power of two, where tiles end. */
static size_t choose_count(size_t round, size_t most, uint64_t *seed)
{
    if (round < 3)
        return round ? round - 1 : most - random_below(seed, most / 2);
    size_t power = (size_t)1 << random_below(seed, (uint64_t)log2((double)most));
    return power + (round % 2 ? random_below(seed, power) : random_below(seed, 3) - 1);
}

static kiln_type type_in_turn(uint64_t turn)
{
    static const kiln_type types[] = {KILN_FLOAT, KILN_UINT,  KILN_CHAR, KILN_DOUBLE, KILN_USHORT,
                                      KILN_LONG,  KILN_UCHAR, KILN_INT,  KILN_ULONG,  KILN_SHORT};
    kiln_type type = types[turn % COUNT_OF(types)];
    return type == KILN_DOUBLE && !kiln_device_describe(k)->has_double ? KILN_FLOAT : type;
}

void checks_run(struct rounds rounds)
{
    uint64_t seed = rounds.seed, turn = rounds.seed;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        unsigned step = rounds.share < check->variants ? rounds.share : check->variants;
        for (unsigned variant = (unsigned)(rounds.seed % step); variant < check->variants;
             variant += step) {
            struct trial trial = {type_in_turn(turn++), variant, 0, &seed};
            print_message("seed %d: %s %u, %s\n", (int)rounds.seed, check->name, variant,
                          kiln_type_name(trial.type));
            for (size_t round = 0; round < rounds.counts; round++) {
                trial.count = choose_count(round, rounds.most_elements, &seed);
                arrays_free();
                check->run(trial);
            }
        }
    }
    arrays_free();
}
