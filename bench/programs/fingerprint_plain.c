/* Fingerprints kernels that plain OpenCL builds from source, with no option but those given. */
#include "fingerprint.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 5)
        fail("usage: fingerprint-plain SEED OPTIONS PRELUDE FILE...");
    plain opencl = plain_open();
    file_bytes prelude = read_file(argv[3]);
    for (int i = 4; i < argc; i++) {
        file_bytes source = read_file(argv[i]);
        const char *texts[] = {prelude.data, source.data};
        cl_program program = plain_try_source(&opencl, texts, COUNT_OF(texts), argv[2]);
        free(source.data);
        if (!program) {
            printf("unbuilt %s\n", argv[i]);
            continue;
        }
        fingerprint_program(&opencl, program, parse_number(argv[1]));
        clReleaseProgram(program);
    }
    free(prelude.data);
    plain_close(&opencl);
    return 0;
}
