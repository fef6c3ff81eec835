/* Runs a kernel on values, and notices when it reads or writes outside its buffers. */
#ifndef CLI_RUN_LAUNCH_H
#define CLI_RUN_LAUNCH_H

#include "cli/run/value.h"

struct run_launch {
    kiln *k;
    cl_kernel kernel;
    const kiln_signature *signature;
    kiln_range range;
    size_t repeat;        /* launches to time; 0 for one that is not timed */
    struct value *values; /* for each parameter */
    bool *is_result;      /* for each parameter: its buffer is read back into its value */
};

/* The program ends here, with a message, if the kernel crashes it. */
enum status launch_run(const struct run_launch *launch);

#endif
