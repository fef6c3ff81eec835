/* Resamples an image to the size of another. */
__kernel void enlarge(__read_only image2d_t in, sampler_t sampler, __write_only image2d_t out)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = (convert_float2(pixel) + 0.5f) / convert_float2(get_image_dim(out));
    write_imagef(out, pixel, read_imagef(in, sampler, centre));
}
