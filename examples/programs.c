/* Compiles two parts, links them, and runs the result again from its saved form. */
#include <kiln/kiln.h>

#include <stdio.h>

static const kiln_header header = {"square.h", "uint square(uint x);"};
static const char function[] = "#include <square.h>\nuint square(uint x) { return x * x; }";
static const char kernel[] = "#include <square.h>\n"
                             "kernel void squares(global uint *out, uint count)\n"
                             "{ uint i = get_global_id(0); if (i < count) out[i] = square(i); }";

int main(void)
{
    cl_uint out[1000] = {0};
    kiln *k = kiln_open(NULL);
    cl_program parts[] = {
        kiln_compile(
            k, KILN_PROGRAM_OPTIONS(.source = function, .headers = &header, .header_count = 1)),
        kiln_compile(
            k, KILN_PROGRAM_OPTIONS(.source = kernel, .headers = &header, .header_count = 1))};
    size_t size;
    const void *saved = kiln_program_export(k, kiln_link(k, parts, 2, NULL), &size);

    cl_kernel squares = kiln_kernel(k, kiln_program_binary(k, saved, size, NULL), "squares");
    cl_mem buffer = kiln_array(k, out, 1000);
    kiln_run(k, squares, kiln_padded(k, squares, kiln_1d(1000)), buffer, 1000u);
    if (kiln_read(k, buffer, out, sizeof out))
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);
    printf("999 squared is %u\n", out[999]);
    return out[999] != 999 * 999;
}
