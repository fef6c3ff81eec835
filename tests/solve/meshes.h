/* Systems from meshes and graphs, which are too large for system_of(). */
#ifndef TESTS_SOLVE_MESHES_H
#define TESTS_SOLVE_MESHES_H

#include "solve/systems.h"

/* Diffusion on a grid of cells, by finite volumes. A side that is left out is 1. */
struct diffusion {
    kiln_type type;
    size_t sides[3];
    double jump;       /* if given, every other block of 7 cells a side conducts so much better */
    double anisotropy; /* likewise, the first axis */
    double wind;       /* a flow along the first axis, by upwind differences */
    bool is_centred;   /* by central differences instead */
    bool is_insulated; /* all round, so that the matrix is singular; b then adds up to zero */
};
struct system mesh_diffusion(struct diffusion problem);

/* A square of springs between each point and its eight neighbours, held along one edge. Each point
 * has two unknowns. */
struct system mesh_springs(size_t side);

/* The Laplacian of a random graph, plus `shift` on the diagonal. Row 0 is joined to `hub` more. */
struct system graph_laplacian(size_t n, size_t hub, double shift, uint64_t *seed);

#endif
