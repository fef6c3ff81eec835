/* The solutions that a solver keeps for its caller, one for each right-hand side. */
#include "algo/solve/solutions.h"

#include "algo/solve/outcome.h"

#include <stdlib.h>

struct kept_solution {
    kiln_solution solution;
    struct buffer message;
};

void solutions_free(struct kept_solutions *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        buffer_free(&kept->items[i].message);
    free(kept->items);
    free((void *)kept->each);
    *kept = (struct kept_solutions){0};
}

cl_int solutions_start(struct kept_solutions *kept, size_t count, struct error *error)
{
    for (size_t i = 0; i < kept->count; i++)
        buffer_free(&kept->items[i].message);
    /* A program may hold on to the pointer from one solve to the next. */
    if (count == kept->count)
        return CL_SUCCESS;
    solutions_free(kept);
    kept->items = calloc(count, sizeof *kept->items);
    kept->each = (const kiln_solution **)calloc(count + 1, sizeof *kept->each);
    if (!kept->items || !kept->each)
        return error_out_of_memory(error);
    for (; kept->count < count; kept->count++)
        kept->each[kept->count] = &kept->items[kept->count].solution;
    return CL_SUCCESS;
}

void solutions_add(struct kept_solutions *kept, const struct solve_state *state)
{
    struct kept_solution *item = &kept->items[state->vector];
    if (kept->count > 1)
        buffer_format(&item->message, "right-hand side %zu of %zu: ", state->vector + 1,
                      kept->count);
    outcome_describe(state, &item->message);
    item->solution = *state->solution;
    item->solution.vector = state->vector;
    item->solution.each = kept->each;
}

static int badness(const kiln_solution *solution)
{
    if (solution->outcome > KILN_SOLVE_SETTLED)
        return solution->outcome >= KILN_SOLVE_DIVERGED ? 4 : 3;
    if (!solution->converged)
        return 2;
    return *solution->warning != '\0';
}

const kiln_solution *solutions_worst(const struct kept_solutions *kept)
{
    const kiln_solution *worst = kept->each[0];
    for (size_t i = 1; i < kept->count; i++) {
        const kiln_solution *own = kept->each[i];
        if (badness(own) > badness(worst) ||
            (badness(own) == badness(worst) && own->residual > worst->residual))
            worst = own;
    }
    return worst;
}
