/* The file format of kiln_program_save(): a record (cache/format/record.h) with the magic
 * "KILNPROG" and the fields listed in saved.c. */
#ifndef RUNTIME_PROGRAM_SAVED_H
#define RUNTIME_PROGRAM_SAVED_H

#include "compile/key/target.h"

bool saved_is_recognised(struct bytes contents);

/* What a saved program has for one device. The bytes point into the file. */
struct saved {
    struct buffer binary;
    struct bytes signatures;
    struct bytes options;
};

/* Verifies the file and finds the target's binary, which the caller frees whatever the result. */
cl_int saved_open(struct saved *saved, struct bytes file, const char *name,
                  const struct target *target, struct error *error);

#endif
