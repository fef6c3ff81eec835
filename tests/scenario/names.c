/* names OPTIONS...: builds the text of k.cl with each string of options, and prints the kernel's
 * name and where the program came from. It launches nothing, so a driver need only compile. */
#include <kiln/kiln.h>

#include <stdio.h>

int main(int count, char **words)
{
    static const char *const outcomes[] = {[KILN_MISS] = "miss",
                                           [KILN_HIT] = "hit",
                                           [KILN_BYPASS] = "bypass",
                                           [KILN_LIVE_HIT] = "live"};
    static char source[4096];
    FILE *file = fopen("k.cl", "r");
    if (!file)
        return 2;
    source[fread(source, 1, sizeof source - 1, file)] = '\0';
    fclose(file);

    kiln *k = kiln_open(NULL);
    for (int i = 1; i < count; i++) {
        char name[64] = "";
        cl_program program = kiln_program(k, source, words[i]);
        if (!program)
            break;
        /* From the driver, since what Kiln knows of the kernels might not be what it loaded. */
        clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof name, name, NULL);
        printf("%s%s %s", i > 1 ? ", " : "", name,
               outcomes[kiln_program_describe(k, program)->outcome]);
    }
    cl_int status = kiln_status(k);
    fputs(kiln_error(k), stderr);
    kiln_close(k);
    return status != CL_SUCCESS;
}
