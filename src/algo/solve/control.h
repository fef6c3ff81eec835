/* What the solver's host code and its kernels agree on. This is both C and OpenCL C. */
#ifndef ALGO_SOLVE_CONTROL_H
#define ALGO_SOLVE_CONTROL_H

/* A number of the solver's type. It takes 8 bytes in either, so that structs have one layout. */
#ifdef __OPENCL_VERSION__
typedef union {
    REAL value;
    ulong padding;
} cell;
#else
typedef union {
    float as_float;
    double as_double;
} cell;
#endif

/* GMRES restarts after this many iterations. */
#define GMRES_LENGTH 30

/* One buffer holds the vectors that the method needs, each padded with zeros to a multiple of
 * VECTOR_PADDING. Jacobi rotates through X and the next two. */
#define VECTOR_PADDING 64
enum vector {
    VECTOR_INVERSE, /* of the diagonal; where that is zero, of the sum of the row's magnitudes */
    VECTOR_B,
    VECTOR_R,
    VECTOR_WEIGHT, /* of each row; see scaling.c */
    VECTOR_X,
    VECTOR_P,
    VECTOR_Q,
    VECTOR_SHADOW, /* only BiCGSTAB has these four */
    VECTOR_Y,
    VECTOR_Z,
    VECTOR_T,
    VECTOR_BASIS = VECTOR_SHADOW /* the first of GMRES_LENGTH, which only GMRES has */
};

/* What a launch of `multiply` is for; chosen when it is built. */
#define MODE_JACOBI 0
#define MODE_PRODUCT 1
#define MODE_RESIDUAL 2
#define MODE_SIZES 3 /* |A||v| into WEIGHT, where the step is the vector v */
#define MODE_COUNT 4

/* What a launch of `scale_rows` does. Those before PASS_WEIGH give maxima, and the others sums. */
enum scaling_pass {
    PASS_ENERGY,   /* the exponent of b * b / diagonal, plus ENERGY_BIAS to make it positive */
    PASS_ESTIMATE, /* puts a first idea of x's magnitudes into P */
    PASS_COUPLING,
    PASS_ESTIMATED_COUPLING,
    /* The most that a source lies below its floor, the nearest above it, and the most that any row
     * lies below. */
    PASS_SOURCES,
    PASS_LARGE,  /* copies x into Q for the rows that reach their floor, and zero for the rest */
    PASS_DRIVEN, /* the most that a row lies below its floor, of those that Q's unknowns drive */
    PASS_WEIGH,  /* turns sizes into weights, and goes on as PASS_NORMS */
    PASS_NORMS   /* the weighted squares of the residual, of b and of the diagonal's terms */
};
#define ENERGY_BIAS 4096

/* What a launch of `update`, `update_scalars` or a product does; chosen by an argument. */
enum solver_step {
    STEP_MEASURE,
    STEP_SCALE,
    STEP_UNSCALE,
    STEP_CG_START,
    STEP_CG_PRODUCT,
    STEP_CG_RESIDUAL,
    STEP_CG_DIRECTION,
    STEP_CG_PRECONDITIONED, /* unless the preconditioner is fused; so is STEP_CG_START then */
    STEP_BICGSTAB_START,
    STEP_BICGSTAB_DIRECTION,
    STEP_BICGSTAB_FIRST_PRODUCT,
    STEP_BICGSTAB_HALF,
    STEP_BICGSTAB_SECOND_PRODUCT,
    STEP_BICGSTAB_RESIDUAL
};

/* What a launch of gmres.cl's `update_basis` does. */
enum basis_step {
    BASIS_START,    /* Q becomes the residual */
    BASIS_EXTEND,   /* Q joins the basis, and is prepared for the preconditioner */
    BASIS_SUBTRACT, /* takes Q's projections away from it */
    BASIS_COMBINE,  /* prepares the basis vectors' best sum for the preconditioner */
    BASIS_ADD_TO_X
};

/* Once this is not STATUS_RUNNING, the launches that are still queued do nothing. */
enum run_status {
    STATUS_RUNNING,
    STATUS_REACHED,
    STATUS_LIMIT,
    STATUS_STALLED,
    STATUS_DIVERGED,
    STATUS_BROKE_DOWN
};

/* The state of a run, which the kernels keep up to date. Residuals are relative. */
struct progress {
    unsigned status;
    unsigned iteration; /* the last that was tested for convergence */
    unsigned first;     /* the one at which this run began */
    unsigned limit;
    unsigned best_iteration;
    unsigned patience; /* iterations without a new best before a stall; zero for any number */
    unsigned by_change;
    unsigned owes_step; /* CG has yet to add this iteration's step to x */
    cell target;
    cell ceiling; /* a residual above this has diverged */
    cell best, b_norm, damping;
    cell scale, inverse_scale;
    cell norm_scale;   /* multiplies b and a true residual before they are squared */
    cell perturbation; /* 1 to perturb BiCGSTAB's shadow residual, else 0 */
    cell alpha, beta, omega, rho;
};

/* The most iterations between two reads by the host. */
#define HISTORY_LENGTH 512

/* Each group's pair of partial sums follows this in its buffer. A Jacobi launch reads one progress
 * and one set of pairs, and writes the others; all else uses the first. */
struct control {
    struct progress progress[2];
    cell history[HISTORY_LENGTH];
};

/* GMRES's least-squares problem, which Givens rotations keep triangular. The groups' partial dot
 * products follow this in its buffer, GMRES_BLOCK to a group. */
#define GMRES_BLOCK 4
struct least_squares {
    cell columns[GMRES_LENGTH][GMRES_LENGTH];
    cell cosines[GMRES_LENGTH], sines[GMRES_LENGTH];
    cell right_side[GMRES_LENGTH + 1];
    cell factors[GMRES_LENGTH]; /* of the basis vectors, in the next sum of them */
    cell norm;                  /* of Q */
};

#define SKEW_STRIDE 17

/* What `inspect` finds in a group's rows. A row that there is none of is NO_ROW. */
struct findings {
    unsigned not_finite_row, zero_diagonal_row;
    unsigned has_positive, has_negative; /* on the diagonal */
    int least_exponent, most_exponent;   /* there too */
    unsigned asymmetry[2];               /* sums of hashes, zero in all for a symmetric matrix */
    float dominance; /* the largest sum of a row's other entries, over its diagonal one */
    float margin;    /* 1 less the smallest of those ratios; at least 0 */
    float weakest;   /* the least of an entry over its row's diagonal, but for rounding's noise */

    /* Sums over the rows. A row's slack is the magnitude of its sum, over its diagonal entry's. Its
     * reach is how far its columns lie from the diagonal on average, as a share of all columns. */
    float slack, reach;

    /* A sum over one entry of every SKEW_STRIDE'th row: how far it is from its mirror image, over
     * the diagonal. */
    float skew;
};

#endif
