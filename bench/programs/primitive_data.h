/* The inputs of time-primitives, and the checks of its results. */
#ifndef BENCH_PRIMITIVE_DATA_H
#define BENCH_PRIMITIVE_DATA_H

#include "primitive_task.h"

/* From a name such as "sort,uint,random,100000". */
primitive_task primitive_task_make(const char *name);
void primitive_task_free(const primitive_task *task);

/* Returns what is wrong with the result, or NULL. */
const char *primitive_task_check(const primitive_task *task, primitive_result result);

#endif
