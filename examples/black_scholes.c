/* Prices options on the best device, checks every price, and says how the build went. */
#include <kiln/kiln.h>

#include <math.h>
#include <stdio.h>
#include <time.h>

#define COUNT 262144
#define RATE 0.03f
#define VOLATILITY 0.25f

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static double exact_price(double spot, double years)
{
    double spread = VOLATILITY * sqrt(years);
    double d = (log(spot / 100) + RATE * years) / spread + spread / 2;
    return (spot * erfc(-d / sqrt(2)) - 100 * exp(-RATE * years) * erfc((spread - d) / sqrt(2))) /
           2;
}

int main(void)
{
    static float spot[COUNT], years[COUNT], call[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        spot[i] = 50 + (float)(i % 512) / 4;
        years[i] = (float)(1 + (i >> 9)) / 128;
    }
    kiln *k = kiln_open(NULL);
    cl_mem spots = kiln_array(k, spot, COUNT), terms = kiln_array(k, years, COUNT);
    cl_mem calls = kiln_zeros(k, KILN_FLOAT, COUNT);

    double start = milliseconds();
    cl_program program = kiln_program_file(k, "black_scholes.cl", NULL);
    kiln_run(k, kiln_kernel(k, program, "price"), kiln_1d(COUNT), RATE, VOLATILITY, spots, terms,
             calls);
    if (kiln_read(k, calls, call, sizeof call)) {
        fprintf(stderr, "%s\n", kiln_error(k));
        kiln_close(k);
        return 1;
    }
    double elapsed = milliseconds() - start;

    size_t right = 0;
    for (size_t i = 0; i < COUNT; i++)
        right += fabs(call[i] - exact_price(spot[i], years[i])) < 0.001;
    printf("%7.1f ms, %s, %zu of %d prices right to 0.001\n", elapsed,
           kiln_program_describe(k, program)->outcome == KILN_HIT ? "  cached" : "compiled", right,
           COUNT);
    fflush(stdout);
    kiln_close(k);
    return right != COUNT;
}
