/* Times kernel lookups that hit, and counts their allocations. */
#include "allocations.h"
#include "checked.h"

#include <stdlib.h>
#include <string.h>

#define BATCH 20000
#define PROGRAM_NAME "light"
#define OPTIONS "-cl-mad-enable -DTILE=16"

/* Taken in turn, so that remembering the last answer gains nothing. */
static const char *const names[] = {"scale_and_add", "scale_and_subtract", "scale_and_multiply",
                                    "scale_and_divide"};

typedef cl_kernel lookup_function(kiln *k, cl_program program, const char *name);

static cl_kernel lookup_registered(kiln *k, cl_program program, const char *name)
{
    (void)program;
    return kiln_lookup(k, PROGRAM_NAME, name, OPTIONS);
}

static void measure(kiln *k, cl_program program, lookup_function *lookup, long rounds)
{
    cl_kernel first[COUNT_OF(names)];
    size_t before = allocation_count();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        first[i] = lookup(k, program, names[i]);
    check_kiln(k);
    if (allocation_count() == before)
        fail("creating kernels counted no allocation, so malloc is not interposed");

    for (long round = 0; round < rounds; round++) {
        before = allocation_count();
        double start = now();
        for (size_t turn = 0; turn < BATCH; turn++) {
            size_t i = turn % COUNT_OF(names);
            if (lookup(k, program, names[i]) != first[i])
                fail("a repeated lookup of %s gave another kernel", names[i]);
        }
        double seconds = now() - start;
        report("allocations", (double)(allocation_count() - before));
        report("seconds", seconds / BATCH);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: time-lookup kiln_lookup|kiln_kernel FILE ROUNDS");
    file_bytes source = read_file(argv[2]);
    kiln *k = kiln_open(NULL);
    kiln_register(k, PROGRAM_NAME, source.data);
    cl_program program = kiln_program(k, source.data, OPTIONS);
    free(source.data);
    measure(k, program, strcmp(argv[1], "kiln_lookup") == 0 ? lookup_registered : kiln_kernel,
            parse_number(argv[3]));
    kiln_close(k);
    return 0;
}
