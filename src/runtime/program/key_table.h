/* The cache keys that kiln_program_key() has given out on a context, each with its fingerprint
 * (fingerprint.h).
 *
 * A user's own tuner puts such keys in the subjects of its results. In release 0.1.0 the key was
 * what the fingerprint is now, so this table leads to the results that were stored then. */
#ifndef RUNTIME_PROGRAM_KEY_TABLE_H
#define RUNTIME_PROGRAM_KEY_TABLE_H

#include "cache/format/digest.h"

#include <pthread.h>

/* Thread-safe. */
struct key_table {
    pthread_mutex_t mutex;
    struct given_key *keys; /* oldest first */
};

void key_table_init(struct key_table *table);

/* Drops the oldest key if the table is full, and does nothing if memory runs out. */
void key_table_add(struct key_table *table, const struct digest *key,
                   const struct digest *fingerprint);

/* Overwrites each of the table's keys in the text with its fingerprint. Returns whether there was
 * any. */
bool key_table_replace_keys(struct key_table *table, struct buffer *text);

void key_table_free(struct key_table *table);

#endif
