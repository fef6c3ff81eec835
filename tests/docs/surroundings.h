/* The names that a fragment in the manual may use without declaring them. */
#include <kiln/kiln.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern kiln *k;
extern cl_context context;
extern cl_device_id device;
extern cl_command_queue queue;
extern cl_program program;
extern cl_kernel kernel, move, scale;
extern cl_mem buffer, buffers[2], dx, dy, face, from, grid, image, in, out, to;
extern cl_int status;
extern const kiln_when *when;
extern struct kiln_solver *solver;

extern size_t count, from_offset, h, host_size, n, offset, row, size, steps, to_offset, w;
extern float *more, *x, *y;
extern double *a, *b;
extern unsigned char *pixels;
extern void *host, *names, *nodes;
extern const char *blur_source, *key, *options, *source;

kiln_check_function check;
void show_row(const void *first_pixel);

/* From OpenGL's headers, which a build without libkiln-gl need not have. */
#define GL_ARRAY_BUFFER 0x8892
void glBindBuffer(unsigned target, unsigned name);
