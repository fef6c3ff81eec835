/* The work that every start-up contender does: one launch of a heavy kernel, checked. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#ifdef __cplusplus
extern "C" {
#endif

#define WORKLOAD_KERNEL "heavy_1"
#define WORKLOAD_ITEMS 1024

typedef struct workload {
    float input[WORKLOAD_ITEMS];
    float output[WORKLOAD_ITEMS];
    double expected[WORKLOAD_ITEMS];
} workload;

/* Draws fresh inputs, computes their reference and poisons the output. */
void workload_prepare(workload *work);

/* Checks the output, then reports the time since `start`. */
void workload_conclude(const workload *work, double start);

#ifdef __cplusplus
}
#endif

#endif
