/* The inputs of time-primitives, and the checks of its results. */
#include "primitive_data.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef enum distribution {
    RANDOM,
    SKEWED, /* each bit is set one time in sixteen */
    SORTED,
    EQUAL,
    NARROW /* below 2^16 */
} distribution;

static unsigned take_choice(char **rest, const char *const *names)
{
    const char *word = strsep(rest, ",");
    for (unsigned i = 0; *rest && names[i]; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    fail("a case is WORK,TYPE,DISTRIBUTION,COUNT, and '%s' does not fit there", word);
}

static uint64_t mix(uint64_t number)
{
    for (int i = 0; i < 2; i++)
        number = (number ^ number >> 31) * 0x9e3779b97f4a7c15 + 1;
    return number ^ number >> 29;
}

/* The top bits make an element. */
static uint64_t draw(distribution kind, size_t i, size_t count)
{
    if (kind == SKEWED)
        return mix(4 * i) & mix(4 * i + 1) & mix(4 * i + 2) & mix(4 * i + 3);
    return kind == SORTED ? UINT64_MAX / count * i : mix(kind == EQUAL ? 1 : i);
}

primitive_task primitive_task_make(const char *name)
{
    char *copy = strdup(name), *rest = copy;
    primitive_task task = {0};
    task.work = take_choice(&rest, (const char *[]){"sum", "scan", "select", "sort", "pairs",
                                                    "histogram", "map", NULL});
    task.element = take_choice(&rest, (const char *[]){"uint", "float", "ulong", NULL});
    distribution kind =
        take_choice(&rest, (const char *[]){"random", "skewed", "sorted", "equal", "narrow", NULL});
    task.count = (size_t)parse_number(rest);
    free(copy);
    bool sorts = task.work == WORK_SORT || task.work == WORK_PAIRS;
    if (task.count < HISTOGRAM_BINS || (task.element == ELEMENT_ULONG && !sorts))
        fail("%s: there must be %d elements, and only sorts take ulong", name, HISTOGRAM_BINS);

    int bits = kind == NARROW || task.work == WORK_HISTOGRAM ? 16
               : task.element == ELEMENT_ULONG               ? 64
                                                             : 32;
    task.middle = task.element == ELEMENT_FLOAT ? 0.5 : ldexp(0.5, bits);
    task.size = task.count * (task.element == ELEMENT_ULONG ? 8 : 4);
    void *input = allocate_zeros(task.size, 1);
    cl_uint *indexes = allocate_zeros(task.count, sizeof *indexes);
    for (size_t i = 0; i < task.count; i++) {
        uint64_t drawn = draw(kind, i, task.count);
        if (task.element == ELEMENT_FLOAT)
            ((float *)input)[i] =
                sorts ? (float)((double)drawn * 0x1p-63 - 1) : (float)(drawn >> 40) * 0x1p-24F;
        else if (task.element == ELEMENT_UINT)
            ((uint32_t *)input)[i] = (uint32_t)(drawn >> (64 - bits));
        else
            ((uint64_t *)input)[i] = drawn >> (64 - bits);
        if (task.work == WORK_PAIRS)
            indexes[i] = (cl_uint)i;
    }
    task.input = input;
    task.indexes = indexes;
    return task;
}

void primitive_task_free(const primitive_task *task)
{
    free((void *)task->input);
    free((void *)task->indexes);
}

static uint64_t bits_at(const primitive_task *task, const void *array, size_t i)
{
    return task->element == ELEMENT_ULONG ? ((const uint64_t *)array)[i]
                                          : ((const uint32_t *)array)[i];
}

static double number_at(const primitive_task *task, const void *array, size_t i)
{
    return task->element == ELEMENT_FLOAT ? ((const float *)array)[i]
                                          : (double)bits_at(task, array, i);
}

/* A plain loop over floats, which is one of the peers, is no more accurate than this. */
static bool is_near(double found, double exact)
{
    return fabs(found - exact) <= 1e-3 * exact;
}

static const char *check_sums(const primitive_task *task, const void *out)
{
    double real = 0;
    uint32_t whole = 0;
    for (size_t i = 0; i < task->count; i++) {
        real += number_at(task, task->input, i);
        whole += (uint32_t)bits_at(task, task->input, i);
        size_t at = task->work == WORK_SCAN ? i : 0;
        if ((task->work == WORK_SCAN || i == task->count - 1) &&
            !(task->element == ELEMENT_FLOAT ? is_near(number_at(task, out, at), real)
                                             : bits_at(task, out, at) == whole))
            return "a sum is wrong";
    }
    return NULL;
}

static const char *check_selection(const primitive_task *task, primitive_result result)
{
    size_t kept = 0;
    bool differs = false;
    for (size_t i = 0; i < task->count; i++) {
        bool keeps = number_at(task, task->input, i) > task->middle;
        differs |= keeps & (bits_at(task, result.out, kept) != bits_at(task, task->input, i));
        kept += keeps;
    }
    return differs                     ? "an element is wrong"
           : kept == result.numbers[0] ? NULL
                                       : "the count is wrong";
}

/* The output must ascend, and have the input's sum of hashes, which no order changes. */
static const char *check_sort(const primitive_task *task, primitive_result result)
{
    uint64_t hashes = 0;
    for (size_t i = 0; i < task->count; i++) {
        uint64_t key = bits_at(task, result.out, i),
                 last = bits_at(task, result.out, i ? i - 1 : 0);
        if (task->element == ELEMENT_FLOAT
                ? i && number_at(task, result.out, i) < number_at(task, result.out, i - 1)
                : key < last)
            return "the keys do not ascend";
        uint64_t value = task->work == WORK_PAIRS ? result.numbers[i] : 0;
        if (task->work == WORK_PAIRS && i && key == last && value <= result.numbers[i - 1])
            return "equal keys have changed places";
        hashes +=
            mix(mix(key) + value) - mix(mix(bits_at(task, task->input, i)) + task->indexes[i]);
    }
    return hashes ? "the keys or their values are not those of the input" : NULL;
}

static const char *check_histogram(const primitive_task *task, const void *out)
{
    cl_uint counts[HISTOGRAM_BINS] = {0};
    const double scale = HISTOGRAM_BINS / (2 * task->middle);
    for (size_t i = 0; i < task->count; i++)
        counts[(size_t)(number_at(task, task->input, i) * scale)]++;
    return memcmp(counts, out, sizeof counts) ? "a count is wrong" : NULL;
}

static const char *check_map(const primitive_task *task, const void *out)
{
    for (size_t i = 0; i < task->count; i++)
        if (task->element == ELEMENT_FLOAT
                ? !is_near(number_at(task, out, i), 3 * number_at(task, task->input, i) + 1)
                : bits_at(task, out, i) != (uint32_t)(3 * bits_at(task, task->input, i) + 1))
            return "an element is wrong";
    return NULL;
}

const char *primitive_task_check(const primitive_task *task, primitive_result result)
{
    switch (task->work) {
    case WORK_SUM:
    case WORK_SCAN:
        return check_sums(task, result.out);
    case WORK_SELECT:
        return check_selection(task, result);
    case WORK_HISTOGRAM:
        return check_histogram(task, result.out);
    case WORK_MAP:
        return check_map(task, result.out);
    default:
        return check_sort(task, result);
    }
}
