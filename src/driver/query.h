/* OpenCL's queries for answers of unknown length. Each appends the answer, without its NUL if it
 * is text, and leaves the buffer as it was on failure. */
#ifndef DRIVER_QUERY_H
#define DRIVER_QUERY_H

#include "base/array.h"
#include "base/buffer.h"

#include <CL/cl_icd.h>

typedef ARRAY(cl_device_id) device_ids;

cl_int query_context_devices(const cl_icd_dispatch *cl, cl_context context, device_ids *devices);
cl_int query_program_devices(const cl_icd_dispatch *cl, cl_program program, device_ids *devices);

cl_int query_platform_text(const cl_icd_dispatch *cl, cl_platform_id platform, cl_uint name,
                           struct buffer *text);
cl_int query_device_text(const cl_icd_dispatch *cl, cl_device_id device, cl_uint name,
                         struct buffer *text);
cl_int query_program_array(const cl_icd_dispatch *cl, cl_program program, cl_uint name,
                           struct buffer *array);
cl_int query_kernel_names(const cl_icd_dispatch *cl, cl_program program, struct buffer *text);
cl_int query_build_log(const cl_icd_dispatch *cl, cl_program program, cl_device_id device,
                       struct buffer *text);
cl_int query_build_options(const cl_icd_dispatch *cl, cl_program program, cl_device_id device,
                           struct buffer *text);
cl_int query_kernel_text(const cl_icd_dispatch *cl, cl_kernel kernel, cl_uint name,
                         struct buffer *text);
cl_int query_parameter_text(const cl_icd_dispatch *cl, cl_kernel kernel, cl_uint index,
                            cl_uint name, struct buffer *text);

/* CL_PROGRAM_BINARY_TYPE_NONE if the driver does not say. */
cl_program_binary_type query_binary_type(const cl_icd_dispatch *cl, cl_program program,
                                         cl_device_id device);

/* Whether that type is an object or a library. */
bool query_awaits_a_link(const cl_icd_dispatch *cl, cl_program program, cl_device_id device);

/* Whether `word` is in a list with spaces between its words, such as a device's extensions. */
bool query_lists(const char *list, struct bytes word);

#endif
