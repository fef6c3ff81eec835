/* The work of one.cl, as a function for linked_kernel.cl. */

float heavy(float x, float seed)
{
    float wave = sin(x + seed) * cos(x - seed) + tan(0.25f * x);
    float decay = exp(-seed * x * x) + log(2 + wave * wave);
    float angle = atan2(wave, decay) + pow(decay, seed) * erf(wave);
    return sin(angle) + cbrt(decay);
}
