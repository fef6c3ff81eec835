/* Sorting, merging and searching against qsort(). */
#include "primitives/checks.h"

#include <math.h>
#include <stdlib.h>

/* A key as the host sorts it. */
struct entry {
    long double number;
    size_t index;
};

static int compare_numbers(long double a, long double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = compare_numbers(a->number, b->number);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* `segments` may be NULL. */
static const struct entry *sort_on_host(struct array keys, bool descending,
                                        const struct array *segments)
{
    struct entry *entries = (void *)array_of_structs(sizeof *entries, keys.count).data;
    for (size_t i = 0; i < keys.count; i++)
        entries[i] = (struct entry){descending ? -array_get(keys, i) : array_get(keys, i), i};
    if (!segments)
        qsort(entries, keys.count, sizeof *entries, compare_entries);
    for (size_t i = 1; segments && i < segments->count; i++) {
        size_t start = (size_t)array_get(*segments, i - 1), end = (size_t)array_get(*segments, i);
        qsort(entries + start, end - start, sizeof *entries, compare_entries);
    }
    return entries;
}

static struct array in_order(struct array array, const struct entry *entries)
{
    struct array ordered = array_copy(array);
    for (size_t i = 0; i < array.count; i++)
        array_move(ordered, i, array, entries[i].index);
    return ordered;
}

static struct array indexes_of(kiln_type type, size_t count, const struct entry *entries)
{
    struct array indexes = array_new(type, count);
    for (size_t i = 0; i < count; i++)
        array_set(indexes, i, entries[i].index);
    return indexes;
}

static struct array random_keys(struct trial trial, size_t count)
{
    return array_random(array_new(trial.type, count), random_below(trial.seed, 4) ? ANY_BITS : RUNS,
                        trial.seed);
}

void check_sort(struct trial trial)
{
    static const size_t value_sizes[] = {0, 4, 0, 8, 0, 3, 0, 20};
    size_t value_size = value_sizes[trial.variant];
    bool descending = trial.variant % 3 == 1, gives_permutation = trial.variant == 4;
    struct array keys = random_keys(trial, trial.count);
    struct array values = array_of_structs(value_size ? value_size : 1, trial.count);
    cl_mem sorted = array_upload(keys),
           moved = array_upload(array_random(values, ANY_BITS, trial.seed));
    cl_mem permutation = array_upload(array_new(KILN_UINT, trial.count));
    kiln_sort(k, sorted,
              KILN_SORT_OPTIONS(.descending = descending, .values = value_size ? moved : NULL,
                                .permutation = gives_permutation ? permutation : NULL));
    const struct entry *order = sort_on_host(keys, descending, NULL);
    assert_same_bits(sorted, in_order(keys, order));
    if (value_size)
        assert_same_bits(moved, in_order(values, order));
    if (gives_permutation)
        assert_same_bits(permutation, indexes_of(KILN_UINT, trial.count, order));
}

static void check_sort_of_structs(struct trial trial, bool descending)
{
    struct array records = array_random(array_of_structs(6, trial.count), ANY_BITS, trial.seed);
    struct array ages = array_new(KILN_UCHAR, trial.count);
    for (size_t i = 0; i < ages.count; i++)
        ages.data[i] = records.data[6 * i + 2];
    cl_mem sorted = array_upload(records), moved = array_upload(ages);
    kiln_sort(
        k, sorted,
        KILN_SORT_OPTIONS(.less = "a.age < b.age", .descending = descending,
                          .values = descending ? moved : NULL, .type_name = "record",
                          .source = "typedef struct { short id; uchar age, name[3]; } record;"));
    const struct entry *order = sort_on_host(ages, descending, NULL);
    assert_same_bits(sorted, in_order(records, order));
    if (descending)
        assert_same_bits(moved, in_order(ages, order));
}

void check_sort_by_less(struct trial trial)
{
    if (trial.variant) {
        check_sort_of_structs(trial, trial.variant == 2);
        return;
    }
    struct array keys = random_keys(trial, trial.count);
    struct array segments = array_new(KILN_UINT, random_below(trial.seed, 40));
    for (size_t i = 0, start = 0; i < segments.count; i++) {
        start +=
            random_below(trial.seed, ((trial.count - start) >> random_below(trial.seed, 9)) + 1);
        array_set(segments, i, start);
    }
    cl_mem sorted = array_upload(keys),
           permutation = array_upload(array_new(KILN_LONG, keys.count));
    kiln_sort(k, sorted,
              KILN_SORT_OPTIONS(.segments = array_upload(segments), .permutation = permutation));
    const struct entry *order = sort_on_host(keys, false, &segments);
    assert_same_bits(sorted, in_order(keys, order));
    assert_same_bits(permutation, indexes_of(KILN_LONG, keys.count, order));
}

static cl_mem upload_part(struct array array, size_t start, size_t end)
{
    array.data += start * array.size;
    array.count = end - start;
    return array_upload(array);
}

void check_merge(struct trial trial)
{
    size_t count = trial.count, middle = random_below(trial.seed, count + 1);
    bool descending = trial.variant;
    struct array keys = random_keys(trial, count), halves = array_new(KILN_ULONG, 3);
    struct array values = array_random(array_new(KILN_INT, count), ANY_BITS, trial.seed);
    array_set(halves, 1, middle);
    array_set(halves, 2, count);
    keys = in_order(keys, sort_on_host(keys, descending, &halves));
    cl_mem out = array_upload(keys), out_values = array_upload(values);
    kiln_merge(k, upload_part(keys, 0, middle), upload_part(keys, middle, count), out,
               descending ? KILN_MERGE_OPTIONS(.descending = true)
                          : KILN_MERGE_OPTIONS(.first_values = upload_part(values, 0, middle),
                                               .second_values = upload_part(values, middle, count),
                                               .out_values = out_values));
    const struct entry *order = sort_on_host(keys, descending, NULL);
    assert_same_bits(out, in_order(keys, order));
    assert_same_bits(out_values, descending ? values : in_order(values, order));
}

void check_search(struct trial trial)
{
    bool upper = trial.variant;
    struct array sorted = random_keys(trial, random_below(trial.seed, 100));
    struct array keys = random_keys(trial, trial.count / 4 + trial.count % 4);
    struct array places = array_new(upper ? KILN_ULONG : KILN_INT, keys.count);
    sorted = in_order(sorted, sort_on_host(sorted, false, NULL));
    cl_mem found = array_upload(places);
    kiln_search(k, array_upload(sorted), array_upload(keys), found,
                KILN_SEARCH_OPTIONS(.upper = upper));
    for (size_t i = 0; i < keys.count; i++) {
        size_t place = 0;
        while (place < sorted.count &&
               compare_numbers(array_get(sorted, place), array_get(keys, i)) < upper)
            place++;
        array_set(places, i, place);
    }
    assert_same_bits(found, places);
}
