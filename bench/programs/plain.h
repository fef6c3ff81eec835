/* OpenCL without Kiln, for the baselines. A failure ends the process with a message. */
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include "support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plain {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} plain;

/* The device that KILN_DEVICE numbers, counting through the platforms as Kiln does. */
cl_device_id plain_device(void);
cl_context plain_context(cl_device_id device);
cl_command_queue plain_queue(cl_context context, cl_device_id device);
plain plain_open(void);
void plain_close(const plain *opencl);

/* NULL if the build fails, with its log on standard error. */
cl_program plain_try_source(const plain *opencl, const char **texts, cl_uint count,
                            const char *options);
cl_program plain_build_source(const plain *opencl, const char *source);
cl_program plain_build_binary(const plain *opencl, file_bytes binary);
file_bytes plain_export(cl_program program);
cl_kernel plain_kernel(cl_program program, const char *name);

/* Returns once `data` is on the device. */
cl_mem plain_buffer(const plain *opencl, const void *data, size_t size);
void plain_read(const plain *opencl, cl_mem buffer, void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
