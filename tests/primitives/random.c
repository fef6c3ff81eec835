/* kiln_random(): Philox's known answers, and the numbers that are made from its words. */
#include "runtime/group.h"

#include <math.h>
#include <stdlib.h>

#define COUNT ((size_t)100003)
#define SEED 2027

static void *drawn(kiln_type type, size_t count, const kiln_random_options *options)
{
    size_t size = count * kiln_type_size(type);
    void *numbers = scratch_keep(malloc(size));
    cl_mem buffer = kiln_zeros(k, type, count);
    kiln_random(k, buffer, options);
    kiln_read(k, buffer, numbers, size);
    kiln_release(k, buffer);
    assert_fine(k);
    return numbers;
}

/* The generator's own output, which the first test ties to its authors'. */
static const void *words(void)
{
    return drawn(KILN_UINT, 4 * COUNT, KILN_RANDOM_OPTIONS(.seed = SEED));
}

/* From kat_vectors in Random123, by D. E. Shaw Research. */
static void generator_gives_the_published_answers(void **state)
{
    (void)state;
    const struct {
        uint64_t counter, stream, seed;
        uint32_t words[4];
    } answers[] = {
        {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {0x85a308d3243f6a88,
         0x0370734413198a2e,
         0x299f31d0a4093822,
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        const size_t earlier = 5000 * i;
        const uint32_t *found =
            drawn(KILN_UINT, 4 * earlier + 4,
                  KILN_RANDOM_OPTIONS(.seed = answers[i].seed, .stream = answers[i].stream,
                                      .counter = answers[i].counter - earlier));
        assert_memory_equal(found + 4 * earlier, answers[i].words, sizeof answers[i].words);
    }
}

static void other_types_and_kernels_get_the_same_bits(void **state)
{
    (void)state;
    const void *expected = words();
    const kiln_random_options *options = KILN_RANDOM_OPTIONS(.seed = SEED);
    assert_memory_equal(drawn(KILN_CHAR, COUNT, options), expected, COUNT);
    kiln_primitives_use(k, KILN_KERNELS_PORTABLE);
    assert_memory_equal(drawn(KILN_VECTOR(KILN_ULONG, 2), COUNT, options), expected, 16 * COUNT);
    kiln_primitives_use(k, KILN_KERNELS_BEST);
}

static void whole_numbers_cover_their_range(void **state)
{
    (void)state;
    __extension__ typedef unsigned __int128 wide;
    const uint64_t *longs = words();
    const int16_t *dice =
        drawn(KILN_SHORT, COUNT, KILN_RANDOM_OPTIONS(.seed = SEED, .low = -2, .high = 4));
    const uint64_t size = 3ULL << 62;
    const int64_t *large =
        drawn(KILN_LONG, COUNT, KILN_RANDOM_OPTIONS(.seed = SEED, .low = -0x1p62, .high = 0x1p63));
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(dice[i] + 2, (wide)longs[i] * 6 >> 64);
        wide offset = ((wide)longs[2 * i + 1] * size + ((wide)longs[2 * i] * size >> 64)) >> 64;
        assert_int_equal(large[i], (uint64_t)offset - (1ULL << 62));
    }
}

static void uniform_numbers_stay_below_high(void **state)
{
    (void)state;
    const uint32_t *bits = words();
    const float *plain = drawn(KILN_FLOAT, COUNT, KILN_RANDOM_OPTIONS(.seed = SEED));
    const float *coarse =
        drawn(KILN_FLOAT, COUNT, KILN_RANDOM_OPTIONS(.low = 0x1p23, .high = 0x1p23 + 2));
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(plain[i] == ldexp(bits[i] >> 8, -24));
        assert_true(coarse[i] == 0x1p23 || coarse[i] == 0x1p23 + 1);
    }
}

/* The Box-Muller transform of two fractions, with the C library's functions. */
static long double normal(long double first, long double second, size_t i)
{
    const long double pi = acosl(-1), angle = 2 * pi * second - pi / 4;
    return sqrtl(-2 * logl(first)) * (i % 2 ? sinl(angle) : cosl(angle));
}

static uint64_t hash_of(const void *data, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1000003 + ((const unsigned char *)data)[i];
    return hash;
}

/* The hashes are those that PoCL gives. Every other device must agree. */
static void normal_floats_are_accurate_and_the_same_everywhere(void **state)
{
    (void)state;
    const uint32_t *bits = words();
    const float *found = drawn(
        KILN_FLOAT, COUNT,
        KILN_RANDOM_OPTIONS(.seed = SEED, .distribution = KILN_NORMAL, .mean = 1, .deviation = 3));
    for (size_t i = 0; i < COUNT; i++) {
        long double first = ((float)bits[i - i % 2] + 1) * 0x1p-32F;
        assert_true(fabsl(found[i] - 1 - 3 * normal(first, bits[i | 1] * 0x1p-32L, i)) < 1e-5);
    }
    assert_int_equal(hash_of(found, 4 * COUNT), 0x5e2b2089eb0688c3);
}

static void normal_doubles_are_accurate_and_the_same_everywhere(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    const uint64_t *bits = words();
    const double *found =
        drawn(KILN_DOUBLE, COUNT, KILN_RANDOM_OPTIONS(.seed = SEED, .distribution = KILN_NORMAL));
    for (size_t i = 0; i < COUNT; i++) {
        long double first = ((double)bits[i - i % 2] + 1) * 0x1p-64;
        assert_true(fabsl(found[i] - normal(first, bits[i | 1] * 0x1p-64L, i)) < 1e-14);
    }
    assert_int_equal(hash_of(found, 8 * COUNT), 0x18297f608f14fbba);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(generator_gives_the_published_answers),
        GROUP_TEST(other_types_and_kernels_get_the_same_bits),
        GROUP_TEST(whole_numbers_cover_their_range),
        GROUP_TEST(uniform_numbers_stay_below_high),
        GROUP_TEST(normal_floats_are_accurate_and_the_same_everywhere),
        GROUP_TEST(normal_doubles_are_accurate_and_the_same_everywhere),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
