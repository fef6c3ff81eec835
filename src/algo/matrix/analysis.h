/* Checking a matrix's indexes, and dividing its rows among work-groups. These wait for the device.
 */
#ifndef ALGO_MATRIX_ANALYSIS_H
#define ALGO_MATRIX_ANALYSIS_H

#include "algo/matrix/matrix.h"

/* Checks the row starts of CSR, and sets the number of entries and the longest row. */
cl_int analysis_survey_rows(kiln_matrix *matrix, struct error *error);

cl_int analysis_check_columns(kiln_matrix *matrix, struct error *error);

/* Chooses the kernels' constants, as tuning_choose() does, and divides the rows to suit them. */
void analysis_divide(kiln_matrix *matrix, const struct matrix_tuning *trial);

#endif
