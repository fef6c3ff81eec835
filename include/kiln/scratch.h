/* Temporary buffers from a pool. Making a buffer can cost far more than the work on it: on PoCL the
 * first use of a new one takes ten times as long as a later one. Each kiln has a pool, which the
 * primitives use too. */
#ifndef KILN_SCRATCH_H
#define KILN_SCRATCH_H

#include <kiln/type.h>

/* A buffer of `count` elements, or of bytes for KILN_UNTYPED, whose contents are undefined. It
 * fails like kiln_buffer_from(). kiln_buffer_options.scratch_queue is the general form.
 *
 * kiln_release() gives it back to the pool, once any views that this kiln made of it are released
 * too. Work that is queued on the queue that is active now may still be using it then; work on any
 * other queue must be over. Nothing is reused for an out-of-order queue. */
KILN_API cl_mem kiln_scratch(kiln *k, kiln_type type, size_t count);

/* The pool keeps at most this many bytes that are not in use, and frees the oldest first. The
 * default is an eighth of the device's memory. Zero empties the pool, and keeps it empty. */
KILN_API cl_int kiln_scratch_limit(kiln *k, uint64_t bytes);

/* Frees all that is not in use now. The limit stays. */
KILN_API cl_int kiln_scratch_trim(kiln *k);

/* The bytes that the pool has now, in use or not. Never fails. */
KILN_API uint64_t kiln_scratch_size(const kiln *k);

#endif
