/* Thirty maths-heavy kernels: a program that takes a GPU driver seconds to compile. */

/* Each has its own constant, so that no compiler can merge them. */
#define HEAVY(number)                                                                              \
    kernel void heavy_##number(global const float *input, global float *output)                    \
    {                                                                                              \
        const float seed = number / 32.0f;                                                         \
        size_t i = get_global_id(0);                                                               \
        float x = input[i];                                                                        \
        float wave = sin(x + seed) * cos(x - seed) + tan(0.25f * x);                               \
        float decay = exp(-seed * x * x) + log(2 + wave * wave);                                   \
        float angle = atan2(wave, decay) + pow(decay, seed) * erf(wave);                           \
        output[i] = sin(angle) + cbrt(decay);                                                      \
    }

HEAVY(1)
HEAVY(2)
HEAVY(3)
HEAVY(4)
HEAVY(5)
HEAVY(6)
HEAVY(7)
HEAVY(8)
HEAVY(9)
HEAVY(10)
HEAVY(11)
HEAVY(12)
HEAVY(13)
HEAVY(14)
HEAVY(15)
HEAVY(16)
HEAVY(17)
HEAVY(18)
HEAVY(19)
HEAVY(20)
HEAVY(21)
HEAVY(22)
HEAVY(23)
HEAVY(24)
HEAVY(25)
HEAVY(26)
HEAVY(27)
HEAVY(28)
HEAVY(29)
HEAVY(30)
