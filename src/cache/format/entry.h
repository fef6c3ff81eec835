/* A cache entry: one build for one device. It is a record (record.h) with the magic "KILNENTR"
 * and the fields listed in entry.c. */
#ifndef CACHE_FORMAT_ENTRY_H
#define CACHE_FORMAT_ENTRY_H

#include "cache/format/digest.h"

#include <stdint.h>

enum entry_flag {
    ENTRY_PROVEN = 1,            /* the driver has loaded it, on trial or for a program */
    ENTRY_MACHINE_CODE_TRIED = 2 /* it has machine code, or the driver gives none */
};
#define ENTRY_KNOWN_FLAGS (ENTRY_PROVEN | ENTRY_MACHINE_CODE_TRIED)

/* Borrows all its bytes. */
struct entry {
    struct bytes manifest; /* whose digest is the key */
    struct bytes name;     /* of the program, for people */
    struct bytes log;
    struct bytes signatures;   /* compile/native/signature.h */
    struct bytes binary;       /* CL_PROGRAM_BINARIES as a zstd frame; empty in a recipe's draft */
    struct bytes machine_code; /* a zstd frame that loads faster than the binary, or empty */
    struct bytes spelling;     /* only 0.1.0 writes and uses this digest of the options */
    uint64_t flags;
    uint64_t compile_microseconds;
    uint64_t created;    /* seconds since 1970 */
    struct bytes fields; /* as decoded; encoding keeps those that this release does not know */
};

/* Writes into an empty buffer. Returns false if memory ran out. */
bool entry_encode(const struct entry *entry, struct buffer *file);

/* Returns NULL, or what is wrong with the file (record.h). With a `key`, an entry that was made
 * for another one is wrong too. */
const char *entry_decode(struct bytes file, const struct digest *key, struct entry *entry);

#endif
