/* A program that builds one kernel with the library. */
#include <kiln/kiln.h>

int main(void)
{
    kiln *k = kiln_open(NULL);
    cl_program program = kiln_program(k, "kernel void one(global int *out) { *out = 1; }", NULL);
    int status = program ? 0 : 1;
    kiln_close(k);
    return status;
}
