/* A kiln's pool of scratch buffers (kiln/scratch.h).
 *
 * A block is reused only for the in-order queue that it was made for, so its next user's commands
 * follow its last user's without any wait. */
#ifndef RUNTIME_MEMORY_POOL_H
#define RUNTIME_MEMORY_POOL_H

#include <kiln/base.h>

/* Returns a new reference to a buffer of at least `size` bytes, or NULL after failing the kiln. It
 * has no user until pool_add_user(). */
cl_mem pool_take(kiln *k, const char *operation, cl_command_queue queue, size_t size);

/* A block is idle when it has no user: no handle of the kiln's for it or for a view of it. One that
 * is not `reusable` leaves the pool. A buffer that is not the pool's is ignored. */
void pool_add_user(kiln *k, cl_mem buffer);
void pool_remove_user(kiln *k, cl_mem buffer, bool reusable);

void pool_close(kiln *k);

#endif
