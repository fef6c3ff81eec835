/* Reductions and scans against host loops. */
#include "primitives/checks.h"

/* Numbers whose results do not depend on the order of rounding, and whose products stay alive. */
static struct array input_for(struct trial trial, kiln_operation operation)
{
    bool is_exact = !type_is_real(trial.type) || operation >= KILN_MIN;
    struct array x = array_random(array_new(trial.type, trial.count),
                                  is_exact ? ANY_BITS : SMALL_WHOLE, trial.seed);
    for (size_t i = 0; i < x.count; i++) {
        long double number = array_get(x, i);
        if (operation == KILN_PRODUCT && is_exact)
            x.data[i * x.size] |= 1;
        else if (operation == KILN_PRODUCT)
            array_set(x, i, number < 0 ? -1 : 1);
        else if (number != number)
            array_set(x, i, number); /* makes a signalling NaN quiet */
    }
    return x;
}

void check_reduce(struct trial trial)
{
    kiln_operation operation = trial.variant;
    struct array x = input_for(trial, operation), total = array_new(x.type, 1);
    cl_mem result = array_upload(array_random(total, ANY_BITS, trial.seed));
    kiln_reduce_to(k, array_upload(x), result, KILN_REDUCE_OPTIONS(.operation = operation));
    long double expected = type_identity(x.type, operation);
    for (size_t i = 0; i < x.count; i++)
        expected = type_combine(x.type, operation, expected, array_get(x, i));
    array_set(total, 0, expected);
    assert_same_numbers(result, total);
}

void check_place(struct trial trial)
{
    kiln_operation operation = trial.variant ? KILN_MAX : KILN_MIN;
    struct array x = input_for(trial, operation), found = array_new(x.type, 1);
    size_t place = 0, expected = SIZE_MAX;
    kiln_reduce_typed(k, array_upload(x), x.type, found.data, x.size,
                      KILN_REDUCE_OPTIONS(.operation = operation, .place = &place));
    long double best = type_identity(x.type, operation);
    for (size_t i = x.count; i-- > 0;) {
        if (operation == KILN_MIN ? array_get(x, i) <= best : array_get(x, i) >= best) {
            best = array_get(x, i);
            expected = i;
        }
    }
    assert_fine(k);
    assert_int_equal(place, expected);
    assert_true(array_get(found, 0) == best);
}

void check_count(struct trial trial)
{
    kiln_operation operation = KILN_ANY + trial.variant;
    struct array x = array_random(array_new(trial.type, trial.count), RUNS, trial.seed);
    const int least = (int)random_below(trial.seed, 14) - 5;
    size_t found = SIZE_MAX, count = 0;
    kiln_reduce(k, array_upload(x), &found,
                KILN_REDUCE_OPTIONS(.operation = operation, .map = "(int)x >= least",
                                    .variables = KILN_VARIABLES(least)));
    for (size_t i = 0; i < x.count; i++)
        count += array_get(x, i) >= least;
    assert_fine(k);
    assert_int_equal(found, operation == KILN_ANY   ? count > 0
                            : operation == KILN_ALL ? count == x.count
                                                    : count);
}

static bool starts_run(const struct array *keys, size_t i)
{
    return i == 0 || (keys && array_get(*keys, i) != array_get(*keys, i - 1));
}

static void compare_scan(struct trial trial, kiln_scan_options options, const struct array *keys)
{
    struct array x = input_for(trial, options.operation), out = array_new(x.type, x.count + 1);
    bool is_in_place = random_below(trial.seed, 2);
    cl_mem input = array_upload(x);
    cl_mem output = is_in_place ? input : array_upload(array_random(out, ANY_BITS, trial.seed));
    kiln_scan(k, input, output, &options);
    long double before = 0;
    for (size_t i = 0; i < x.count; i++) {
        before = starts_run(keys, i) ? type_identity(x.type, options.operation) : before;
        long double through = type_combine(x.type, options.operation, before, array_get(x, i));
        array_set(out, i, options.exclusive ? before : through);
        before = through;
    }
    out.count -= is_in_place;
    assert_same_numbers(output, out);
}

void check_scan(struct trial trial)
{
    static const kiln_operation operations[] = {KILN_SUM, KILN_SUM, KILN_SUM, KILN_SUM,
                                                KILN_SUM, KILN_MIN, KILN_MAX, KILN_PRODUCT};
    compare_scan(
        trial,
        *KILN_SCAN_OPTIONS(.operation = operations[trial.variant], .exclusive = trial.variant % 2),
        NULL);
}

void check_scan_by_key(struct trial trial)
{
    struct array keys = array_random(array_new(KILN_SHORT, trial.count), RUNS, trial.seed);
    compare_scan(trial, *KILN_SCAN_OPTIONS(.exclusive = trial.variant, .keys = array_upload(keys)),
                 &keys);
}

void check_reduce_by_key(struct trial trial)
{
    kiln_operation operation = trial.variant ? KILN_MAX : KILN_SUM;
    struct array keys = array_random(array_new(KILN_INT, trial.count), RUNS, trial.seed);
    struct array x = input_for(trial, operation), out = array_copy(x), out_keys = array_copy(keys);
    cl_mem found = array_upload(out), found_keys = array_upload(out_keys);
    size_t runs = SIZE_MAX, expected = 0;
    kiln_reduce_by_key(k, array_upload(keys), array_upload(x), found_keys, found, &runs,
                       KILN_REDUCE_OPTIONS(.operation = operation));
    long double total = 0;
    for (size_t i = 0; i < x.count; i++) {
        if (starts_run(&keys, i)) {
            total = type_identity(x.type, operation);
            array_move(out_keys, expected++, keys, i);
        }
        total = type_combine(x.type, operation, total, array_get(x, i));
        array_set(out, expected - 1, total);
    }
    assert_same_numbers(found, out);
    assert_same_bits(found_keys, out_keys);
    assert_int_equal(runs, expected);
}

/* Composes the maps x -> factor x + addend, which is associative but does not commute. They are the
 * first two words of a struct of three, or of a uint2. */
void check_operator(struct trial trial)
{
    bool is_struct = trial.variant < 2, scans = trial.variant % 2 == is_struct;
    struct array x = is_struct ? array_of_structs(12, trial.count)
                               : array_new(KILN_VECTOR(KILN_UINT, 2), trial.count);
    struct array out = array_copy(x);
    uint32_t total[3] = {1, 0, 0};
    for (size_t i = 0; i < x.count; i++) {
        uint32_t own[3] = {(uint32_t)random_below(trial.seed, UINT32_MAX) | 1,
                           (uint32_t)random_below(trial.seed, UINT32_MAX), 1};
        total[0] *= own[0];
        total[1] = total[1] * own[0] + own[1];
        total[2]++;
        memcpy(x.data + i * x.size, own, x.size);
        memcpy(out.data + i * x.size, total, x.size);
    }
    const char *source = "typedef struct { uint x, y, length; } affine;";
    const char *type_name = is_struct ? "affine" : NULL;
    const char *identity = is_struct ? "(affine){1, 0, 0}" : "(uint2)(1, 0)";
    const char *combine = is_struct ? "(affine){a.x * b.x, a.y * b.x + b.y, a.length + b.length}"
                                    : "(uint2)(a.x * b.x, a.y * b.x + b.y)";
    cl_mem buffer = array_upload(x);
    if (scans) {
        kiln_scan(k, buffer, buffer,
                  KILN_SCAN_OPTIONS(.combine = combine, .identity = identity, .source = source,
                                    .type_name = type_name));
        assert_same_bits(buffer, out);
        return;
    }
    uint32_t found[3];
    kiln_reduce_typed(k, buffer, x.type, found, x.size,
                      KILN_REDUCE_OPTIONS(.combine = combine, .identity = identity,
                                          .source = source, .type_name = type_name));
    assert_fine(k);
    assert_memory_equal(found, total, x.size);
}
