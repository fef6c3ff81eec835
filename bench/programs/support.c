/* Failures, the clock, memory, files and results. */
#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void check(cl_int code, const char *operation)
{
    if (code != CL_SUCCESS)
        fail("%s gave %d", operation, code);
}

long parse_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end)
        fail("'%s' is not a number", text);
    return number;
}

void *allocate_zeros(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        fail("there is no memory for %zu elements", count);
    return memory;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double status_bytes(const char *label)
{
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            fclose(file);
            return strtod(line + strlen(label), NULL) * 1024;
        }
    fail("/proc/self/status has no %s", label);
}

double resident_bytes(void)
{
    return status_bytes("VmRSS:");
}

/* Not getrusage(), whose peak starts at that of the harness. */
double peak_resident_bytes(void)
{
    return status_bytes("VmHWM:");
}

void report(const char *name, double value)
{
    printf("%s %.12g\n", name, value);
}

file_bytes read_file(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail("%s: %s", path, strerror(errno));
    file_bytes content = {.size = (size_t)status.st_size};
    content.data = malloc(content.size + 1);
    if (!content.data || fread(content.data, 1, content.size, file) != content.size)
        fail("%s cannot be read", path);
    content.data[content.size] = '\0';
    fclose(file);
    return content;
}

void write_file(const char *path, file_bytes content)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0)
        fail("%s: %s", path, strerror(errno));
}
