/* The filter's kernels under Oclgrind. */
#include "runtime/oclgrind.h"
#include "filter/trial.h"

/* The larger image has a GPU's group that meets no edge, if the anchor is at the left. */
static void check_variant(struct variant variant, enum content content)
{
    uint64_t seed = variant.height;
    for (kiln_border border = 0; border <= KILN_BORDER_ZERO; border++)
        trial_run((struct trial){variant, 1 + 2 * (size_t)border, 5 - (size_t)border, border,
                                 border ? BUFFER_TO_BUFFER : IN_STRIPS, content},
                  &seed);
    size_t width = 280 / variant.channels + variant.width;
    trial_run((struct trial){variant, width, variant.height + 35, KILN_BORDER_MIRROR,
                             BUFFER_TO_BUFFER, content},
              &seed);
}

static void run_every_kernel(cl_device_type tuning)
{
    bool is_gpu = tuning == CL_DEVICE_TYPE_GPU;
    check_variant((struct variant){tuning, KILN_FLOAT, 1, 3, 2, .anchor_x = 1}, ANY_NUMBERS);
    check_variant(
        (struct variant){tuning, KILN_UCHAR, 4, 2, 3, .is_separable = true, .keeps_alpha = true},
        ANY_NUMBERS);
    check_variant((struct variant){tuning, KILN_USHORT, 3, 10, 1, .is_unaligned = is_gpu},
                  ANY_NUMBERS);
    check_variant((struct variant){tuning, KILN_UCHAR, 2, 2, 1, .to_type = KILN_DOUBLE,
                                   .weights_by_alpha = true},
                  ANY_NUMBERS);
    check_variant((struct variant){tuning, KILN_UCHAR, 3, 18, 26, .anchor_x = 2}, EQUAL_WEIGHTS);
    check_variant((struct variant){tuning, KILN_FLOAT, 3, 9, is_gpu ? 26 : 2, .anchor_x = 2},
                  EQUAL_WEIGHTS);
    if (is_gpu)
        check_variant((struct variant){tuning, KILN_FLOAT, 2, 2, 18, .is_separable = true,
                                       .weights_by_alpha = true},
                      ANY_NUMBERS);
}

int main(int count, char **arguments)
{
    return oclgrind_main(count, arguments, run_every_kernel);
}
