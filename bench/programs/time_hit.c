/* Times hits on one program in two cache folders, which take turns. */
#include "checked.h"
#include "workload.h"

static double time_hit(kiln *k, const char *path)
{
    /* Private, so that the context's live program does not answer. */
    double start = now();
    cl_program program =
        kiln_program_create(k, KILN_PROGRAM_OPTIONS(KILN_FILES(path), .private_program = true));
    double seconds = now() - start;
    expect_outcome(k, program, KILN_HIT);

    static workload work;
    workload_prepare(&work);
    cl_mem input = kiln_array(k, work.input, WORKLOAD_ITEMS);
    cl_mem output = kiln_array(k, work.output, WORKLOAD_ITEMS);
    cl_kernel kernel = kiln_kernel(k, program, WORKLOAD_KERNEL);
    kiln_run(k, kernel, kiln_1d(WORKLOAD_ITEMS), input, output);
    kiln_read(k, output, work.output, sizeof work.output);
    kiln_release(k, input);
    kiln_release(k, output);
    kiln_release(k, kernel);
    kiln_release(k, program);
    check_kiln(k);
    workload_conclude(&work, start);
    return seconds;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        fail("usage: time-hit FILE SMALL_FOLDER LARGE_FOLDER ROUNDS");
    static const char *const names[] = {"small", "large"};
    kiln *kilns[] = {kiln_open(KILN_OPTIONS(.cache_dir = argv[2])),
                     kiln_open(KILN_OPTIONS(.cache_dir = argv[3]))};
    long rounds = parse_number(argv[4]);
    for (long round = 0; round < rounds; round++) {
        for (long turn = round; turn < round + 2; turn++)
            report(names[turn % 2], time_hit(kilns[turn % 2], argv[1]));
    }
    kiln_close(kilns[0]);
    kiln_close(kilns[1]);
    return 0;
}
