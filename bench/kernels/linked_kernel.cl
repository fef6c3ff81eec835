/* The kernel of one.cl, with its work in linked_maths.cl. */

float heavy(float x, float seed);

kernel void heavy_1(global const float *input, global float *output)
{
    output[get_global_id(0)] = heavy(input[get_global_id(0)], 1 / 32.0f);
}
