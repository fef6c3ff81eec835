/* Gathering a level's rows into aggregates. */
#include "algo/multigrid/aggregate.h"

/* The host asks whether all rows are decided once in so many rounds. About twelve are needed. */
#define ROUNDS_PER_READ 4

struct strength_graph {
    cl_mem neighbours, degrees, keys, nearby;
};

#define GRAPH_ARGUMENTS(graph)                                                                     \
    KILN_ARGUMENT((graph)->neighbours), KILN_ARGUMENT((graph)->degrees),                           \
        KILN_ARGUMENT((graph)->keys), KILN_ARGUMENT((graph)->nearby)

/* Each round decides at least the undecided row with the greatest key. */
static void choose_roots(const struct coarsening *coarsening, const struct strength_graph *graph)
{
    kiln *k = coarsening->job->k;
    cl_kernel spread = coarsening_kernel(coarsening, "spread_keys");
    cl_kernel choose = coarsening_kernel(coarsening, "choose_roots");
    cl_mem unfinished = job_scratch(coarsening->job, KILN_UINT, 1);
    job_clear(coarsening->job, unfinished, 0, 1);
    cl_uint round = 0, last_unfinished = 0;
    while (last_unfinished == round && !kiln_status(k)) {
        for (size_t left = ROUNDS_PER_READ; left > 0; left--) {
            round++;
            COARSENING_RUN(coarsening, spread, GRAPH_ARGUMENTS(graph));
            COARSENING_RUN(coarsening, choose, GRAPH_ARGUMENTS(graph), KILN_ARGUMENT(unfinished),
                           count_argument(left == 1 ? round : 0));
        }
        kiln_read(k, unfinished, &last_unfinished, sizeof last_unfinished);
    }
    COARSENING_RUN(coarsening, spread, GRAPH_ARGUMENTS(graph));
}

cl_mem aggregate_rows(struct coarsening *coarsening)
{
    struct matrix_job *job = coarsening->job;
    size_t rows = coarsening->a.row_count;
    struct strength_graph graph = {
        coarsening_buffer(coarsening, KILN_UINT, coarsening->a.entry_count),
        coarsening_buffer(coarsening, KILN_USHORT, rows),
        coarsening_buffer(coarsening, KILN_UINT, rows),
        coarsening_buffer(coarsening, KILN_UINT, rows)};
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "connect_rows"),
                   GRAPH_ARGUMENTS(&graph));
    choose_roots(coarsening, &graph);

    cl_mem parents = coarsening_buffer(coarsening, KILN_UINT, rows);
    cl_mem numbers = coarsening_buffer(coarsening, KILN_UINT, rows + 1);
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "choose_parents"),
                   GRAPH_ARGUMENTS(&graph), KILN_ARGUMENT(parents), KILN_ARGUMENT(numbers));
    coarsening->aggregate_count = coarsening_add_up(coarsening, numbers);
    coarsening->aggregates = graph.keys;
    cl_mem components =
        coarsening->components ? job_result(job, KILN_UCHAR, coarsening->aggregate_count) : NULL;
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "number_aggregates"),
                   KILN_ARGUMENT(parents), KILN_ARGUMENT(numbers),
                   KILN_ARGUMENT(coarsening->aggregates), buffer_or_null(components));

    const cl_mem spent[] = {graph.neighbours, graph.degrees, graph.nearby, parents, numbers};
    for (size_t i = 0; i < COUNT_OF(spent); i++)
        coarsening_drop(coarsening, spent[i]);
    return components;
}
