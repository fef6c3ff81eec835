/* The first kernel of thirty.cl, alone. programs/workload.c has its reference. */

kernel void heavy_1(global const float *input, global float *output)
{
    const float seed = 1 / 32.0f;
    size_t i = get_global_id(0);
    float x = input[i];
    float wave = sin(x + seed) * cos(x - seed) + tan(0.25f * x);
    float decay = exp(-seed * x * x) + log(2 + wave * wave);
    float angle = atan2(wave, decay) + pow(decay, seed) * erf(wave);
    output[i] = sin(angle) + cbrt(decay);
}
