/* Building programs through the cache.
 *
 * A build looks for a live program of the context, then in the cache folder, and only then
 * compiles. Equal requests return the same cl_program, so they share its program-scope variables;
 * do not call clBuildProgram on it. Kiln adds -cl-kernel-arg-info to the options, to learn the
 * kernels' signatures.
 *
 * A failed build gives the driver's code. Its message holds each device's log, in which places
 * carry the user's file name and line. */
#ifndef KILN_PROGRAM_H
#define KILN_PROGRAM_H

#include <kiln/base.h>

/* From OpenCL C text, or from a file of it. `options` are the driver's, and may be NULL. */
KILN_API cl_program kiln_program(kiln *k, const char *source, const char *options);
KILN_API cl_program kiln_program_file(kiln *k, const char *path, const char *options);

typedef struct kiln_program_options {
    size_t size;

    const char *source;       /* OpenCL C; with files too, it comes before them */
    const char *name;         /* what messages call `source`; "<source>" */
    const char *const *files; /* compiled as one text; their folders are searched for includes */
    size_t file_count;

    const char *options;        /* passed to the driver as they are */
    const char *const *defines; /* "NAME" or "NAME=VALUE"; the value is any one line of text */
    size_t define_count;
    const char *const *include_dirs; /* any paths */
    size_t include_dir_count;

    const cl_device_id *devices; /* some of the context's; by default, the kiln's */
    size_t device_count;

    bool private_program; /* a cl_program that no other request gets; the folder is still used */
} kiln_program_options;

#define KILN_PROGRAM_OPTIONS(...)                                                                  \
    (&(kiln_program_options){.size = sizeof(kiln_program_options), __VA_ARGS__})

/* The general form. An unreadable file is KILN_FILE_ERROR, and more than 64 MiB of source is
 * CL_INVALID_VALUE. */
KILN_API cl_program kiln_program_create(kiln *k, const kiln_program_options *options);

typedef enum kiln_outcome {
    KILN_MISS,    /* compiled */
    KILN_HIT,     /* loaded from the cache folder */
    KILN_BYPASS,  /* compiled, and the cache was not or could not be used */
    KILN_LIVE_HIT /* this process had it already */
} kiln_outcome;

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_program_info {
    kiln_outcome outcome; /* of this kiln's latest request for the program */
    const char *reason;   /* for a miss or a bypass, else "" */
    double seconds;       /* that the request took */
    const char *log;      /* the compiler's warnings, after a hit too */
    const char *const *kernel_names;
    size_t kernel_count;
} kiln_program_info;

/* Describes a program that this kiln owns; any other is CL_INVALID_PROGRAM. The answer is valid
 * until the program is released. */
KILN_API const kiln_program_info *kiln_program_describe(kiln *k, cl_program program);

#endif
