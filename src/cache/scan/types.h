/* The input, the result and the limits of the include scan (scan.h). */
#ifndef CACHE_SCAN_TYPES_H
#define CACHE_SCAN_TYPES_H

#include "base/buffer.h"

/* Past these, a build is left to the compiler and not cached. */
#define SCAN_MOST_FILES 10000
#define SCAN_MOST_PATHS 1000000
#define SCAN_DEEPEST 200
#define SCAN_MOST_BYTES ((size_t)256 << 20)

/* A header in memory, which the compiler is given with the source. */
struct scan_header {
    struct bytes name, text;
};

/* Whether an include names a header in memory. */
enum scan_answer {
    SCAN_ABSENT,      /* no */
    SCAN_PRESENT,     /* yes, but the compiler may look at the disk too */
    SCAN_CERTAIN,     /* yes, and the compiler reads no file instead */
    SCAN_OUT_OF_REACH /* the name may lead the compiler to where the scan cannot look */
};

/* How an include's name is written. */
enum scan_form {
    SCAN_QUOTED,
    SCAN_ANY_FORM /* in brackets, or computed */
};

/* In each list of folders, each is followed by a NUL. */
struct scan_input {
    struct bytes source;
    struct bytes options;
    struct bytes driver_options; /* options that the driver adds from its environment variables */
    struct bytes folders;        /* -I folders besides those in the options */
    struct bytes source_folder;  /* where the driver writes the source to compile it, if known */
    struct bytes system_folders; /* the driver's own, which it searches last */
    bool has_unknown_folders;    /* the driver may search others too */
    bool assembler_reads_files;
    const struct scan_header *headers;
    size_t header_count;
    const char *sought_word; /* optional: a word to count in all texts */

    /* Optional: whether an include names one of the headers. `includer` is the name of the header
     * that has it, or "" for any other text. */
    enum scan_answer (*find_header)(const struct scan_input *input, struct bytes includer,
                                    struct bytes name, enum scan_form form);
    struct bytes header_folders; /* for that function */
};

/* The result. Starts as all zeros. In each list of paths or names, each is followed by a NUL. */
struct scan {
    struct buffer includes; /* MANIFEST_INCLUDE fields for the key; they hold no folder's path */
    struct buffer stamps;   /* inodes and times, which show a change even if it was undone */
    struct buffer bypass_reason; /* why the scan cannot be trusted; empty if it can */
    bool paths_matter;           /* the code may contain the files' paths */
    bool spelling_matters;       /* drivers may split the options differently */
    size_t sought_word_count;
    bool assembly_may_read_files; /* inline assembly may have .incbin or the like */
    struct buffer files;          /* the path of each file that was read */
    struct buffer tried_paths;    /* every path that was tried, whether or not it exists */

    /* Names that lead to several files, so that the order of the search decides. A quoted name
     * that is beside its includer on the disk is not among them. */
    struct buffer ambiguous_names;
    bool same_name_files_differ; /* some name leads to several files with different contents */
};

static inline bool scan_is_sure(const struct scan *scan)
{
    return !scan->bypass_reason.size && !scan->bypass_reason.failed && !scan->includes.failed;
}

#endif
