/* One start-up sample of two compiles and a link, with raw calls or through the cache. */
#include "checked.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

static cl_program link_plainly(cl_context context, char **paths)
{
    cl_program objects[2];
    cl_int code;
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        file_bytes file = read_file(paths[i]);
        objects[i] = clCreateProgramWithSource(context, 1, (const char **)&file.data, NULL, &code);
        check(code, "clCreateProgramWithSource");
        check(clCompileProgram(objects[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL), paths[i]);
        free(file.data);
    }
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 2, objects, NULL, NULL, &code);
    check(code, "clLinkProgram");
    return program;
}

static cl_program link_with_kiln(kiln *k, char **paths)
{
    cl_program objects[2];
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        objects[i] = kiln_compile(k, KILN_PROGRAM_OPTIONS(KILN_FILES(paths[i])));
    return kiln_link(k, objects, 2, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: start-linked plain|miss|hit FILE FILE");
    bool is_plain = strcmp(argv[1], "plain") == 0;
    static workload work;
    workload_prepare(&work);
    kiln *k = kiln_open(NULL);
    cl_mem input = kiln_array(k, work.input, WORKLOAD_ITEMS);
    cl_mem output = kiln_array(k, work.output, WORKLOAD_ITEMS);
    check_kiln(k);

    double start = now();
    cl_program program =
        is_plain ? link_plainly(kiln_context(k), argv + 2) : link_with_kiln(k, argv + 2);
    kiln_run(k, kiln_kernel(k, program, WORKLOAD_KERNEL), kiln_1d(WORKLOAD_ITEMS), input, output);
    kiln_read(k, output, work.output, sizeof work.output);
    check_kiln(k);
    workload_conclude(&work, start);

    if (!is_plain)
        expect_outcome(k, program, strcmp(argv[1], "hit") == 0 ? KILN_HIT : KILN_MISS);
    kiln_close(k);
    return 0;
}
