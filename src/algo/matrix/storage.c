/* The buffers that hold a matrix's arrays. */
#include "algo/matrix/storage.h"

#include "algo/common/arguments.h"

#include <stdio.h>
#include <sys/param.h>

/* The widest load of a dense row, in bytes. */
#define GPU_ALIGNMENT 16
#define CPU_ALIGNMENT 64

cl_int storage_check_given(const kiln *k, struct given_array array, struct error *error)
{
    algo_check_host(k, array.name, array.host, error);
    if (!array.host == !array.buffer)
        error_set(error, CL_INVALID_VALUE, "give either %s%s or %s_buffer%s", array.name,
                  strcmp(array.name, "values") == 0 ? "_array" : "", array.name,
                  array.host ? ", not both" : "");
    return error->code;
}

static size_t dense_count(const kiln_matrix_info *info, size_t pitch)
{
    return (info->row_count - 1) * pitch + info->column_count;
}

size_t storage_value_bytes(const kiln_matrix_info *info)
{
    return kiln_type_size(info->type) *
           (info->layout == KILN_LAYOUT_DENSE ? dense_count(info, info->pitch) : info->entry_count);
}

double storage_bytes(const kiln_matrix_info *info)
{
    double element = (double)kiln_type_size(info->type), entries = (double)info->entry_count;
    if (info->layout == KILN_LAYOUT_DENSE)
        return (double)info->row_count * (double)info->pitch * element;
    return entries * element + (entries + (double)info->row_count + 1) * sizeof(uint32_t);
}

cl_int storage_check_fits(const kiln_matrix *matrix, double largest, double all,
                          struct error *error)
{
    const kiln_device_info *device = kiln_device_describe(matrix->k);
    bool fits_at_all = all <= (double)device->global_memory;
    if (fits_at_all && largest <= (double)device->max_allocation)
        return error->code;
    return error_set(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                     "the matrix is too large for %s: it needs %.4g MB %s, and the limit is %.4g "
                     "MB; try %sa device with more memory",
                     device->name, (fits_at_all ? largest : all) / 1e6,
                     fits_at_all ? "in one buffer" : "in all",
                     (double)(fits_at_all ? device->max_allocation : device->global_memory) / 1e6,
                     matrix->info.type == KILN_DOUBLE ? "f32, or " : "");
}

static cl_mem *retained_place(kiln_matrix *matrix, const cl_mem *slot)
{
    const kiln_matrix_info *info = &matrix->info;
    return &matrix->retained[slot == &info->values ? 0 : slot == &info->row_starts ? 1 : 2];
}

static void empty_slot(kiln_matrix *matrix, cl_mem *slot)
{
    cl_mem *retained = retained_place(matrix, slot);
    if (*retained)
        clReleaseMemObject(*retained);
    else
        kiln_object_drop(matrix->k, matrix, *slot);
    *slot = *retained = NULL;
}

/* Returns whether the buffer suits. It may be the one that the slot holds. */
static bool retain(kiln_matrix *matrix, cl_mem *slot, struct given_array array, kiln_type type,
                   size_t count, struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, "%s_buffer", array.name);
    if (algo_check_buffer(matrix->k, name, array.buffer, type, count, error))
        return false;
    if (*slot != array.buffer) {
        clRetainMemObject(array.buffer);
        empty_slot(matrix, slot);
        *slot = *retained_place(matrix, slot) = array.buffer;
    }
    return true;
}

/* Gives the slot a buffer of the matrix's own, unless it has one. Returns whether it has. */
static bool own(kiln_matrix *matrix, cl_mem *slot, kiln_type type, size_t count,
                struct error *error)
{
    if (*slot && !*retained_place(matrix, slot))
        return true;
    double bytes = (double)count * (double)kiln_type_size(type);
    if (storage_check_fits(matrix, bytes, MAX(bytes, storage_bytes(&matrix->info)), error))
        return false;
    cl_mem buffer = kiln_buffer_from(matrix->k, type, 0, count, NULL);
    if (buffer) {
        empty_slot(matrix, slot);
        *slot = kiln_object_keep(matrix->k, matrix, buffer);
    }
    return buffer != NULL;
}

void storage_take_indexes(kiln_matrix *matrix, cl_mem *slot, struct given_array array, size_t count,
                          struct error *error)
{
    if (array.buffer)
        retain(matrix, slot, array, KILN_UINT, count, error);
    else if (own(matrix, slot, KILN_UINT, count, error))
        kiln_write(matrix->k, *slot, array.host, count * sizeof(uint32_t));
}

static size_t alignment_of(const kiln_matrix *matrix)
{
    return matrix->tuning.for_gpu ? GPU_ALIGNMENT : CPU_ALIGNMENT;
}

/* Rows are uploaded to aligned addresses, where the widest loads work. */
static void upload_dense(kiln_matrix *matrix, const void *values, struct error *error)
{
    kiln_matrix_info *info = &matrix->info;
    size_t element = kiln_type_size(info->type), given = matrix->given_pitch;
    size_t pitch = info->values && !matrix->retained[0]
                       ? info->pitch
                       : kiln_round_up(info->column_count, alignment_of(matrix) / element);
    if (!own(matrix, &info->values, info->type, info->row_count * pitch, error))
        return;
    info->pitch = pitch;
    size_t size = dense_count(info, given) * element;
    if (given == pitch)
        kiln_write(matrix->k, info->values, values, size);
    else
        kiln_rectangle_write(
            matrix->k, info->values, values, size,
            KILN_RECTANGLE(.extent = {info->column_count * element, info->row_count, 1},
                           .from.row_pitch = given * element, .to.row_pitch = pitch * element),
            NULL);
}

void storage_take_values(kiln_matrix *matrix, struct given_array array, struct error *error)
{
    kiln_matrix_info *info = &matrix->info;
    if (info->layout == KILN_LAYOUT_CSR) {
        if (array.buffer)
            retain(matrix, &info->values, array, info->type, info->entry_count, error);
        else if (own(matrix, &info->values, info->type, info->entry_count, error))
            kiln_write(matrix->k, info->values, array.host, storage_value_bytes(info));
    } else if (!array.buffer) {
        upload_dense(matrix, array.host, error);
    } else if (array.buffer != info->values &&
               retain(matrix, &info->values, array, info->type,
                      dense_count(info, matrix->given_pitch), error)) {
        info->pitch = matrix->given_pitch;
    }
}
