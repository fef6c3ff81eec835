/* What the driver must wire up for a kernel: values, structs, images, samplers and printf. */

typedef struct settings {
    char mode;
    double scale;
    short steps;
    float weights[3];
} settings;

kernel void struct_fields(global const inputs *in, global double *out, settings given)
{
    out[ITEM] = given.scale * DOUBLE(0) + given.mode * given.steps;
}

kernel void struct_modified(global const inputs *in, global float *out, settings given)
{
    for (int n = 0; n < given.steps; n++)
        given.weights[WORD(n) % 3] += FLOAT(n);
    out[ITEM] = given.weights[ITEM % 3];
}

kernel void scalars_of_mixed_sizes(global const inputs *in, global double4 *out, char tiny,
                                   long wide, ushort narrow, float4 vector, double precise)
{
    out[ITEM] = convert_double4(vector * FLOAT(0)) +
                (double4)((double)tiny, (double)wide, (double)narrow, precise);
}

constant sampler_t to_edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t to_border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t mirrored =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

#define PIXEL ((int2)((int)(ITEM % 16), (int)(ITEM / 16)))
#define POINT ((float2)(FLOAT(0), FLOAT(1)))

kernel void image_nearest(global const inputs *in, global float4 *out, read_only image2d_t image)
{
    out[ITEM] = read_imagef(image, to_edge, PIXEL * 2 - 8);
}

kernel void image_two_samplers(global const inputs *in, global float8 *out,
                               read_only image2d_t image)
{
    out[ITEM] =
        (float8)(read_imagef(image, to_border, POINT * 3 + 8), read_imagef(image, mirrored, POINT));
}

kernel void image_of_bytes(global const inputs *in, global float4 *out, read_only image2d_t image)
{
    out[ITEM] = read_imagef(image, to_edge, PIXEL) * FLOAT(0);
}

kernel void image_cube(global const inputs *in, global float4 *out, read_only image3d_t image)
{
    out[ITEM] = read_imagef(image, to_edge, (int4)(PIXEL, (int)(WORD(0) % 4), 0));
}

kernel void image_properties(global const inputs *in, global int4 *out, read_only image2d_t image)
{
    out[ITEM] = (int4)(get_image_dim(image), get_image_channel_order(image),
                       get_image_channel_data_type(image));
}

kernel void sampler_from_host(global const inputs *in, global float4 *out,
                              read_only image2d_t image, sampler_t sampler)
{
    out[ITEM] = read_imagef(image, sampler, POINT);
}

kernel void paint_floats(global const inputs *in, global float *unused, write_only image2d_t image)
{
    write_imagef(image, PIXEL, vload4(ITEM, in->floats));
}

kernel void paint_bytes(global const inputs *in, global float *unused, write_only image2d_t image)
{
    write_imagef(image, PIXEL, vload4(ITEM, in->floats) / 4);
}

kernel void print_scalars(global const inputs *in, global uint *out)
{
    if (ITEM == 5)
        printf("print_scalars.printed %u %lx %.6f %s\n", WORD(0), BITS(1), FLOAT(0), "text");
    out[ITEM] = WORD(0);
}

kernel void print_double(global const inputs *in, global uint *out)
{
    if (ITEM == 200)
        printf("print_double.printed %x %e\n", WORD(0), DOUBLE(0));
    out[ITEM] = WORD(1);
}
