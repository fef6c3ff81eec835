/* What Kiln knows about each OpenCL implementation. Every quirk lives in its driver's file. */
#ifndef COMPILE_DRIVER_H
#define COMPILE_DRIVER_H

#include "base/error.h"

#include <CL/cl_icd.h>

/* Lists end with NULL. Any list or function may be NULL. A NUL follows each binary and source given
 * here. */
struct driver {
    const char *platform_version_has; /* how it is recognised */

    /* Starts of NAME=VALUE. Own variables must reach the finisher; code variables change the code,
     * unless they are also harmless. */
    const char *const *own_variables;
    const char *const *code_variables;
    const char *const *harmless_variables;
    const char *const *option_variables; /* names of those that add build options */
    const char *cache_variable;          /* names the folder of its own cache */
    const char *const *cache_limiters;   /* names of those that could keep things out of it */

    /* How a place in the source begins in its logs, after any folder. */
    const char *const *source_names;
    bool numbers_sources;  /* and so calls each by a number in its logs */
    const char *log_noise; /* part of lines that every log has, and that mean nothing */

    bool exports_late;        /* an executable's binary is slow to get, and better after a launch */
    bool needs_proof;         /* nothing is known of its binaries, so none is used before a trial */
    bool objects_may_forget;  /* a link of loaded objects may lack argument information */
    bool ignores_value_sizes; /* clSetKernelArg takes any size for a typedef or a struct */

    /* Before this release, its own cache may answer although a header has changed. */
    long overlooks_headers_before;

    /* Appends the folder in which it writes a source to compile it. */
    void (*source_folder)(struct buffer *folder);

    /* Why nothing can be cached at the moment, or NULL. */
    const char *(*obstacle)(void);

    /* For a build that failed on the driver's own output: repairs that, and shortens the log to
     * what is about the source. Returns false if this is no such case. */
    bool (*mend_binary)(struct bytes binary, struct buffer *mended, struct buffer *log);

    /* Whether an object that is compiled from this source with -cl-kernel-arg-info will link. */
    bool (*links_with_argument_info)(struct bytes source);

    /* Appends the form of `binary` that loads without compiling. The driver has just built the
     * binary on an empty cache, and that cache is the working folder. */
    bool (*find_machine_code)(struct bytes binary, struct buffer *code);

    /* Noticing that launches made the driver compile code that a loaded binary lacked. */
    void (*note_load)(struct bytes binary, struct buffer *note);
    bool (*compiled_since)(const char *note, double calendar_time);
};

extern const struct driver driver_pocl, driver_nvidia, driver_other;

const struct driver *driver_for(const char *platform_version);

/* Whether a NAME=VALUE decides which drivers a process gets or how they behave. */
bool driver_depends_on(const char *variable);

/* Appends those variables of this process, each followed by a NUL, such that another process that
 * is given them finds `device` too. */
void driver_record_environment(cl_device_id device, struct buffer *environment);

/* Whether "PATH:" in a build log stands for the source that was handed to the driver. */
bool driver_names_source(const struct driver *driver, struct bytes path);

#endif
