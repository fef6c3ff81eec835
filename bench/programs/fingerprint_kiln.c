/* Fills Kiln's cache with programs, or fingerprints the kernels of their cache hits. */
#include "checked.h"
#include "fingerprint.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 6)
        fail("usage: fingerprint-kiln fill|hit SEED OPTIONS PRELUDE FILE...");
    bool fill = strcmp(argv[1], "fill") == 0;
    kiln *k = kiln_open(NULL);
    check_kiln(k);
    plain opencl = {kiln_device(k), kiln_context(k), kiln_queue(k)};
    for (int i = 5; i < argc; i++) {
        cl_program program = kiln_program_create(
            k, KILN_PROGRAM_OPTIONS(KILN_FILES(argv[4], argv[i]), .options = argv[3]));
        if (!program) {
            fprintf(stderr, "%s\n", kiln_error(k));
            printf("unbuilt %s\n", argv[i]);
            kiln_error_clear(k);
            continue;
        }
        expect_outcome(k, program, fill ? KILN_MISS : KILN_HIT);
        if (!fill)
            fingerprint_program(&opencl, program, parse_number(argv[2]));
    }
    if (fill)
        kiln_cache_finish(k);
    check_kiln(k);
    kiln_close(k);
    return 0;
}
