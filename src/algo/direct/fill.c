/* With diagonal pivots, L and U fit in the Cholesky factor of the pattern of A + A'. With any
 * others they fit in that of A'A (George and Ng). This counts the entries in each column of that
 * factor without forming it, from the elimination tree (Gilbert, Ng and Peyton). */
#include "algo/direct/fill.h"

#include <stdlib.h>
#include <sys/param.h>

#define NO_NODE (-1)

/* A node is a place in the order of elimination. Each entry of the matrix is an edge between its
 * column and the node of its row. For A'A that is the row's first column: eliminating it joins all
 * the others, as A'A does. */
struct elimination {
    const struct host_matrix *matrix;
    int *places, *row_nodes;
    int *starts, *neighbours; /* of each node, on one side of it */
    int *parents, *ancestors, *marks, *counts;
};
#define NODE_ARRAYS 6

/* Lists each edge under its later node, or under its earlier one. */
static void list_edges(const struct elimination *graph, bool under_later)
{
    const struct host_matrix *matrix = graph->matrix;
    for (int i = 0; i < matrix->n + 2; i++)
        graph->starts[i] = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int column = 0; column < matrix->n; column++)
            for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++) {
                int one = graph->places[column], other = graph->row_nodes[matrix->rows[place]];
                int owner = under_later ? MAX(one, other) : MIN(one, other);
                if (other == NO_NODE || other == one)
                    continue;
                if (pass == 0)
                    graph->starts[owner + 2]++;
                else
                    graph->neighbours[graph->starts[owner + 1]++] = owner == one ? other : one;
            }
        for (int i = 2; pass == 0 && i < matrix->n + 2; i++)
            graph->starts[i] += graph->starts[i - 1];
    }
}

static int find_root(int *ancestors, int node)
{
    while (ancestors[node] != node)
        node = ancestors[node] = ancestors[ancestors[node]];
    return node;
}

static void find_parents(const struct elimination *graph)
{
    list_edges(graph, true);
    for (int node = 0; node < graph->matrix->n; node++) {
        graph->parents[node] = NO_NODE;
        graph->ancestors[node] = node;
        for (int i = graph->starts[node]; i < graph->starts[node + 1]; i++) {
            int root = find_root(graph->ancestors, graph->neighbours[i]);
            if (root != node)
                graph->parents[root] = graph->ancestors[root] = node;
        }
    }
}

/* Renumbers the nodes so that each subtree is a run that ends with its root. */
static void put_in_postorder(const struct elimination *graph)
{
    int n = graph->matrix->n, free_end = n;
    int *sizes = graph->counts, *renamed = graph->marks, *ends = graph->ancestors;
    for (int node = 0; node < n; node++)
        sizes[node] = 1;
    for (int node = 0; node < n; node++)
        if (graph->parents[node] != NO_NODE)
            sizes[graph->parents[node]] += sizes[node];
    for (int node = n - 1; node >= 0; node--) {
        int *end = graph->parents[node] == NO_NODE ? &free_end : &ends[graph->parents[node]];
        ends[node] = renamed[node] = *end - 1;
        *end -= sizes[node];
    }
    for (int i = 0; i < n; i++) {
        graph->places[i] = renamed[graph->places[i]];
        if (graph->row_nodes[i] != NO_NODE)
            graph->row_nodes[i] = renamed[graph->row_nodes[i]];
    }
}

/* A row of the factor covers the tree's paths from the row's earlier neighbours up to itself. Each
 * path adds one at its start, and takes one away where it meets the path before. The sum over a
 * node's subtree is then the number of rows that cover it. */
static void start_path(const struct elimination *graph, int node, int row)
{
    graph->counts[node]++;
    if (graph->marks[row] != NO_NODE)
        graph->counts[find_root(graph->ancestors, graph->marks[row])]--;
    graph->marks[row] = node;
}

static struct fill count_columns(const struct elimination *graph, int dense_rows)
{
    int n = graph->matrix->n;
    list_edges(graph, false);
    for (int node = 0; node < n; node++) {
        graph->counts[node] = 0;
        graph->marks[node] = NO_NODE;
        graph->ancestors[node] = node;
    }
    struct fill fill = {0, 0};
    for (int node = 0; node < n; node++) {
        start_path(graph, node, node);
        for (int i = graph->starts[node]; i < graph->starts[node + 1]; i++)
            start_path(graph, node, graph->neighbours[i]);
        int parent = graph->parents[node];
        if (parent != NO_NODE) {
            graph->counts[parent] += graph->counts[node] - 1;
            graph->ancestors[node] = parent;
        }
        double count = MIN(graph->counts[node] + dense_rows, n - node);
        fill.entries += count;
        fill.operations += 2 * count * count;
    }
    return fill;
}

/* Returns the number of dense rows, which get no node. */
static int find_first_columns(const struct elimination *graph, const int *lengths)
{
    const struct host_matrix *matrix = graph->matrix;
    int dense_rows = 0, dense_length = host_matrix_dense_length(matrix);
    for (int row = 0; row < matrix->n; row++) {
        graph->row_nodes[row] = lengths[row] > dense_length ? NO_NODE : matrix->n - 1;
        dense_rows += lengths[row] > dense_length;
    }
    for (int column = 0; column < matrix->n; column++)
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++) {
            int *node = &graph->row_nodes[matrix->rows[place]];
            *node = MIN(*node, graph->places[column]);
        }
    return dense_rows;
}

bool fill_predict(const struct host_matrix *matrix, enum pivoting pivoting, int *places,
                  struct fill *fill)
{
    size_t n = (size_t)matrix->n;
    int *memory = calloc(NODE_ARRAYS * n + 2 + (size_t)host_matrix_entries(matrix), sizeof *memory);
    int *lengths = host_matrix_row_lengths(matrix);
    bool has_memory = memory && lengths;
    if (has_memory) {
        struct elimination graph = {.matrix = matrix,
                                    .row_nodes = memory,
                                    .parents = memory + n,
                                    .ancestors = memory + 2 * n,
                                    .marks = memory + 3 * n,
                                    .counts = memory + 4 * n,
                                    .starts = memory + 5 * n,
                                    .neighbours = memory + NODE_ARRAYS * n + 2};
        graph.places = places;
        for (size_t row = 0; row < n; row++)
            graph.row_nodes[row] = places[row];
        int dense_rows = pivoting == PIVOTING_PARTIAL ? find_first_columns(&graph, lengths) : 0;
        find_parents(&graph);
        put_in_postorder(&graph);
        find_parents(&graph);
        *fill = count_columns(&graph, dense_rows);
    }
    free(memory);
    free(lengths);
    return has_memory;
}
