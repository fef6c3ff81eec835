/* What callers' objects have in common, whether they stand alone or are attached. */
#ifndef RUNTIME_OBJECT_H
#define RUNTIME_OBJECT_H

#include "runtime/owned.h"

/* Reads the caller's `kind` into `own`, and allocates zeroed memory for `head_size` bytes of
 * bookkeeping followed by the object. Returns NULL if `operation` fails. */
void *object_allocate(kiln *k, const char *operation, const kiln_object_kind *kind,
                      kiln_object_kind *own, size_t head_size);

#endif
