/* A CSR matrix on the first CUDA device, and what cuSPARSE's calls need beside it. */
#ifndef BENCH_CUSPARSE_MATRIX_H
#define BENCH_CUSPARSE_MATRIX_H

#include "contender.h"
#include "cuda_memory.h"

#include <cusparse.h>

typedef struct cuda_matrix {
    cusparseHandle_t handle;
    cudaDataType type;
    const void *one, *zero; /* of that type, on the host */
    int64_t n, entries;
    void *row_starts, *columns, *values;
} cuda_matrix;

static inline cuda_matrix cuda_matrix_upload(const linear_system *system)
{
    static const double doubles[] = {1, 0};
    static const float floats[] = {1, 0};
    static cusparseHandle_t handle;
    if (!handle)
        CHECK_CUDA(cusparseCreate(&handle));
    return (cuda_matrix){
        .handle = handle,
        .type = system->is_double ? CUDA_R_64F : CUDA_R_32F,
        .one = system->is_double ? (const void *)&doubles[0] : &floats[0],
        .zero = system->is_double ? (const void *)&doubles[1] : &floats[1],
        .n = (int64_t)system->n,
        .entries = (int64_t)system->entries,
        .row_starts = cuda_copy(system->row_starts, (system->n + 1) * sizeof(uint32_t)),
        .columns = cuda_copy(system->columns, system->entries * sizeof(uint32_t)),
        .values = cuda_copy(system->values, system->entries * system->element_size)};
}

static inline cusparseSpMatDescr_t cuda_matrix_describe(const cuda_matrix *matrix)
{
    cusparseSpMatDescr_t descriptor;
    CHECK_CUDA(cusparseCreateCsr(&descriptor, matrix->n, matrix->n, matrix->entries,
                                 matrix->row_starts, matrix->columns, matrix->values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                 matrix->type));
    return descriptor;
}

/* Leaves it without entries. */
static inline void cuda_matrix_free(cuda_matrix *matrix)
{
    CHECK_CUDA(cudaFree(matrix->row_starts));
    CHECK_CUDA(cudaFree(matrix->columns));
    CHECK_CUDA(cudaFree(matrix->values));
    matrix->row_starts = matrix->columns = matrix->values = NULL;
    matrix->entries = 0;
}

#endif
