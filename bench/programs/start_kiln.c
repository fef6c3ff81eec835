/* One start-up sample of Kiln, with its defaults. */
#include "checked.h"
#include "workload.h"

#include <string.h>

/* A blocking write, as in the peers, so that no contender has an upload left when timing starts. */
static cl_mem upload(kiln *k, const float *data)
{
    cl_mem buffer = kiln_buffer_from(k, KILN_FLOAT, 0, WORKLOAD_ITEMS, NULL);
    kiln_write(k, buffer, data, WORKLOAD_ITEMS * sizeof *data);
    return buffer;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: start-kiln hit|miss|any FILE");
    static workload work;
    workload_prepare(&work);
    kiln *k = kiln_open(NULL);
    cl_mem input = upload(k, work.input);
    cl_mem output = upload(k, work.output);

    double start = now();
    cl_program program = kiln_program_file(k, argv[2], NULL);
    kiln_run(k, kiln_kernel(k, program, WORKLOAD_KERNEL), kiln_1d(WORKLOAD_ITEMS), input, output);
    kiln_read(k, output, work.output, sizeof work.output);
    check_kiln(k);
    workload_conclude(&work, start);

    if (strcmp(argv[1], "any") != 0)
        expect_outcome(k, program, strcmp(argv[1], "hit") == 0 ? KILN_HIT : KILN_MISS);
    kiln_close(k);
    report("peak_memory", peak_resident_bytes());
    return 0;
}
