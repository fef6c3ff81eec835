/* Hash tables (uthash) and linked lists (utlist), set up so that running out of memory does not end
 * the process. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

/* Whether the last HASH_ADD of `item` found the memory that it needed. */
#define TABLE_ADDED(item) ((item)->hh.tbl != NULL)

#endif
