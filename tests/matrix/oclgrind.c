/* The kernels for matrices under Oclgrind. */
#include "runtime/oclgrind.h"
#include "matrix/algebra.h"

static void run_algebra(struct variant variant, uint64_t *seed)
{
    struct sample small = sample_random(SAMPLE_UNEVEN, 11, 37, 9, seed);
    check_product_of_all_lengths(variant, 2500, seed);
    check_product(variant, small, sample_random(SAMPLE_UNEVEN, 37, INT32_MAX, 3, seed), seed);
    check_transpose(variant, small);
    check_conversions(variant, small);
    check_triplets(variant, small, true, seed);
}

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
    run_algebra((struct variant){KILN_FLOAT, tuned_for}, &seed);
}

int main(int count, char **arguments)
{
    return oclgrind_main(count, arguments, run_every_kernel);
}
