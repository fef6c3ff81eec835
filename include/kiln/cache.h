/* Looking after the cache folder.
 *
 * Functions that take kiln_options use its cache and log fields, accept NULL, and need no device.
 * They are thread-safe, and safe beside other processes. Their failures go to kiln_error(NULL). */
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include <kiln/options.h>
#include <kiln/program.h>

typedef struct kiln_cache_stats {
    size_t struct_size; /* set by the caller */
    char folder[4096];
    uint64_t entries;
    uint64_t pending; /* builds that wait for the finisher */
    uint64_t bytes;
    uint64_t limit;
    uint64_t hits;
    uint64_t misses;
    uint64_t remote_hits;
    uint64_t bypassed;
    double seconds_saved; /* by hits, against the compile that each one replaced */
    uint64_t tunings;     /* stored winners (kiln/tune.h) */
    /* The team's store, which is not contacted. All are "" if none is set. */
    char remote[320]; /* its URL, without user and password */
    char remote_namespace[72];
    char remote_fault[512]; /* why it is unusable or paused; "" if nothing is known against it */
    uint64_t failed;        /* builds whose entries could not be finished */
    char failure[512];      /* why the latest failed or pending build was not finished, or "" */
} kiln_cache_stats;

/* Counts what is in the folder. One that does not exist yet is empty, and is not created. A folder
 * that cannot be read or trusted is KILN_CACHE_ERROR. */
KILN_API cl_int kiln_cache_describe(const kiln_options *options, kiln_cache_stats *stats);

/* Returns when the user's pending builds are all finished, and starts the finisher if none runs.
 * KILN_CACHE_ERROR if there is work and no finisher can or may be started. A build that the
 * finisher gives up on is no error here: kiln_cache_select() finds those. */
KILN_API cl_int kiln_cache_wait(const kiln_options *options);

/* Does for these entries what a program does as it exits: waits for the finisher and the uploader,
 * and adds the code of launches from the driver's own cache. It is for a caller that has run a
 * program which was killed. Each key is one of a kiln_cache_entry; one without an entry is passed
 * over. An entry that cannot be finished is no error here. */
KILN_API cl_int kiln_cache_wait_for(const kiln_options *options, const char *const *keys,
                                    size_t count);

/* Does kiln_wait(), then finishes the entries of this kiln's programs and waits for that. Launch
 * the kernels first: on PoCL the entry then holds the code for those launches too. An entry that
 * cannot be finished is a warning in the log, not a failure. */
KILN_API cl_int kiln_cache_finish(kiln *k);

/* How far a build's entry has got. Each state is one bit, so that several can be selected. */
typedef enum kiln_entry_state {
    KILN_ENTRY_ABSENT = 0,
    KILN_ENTRY_FINISHED = 1,
    KILN_ENTRY_UNPROVEN = 2, /* stored without a trial load, which its next build schedules */
    KILN_ENTRY_PENDING = 4,  /* it waits for the finisher */
    KILN_ENTRY_FAILED = 8    /* the last attempt to finish it failed */
} kiln_entry_state;

/* Made by Kiln only, and valid during the visitor's call; later releases add fields at the end. */
typedef struct kiln_cache_entry {
    const char *key;   /* 64 hexadecimal digits */
    const char *fault; /* "" if it is sound; else what is wrong, and the other texts are "" */
    const char *name;  /* of the program that first made it */
    const char *device;
    const char *driver;
    const char *details; /* lines for people: options, headers, kernels and the log */
    uint64_t bytes;
    int64_t created; /* these two in seconds since 1970 */
    int64_t used;
    double compile_seconds;
    bool is_finished;
    bool has_machine_code;
    const char *label;   /* `name`, or the kernels' names if the program was given none */
    const char *failure; /* why the last attempt to finish it failed, or "" */
    kiln_entry_state state;
    bool is_own; /* the caller's user built it, and not another member of the group */
} kiln_cache_entry;

typedef void kiln_entry_visitor(const kiln_cache_entry *entry, void *user_data);

/* Reads and verifies each entry whose key starts with `prefix` (or NULL for all), most recently
 * used first. It changes nothing. */
KILN_API cl_int kiln_cache_list(const kiln_options *options, const char *prefix,
                                kiln_entry_visitor *visit, void *user_data);

/* The same for the builds in any of `states`, a sum of kiln_entry_state values. That includes the
 * pending and failed builds that have no entry yet, whose `bytes` is zero. Selecting only those two
 * states is quick, however large the cache is. */
KILN_API cl_int kiln_cache_select(const kiln_options *options, const char *prefix, unsigned states,
                                  kiln_entry_visitor *visit, void *user_data);

/* As kiln_cache_list() for all entries, and removes the faulty ones unless the cache is set to off
 * or readonly. A stored tuning is verified too, and visited only if it is faulty. */
KILN_API cl_int kiln_cache_verify(const kiln_options *options, kiln_entry_visitor *visit,
                                  void *user_data);

/* The remaining functions that change the folder are KILN_CACHE_ERROR if it is set to off or
 * readonly. They remove only Kiln's own files. A tally may be NULL. */
typedef struct kiln_cache_tally {
    size_t struct_size; /* set by the caller */
    uint64_t entries;   /* removed, exported or imported */
    uint64_t bytes;
    uint64_t skipped; /* damaged, for an export; present already, for an import */
} kiln_cache_tally;

/* Removes what has not been used for `seconds` (unless that is zero), then the least recently used
 * until the folder is within the options' size limit. */
KILN_API cl_int kiln_cache_prune(const kiln_options *options, double seconds,
                                 kiln_cache_tally *tally);

/* Removes every entry, tuning, recipe and record, and sets the counters to zero. */
KILN_API cl_int kiln_cache_clear(const kiln_options *options, kiln_cache_tally *tally);

/* Reads a size as KILN_CACHE_SIZE takes it, such as "500M"; zero for any other text.
 * Thread-safe. */
KILN_API uint64_t kiln_cache_parse_size(const char *text);

/* Waits for pending entries, then writes all of them to one file, whole or not at all. It holds no
 * source, but names, options and warnings. A failure to write it is KILN_FILE_ERROR. */
KILN_API cl_int kiln_cache_export(const kiln_options *options, const char *path,
                                  kiln_cache_tally *tally);

/* Adds a bundle's entries, which are code: import only what you trust. One that is damaged or
 * passes the size limit is KILN_CACHE_ERROR, and one that is unreadable or passes 8 GiB is
 * KILN_FILE_ERROR. Nothing is changed then. */
KILN_API cl_int kiln_cache_import(const kiln_options *options, const char *path,
                                  kiln_cache_tally *tally);

/* Made by Kiln only, and valid during the visitor's call; later releases add fields at the end. */
typedef struct kiln_cache_build {
    const char *key;
    const char *name;
    const char *device;
    int64_t time; /* of the recorded build, in seconds since 1970 */
    kiln_outcome outcome;
    const char *reason; /* such as "common.h changed" */
    /* As in kiln_cache_entry: the state is today's, and not that at the time of the build. */
    const char *label;
    const char *failure;
    kiln_entry_state state;
    const char *source_change; /* where the source differs from the earlier build's, or "" */
} kiln_cache_build;

typedef void kiln_build_visitor(const kiln_cache_build *build, void *user_data);

/* Tells why this user's last `count` builds that were no hit missed or bypassed, newest first. */
KILN_API cl_int kiln_cache_explain(const kiln_options *options, size_t count,
                                   kiln_build_visitor *visit, void *user_data);

/* Builds this user's recorded programs for today's drivers, each in a process of its own, and waits
 * for their entries. The outcome is a miss for one that was compiled now, a hit for one that needed
 * nothing, and a bypass, with the reason, for one that could not be built. `visit` may be NULL. */
KILN_API cl_int kiln_cache_warm(const kiln_options *options, kiln_build_visitor *visit,
                                void *user_data);

#endif
