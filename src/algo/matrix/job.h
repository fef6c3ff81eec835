/* What the functions of arrays.h share. A job is one call of theirs, and an object of the kiln, so
 * that its kernels and temporary buffers are released with it. */
#ifndef ALGO_MATRIX_JOB_H
#define ALGO_MATRIX_JOB_H

#include "algo/common/kernel.h"
#include "algo/matrix/arrays.h"
#include "base/error.h"

struct matrix_job {
    kiln *k;
    const kiln_device_info *device;
    struct matrix_work work;
    kiln_type type; /* REAL in its kernels */
};

/* Returns NULL if the kiln has failed. */
struct matrix_job *job_begin(struct matrix_work work, kiln_type type);

/* Releases the job. Returns `result`, or after a failure releases that too. */
kiln_matrix_info job_end(struct matrix_job *job, kiln_matrix_info result);

PRINTF_LIKE(3, 4) void job_fail(struct matrix_job *job, cl_int code, const char *format, ...);

/* Waits for the active queue. */
void job_wait(struct matrix_job *job);

/* A buffer that goes with the job, and one that the caller gets. */
cl_mem job_scratch(struct matrix_job *job, kiln_type type, size_t count);
cl_mem job_result(struct matrix_job *job, kiln_type type, size_t count);

/* The most entries that a CSR matrix of the job's type can have on the device. */
size_t job_most_entries(const struct matrix_job *job);

/* The most that one work-item can add up. */
cl_uint job_most_terms(const struct matrix_job *job);

/* How many bits a column takes in a key for sorting. */
cl_uint column_bits(const kiln_matrix_info *info);

/* A kernel of kernels/arrays.cl or the files that follow it, and its range for `count` elements. */
cl_kernel job_kernel(struct matrix_job *job, const char *name);
kiln_range job_range(const struct matrix_job *job, size_t count);

/* Queues zeros for `count` indexes from `first` on. */
void job_clear(struct matrix_job *job, cl_mem indexes, size_t first, size_t count);

/* A typed copy of exactly `count` indexes, as the primitives need; it goes with the job. */
cl_mem job_copy_indexes(struct matrix_job *job, cl_mem indexes, size_t count);

/* Kernels report a fault by lowering a word to its index. job_read_fault() waits for them, and
 * returns whether there was one. */
cl_mem job_fault_word(struct matrix_job *job);
bool job_read_fault(struct matrix_job *job, cl_mem word, cl_uint *index);

/* A buffer of 0, 1, 2 and so on, which goes with the job. */
cl_mem job_sequence(struct matrix_job *job, size_t count);

/* Turns lengths into starts, in place. The last element is not read, and gets the total. */
void job_add_up_lengths(struct matrix_job *job, cl_mem lengths);

#endif
