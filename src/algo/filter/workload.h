/* The image and weights on which the tuner times and checks the filter's candidates. */
#ifndef ALGO_FILTER_WORKLOAD_H
#define ALGO_FILTER_WORKLOAD_H

#include "algo/tune/cases.h"

case_runner filter_workload_run;

#endif
