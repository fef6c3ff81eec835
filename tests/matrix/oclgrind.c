/* The kernels for matrices under Oclgrind. */
#include "runtime/oclgrind.h"
#include "matrix/samples.h"

static void run_every_kernel(cl_device_type tuned_for)
{
    uint64_t seed = 1;
    const struct sample samples[] = {sample_random(SAMPLE_UNEVEN, 40, 13, 40, &seed),
                                     sample_random(SAMPLE_MOSTLY_EMPTY, 2100, 5, 3, &seed),
                                     sample_random(SAMPLE_ONE_LONG_ROW, 9, 30,
                                                   tuned_for == CL_DEVICE_TYPE_GPU ? 4200 : 16500,
                                                   &seed)};
    for (size_t i = 0; i <= COUNT_OF(samples); i++) {
        const struct sample *sample = &samples[i % COUNT_OF(samples)];
        kiln_matrix *matrix =
            sample_matrix(sample, KILN_FLOAT,
                          i < COUNT_OF(samples) ? KILN_LAYOUT_CSR : KILN_LAYOUT_DENSE, tuned_for);
        sample_check_multiply(sample, matrix, 2, 1, (kiln_multiply_options){.vector_count = 2},
                              &seed);
    }
}

int main(int count, char **arguments)
{
    return oclgrind_main(count, arguments, run_every_kernel);
}
