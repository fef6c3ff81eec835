/* OpenGL's formats that OpenCL has too, as cl_khr_gl_sharing lists them. */
#include "gl/gl.h"

#define ROW(name, count, ending, layout, channel, type, size)                                      \
    {                                                                                              \
        GL_##name##ending, layout, channel, {CL_##name, type}, (size_t)(count) * (size)            \
    }

#define ROWS(name, count, plain, whole)                                                            \
    ROW(name, count, 8, plain, GL_UNSIGNED_BYTE, CL_UNORM_INT8, 1),                                \
        ROW(name, count, 8_SNORM, plain, GL_BYTE, CL_SNORM_INT8, 1),                               \
        ROW(name, count, 16, plain, GL_UNSIGNED_SHORT, CL_UNORM_INT16, 2),                         \
        ROW(name, count, 16_SNORM, plain, GL_SHORT, CL_SNORM_INT16, 2),                            \
        ROW(name, count, 16F, plain, GL_HALF_FLOAT, CL_HALF_FLOAT, 2),                             \
        ROW(name, count, 32F, plain, GL_FLOAT, CL_FLOAT, 4),                                       \
        ROW(name, count, 8I, whole, GL_BYTE, CL_SIGNED_INT8, 1),                                   \
        ROW(name, count, 16I, whole, GL_SHORT, CL_SIGNED_INT16, 2),                                \
        ROW(name, count, 32I, whole, GL_INT, CL_SIGNED_INT32, 4),                                  \
        ROW(name, count, 8UI, whole, GL_UNSIGNED_BYTE, CL_UNSIGNED_INT8, 1),                       \
        ROW(name, count, 16UI, whole, GL_UNSIGNED_SHORT, CL_UNSIGNED_INT16, 2),                    \
        ROW(name, count, 32UI, whole, GL_UNSIGNED_INT, CL_UNSIGNED_INT32, 4)

const struct gl_format *format_find(GLenum internal)
{
    static const struct gl_format formats[] = {
        ROWS(R, 1, GL_RED, GL_RED_INTEGER),
        ROWS(RG, 2, GL_RG, GL_RG_INTEGER),
        ROWS(RGBA, 4, GL_RGBA, GL_RGBA_INTEGER),
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, {CL_RGBA, CL_UNORM_INT8}, 4},
        {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, {CL_sRGBA, CL_UNORM_INT8}, 4}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].internal == internal)
            return &formats[i];
    return NULL;
}
