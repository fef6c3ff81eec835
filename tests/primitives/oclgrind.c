/* The primitives' kernels under Oclgrind. */
#include "runtime/oclgrind.h"
#include "primitives/checks.h"

#include <stdlib.h>

static void run_every_kernel(cl_device_type tuning)
{
    bool is_gpu = tuning == CL_DEVICE_TYPE_GPU, is_thorough = getenv("TEST_SEEDS");
    kiln_primitives_use(k, is_gpu ? KILN_KERNELS_PORTABLE : KILN_KERNELS_CPU);
    checks_run((struct rounds){1,
                               is_thorough ? 40000
                               : is_gpu    ? 1500
                                           : 300,
                               is_thorough ? 3 : 1, is_thorough ? 1 : 8});
    kiln_random(k, kiln_zeros(k, KILN_FLOAT, 301),
                KILN_RANDOM_OPTIONS(.distribution = KILN_NORMAL));
}

int main(int count, char **arguments)
{
    return oclgrind_main(count, arguments, run_every_kernel);
}
