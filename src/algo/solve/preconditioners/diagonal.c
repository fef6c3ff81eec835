/* Dividing by the matrix's diagonal. The inspection has already inverted it. */
#include "algo/solve/preconditioner.h"

const struct solver_preconditioner diagonal_preconditioner = {
    .name = "diagonal",
    .needs_diagonal = true,
    .is_fused = true,
};
