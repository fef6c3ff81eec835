/* Sparse LU factors, by SuperLU.
 *
 * SuperLU prints, leaks or ends the process when an allocation fails, counts bytes in ints, and
 * reads past its arrays if a column has no row left to pivot on. So it is given only matrices with
 * a full matching, of sizes that it can count, and after their memory has been tried. */
#include "algo/direct/direct.h"
#include "algo/direct/factors.h"
#include "os/loading.h"

#include <slu_ddefs.h>
#include <sys/param.h>

#define TEXT_(number) #number
#define TEXT(number) TEXT_(number)
#define LIBRARY "libsuperlu.so." TEXT(SUPERLU_MAJOR_VERSION)

_Static_assert(sizeof(int_t) == sizeof(int), "SuperLU must be built with 32-bit indexes");

/* The questions that sp_ienv() answers. */
#define ASK_PANEL_SIZE 1
#define ASK_RELAXATION 2
#define ASK_FILL_RATIO 6

/* SuperLU has two arrays of values and two of indexes for its factors, and grows them by half. */
#define BYTES_PER_PLACE 24
#define MOST_PLACES (INT_MAX / 1.5)

/* What ordering takes, and the panels of the factorisation. */
#define ORDERING_BYTES_PER_ENTRY 32
#define WORK_BYTES_PER_ROW 640

/* Up to this cost, minimum degree takes a fraction of a second. It usually divides the entries that
 * COLAMD's order gives by about this gain. */
#define QUICKLY_ORDERED_OPERATIONS 1.5e10
#define USUAL_GAIN 1.6

#define FUNCTIONS(EACH)                                                                            \
    EACH(set_default_options)                                                                      \
    EACH(get_perm_c)                                                                               \
    EACH(sp_preorder)                                                                              \
    EACH(sp_ienv)                                                                                  \
    EACH(dgstrf)                                                                                   \
    EACH(dgstrs)                                                                                   \
    EACH(StatInit)                                                                                 \
    EACH(StatFree)                                                                                 \
    EACH(Destroy_CompCol_Permuted)                                                                 \
    EACH(Destroy_SuperNode_Matrix)                                                                 \
    EACH(Destroy_CompCol_Matrix)

struct sparse_factors {
    struct factors base;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name. */
#define DECLARE(name) __typeof__(name) *name;
    FUNCTIONS(DECLARE)

    double places; /* that each of SuperLU's arrays starts with */
    int *column_places, *row_places;
    SuperMatrix lower, upper;
    SuperLUStat_t statistics;
};

static const char *load(struct sparse_factors *factors)
{
#define ENTRY(name) {#name, &factors->name},
    const struct os_function functions[] = {
        FUNCTIONS(ENTRY){"dlacon2_", &factors->base.estimate_norm}};
    return os_load_functions(LIBRARY, functions, COUNT_OF(functions));
}

static SuperMatrix view_of(const struct host_matrix *matrix, NCformat *store)
{
    *store = (NCformat){.nnz = host_matrix_entries(matrix),
                        .nzval = matrix->values,
                        .rowind = matrix->rows,
                        .colptr = matrix->starts};
    return (SuperMatrix){SLU_NC, SLU_D, SLU_GE, matrix->n, matrix->n, store};
}

/* Moves the marked columns to the end of the order. `columns` is scratch memory. */
static void put_last(int n, const int *is_marked, int *places, int *columns)
{
    for (int column = 0; column < n; column++)
        columns[places[column]] = column;
    int next = 0;
    for (int marked = 0; marked < 2; marked++)
        for (int place = 0; place < n; place++)
            if (is_marked[columns[place]] == marked)
                places[columns[place]] = next++;
}

/* Minimum degree on A + A'. A dense row or column would make that take quadratic time, and would
 * come last anyway, so it is left out. */
static bool order_symmetrically(struct sparse_factors *factors)
{
    const struct host_matrix *matrix = factors->base.matrix;
    int n = matrix->n, dense_length = host_matrix_dense_length(matrix);
    int *is_dense = host_matrix_row_lengths(matrix);
    struct host_matrix rest = {.n = n,
                               .starts = calloc((size_t)n + 1, sizeof(int)),
                               .rows = calloc((size_t)host_matrix_entries(matrix), sizeof(int))};
    bool has_memory = is_dense && rest.starts && rest.rows;
    if (has_memory) {
        for (int i = 0; i < n; i++)
            is_dense[i] =
                MAX(is_dense[i], matrix->starts[i + 1] - matrix->starts[i]) > dense_length;
        for (int column = 0, kept = 0; column < n; rest.starts[++column] = kept)
            for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++)
                if (!is_dense[column] && !is_dense[matrix->rows[place]])
                    rest.rows[kept++] = matrix->rows[place];
        NCformat store;
        SuperMatrix view = view_of(&rest, &store);
        factors->get_perm_c(MMD_AT_PLUS_A, &view, factors->column_places);
        put_last(n, is_dense, factors->column_places, rest.starts);
    }
    free(is_dense);
    host_matrix_free(&rest);
    return has_memory;
}

/* COLAMD is always quick. Minimum degree suits diagonal pivots better, but on a graph without
 * small separators it takes time in proportion to the fill. */
static bool order(struct sparse_factors *factors, struct fill *fill)
{
    struct factors *base = &factors->base;
    bool is_partial = base->pivoting == PIVOTING_PARTIAL;
    if (is_partial || base->is_rough) {
        NCformat store;
        SuperMatrix view = view_of(base->matrix, &store);
        factors->get_perm_c(COLAMD, &view, factors->column_places);
        if (!fill_predict(base->matrix, base->pivoting, factors->column_places, fill))
            return false;
        base->is_rough = !is_partial && fill->operations > QUICKLY_ORDERED_OPERATIONS;
    }
    if (base->is_rough)
        *fill =
            (struct fill){fill->entries / USUAL_GAIN, fill->operations / (USUAL_GAIN * USUAL_GAIN)};
    return is_partial || base->is_rough ||
           (order_symmetrically(factors) &&
            fill_predict(base->matrix, base->pivoting, factors->column_places, fill));
}

static enum direct_status plan(struct factors *base, struct buffer *reason)
{
    struct sparse_factors *factors = (struct sparse_factors *)base;
    const char *failure = load(factors);
    if (failure) {
        buffer_format(reason, "SuperLU cannot be loaded (%s)", failure);
        return DIRECT_UNAVAILABLE;
    }
    const struct host_matrix *matrix = base->matrix;
    double work_bytes = (double)WORK_BYTES_PER_ROW * matrix->n;
    factors->column_places = calloc((size_t)matrix->n, sizeof(int));
    factors->row_places = calloc((size_t)matrix->n, sizeof(int));
    struct fill fill;
    if (!factors->column_places || !factors->row_places ||
        !direct_has_memory(work_bytes +
                           (double)ORDERING_BYTES_PER_ENTRY * host_matrix_entries(matrix)) ||
        !order(factors, &fill))
        return DIRECT_TOO_LARGE;
    /* L's array also holds U's share of the diagonal blocks, and small blocks are padded. */
    double padding = 2.0 * factors->sp_ienv(ASK_RELAXATION) * matrix->n;
    factors->places = 1.25 * fill.entries + padding + 4096;
    base->cost = (struct direct_cost){.operations = fill.operations,
                                      .bytes = BYTES_PER_PLACE * factors->places + work_bytes};
    return factors->places <= MOST_PLACES ? DIRECT_READY : DIRECT_TOO_LARGE;
}

static enum direct_status factorise(struct factors *base)
{
    struct sparse_factors *factors = (struct sparse_factors *)base;
    int n = base->matrix->n, *tree = calloc((size_t)n, sizeof *tree);
    if (!tree)
        return DIRECT_TOO_LARGE;
    superlu_options_t options;
    factors->set_default_options(&options);
    options.SymmetricMode = base->pivoting == PIVOTING_DIAGONAL ? YES : NO;
    options.DiagPivotThresh = base->pivoting == PIVOTING_DIAGONAL ? 0 : 1;
    NCformat store;
    SuperMatrix view = view_of(base->matrix, &store), ordered;
    factors->sp_preorder(&options, &view, factors->column_places, tree, &ordered);

    /* dgstrf() reads this count only to guess the size of its arrays, as a multiple of it. */
    ((NCPformat *)ordered.Store)->nnz = (int)(factors->places / factors->sp_ienv(ASK_FILL_RATIO));
    GlobalLU_t arrays;
    int_t info;
    factors->StatInit(&factors->statistics);
    factors->dgstrf(&options, &ordered, factors->sp_ienv(ASK_RELAXATION),
                    factors->sp_ienv(ASK_PANEL_SIZE), tree, NULL, 0, factors->column_places,
                    factors->row_places, &factors->lower, &factors->upper, &arrays,
                    &factors->statistics, &info);
    factors->Destroy_CompCol_Permuted(&ordered);
    free(tree);
    if (!factors->lower.Store)
        return DIRECT_TOO_LARGE;
    return info ? DIRECT_SINGULAR : DIRECT_READY;
}

static void solve(struct factors *base, double *x, bool transposed)
{
    struct sparse_factors *factors = (struct sparse_factors *)base;
    DNformat store = {.lda = base->matrix->n};
    store.nzval = x;
    SuperMatrix vector = {SLU_DN, SLU_D, SLU_GE, base->matrix->n, 1, &store};
    int info;
    factors->dgstrs(transposed ? TRANS : NOTRANS, &factors->lower, &factors->upper,
                    factors->column_places, factors->row_places, &vector, &factors->statistics,
                    &info);
}

static void release(struct factors *base)
{
    struct sparse_factors *factors = (struct sparse_factors *)base;
    if (factors->lower.Store) {
        factors->Destroy_SuperNode_Matrix(&factors->lower);
        factors->Destroy_CompCol_Matrix(&factors->upper);
    }
    if (factors->statistics.ops)
        factors->StatFree(&factors->statistics);
    free(factors->column_places);
    free(factors->row_places);
}

const struct factoriser sparse_factoriser = {.size = sizeof(struct sparse_factors),
                                             .plan = plan,
                                             .factorise = factorise,
                                             .solve = solve,
                                             .release = release};
