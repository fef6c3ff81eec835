/* Building a kernel from OpenCL C that is embedded in the library. */
#include "algo/common/kernel.h"

#include "base/report.h"

static void define_type(struct buffer *options, struct type_macro macro)
{
    buffer_format(options, " -D%s=%s", macro.name, kiln_type_name(macro.type));
    if (macro.type == KILN_UCHAR || macro.type == KILN_USHORT)
        buffer_format(options, " -D%s_MAX=%d", macro.name,
                      macro.type == KILN_UCHAR ? UINT8_MAX : UINT16_MAX);
}

cl_kernel embedded_kernel(kiln *k, void *owner, struct embedded_program program, const char *name)
{
    struct buffer source = {0}, options = {0};
    for (const char *const *text = program.texts; *text; text++)
        buffer_add_text(&source, *text);
    buffer_format(&options, "-w %s", program.options);
    for (size_t i = 0; i < COUNT_OF(program.types); i++)
        if (program.types[i].name)
            define_type(&options, program.types[i]);
    if (source.failed || options.failed)
        report_out_of_memory(k, program.name);
    kiln_register(k, program.name, buffer_text(&source));
    cl_kernel kernel = kiln_lookup(k, program.name, name, buffer_text(&options));
    buffer_free(&source);
    buffer_free(&options);
    return kiln_object_keep(k, owner, kernel);
}
