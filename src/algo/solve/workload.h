/* The matrices on which the tuner times and checks the solver's candidates. */
#ifndef ALGO_SOLVE_WORKLOAD_H
#define ALGO_SOLVE_WORKLOAD_H

#include "algo/tune/cases.h"

case_runner solve_workload_run;

#endif
