/* Measures the bytes a second at which the device reads its memory, in several ways. */
#include "checked.h"

#include <stdlib.h>

#define WORDS ((size_t)1 << 28)
#define ROUNDS 5

typedef struct pattern {
    const char *name;
    cl_device_type device;
    const char *kernel;
    cl_uint words; /* of a work-item */
    size_t group;
    size_t launches;
} pattern;

static const pattern patterns[] = {
    {"short_interleaved", CL_DEVICE_TYPE_GPU, "read_interleaved", 64, 256, 50},
    {"long_interleaved", CL_DEVICE_TYPE_GPU, "read_interleaved", 256, 256, 50},
    {"short_runs", CL_DEVICE_TYPE_CPU, "read_runs", 1 << 16, 1, 3},
    {"long_runs", CL_DEVICE_TYPE_CPU, "read_runs", 1 << 20, 1, 3},
};

static uint32_t total(const uint32_t *words, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

static void measure(kiln *k, cl_program program, const pattern *way, cl_mem data, uint32_t expected)
{
    size_t items = WORDS / way->words;
    cl_kernel kernel = kiln_kernel(k, program, way->kernel);
    cl_mem sums = kiln_zeros(k, KILN_UINT, items);
    kiln_range range = kiln_grouped(kiln_1d(items), kiln_1d(way->group));
    kiln_run(k, kernel, range, data, way->words, sums);
    uint32_t *read = allocate_zeros(items, sizeof *read);
    kiln_read(k, sums, read, items * sizeof *read);
    check_kiln(k);
    if (total(read, items) != expected)
        fail("%s gives the wrong sum", way->name);
    free(read);

    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (size_t i = 0; i < way->launches; i++)
            kiln_run(k, kernel, range, data, way->words, sums);
        check_kiln(k);
        check(clFinish(kiln_queue(k)), "clFinish");
        report(way->name, (double)(WORDS * sizeof(uint32_t) * way->launches) / (now() - start));
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage: time-bandwidth FILE");
    uint32_t *words = allocate_zeros(WORDS, sizeof *words);
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (uint32_t)((i * i) >> 7);
    kiln *k = kiln_open(NULL);
    cl_program program = kiln_program_file(k, argv[1], NULL);
    cl_mem data = kiln_array(k, words, WORDS);
    uint32_t expected = total(words, WORDS);
    free(words);
    check_kiln(k);
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (patterns[i].device & kiln_device_describe(k)->type)
            measure(k, program, &patterns[i], data, expected);
    kiln_close(k);
    return 0;
}
