/* The cache keys that kiln_program_key() has given out on a context, each with its fingerprint
 * (fingerprint.h).
 *
 * A user's own tuner puts such keys in the subjects of its results. In release 0.1.0 the key was
 * what the fingerprint is now, so this table leads to the results that were stored then. */
#ifndef RUNTIME_PROGRAM_KEY_TABLE_H
#define RUNTIME_PROGRAM_KEY_TABLE_H

#include "cache/format/digest.h"

struct context;

/* A key is left out if memory runs short, and the oldest one if the table is full. */
void key_table_add(struct context *context, const struct digest *key,
                   const struct digest *fingerprint);

/* Overwrites each of the table's keys in the text with its fingerprint. Returns whether there was
 * any. */
bool key_table_replace_keys(struct context *context, struct buffer *text);

void key_table_free(struct context *context);

#endif
