/* Host arrays of any type of number. */
#include "primitives/array.h"

#include <math.h>
#include <stdlib.h>

#define EACH_TYPE(X)                                                                               \
    X(KILN_CHAR, int8_t)                                                                           \
    X(KILN_UCHAR, uint8_t)                                                                         \
    X(KILN_SHORT, int16_t)                                                                         \
    X(KILN_USHORT, uint16_t)                                                                       \
    X(KILN_INT, int32_t)                                                                           \
    X(KILN_UINT, uint32_t)                                                                         \
    X(KILN_LONG, int64_t) X(KILN_ULONG, uint64_t) X(KILN_FLOAT, float) X(KILN_DOUBLE, double)

static void *memories[64];
static cl_mem buffers[64];
static size_t memory_count, buffer_count;

struct array array_of_structs(size_t size, size_t count)
{
    assert_true(memory_count < COUNT_OF(memories));
    char *data = memories[memory_count++] = calloc(count + 1, size);
    assert_non_null(data);
    return (struct array){KILN_UNTYPED, count, size, data};
}

struct array array_new(kiln_type type, size_t count)
{
    struct array array = array_of_structs(kiln_type_size(type), count);
    array.type = type;
    return array;
}

struct array array_copy(struct array array)
{
    const char *data = array.data;
    array.data = array_of_structs(array.size, array.count).data;
    memcpy(array.data, data, array.count * array.size);
    return array;
}

cl_mem array_upload(struct array array)
{
    assert_true(buffer_count < COUNT_OF(buffers));
    return buffers[buffer_count++] =
               kiln_buffer_from(k, array.type, array.size, array.count, array.data);
}

void arrays_free(void)
{
    while (memory_count)
        free(memories[--memory_count]);
    while (buffer_count)
        kiln_release(k, buffers[--buffer_count]);
}

long double array_get(struct array array, size_t i)
{
#define GET(name, c_type)                                                                          \
    if (array.type == (name))                                                                      \
        return ((const c_type *)(void *)array.data)[i];
    EACH_TYPE(GET)
    fail();
    return 0;
}

void array_set(struct array array, size_t i, long double number)
{
#define SET(name, c_type)                                                                          \
    if (array.type == (name))                                                                      \
        memcpy(array.data + i * array.size, &(c_type){(c_type)number}, sizeof(c_type));
    EACH_TYPE(SET)
}

void array_move(struct array to, size_t target, struct array from, size_t source)
{
    memmove(to.data + target * to.size, from.data + source * from.size, to.size);
}

bool type_is_real(kiln_type type)
{
    return type == KILN_FLOAT || type == KILN_DOUBLE;
}

static bool is_unsigned(kiln_type type)
{
    return type == KILN_UCHAR || type == KILN_USHORT || type == KILN_UINT || type == KILN_ULONG;
}

long double type_extreme(kiln_type type, bool is_greatest)
{
    long double end = type_is_real(type)
                          ? INFINITY
                          : ldexpl(1, 8 * (int)kiln_type_size(type) - !is_unsigned(type));
    return is_greatest ? end - 1 : is_unsigned(type) ? 0 : -end;
}

static void fill_bits(struct array array, uint64_t *seed)
{
    bool shares_bytes = random_below(seed, 2);
    uint64_t shared = shares_bytes ? random_below(seed, 256) : 0;
    for (size_t i = 0, byte = 0; i < array.count * array.size; i++) {
        bool is_shared = i >= array.size && shared >> byte % 8 & 1;
        byte = byte + 1 < array.size ? byte + 1 : 0;
        array.data[i] =
            (char)(is_shared ? array.data[i - array.size] : (char)random_below(seed, 256));
    }
    const long double special[] = {0, -0.0L, 1, NAN, -NAN};
    for (size_t i = 0; i < array.count && array.type; i++) {
        uint64_t choice = random_below(seed, 40);
        if (choice < 8)
            array_move(array, i, array, random_below(seed, array.count));
        else if (choice < 10 && !shares_bytes)
            array_set(array, i, type_extreme(array.type, choice % 2));
        else if (choice < 12 && !shares_bytes)
            array_set(array, i, special[random_below(seed, type_is_real(array.type) ? 5 : 3)]);
    }
}

struct array array_random(struct array array, enum content content, uint64_t *seed)
{
    if (content == ANY_BITS) {
        fill_bits(array, seed);
        return array;
    }
    uint64_t run = content == RUNS ? 1U << random_below(seed, 16) : 1;
    int number = 1;
    for (size_t i = 0; i < array.count; i++) {
        if (!random_below(seed, run))
            number = (int)random_below(seed, 8) - (is_unsigned(array.type) ? 0 : 3);
        array_set(array, i, number);
    }
    return array;
}

static uint64_t wrap(long double number)
{
    return number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
}

long double type_combine(kiln_type type, kiln_operation operation, long double a, long double b)
{
    if (operation == KILN_MIN || operation == KILN_MAX)
        return operation == KILN_MIN ? fminl(a, b) : fmaxl(a, b);
    if (type_is_real(type))
        return operation == KILN_SUM ? a + b : a * b;
    uint64_t bits = operation == KILN_SUM ? wrap(a) + wrap(b) : wrap(a) * wrap(b);
    unsigned spare = 64 - 8 * (unsigned)kiln_type_size(type);
    return is_unsigned(type) ? (long double)(bits << spare >> spare)
                             : (long double)((int64_t)(bits << spare) >> spare);
}

long double type_identity(kiln_type type, kiln_operation operation)
{
    return operation <= KILN_PRODUCT ? operation == KILN_PRODUCT
                                     : type_extreme(type, operation == KILN_MIN);
}

static void compare(cl_mem buffer, struct array expected, bool by_number)
{
    struct array found = array_copy(expected);
    kiln_read(k, buffer, (void *)found.data, found.count * found.size);
    assert_fine(k);
    for (size_t i = 0; i < found.count; i++) {
        if (memcmp(found.data + i * found.size, expected.data + i * found.size, found.size) == 0)
            continue;
        if (kiln_type_lanes(found.type) != 1)
            fail_msg("element %zu of %zu differs", i, found.count);
        else if (!by_number || array_get(found, i) != array_get(expected, i))
            fail_msg("element %zu of %zu is %Lg, not %Lg", i, found.count, array_get(found, i),
                     array_get(expected, i));
    }
}

void assert_same_bits(cl_mem buffer, struct array expected)
{
    compare(buffer, expected, false);
}

void assert_same_numbers(cl_mem buffer, struct array expected)
{
    compare(buffer, expected, true);
}
