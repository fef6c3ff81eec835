/* The include scan: every file that a build could read, by content, and every place where a new
 * file would change what it reads. */
#ifndef CACHE_SCAN_SCAN_H
#define CACHE_SCAN_SCAN_H

#include "base/buffer.h"

/* Past these, a build is left to the compiler and not cached. */
#define SCAN_MOST_FILES 10000
#define SCAN_MOST_PATHS 1000000
#define SCAN_DEEPEST 200
#define SCAN_MOST_BYTES ((size_t)256 << 20)

/* A text that the compiler is given beside the source. */
struct scan_header {
    struct bytes name, text;
};

enum scan_answer {
    SCAN_ABSENT,
    SCAN_PRESENT,     /* but the compiler may look at the disk too */
    SCAN_CERTAIN,     /* and the compiler reads no file in its place */
    SCAN_OUT_OF_REACH /* the compiler may look where the scan cannot */
};

enum scan_form {
    SCAN_QUOTED,
    SCAN_ANY_FORM /* in brackets, or computed */
};

struct scan_input {
    struct bytes source;
    struct bytes options;
    struct bytes driver_options; /* that the driver adds, from its variables */
    struct bytes folders;        /* more -I folders, each followed by a NUL */
    struct bytes source_folder;  /* where the driver writes the source to compile it, if known */
    struct bytes system_folders; /* that it searches last, each followed by a NUL */
    bool has_unknown_folders;    /* it may search others too */
    bool assembler_reads_files;
    const struct scan_header *headers;
    size_t header_count;

    /* Optional: whether an include names one of the headers. `includer` is the name of the header
     * that has it, or "" for any other text. */
    enum scan_answer (*find_header)(const struct scan_input *input, struct bytes includer,
                                    struct bytes name, enum scan_form form);
    struct bytes header_folders; /* for that function */
};

/* Starts as all zeros. */
struct scan {
    struct buffer includes;       /* MANIFEST_INCLUDE fields; they hold no folder's path */
    struct buffer stamps;         /* changes when a file does, even if it is then changed back */
    struct buffer bypass_reason;  /* why the scan cannot be trusted; empty if it can */
    bool paths_matter;            /* the code may contain the files' paths */
    bool assembly_may_read_files; /* the preprocessor's output may not be all that decides the code
                                   */
    struct buffer files;          /* the path of each file that was read, followed by a NUL */
    struct buffer tried_paths;    /* every path that was tried, each followed by a NUL */

    /* Names that lead to several files, so that the order of the search decides. Each is followed
     * by a NUL. A quoted name that is beside its includer on the disk is not among them. */
    struct buffer ambiguous_names;
    bool same_name_files_differ; /* in contents, for any name that leads to several files */
};

/* Relative paths are taken from the working folder. */
void scan_run(struct scan *scan, const struct scan_input *input);

static inline bool scan_is_sure(const struct scan *scan)
{
    return !scan->bypass_reason.size && !scan->bypass_reason.failed && !scan->includes.failed;
}

void scan_free(struct scan *scan);

/* Whether a source could make the compiler look for any file. */
bool scan_source_looks_for_files(struct bytes source);

#endif
