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

/* From OpenCL C text, or from a file: OpenCL C, SPIR-V or a saved program (kiln/binary.h), told
 * apart by content. `options` are the driver's, and may be NULL. They fail like
 * kiln_program_create(). */
KILN_API cl_program kiln_program(kiln *k, const char *source, const char *options);
KILN_API cl_program kiln_program_file(kiln *k, const char *path, const char *options);

/* A file that exists only in memory. `name` is a relative path, such as "lib/math.h". */
typedef struct kiln_header {
    const char *name;
    const char *text;
} kiln_header;

/* The value of one of a SPIR-V module's specialization constants. */
typedef struct kiln_constant {
    cl_uint id;
    size_t size;
    const void *value;
} kiln_constant;

typedef struct kiln_program_options {
    size_t struct_size;

    const char *source;       /* OpenCL C; with files too, it comes before them */
    const char *name;         /* what messages call `source`; "<source>" */
    const char *const *files; /* compiled as one text; their folders are searched for includes */
    size_t file_count;

    const char *options;        /* the driver's; double quotes hold an -I path together */
    const char *const *defines; /* "NAME" or "NAME=VALUE"; the value is any one line of text */
    size_t define_count;
    const char *const *include_dirs; /* any paths */
    size_t include_dir_count;

    const cl_device_id *devices; /* some of the context's; by default, the kiln's */
    size_t device_count;

    bool private_program; /* a cl_program that no other request gets; the folder is still used */

    const void *spirv; /* a module, in place of source and files */
    size_t spirv_size;
    const kiln_constant *constants; /* for SPIR-V, in memory or in a file */
    size_t constant_count;

    /* A folder in memory, with the source at its top. Includes are looked for beside their file,
     * in those include_dirs that are its subfolders, at its top, and only then on the disk. A
     * compile writes it to TMPDIR for a moment, or fails with KILN_FILE_ERROR. */
    const kiln_header *headers;
    size_t header_count;
} kiln_program_options;

#define KILN_PROGRAM_OPTIONS(...) KILN_SIZED_(kiln_program_options, __VA_ARGS__)

/* A list and its count: KILN_PROGRAM_OPTIONS(KILN_FILES("blur.cl"), KILN_DEFINES("RADIUS=3")) */
#define KILN_FILES(...)                                                                            \
    .files = KILN_LIST_(const char *, __VA_ARGS__),                                                \
    .file_count = KILN_LENGTH_(const char *, __VA_ARGS__)
#define KILN_DEFINES(...)                                                                          \
    .defines = KILN_LIST_(const char *, __VA_ARGS__),                                              \
    .define_count = KILN_LENGTH_(const char *, __VA_ARGS__)
#define KILN_INCLUDE_DIRS(...)                                                                     \
    .include_dirs = KILN_LIST_(const char *, __VA_ARGS__),                                         \
    .include_dir_count = KILN_LENGTH_(const char *, __VA_ARGS__)

/* The general form. An unreadable file is KILN_FILE_ERROR, and more than 64 MiB of source is
 * CL_INVALID_VALUE. SPIR-V on a device that has none is CL_INVALID_OPERATION. */
KILN_API cl_program kiln_program_create(kiln *k, const kiln_program_options *options);

/* Compiles into an object, which has no kernels until it is linked. Fails as a build does. */
KILN_API cl_program kiln_compile(kiln *k, const kiln_program_options *options);

/* Link objects and libraries, from any origin, into a program or into a library, for the kiln's
 * devices. `options` are the driver's linker options, or NULL. An input that is neither is
 * CL_INVALID_PROGRAM. Few drivers give a log for a link that fails. */
KILN_API cl_program kiln_link(kiln *k, const cl_program *inputs, size_t count, const char *options);
KILN_API cl_program kiln_link_library(kiln *k, const cl_program *inputs, size_t count,
                                      const char *options);

/* From kernels that are built into the kiln's devices; `names` has semicolons between them. One
 * that a device lacks is CL_INVALID_VALUE, with those that it has in the message. */
KILN_API cl_program kiln_program_builtin(kiln *k, const char *names);

/* A build that runs on a thread of its own. The kiln owns it: releasing it, or closing, waits for
 * the build and drops its result. */
typedef struct kiln_job kiln_job;

/* Reads the files and returns; the options need not be kept. Headers are read later, so do not
 * change the working folder meanwhile. Any number may run at once, and messages for the log come
 * from their threads. It fails for its input as kiln_program_create() does. */
KILN_API kiln_job *kiln_job_start(kiln *k, const kiln_program_options *options);

/* Whether kiln_job_finish() would return at once. Never fails. */
KILN_API bool kiln_job_is_done(const kiln *k, const kiln_job *job);

/* Waits, releases the job, and returns or fails as kiln_program_create() would have. A job that
 * is not this kiln's is CL_INVALID_VALUE. */
KILN_API cl_program kiln_job_finish(kiln *k, kiln_job *job);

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
    /* Of its cache entries, one for each device that it was built for, as 64 hexadecimal digits.
     * There are none if no entry can stand for it, or if it was made from a binary. */
    const char *const *keys;
    size_t key_count;
    /* The paths of the files that the latest request's includes can lead to, at any depth. They
     * stay valid until this kiln's next request for the program. */
    const char *const *included_files;
    size_t included_file_count;
    bool may_include_others; /* Kiln could not follow every include, so the build was a bypass */
} kiln_program_info;

/* Describes a program that this kiln owns; any other is CL_INVALID_PROGRAM. The answer is valid
 * until the program is released. */
KILN_API const kiln_program_info *kiln_program_describe(kiln *k, cl_program program);

#endif
