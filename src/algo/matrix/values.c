/* kiln_matrix_set_values(): new values on the same pattern. */
#include "algo/common/arguments.h"
#include "algo/matrix/arrays.h"
#include "algo/matrix/triplets.h"
#include "base/sized.h"

cl_int kiln_matrix_set_values(kiln *k, kiln_matrix *matrix, const kiln_values_options *options)
{
    if (!matrix_is_usable(k, __func__, matrix))
        return kiln_status(k);
    struct error error = {0};
    kiln_values_options own;
    sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_values_options, values_buffer), &error);
    struct given_array values = {"values", NULL, own.values_buffer};
    algo_take_input("values", own.values_array, matrix->info.type, &values.host, &error);
    if (storage_check_given(k, values, &error))
        return report_error(k, __func__, &error);
    if (matrix->triplet_order)
        triplets_take_values(matrix, __func__, values, &error);
    else
        storage_take_values(matrix, values, &error);
    /* Now rather than at its next use, which may be on any queue and must not wait. */
    if (matrix->transposed && !error.code)
        arrays_transpose_values(work_on(matrix, __func__), &matrix->info, matrix->transposed_order,
                                matrix->transposed->info.values);
    matrix->version += !error.code;
    return report_error(k, __func__, &error);
}
