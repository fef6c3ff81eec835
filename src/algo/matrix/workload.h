/* The matrices on which the tuner times and checks the matrices' candidates. */
#ifndef ALGO_MATRIX_WORKLOAD_H
#define ALGO_MATRIX_WORKLOAD_H

#include "algo/tune/cases.h"

case_runner matrix_workload_run;

#endif
