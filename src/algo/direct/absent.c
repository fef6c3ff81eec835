/* The factorisers of a build without SuperLU and LAPACK. */
#include "algo/direct/factors.h"

static enum direct_status refuse(struct factors *factors, struct buffer *reason)
{
    (void)factors;
    buffer_add_text(reason, "Kiln was built with KILN_DIRECT off");
    return DIRECT_UNAVAILABLE;
}

static void release(struct factors *factors)
{
    (void)factors;
}

const struct factoriser dense_factoriser = {
    .size = sizeof(struct factors), .plan = refuse, .release = release};
const struct factoriser sparse_factoriser = {
    .size = sizeof(struct factors), .plan = refuse, .release = release};
