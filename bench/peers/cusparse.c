/* cuSPARSE's SpMV with each of its CSR algorithms, preprocessed and on 32-bit indices. */
#include "cusparse_matrix.h"

/* Preprocessing belongs to a matrix's descriptor, so each algorithm has its own. */
typedef struct algorithm {
    const char *name;
    cusparseSpMVAlg_t id;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t product;
    void *product_memory, *workspace;
} algorithm;

static algorithm algorithms[MOST_VARIANTS] = {
    {.name = "cusparse.alg1", .id = CUSPARSE_SPMV_CSR_ALG1},
    {.name = "cusparse.alg2", .id = CUSPARSE_SPMV_CSR_ALG2}};
static cuda_matrix matrix;
static cusparseDnVecDescr_t b;
static void *b_memory;
static size_t vector_size;

#define OPERANDS(way)                                                                              \
    matrix.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, matrix.one, (way)->a, b, matrix.zero,         \
        (way)->product, matrix.type, (way)->id

static void run(const contender *self, size_t count)
{
    const algorithm *way = self->state;
    while (count-- > 0)
        CHECK_CUDA(cusparseSpMV(OPERANDS(way), way->workspace));
    CHECK_CUDA(cudaDeviceSynchronize());
}

static void read_result(const contender *self, void *result)
{
    const algorithm *way = self->state;
    CHECK_CUDA(cudaMemcpy(result, way->product_memory, vector_size, cudaMemcpyDeviceToHost));
}

static void close_all(const contender *self)
{
    (void)self;
    for (algorithm *way = algorithms; way < algorithms + COUNT_OF(algorithms); way++) {
        CHECK_CUDA(cusparseDestroySpMat(way->a));
        CHECK_CUDA(cusparseDestroyDnVec(way->product));
        CHECK_CUDA(cudaFree(way->product_memory));
        CHECK_CUDA(cudaFree(way->workspace));
    }
    CHECK_CUDA(cusparseDestroyDnVec(b));
    CHECK_CUDA(cudaFree(b_memory));
    cuda_matrix_free(&matrix);
}

size_t multiply_peer_open(const linear_system *system, contender *added)
{
    matrix = cuda_matrix_upload(system);
    vector_size = system->n * system->element_size;
    b_memory = cuda_copy(system->b, vector_size);
    CHECK_CUDA(cusparseCreateDnVec(&b, matrix.n, b_memory, matrix.type));
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        algorithm *way = &algorithms[i];
        way->a = cuda_matrix_describe(&matrix);
        way->product_memory = cuda_zeros(vector_size);
        CHECK_CUDA(cusparseCreateDnVec(&way->product, matrix.n, way->product_memory, matrix.type));
        size_t size;
        CHECK_CUDA(cusparseSpMV_bufferSize(OPERANDS(way), &size));
        way->workspace = cuda_zeros(size ? size : 1);
        CHECK_CUDA(cusparseSpMV_preprocess(OPERANDS(way), way->workspace));
        added[i] = (contender){.name = way->name,
                               .only_multiplies = true,
                               .run = run,
                               .read = read_result,
                               .state = way,
                               .close = i == 0 ? close_all : NULL};
    }
    return COUNT_OF(algorithms);
}

size_t peer_open(const linear_system *system, contender *added)
{
    return multiply_peer_open(system, added);
}
