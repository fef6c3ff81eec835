/* What every benchmark program needs: a clock, files, memory and results.
 *
 * Nothing here uses Kiln, so the peers do not pay for loading it. Any failure ends the process with
 * a message. Results go to standard output, one "name value..." a line. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <CL/cl.h>

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void check(cl_int code, const char *operation);
long parse_number(const char *text);
void *allocate_zeros(size_t count, size_t size);

double now(void); /* in seconds */
double resident_bytes(void);
double peak_resident_bytes(void);
void report(const char *name, double value);

/* `data` is the caller's to free, and has a zero after its `size` bytes. */
typedef struct file_bytes {
    char *data;
    size_t size;
} file_bytes;

file_bytes read_file(const char *path);
void write_file(const char *path, file_bytes content);

#ifdef __cplusplus
}
#endif

#endif
