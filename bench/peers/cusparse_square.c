/* cuSPARSE's SpGEMM, by the first of its algorithms that has the resources. They are numbered from
 * the fastest, which is the default, to the one that needs the least memory.
 *
 * One variant allocates its workspaces for each product. The other keeps them, as Kiln's pool does,
 * and allocates only the result. */
#include "cusparse_matrix.h"

#include <stdio.h>

#define CHUNK_FRACTION 0.2F /* of the terms that the third algorithm has in memory at once */

typedef struct workspace {
    void *memory;
    size_t size;
} workspace;

enum {
    ESTIMATION,
    MEMORY_ESTIMATION,
    COMPUTATION,
    WORKSPACES
};

typedef struct variant {
    bool keeps_workspaces;
    workspace workspaces[WORKSPACES];
    cuda_matrix square;
} variant;

static const struct algorithm {
    cusparseSpGEMMAlg_t id;
    const char *names[MOST_VARIANTS];
} algorithms[] = {{CUSPARSE_SPGEMM_DEFAULT, {"cusparse.alg1", "kept.alg1"}},
                  {CUSPARSE_SPGEMM_ALG2, {"cusparse.alg2", "kept.alg2"}},
                  {CUSPARSE_SPGEMM_ALG3, {"cusparse.alg3", "kept.alg3"}}},
  *chosen;
static variant variants[MOST_VARIANTS];
static const linear_system *host;
static cuda_matrix matrix;
static cusparseSpMatDescr_t left, right;

#define OPERANDS                                                                                   \
    matrix.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, matrix.one, \
        left, right, matrix.zero, result, matrix.type, chosen->id, state

static void free_workspace(workspace *space)
{
    CHECK_CUDA(cudaFree(space->memory));
    *space = (workspace){0};
}

static void free_workspaces(variant *way)
{
    for (size_t i = 0; i < WORKSPACES; i++)
        free_workspace(&way->workspaces[i]);
}

/* Never leaves NULL, with which cuSPARSE would take the next call for another query. */
static bool reserve(workspace *space, size_t size)
{
    if (space->memory && space->size >= size)
        return true;
    free_workspace(space);
    if (cudaMalloc(&space->memory, size ? size : 1) == cudaSuccess) {
        space->size = size;
        return true;
    }
    space->memory = NULL;
    return false;
}

/* Each step is called twice: for the size of its workspace, and with it. */
static bool compute(workspace *spaces, cusparseSpMatDescr_t result, cusparseSpGEMMDescr_t state)
{
    size_t sizes[WORKSPACES] = {0};
    if (cusparseSpGEMM_workEstimation(OPERANDS, &sizes[ESTIMATION], NULL) ||
        !reserve(&spaces[ESTIMATION], sizes[ESTIMATION]) ||
        cusparseSpGEMM_workEstimation(OPERANDS, &sizes[ESTIMATION], spaces[ESTIMATION].memory))
        return false;
    if (chosen->id == CUSPARSE_SPGEMM_DEFAULT) {
        if (cusparseSpGEMM_compute(OPERANDS, &sizes[COMPUTATION], NULL))
            return false;
    } else {
        size_t *size = &sizes[MEMORY_ESTIMATION];
        workspace *space = &spaces[MEMORY_ESTIMATION];
        if (cusparseSpGEMM_estimateMemory(OPERANDS, CHUNK_FRACTION, size, NULL, NULL) ||
            !reserve(space, *size) ||
            cusparseSpGEMM_estimateMemory(OPERANDS, CHUNK_FRACTION, size, space->memory,
                                          &sizes[COMPUTATION]))
            return false;
    }
    return reserve(&spaces[COMPUTATION], sizes[COMPUTATION]) &&
           !cusparseSpGEMM_compute(OPERANDS, &sizes[COMPUTATION], spaces[COMPUTATION].memory);
}

static void copy_result(cuda_matrix *square, cusparseSpMatDescr_t result,
                        cusparseSpGEMMDescr_t state)
{
    int64_t rows, columns;
    CHECK_CUDA(cusparseSpMatGetSize(result, &rows, &columns, &square->entries));
    CHECK_CUDA(cudaMalloc(&square->columns, (size_t)square->entries * sizeof(uint32_t)));
    CHECK_CUDA(cudaMalloc(&square->values, (size_t)square->entries * host->element_size));
    CHECK_CUDA(cusparseCsrSetPointers(result, square->row_starts, square->columns, square->values));
    CHECK_CUDA(cusparseSpGEMM_copy(OPERANDS));
}

static bool try_square(variant *way)
{
    cuda_matrix_free(&way->square);
    CHECK_CUDA(cudaMalloc(&way->square.row_starts, (host->n + 1) * sizeof(uint32_t)));
    cusparseSpMatDescr_t result = cuda_matrix_describe(&way->square);
    cusparseSpGEMMDescr_t state;
    CHECK_CUDA(cusparseSpGEMM_createDescr(&state));
    bool computed = compute(way->workspaces, result, state);
    if (computed)
        copy_result(&way->square, result, state);
    else
        (void)cudaGetLastError(); /* forgets a failed allocation */
    CHECK_CUDA(cudaDeviceSynchronize());
    CHECK_CUDA(cusparseSpGEMM_destroyDescr(state));
    CHECK_CUDA(cusparseDestroySpMat(result));
    if (!way->keeps_workspaces || !computed)
        free_workspaces(way);
    return computed;
}

static void run(const contender *self, size_t count)
{
    while (count-- > 0)
        if (!try_square(self->state))
            fail("%s has run out of resources", self->name);
}

static void read_result(const contender *self, void *result)
{
    const cuda_matrix *from = &((const variant *)self->state)->square;
    linear_system *to = result;
    *to = system_with_room(host, (size_t)from->entries);
    const enum cudaMemcpyKind down = cudaMemcpyDeviceToHost;
    CHECK_CUDA(cudaMemcpy(to->row_starts, from->row_starts, (to->n + 1) * sizeof(uint32_t), down));
    CHECK_CUDA(cudaMemcpy(to->columns, from->columns, to->entries * sizeof(uint32_t), down));
    CHECK_CUDA(cudaMemcpy(to->values, from->values, to->entries * to->element_size, down));
}

static void close_all(const contender *self)
{
    (void)self;
    for (variant *way = variants; way < variants + COUNT_OF(variants); way++) {
        free_workspaces(way);
        cuda_matrix_free(&way->square);
    }
    CHECK_CUDA(cusparseDestroySpMat(left));
    CHECK_CUDA(cusparseDestroySpMat(right));
    cuda_matrix_free(&matrix);
}

size_t square_peer_open(const linear_system *system, contender *added)
{
    host = system;
    matrix = cuda_matrix_upload(system);
    left = cuda_matrix_describe(&matrix);
    right = cuda_matrix_describe(&matrix);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        variants[i] =
            (variant){.keeps_workspaces = i > 0, .square = {.type = matrix.type, .n = matrix.n}};

    /* Both at once, since the one's kept memory is not there for the other. */
    for (chosen = algorithms; chosen < algorithms + COUNT_OF(algorithms); chosen++) {
        if (try_square(&variants[1]) && try_square(&variants[0])) {
            for (size_t i = 0; i < COUNT_OF(variants); i++)
                added[i] = (contender){.name = chosen->names[i],
                                       .run = run,
                                       .read = read_result,
                                       .state = &variants[i],
                                       .close = i == 0 ? close_all : NULL};
            return COUNT_OF(variants);
        }
        free_workspaces(&variants[1]);
    }
    fprintf(stderr, "none of cuSPARSE's algorithms can square this matrix\n");
    close_all(NULL);
    return 0;
}
