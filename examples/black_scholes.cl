/* The price of a European call option, by Black and Scholes's formula. */
static float normal_distribution(float x)
{
    return 0.5f * erfc(-x * M_SQRT1_2_F);
}

__kernel void price(float rate, float volatility, __global const float *spot,
                    __global const float *years, __global float *call)
{
    const float strike = 100;
    size_t i = get_global_id(0);
    float spread = volatility * sqrt(years[i]);
    float d = (log(spot[i] / strike) + rate * years[i]) / spread + spread / 2;
    call[i] = spot[i] * normal_distribution(d) -
              strike * exp(-rate * years[i]) * normal_distribution(d - spread);
}
