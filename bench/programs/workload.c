/* Inputs and the CPU reference for the first kernel of one.cl and thirty.cl. */
#include "workload.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static double reference(double x)
{
    const double seed = 1 / 32.0;
    double wave = sin(x + seed) * cos(x - seed) + tan(0.25 * x);
    double decay = exp(-seed * x * x) + log(2 + wave * wave);
    double angle = atan2(wave, decay) + pow(decay, seed) * erf(wave);
    return sin(angle) + cbrt(decay);
}

void workload_prepare(workload *work)
{
    srand48(getpid());
    for (size_t i = 0; i < WORKLOAD_ITEMS; i++) {
        work->input[i] = (float)(4 * drand48() - 2);
        work->output[i] = NAN;
        work->expected[i] = reference(work->input[i]);
    }
}

void workload_conclude(const workload *work, double start)
{
    for (size_t i = 0; i < WORKLOAD_ITEMS; i++)
        if (!(fabs(work->output[i] - work->expected[i]) < 1e-4))
            fail("element %zu is %g, not %g", i, work->output[i], work->expected[i]);
    report("first_result", now() - start);
}
